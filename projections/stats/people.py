"""The lake knows a player only by an opaque key. Ids and names are joined at answer time, so an erasure is final."""

from collections.abc import Sequence
from typing import TypeVar

import polars as pl
from msgspec.structs import replace

from projections import sql
from projections.lake.source import Connection
from projections.stats.question import Question, Selection

Asked = TypeVar("Asked", Question, Selection)


def keys_of(connection: Connection, app: str | None, given: Sequence[str]) -> list[str]:
    """For each id, the player who has it in each app that the caller sees. A key stands for itself.

    A merged player stands for the one whom they were merged into.
    """
    found = connection.execute(
        sql.read("players/survivors"),
        {"given": list(given), "app": app},
    )
    return [key for (key,) in found]


def with_keys(connection: Connection, asked: Asked) -> Asked:
    """With keys in its filter `player`."""
    if "player" not in asked.filters:
        return asked
    keys = sorted(keys_of(connection, asked.app, asked.filters["player"]))
    return replace(asked, filters=asked.filters | {"player": keys})


def with_names(connection: Connection, rows: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """Each column of keys, say `player`, becomes `player` (the app's id), `player_name` and `player_key`."""
    present = [column for column in columns if column in rows.columns]
    if not present:
        return rows
    rows = rows.with_columns(pl.col(present).cast(pl.String))
    keys = list({key for column in present for key in rows[column].drop_nulls().unique()})
    found = connection.execute(sql.read("players/by_ids"), (keys,)).fetchall()
    order = [
        each for name in rows.columns for each in ([name, f"{name}_name", f"{name}_key"] if name in present else [name])
    ]
    for column in present:
        schema = dict.fromkeys((f"{column}_key", column, f"{column}_name"), pl.String)
        people = pl.DataFrame(found, schema=schema, orient="row")
        rows = rows.rename({column: f"{column}_key"}).join(
            people, on=f"{column}_key", how="left", maintain_order="left"
        )
    return rows.select(order)
