"""The conformance checks that `tablelog games check` runs. Nothing here knows a game by name."""
