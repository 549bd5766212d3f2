"""The SQL that tablelog runs. It is data in `sql/`, where it can be read and run by hand.

A topic's file holds many statements. Each begins with a line `-- name: add_key`, and ends with a semicolon.
"""

import re
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path

# The wheel has the folder inside this package, since JupySQL installs a top-level `sql` too.
_IN_WHEEL = Path(__file__).with_name("_sql")
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[1] / "sql"


@cache
def read(name: str) -> str:
    """`keys/add_key` is the statement `add_key` of `sql/keys.sql`. A migration is a file of its own."""
    topic, _, statement = name.rpartition("/")
    if topic == "migrations":
        return (FOLDER / f"{name}.sql").read_text(encoding="utf-8")
    return statements(FOLDER / f"{topic}.sql")[statement]


def statements(file: Traversable) -> dict[str, str]:
    """By name, in the file's order."""
    preamble, *parts = re.split(r"(?m)^-- name: *(\S+) *$", file.read_text(encoding="utf-8-sig"))
    names, texts = parts[::2], parts[1::2]
    if re.sub(r"--.*", "", preamble).strip():
        raise ValueError(f"{file.name}: each statement must begin with a line `-- name: NAME`.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{file.name} has two statements named {twice[0]}.")
    return {name: re.sub(r";(\s*--.*)*\s*\Z", "", text).strip() for name, text in zip(names, texts, strict=True)}


def migrations() -> dict[int, str]:
    """Each migration's name for `read`, by its number."""
    return {int(file.name[:4]): f"migrations/{file.stem}" for file in sorted(FOLDER.glob("migrations/*.sql"))}
