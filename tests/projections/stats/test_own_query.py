"""A caller's own SQL. Every file and server that a query here aims at is the test's own."""

import json
import socket
from contextlib import closing

import duckdb
import polars as pl
import pytest

from projections.lake import fence
from projections.lake.caps import BadSql, Caps, PastCap
from projections.lake.reading import reading
from projections.stats.download import write_table
from projections.stats.examples import EXAMPLES
from projections.stats.own_query import run_query
from projections.stats.question import Selection
from service.access.callers import ADMIN_APP
from tests.support.cards import starter_set
from tests.support.logs import Log

CLUB = "22222222-2222-4222-8222-222222222222"


@pytest.fixture(scope="module")
def lake(empty_log_url, tmp_path_factory):
    with closing(Log(empty_log_url(), tmp_path_factory.mktemp("own") / "game=1 [it's]")) as log:
        log.short_game(tags=["7"])
        log.start("immunowars", 2, app=CLUB, tags=["the club's"]).play(bot="greedy").save()
        log.connection.execute("UPDATE card_sets SET private = true, app = %s", (CLUB,))
        log.catch_up()
        yield log


@pytest.fixture
def outside(tmp_path):
    """A file and a listening port that no query may reach."""
    (tmp_path / "note.csv").write_text("word\nhidden\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield {
            "folder": tmp_path,
            "file": tmp_path / "note.csv",
            "url": f"http://127.0.0.1:{listener.getsockname()[1]}",
        }
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("note.csv", "word\nhidden\n")]


def run(lake, query, with_private=True, format_name="json", **caps):
    body, _ = run_query(
        lake.connection, lake.folder, query, format_name, Caps(threads=1, **caps), with_private=with_private
    )
    return json.loads(body)["rows"] if format_name == "json" else body


def test_a_query_gives_what_a_plain_count_does(lake):
    query = "-- a\nSELECT id, count(*) n FROM Games JOIN events USING (game) GROUP BY 1 ORDER BY n DESC; --"
    expected = sorted(lake.games, key=lambda game: -game.match.version)
    assert run(lake, query) == [{"id": game.id, "n": game.match.version} for game in expected]


def test_the_table_of_cards_has_each_rulesets_cards(lake):
    rows = run(lake, "SELECT card, name, type, copies FROM cards WHERE kind = 'immunowars'")
    assert rows == [
        {"card": card.id, "name": card.name, "type": card.type, "copies": card.copies}
        for card in starter_set("immunowars").cards
    ]
    assert run(lake, "SELECT name, rank, suit FROM cards WHERE card = 'JS'") == [
        {"name": "J♠", "rank": "J", "suit": "spades"}
    ]
    unmatched = "SELECT count(*) AS n FROM games JOIN draws USING (game) ANTI JOIN cards USING (kind, ruleset, card)"
    assert run(lake, unmatched) == [{"n": 0}]


def test_a_private_sets_cards_and_games_are_in_no_table(lake):
    [(private,)] = lake.connection.execute("SELECT created FROM summaries WHERE kind = 'immunowars'")
    assert run(lake, "SELECT DISTINCT kind FROM cards", False) == [{"kind": "immunity"}]
    for table in ("games", "seats", "events", "facts", "turns", "draws"):
        query = f"SELECT DISTINCT game FROM {table} WHERE game = {private}"
        assert (run(lake, query), run(lake, query, False)) == ([{"game": private}], [])
    for query in ('FROM "hidden: games"', 'WITH "hidden: games" AS (SELECT 0 AS game) FROM games'):
        with pytest.raises(BadSql):
            run(lake, query, False)


def test_a_private_sets_cards_are_downloaded_only_by_its_app(lake, tmp_path):
    file = tmp_path / "cards.csv"
    for app, with_private, kind in [
        (None, False, "immunity"),
        (ADMIN_APP, True, "immunity"),
        (CLUB, True, "immunowars"),
    ]:
        with reading(lake.connection, lake.folder, Caps(threads=1), with_private=with_private) as reader:
            write_table(lake.connection, reader, "cards", Selection(app=app), file)
        assert set(pl.read_csv(file)["kind"]) == {kind}


@pytest.mark.parametrize(
    "query",
    [
        *EXAMPLES.values(),
        "DESCRIBE seats",
        "SUMMARIZE seats",
        "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n, range(2)",
        "PIVOT games ON kind IN ('immunity') USING count(*) GROUP BY simulated",
        "SELECT key FROM games, json_each(options)",
    ],
    ids=lambda query: query[:30],
)
def test_what_analysts_write_runs(lake, query):
    assert run(lake, query)


def test_every_type_has_a_form_in_every_format(lake):
    query = """SELECT 1.5 AS a, 2 AS a, sum(3) AS whole, 'nan'::DOUBLE AS nan, INTERVAL 2 DAY AS span,
        '=x'::BLOB AS bytes, {'k': [1]} AS nested, MAP {1: 2} AS map, '{"j": 1}'::JSON AS doc,
        [1.5] AS list, NULL AS nothing, TIMESTAMPTZ '2026-01-31 18:00:00Z' AS moment, 'infinity'::DATE AS never,
        2::HUGEINT << 100 AS huge, 3 AS "^.*$" """
    assert run(lake, query) == [
        {"a": 1.5, "a_1": 2, "whole": 3, "nan": None, "span": "2 days", "bytes": "=x", "nested": {"k": [1]}}
        | {"map": {"1": 2}, "doc": {"j": 1}, "list": [1.5], "nothing": None, "moment": "2026-01-31T18:00:00Z"}
        | {"never": "infinity", "huge": str(2**101), "^.*$": 3}
    ]
    assert b",2 days,'=x," in run(lake, query, format_name="csv")
    assert run(lake, 'SELECT 1 AS "=x"', format_name="csv").decode("utf-8-sig") == "'=x\r\n1\r\n"
    assert pl.read_parquet(run(lake, query, format_name="parquet"))["whole"].to_list() == [3]


REACHING_OUT = [
    "FROM read_csv('{file}')",
    "FROM '{file}'",
    "FROM glob('{folder}/*')",
    "DESCRIBE FROM read_csv('{file}')",
    "SELECT (SELECT content FROM read_text('{file}'))",
    "FROM query('FROM ''{file}''')",
    "FROM read_csv('{url}/note.csv')",
    "COPY (SELECT 1) TO '{folder}/new.csv'",
    "WITH done AS (COPY (SELECT 1) TO '{file}') FROM done",
    "ATTACH '{folder}/new.db'",
    "INSTALL nothing FROM '{url}'",
    "LOAD '{folder}/nothing.duckdb_extension'",
    "SET threads = 7",
    "SET enable_external_access = true",
]


@pytest.mark.parametrize(
    "query",
    [
        *REACHING_OUT,
        'FROM (WITH "{file}" AS (SELECT 1) SELECT 1), "{file}"',
        "FROM (WITH pg_settings AS (SELECT 1) SELECT 1), pg_settings",
        "FROM duckdb_settings()",
        "FROM information_schema.views",
        "FROM enable_logging()",
        "SELECT ('threads').CURRENT_SETTING()",
        "SELECT json_serialize_plan('FROM games')",
        "SHOW ALL TABLES",
        "DESCRIBE pg_settings",
        "SELECT 1; SELECT 2",
        "CREATE TABLE mine AS SELECT 1",
        "FROM card_odds",
        "-- nothing",
        "SELECT " + "(" * 20_000 + "1" + ")" * 20_000,
        "SELECT " + "1 + " * 900 + "colour",
    ],
    ids=lambda query: query[:40],
)
def test_anything_but_reading_the_tables_is_refused(lake, outside, query):
    with pytest.raises(BadSql) as refusal:
        run(lake, query.format(**outside))
    assert "hidden" not in str(refusal.value)


def test_the_locked_settings_hold_without_the_check_of_the_syntax(lake, outside):
    with reading(lake.connection, lake.folder, Caps(threads=1), with_private=True) as reader:
        assert reader.duck.execute(REACHING_OUT[0].format(**outside)).fetchall() == [("hidden",)]
        fence.lock(reader.duck, reader.files())
        for query in REACHING_OUT:
            with pytest.raises(duckdb.Error, match=r"disabled|locked"):
                reader.duck.execute(query.format(**outside)).fetchall()
        assert reader.duck.execute(f"SELECT count(*) FROM ({reader.rows('games')})").fetchall() == [(2,)]


def test_no_built_in_macro_leads_round_the_check():
    """It fails when a new DuckDB brings a macro that reads the catalogue or calls a denied function."""
    pattern = r"(?i)\b(duckdb_\w+|pragma_\w+|read_\w+|query|query_table|" + "|".join(fence.DENIED_FUNCTIONS) + r")\("
    query = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'macro'"
    query += " AND regexp_matches(macro_definition, ?)"
    with duckdb.connect() as duck:
        found = {name for (name,) in duck.execute(query, [pattern]).fetchall()}
    assert "pg_get_viewdef" in found
    assert found <= fence.DENIED_FUNCTIONS


def test_a_condition_never_meets_a_row_that_the_caller_may_not_see(lake):
    query = "SELECT tags FROM games WHERE tags[1]::INTEGER = 7"
    with pytest.raises(BadSql, match="the club's"):
        run(lake, query)
    assert run(lake, query, False) == [{"tags": ["7"]}]


def test_a_mistake_is_pointed_at(lake):
    for query, words in [
        ("SELECT 1\nFORM games x", "LINE 2"),
        ("SELECT turn FROM games", '"turns"'),
        ("FROM game", "seats"),
    ]:
        with pytest.raises(BadSql, match=words):
            run(lake, query)


def test_the_caps_hold(lake):
    for query, caps, code in [
        ("FROM range(100001)", {}, "too_many_rows"),
        ("SELECT repeat('x', 1000000) FROM range(40)", {}, "too_many_rows"),
        ("SELECT sum(hash(range)) FROM range(1000000000000)", {"timeout_s": 0.3}, "query_timeout"),
    ]:
        with pytest.raises(PastCap, match=code):
            run(lake, query, **caps)
