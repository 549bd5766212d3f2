"""The SQL that tablelog runs, as files that can be read and run by hand."""

from functools import cache
from importlib.resources import files


@cache
def read(name: str) -> str:
    """`name` is a path in this folder without its `.sql`, such as `log/events`."""
    return files(__name__).joinpath(f"{name}.sql").read_text(encoding="utf-8")


def migrations() -> dict[int, str]:
    """Each migration's name for `read`, by its number."""
    names = sorted(entry.name for entry in files(__name__).joinpath("migrations").iterdir())
    return {int(name[:4]): f"migrations/{name.removesuffix('.sql')}" for name in names if name.endswith(".sql")}
