"""What can be done with games. The API, the console and the commands all come through here."""
