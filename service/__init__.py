"""What talks to the world: the Postgres log, HTTP, web pages and the command line."""
