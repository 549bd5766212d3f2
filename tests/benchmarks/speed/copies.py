"""Thousands of tables in seconds: Postgres copies each from its script's game. The hashes of a copy do not verify."""

import msgspec
import psycopg

from projections.snapshots import SNAPSHOT_EVERY
from tests.benchmarks.speed.games import store

COLUMNS = """
SELECT column_name FROM information_schema.columns
WHERE table_schema = current_schema() AND table_name = %s AND column_name <> 'position' AND is_generated = 'NEVER'
"""
NEW_ID = {"id": "c.id", "game": "c.id"}
BODY = "CASE WHEN version = 1 THEN replace(body, c.original::text, c.id::text) ELSE body END"
EVENTS = """(
    SELECT * FROM events WHERE game = c.original AND version = 1
    UNION ALL
    (SELECT * FROM events WHERE game = c.original AND version BETWEEN c.first AND c.last ORDER BY version)
)"""


def copy_tables(database_url, tables, most_moves=None):
    """Store them, and return how many events that added.

    If a game cannot end within `most_moves`, its events between the first and the last snapshot are left out.
    They are nine in ten, and nothing reads them until the lake takes in the finished game.
    """
    with psycopg.connect(database_url) as connection:
        connection.execute("SET LOCAL jit = off; SET LOCAL synchronous_commit = off; SELECT take_append_lock()")
        added = sum(_store_original(connection, script) for script in {table.script for table in tables})
        connection.execute("CREATE TEMP TABLE copies (id uuid, original uuid, first int, last int, summary text)")
        _load(connection, "copies", (_copy_row(table, most_moves) for table in tables))
        _copy(connection, "games", "(SELECT * FROM games WHERE id = c.original OFFSET 0)", NEW_ID)
        _copy(connection, "seats", "(SELECT * FROM seats WHERE game = c.original OFFSET 0)", NEW_ID)
        _copy(connection, "texts", "(SELECT * FROM texts WHERE game = c.original OFFSET 0)", NEW_ID)
        added += _copy(connection, "events", EVENTS, NEW_ID | {"body": BODY})
        tokens = ((table.id, holder, digest) for table in tables for holder, digest in table.digests.items())
        _load(connection, "tokens (game, holder, digest)", tokens)
        saved = ((table.id, table.script.snapshots.get(_saved_at(table))) for table in tables)
        snapshots = ((game, each.version, each.format, each.state) for game, each in saved if each)
        _load(connection, "snapshots (game, version, format, state)", snapshots)
        connection.execute("SET LOCAL enable_seqscan = off; SELECT count(put_summary(id, summary::jsonb)) FROM copies")
    return added


def _saved_at(table):
    return (1 + table.played) // SNAPSHOT_EVERY * SNAPSHOT_EVERY


def _copy_row(table, most_moves):
    script = table.script
    may_end = most_moves is None or table.played + most_moves >= len(script.moves)
    first = 2 if may_end else max(2, _saved_at(table))
    return table.id, script.whole.game, first, 1 + table.played, msgspec.json.encode(script.first_summary).decode()


def _store_original(connection, script):
    if connection.execute("SELECT FROM games WHERE id = %s", [script.whole.game]).rowcount:
        return 0
    store(connection, script.whole)
    return 1 + len(script.moves)


def _copy(connection, table, rows, changed):
    columns = [name for (name,) in connection.execute(COLUMNS, [table])]
    values = ", ".join(changed.get(name, f"copied.{name}") for name in columns)
    statement = f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM copies c, LATERAL {rows} copied"
    return connection.execute(statement).rowcount


def _load(connection, target, rows):
    with connection.cursor().copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
