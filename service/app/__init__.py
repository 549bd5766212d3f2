"""One server process: its parts wired together, its start and its stop."""
