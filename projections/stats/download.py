"""One of the lake's tables as a file, cut down by the statistics' filters."""

from pathlib import Path

from projections.lake import tables
from projections.lake.cards import cards_of, create_cards
from projections.lake.duck import literal
from projections.lake.reading import Reader
from projections.lake.source import Connection
from projections.stats.card_names import ids_of
from projections.stats.formats import FORMULA
from projections.stats.people import with_keys
from projections.stats.question import Selection
from projections.stats.scope import passing_games
from projections.stats.user_tables import user_rows

_BYTE_ORDER_MARK = "\ufeff"  # without one, Excel reads text in the wrong encoding


def write_table(connection: Connection, reader: Reader, table: str, selection: Selection, file: Path) -> int:
    """The file's suffix gives its format. Returns the number of rows."""
    duck = reader.duck
    duck.execute("SET preserve_insertion_order = false")  # keeping the order of rows costs memory
    games, values = passing_games(reader, with_keys(connection, selection))
    if selection.narrows or table == "cards":
        columns = "game, id, kind, ruleset, card_set"
        duck.execute(f"CREATE OR REPLACE TABLE passing AS SELECT {columns} FROM ({games})", values)
    if table == "cards":
        create_cards(duck, cards_of(connection, duck, "FROM passing"))
        rows = "FROM cards"
    else:
        rows = user_rows(connection, reader, table, selection.game, "passing" if selection.narrows else None)
    if "card" in selection.filters:
        cards = ids_of(cards_of(connection, duck, "FROM passing"), selection.filters["card"])
        duck.execute("SET VARIABLE cards = ?::VARCHAR[]", [cards])
        rows = f"FROM ({rows}) WHERE list_contains(getvariable('cards'), card)"
    if file.suffix == ".csv":
        rows, form = _for_spreadsheets(table, rows), "FORMAT csv, NEW_LINE '\\r\\n'"
    else:
        form = "FORMAT parquet, COMPRESSION snappy"
    [(count,)] = duck.execute(f"COPY ({rows}) TO {literal(file)} ({form})").fetchall()
    return int(count)


def _for_spreadsheets(table: str, rows: str) -> str:
    columns: list[str] = []
    for name, kind in tables.columns(table).items():
        value = f'to_json("{name}")::VARCHAR' if kind.endswith("[]") else f'"{name}"'
        if kind.startswith("VARCHAR"):
            value = f"regexp_replace({value}, {literal(FORMULA)}, '\\1''\\2', 'g')"
        elif kind == "TIMESTAMPTZ":
            value = f"strftime({value}::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%gZ')"
        columns.append(f'{value} AS "{"" if columns else _BYTE_ORDER_MARK}{name}"')
    return f"SELECT {', '.join(columns)} FROM ({rows})"
