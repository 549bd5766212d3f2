"""Statistics over the lake: each is a query and a declaration. docs/reference/statistics.md shows how."""
