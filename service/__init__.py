"""What talks to the world: the Postgres log, HTTP, web pages and the command line."""

import projections  # noqa: F401 (it hands the installed games to the domain)
