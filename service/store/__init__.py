"""The connection to Postgres, and the one way into the log."""
