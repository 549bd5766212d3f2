"""ImmunoWars: infect your rivals, and be the last one standing."""
