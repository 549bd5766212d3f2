"""The `tablelog` command."""
