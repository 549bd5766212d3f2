"""Games known only by their result, one at a time or from a file."""
