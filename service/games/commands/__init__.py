"""What changes a game. `runner.py` has the way that every command goes."""
