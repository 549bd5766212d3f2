"""Which games and seats a question is about, as tables in DuckDB for a statistic's SQL to read."""

import re
from collections.abc import Mapping
from typing import Any

from projections import sql
from projections.lake import tables
from projections.lake.reading import Reader
from projections.lake.ruleset import CARD_SET_PART, VERSION_PART, in_any_version
from projections.stats import reviewed
from projections.stats.catalogue import STRATA, query_of
from projections.stats.players import POOL
from projections.stats.question import Question, Selection

# What each filter and grouping is, in the columns of `games` and of `seats`.
_OF_GAME = {
    **{name: name for name in ("simulated", "ruleset", "card_set", "player_count", "dealing", "imported")},
    **{name: name for name in ("rounds", "lineup", "ended", "kind")},
    "waived": "(waivers > 0)",
    "difficulty": "(options ->> 'difficulty')",
    "month": "strftime(timezone(getvariable('tz'), finished_at), '%Y-%m')",
}
_OF_SEAT = {"bot": "coalesce(bot, 'none')", **{name: name for name in ("player", "seat", "turn_order", "deck")}}
CELL_COLUMNS = {**_OF_GAME, "tag": "tag", **_OF_SEAT}
# A stratum goes by the option: in a game played to a target, the number of rounds is a result, and no kind of game.
_OF_STRATUM = {name: _OF_GAME[name] for name in STRATA} | {"rounds": "(options ->> 'rounds')"}
_ENGINE_COLUMNS = ("game", "id", "version", "deal", "player_count", "unnamed_draws", "peeked_draws", "foreseen_draws")
UNPLAYED = f"(moves = 0 AND ended IN {list(tables.PLAYED)})"
# Ratings go on through a new version of the rules. An app's board is named after the newest version on it.
_IN_ANY_VERSION = f"regexp_replace(ruleset, '{VERSION_PART}', 'v1')"
_NEWEST_RULESET = f"arg_max(ruleset, rules_version) OVER (PARTITION BY app, simulated, {_IN_ANY_VERSION})"


def _conditions(columns: Mapping[str, str], filters: Mapping[str, list[str]], values: dict[str, Any]) -> str:
    """Users' text goes in as parameters only."""
    conditions = ["true"]
    for name in columns.keys() & filters.keys():
        values[name] = filters[name]
        conditions.append(f"list_contains(${name}::VARCHAR[], {columns[name]}::VARCHAR)")
    return " AND ".join(conditions)


def names_table(query: str, table: str) -> bool:
    """True too if a column has that name."""
    return bool(re.search(rf"(?<!')\b{table}\b", query))


def passing_games(reader: Reader, selection: Selection) -> tuple[str, dict[str, Any]]:
    """A query for the games that pass the filters, however they ended, and its parameters. Players are keys by now."""
    values: dict[str, Any] = {}
    columns, filters = dict(_OF_GAME), dict(selection.filters)
    if selection.any_version and "ruleset" in filters:
        columns["ruleset"], filters["ruleset"] = _IN_ANY_VERSION, list(map(in_any_version, filters["ruleset"]))
    conditions = [_conditions(columns, filters, values)]
    if filters.keys() & _OF_SEAT.keys():
        seats = reader.stored("seats", selection.game)
        conditions.append(f"game IN (SELECT game FROM ({seats}) WHERE {_conditions(_OF_SEAT, filters, values)})")
    for name, value, condition in (
        ("app", selection.app, "app = $app"),
        ("tag", filters.get("tag"), "list_has_any(tags, $tag::VARCHAR[])"),
        ("every_tag", filters.get("every_tag"), "list_has_all(tags, $every_tag::VARCHAR[])"),
        ("since", selection.since and selection.since.isoformat(), "finished_at >= $since::TIMESTAMPTZ"),
        ("before", selection.before and selection.before.isoformat(), "finished_at < $before::TIMESTAMPTZ"),
    ):
        if value is not None:
            values[name] = value
            conditions.append(condition)
    return f"FROM ({reader.stored('games', selection.game)}) WHERE {' AND '.join(conditions)}", values


class Scope:
    """Makes the lake's tables, cut down to the games that count, and two more. The reader hides copies of a game.

    `cells (cell, simulated, ruleset, …)` has the groups, and `picked (game, seat, cell)` the seats in each.
    For a statistic with measures, each group is cut further into strata, and `in_cells` also gives each game's
    "the unit" of the intervals: the game itself or, with `shared_deals`, its deal.
    """

    def __init__(self, reader: Reader, question: Question) -> None:
        self._reader, self._question = reader, question
        self._duck = reader.duck
        self.cell_columns = ["simulated", "ruleset", *(name for name in question.dimensions if self._is_cell(name))]
        statistic = question.statistic
        self._labels = {name: CELL_COLUMNS[name] for name in self.cell_columns}
        if statistic.measures:
            self._labels |= {f"stratum {name}": value for name, value in _OF_STRATUM.items()}
        of_splits = (
            query_of(question.game, statistic, each.values_sql) for each in statistic.splits if each.values_sql
        )
        self._queries = "\n".join((question.sql, statistic.baseline or "", *of_splits))
        # Otherwise all the seats of a game share their cells, and `grouped` has one row for them, with their number.
        self._by_seat = bool(
            not statistic.measures or self._reads("picked") or _OF_SEAT.keys() & {*self.cell_columns, *question.filters}
        )
        self._set_variables()
        self._pick_games()
        self._pick_seats()

    def _is_cell(self, name: str) -> bool:
        return name in CELL_COLUMNS and name in self._question.by and name not in self._question.statistic.dimensions

    def _reads(self, *names: str) -> bool:
        """Whether the statistic's SQL may name one of these tables. What is no sum may read anything."""
        return not self._question.statistic.measures or any(names_table(self._queries, name) for name in names)

    def _needed_columns(self) -> str:
        """Of `games`, where only the engine reads it."""
        used = " ".join((*_ENGINE_COLUMNS, *self._labels.values(), "tags" if "tag" in self.cell_columns else ""))
        words = set(re.findall(r"\w+", used))
        return ", ".join(f'"{name}"' for name in tables.columns("games") if name in words)

    def _pick_games(self) -> None:
        statistic = self._question.statistic
        games, values = passing_games(self._reader, self._question.selection)
        if POOL in statistic.parameters and self._question.parameters.get(POOL.name) == "card_sets":
            games = f"SELECT * REPLACE (regexp_replace(ruleset, '{CARD_SET_PART}', '') AS ruleset) {games}"
        selected = f"* REPLACE ({_NEWEST_RULESET} AS ruleset)" if statistic.rated else "*"
        if not self._reads("games", "passing"):
            selected = self._needed_columns()
        counted = f"ended IN {list(tables.endings_of(statistic.also_counts))}"
        counted += f" AND NOT {UNPLAYED}" if statistic.needs_play else ""
        self._duck.execute(f"CREATE TABLE passing AS SELECT {selected} FROM ({games}) WHERE {counted}", values)
        self.shared_deals = bool(self._duck.execute("SELECT 1 FROM passing WHERE deal NOTNULL LIMIT 1").fetchall())
        if statistic.needs_reviews:
            reviewed.open_games(self._duck)
            self._narrowed: object = True
            return
        if self._question.adjusts_luck:
            lines = "SELECT unnest(string_split(getvariable('weighed')[1], chr(10))) AS line"
            self._duck.execute(f"CREATE TABLE weighed AS SELECT line[:36] AS id, line[38:] AS offsets FROM ({lines})")
            self._duck.execute("CREATE VIEW games AS FROM passing SEMI JOIN weighed USING (id)")
            self._duck.execute(f"CREATE VIEW luck_offsets AS {sql.read('stats/luck_offsets')}")
            self._narrowed = True
            return
        self._duck.execute(f"CREATE VIEW games AS FROM passing WHERE {not statistic.needs_odds} OR unnamed_draws = 0")
        self._narrowed = self._question.selection.narrows or (
            statistic.needs_odds and self._duck.execute("SELECT 1 FROM passing WHERE unnamed_draws > 0").fetchone()
        )

    def open_tables(self, query: str) -> None:
        """Only those that the query may name: making a view reads a file."""
        for table in (*tables.PUBLIC, *tables.derived(self._question.game)):
            if table not in ("games", "seats") and names_table(query, table):
                self._duck.execute(f"CREATE VIEW {table} AS {self._counted_rows(table)}")

    def _counted_rows(self, table: str) -> str:
        rows = self._reader.rows(table, self._question.game)
        return f"FROM ({rows}) SEMI JOIN games USING (game)" if self._narrowed else rows

    def _pick_seats(self) -> None:
        question, duck = self._question, self._duck
        seats = f"FROM ({self._reader.stored('seats', question.game)}) SEMI JOIN games USING (game)"
        duck.execute(f"CREATE {'TABLE' if self._reads('seats') else 'VIEW'} seats AS {seats}")
        values: dict[str, Any] = {}
        source, wanted = "games", dict(_OF_SEAT)
        if "tag" in self.cell_columns:
            source = "(SELECT *, unnest(if(len(tags) = 0, [NULL], list_distinct(tags))) AS tag FROM games)"
            wanted["tag"] = "tag"
        if self._by_seat:
            source += " JOIN seats USING (game)"
        listed = ", ".join(f'{value} AS "{name}"' for name, value in self._labels.items())
        names = ", ".join(f'"{name}"' for name in self._labels)
        unit = "min(game) OVER (PARTITION BY coalesce(deal, id))" if self.shared_deals else "game"
        duck.execute(
            f"""CREATE TABLE grouped AS
                SELECT *, dense_rank() OVER (ORDER BY {names})::INTEGER AS cell
                FROM (SELECT game, {"seat" if self._by_seat else "player_count"} AS "the seats", {unit} AS "the unit",
                      {listed} FROM {source} WHERE {_conditions(wanted, question.filters, values)})""",
            values,
        )
        duck.execute(f"CREATE TABLE cells AS SELECT DISTINCT cell, {names} FROM grouped")
        if not question.statistic.measures or self._reads("picked"):
            duck.execute('CREATE VIEW picked AS SELECT game, "the seats" AS seat, cell FROM grouped')

    def in_cells(self, query: str) -> str:
        """The rows of a statistic with measures as `m`, each joined to its cells and its unit as `p`."""
        columns = 'game, "the unit", cell'
        if not self._question.statistic.per_seat:
            return f"({query}\n) m JOIN (SELECT DISTINCT {columns} FROM grouped) p ON p.game = m.game"
        same_seat = 'm.seat = p."the seats"' if self._by_seat else 'm.seat >= 0 AND m.seat < p."the seats"'
        return f'({query}\n) m JOIN (SELECT {columns}, "the seats" FROM grouped) p ON p.game = m.game AND {same_seat}'

    def _set_variables(self) -> None:
        question = self._question
        variables: dict[str, Any] = {"tz": question.tz, **{f"by_{name}": True for name in question.by}}
        for parameter in question.statistic.parameters:
            if parameter.kind != "player" and (value := question.parameters.get(parameter.name)) is not None:
                variables[parameter.name] = int(value) if parameter.kind == "integer" else value
        for name, variable in variables.items():
            self._duck.execute(f'SET VARIABLE "{name}" = ?', [variable])
        for name, listed in question.variables.items():
            self._duck.execute(f'SET VARIABLE "{name}" = ?::VARCHAR[]', [listed])
