"""What an organiser needs beside the games: players, standings, and games known only by their result."""
