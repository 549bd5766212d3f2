"""One feed of the events of many games: an app's, or a player's."""
