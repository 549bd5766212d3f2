"""Games played straight on the domain, with no server."""

from tablelog.checks.table import ALL_SEEING, NAMES, Table

__all__ = ["ALL_SEEING", "NAMES", "Table"]
