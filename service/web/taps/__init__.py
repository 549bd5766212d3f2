"""Legal moves as taps on the table. A game with no module here gets plain buttons."""
