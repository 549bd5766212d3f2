"""The Postgres that tablelog runs for itself when it is given no database URL."""
