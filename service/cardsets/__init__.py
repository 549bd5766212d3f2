"""Reading, writing and storing card sets."""
