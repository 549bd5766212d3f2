"""Statistics over the lake. Each is one file in sql/stats and one declaration; docs/statistics.md shows how."""
