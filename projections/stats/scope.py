"""Which games and seats a question is about, as tables in DuckDB for a statistic's SQL to read."""

import re
from typing import Any

import duckdb

from projections.lake import tables
from projections.lake.reading import Reader
from projections.lake.ruleset import VERSION_PART, in_any_version
from projections.lake.source import Connection
from projections.stats.people import keys_of
from projections.stats.question import Question

_OF_GAME = {
    "simulated": "simulated",
    "ruleset": "ruleset",
    "card_set": "card_set",
    "player_count": "player_count",
    "dealing": "dealing",
    "imported": "imported",
    "tag": "tag",
    "month": "strftime(timezone(getvariable('tz'), finished_at), '%Y-%m')",
}
_OF_SEAT = {"player": "player", "bot": "coalesce(bot, 'none')", "seat": "seat"}
CELL_COLUMNS = {**_OF_GAME, **_OF_SEAT}
_COPIES = "PARTITION BY fingerprint ORDER BY refereed_at DESC NULLS LAST, imported, game"
# Ratings go on through a new version of the rules. An app's board is named after the newest version on it.
_IN_ANY_VERSION = f"regexp_replace(ruleset, '{VERSION_PART}', 'v1')"
_NEWEST_RULESET = f"arg_max(ruleset, rules_version) OVER (PARTITION BY app, simulated, {_IN_ANY_VERSION})"


class Scope:
    """Makes the lake's tables, cut down to the games that count, and two more.

    `cells (cell, simulated, ruleset, …)` has the groups, and `picked (game, seat, cell)` the seats in each.
    """

    def __init__(self, connection: Connection, reader: Reader, question: Question) -> None:
        self._connection, self._question = connection, question
        self._reader = reader.including(question.statistic.also_counts)
        self._duck = reader.duck
        self._filters = dict(question.filters)
        if "player" in self._filters:
            self._filters["player"] = keys_of(connection, question.app, self._filters["player"])
        self.cell_columns = ["simulated", "ruleset", *(name for name in question.dimensions if self._is_cell(name))]
        self._duck.execute("SET VARIABLE tz = ?", [question.tz])
        self.games, self.excluded = self._pick_games()
        self._pick_seats()
        self._set_variables()

    def _is_cell(self, name: str) -> bool:
        return name in CELL_COLUMNS and name in self._question.by and name not in self._question.statistic.dimensions

    def _conditions(self, columns: dict[str, str], values: dict[str, Any]) -> str:
        """Users' text goes in as parameters only."""
        conditions = ["true"]
        for name in columns.keys() & self._filters.keys():
            values[name] = self._filters[name]
            conditions.append(f"list_contains(${name}::VARCHAR[], {columns[name]}::VARCHAR)")
        return " AND ".join(conditions)

    def _pick_games(self) -> tuple[int, dict[str, int]]:
        duck, reader, question = self._duck, self._reader, self._question
        values: dict[str, Any] = {}
        columns, selected = {name: name for name in _OF_GAME if name != "tag"}, "*"
        if question.statistic.rated:
            columns["ruleset"], selected = _IN_ANY_VERSION, f"* REPLACE ({_NEWEST_RULESET} AS ruleset)"
            if "ruleset" in self._filters:
                self._filters["ruleset"] = [in_any_version(label) for label in self._filters["ruleset"]]
        conditions = [self._conditions(columns, values)]
        if self._filters.keys() & _OF_SEAT.keys():
            seats = reader.rows("seats", question.game)
            conditions.append(f"game IN (SELECT game FROM ({seats}) WHERE {self._conditions(_OF_SEAT, values)})")
        for name, value, condition in (
            ("app", question.app, "app = $app"),
            ("tag", self._filters.get("tag"), "list_has_any(tags, $tag::VARCHAR[])"),
            ("every_tag", self._filters.get("every_tag"), "list_has_all(tags, $every_tag::VARCHAR[])"),
            ("since", question.since and question.since.isoformat(), "finished_at >= $since::TIMESTAMPTZ"),
            ("before", question.before and question.before.isoformat(), "finished_at < $before::TIMESTAMPTZ"),
        ):
            if value is not None:
                values[name] = value
                conditions.append(condition)
        needs_odds = question.statistic.needs_odds
        duck.execute(
            f"""CREATE TABLE passing AS
                SELECT {selected}, row_number() OVER ({_COPIES}) > 1 AS duplicate,
                       NOT duplicate AND ({not needs_odds} OR unnamed_draws = 0) AS counted
                FROM ({reader.rows("games", question.game)}) WHERE {" AND ".join(conditions)}""",
            values,
        )
        duck.execute("CREATE VIEW games AS SELECT * EXCLUDE (duplicate, counted) FROM passing WHERE counted")
        [(games, duplicates, unnamed, peeked, foreseen)] = duck.execute(
            """SELECT count(*) FILTER (counted), count(*) FILTER (duplicate),
                      count(*) FILTER (NOT counted AND NOT duplicate),
                      coalesce(sum(peeked_draws) FILTER (counted), 0), coalesce(sum(foreseen_draws) FILTER (counted), 0)
               FROM passing"""
        ).fetchall()
        excluded = {"duplicate_games": duplicates, "unreadable_games": self._unreadable()}
        if needs_odds:
            excluded |= {"games_with_unnamed_draws": unnamed, "peeked_draws": peeked, "foreseen_draws": foreseen}
        return games, excluded

    def _unreadable(self) -> int:
        [(count,)] = self._connection.execute(
            "SELECT count(*) FROM lake_games l JOIN summaries s USING (game)"
            " WHERE lake = %(lake)s AND segment IS NULL AND kind = %(kind)s"
            " AND (%(app)s::uuid IS NULL OR app = %(app)s::uuid)",
            {"lake": self._reader.lake, "kind": self._question.game, "app": self._question.app},
        ).fetchall()
        return int(count)

    def open_tables(self, query: str) -> None:
        """Only those that the query may name: making a view reads a file."""
        for table in (*tables.PUBLIC, *tables.derived(self._question.game)):
            if table not in ("games", "seats") and re.search(rf"\b{table}\b", query):
                self._duck.execute(f"CREATE VIEW {table} AS {self._counted_rows(table)}")

    def _counted_rows(self, table: str) -> str:
        question = self._question
        rows = self._reader.rows(table, question.game)
        narrowed = question.app or question.filters or question.since or question.before
        if narrowed or self.excluded["duplicate_games"] or self.excluded.get("games_with_unnamed_draws"):
            return f"FROM ({rows}) SEMI JOIN games USING (game)"
        return rows

    def _pick_seats(self) -> None:
        self._duck.execute(f"CREATE TABLE seats AS {self._counted_rows('seats')}")
        values: dict[str, Any] = {}
        source = "games JOIN seats USING (game)"
        wanted = dict(_OF_SEAT)
        if "tag" in self.cell_columns:
            tagged = "SELECT *, unnest(if(len(tags) = 0, [NULL], list_distinct(tags))) AS tag FROM games"
            source = f"({tagged}) JOIN seats USING (game)"
            wanted["tag"] = "tag"
        columns = ", ".join(f'{CELL_COLUMNS[name]} AS "{name}"' for name in self.cell_columns)
        names = ", ".join(f'"{name}"' for name in self.cell_columns)
        self._duck.execute(
            f"""CREATE TABLE grouped AS
                SELECT *, dense_rank() OVER (ORDER BY {names})::INTEGER AS cell
                FROM (SELECT game, seat AS picked_seat, {columns}
                      FROM {source} WHERE {self._conditions(wanted, values)})""",
            values,
        )
        self._duck.execute(f"CREATE TABLE cells AS SELECT DISTINCT cell, {names} FROM grouped")
        self._duck.execute("CREATE VIEW picked AS SELECT game, picked_seat AS seat, cell FROM grouped")

    def _set_variables(self) -> None:
        question = self._question
        variables: dict[str, Any] = {f"by_{name}": True for name in question.by}
        for parameter in question.statistic.parameters:
            value = question.parameters.get(parameter.name)
            if value is not None and parameter.kind == "player":
                keys = keys_of(self._connection, question.app, [value])
                variables[parameter.name] = duckdb.Value(keys, duckdb.list_type(duckdb.sqltype("VARCHAR")))
            elif value is not None:
                variables[parameter.name] = int(value) if parameter.kind == "integer" else value
        for name, variable in variables.items():
            self._duck.execute(f'SET VARIABLE "{name}" = ?', [variable])
