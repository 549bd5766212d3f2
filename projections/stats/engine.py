"""From a question to its rows: settle which games count, add up each part of the lake, and merge."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
import polars as pl
from msgspec.structs import replace

from projections.lake.caps import Caps
from projections.lake.cards import card_rows
from projections.lake.duck import Duck
from projections.lake.folder import Folder
from projections.lake.parts import Frames, Runner
from projections.lake.reading import LakeReader, Reader, reading
from projections.lake.source import Connection
from projections.stats import formats, ratings, ratios, reviewed, strength, weighed
from projections.stats.card_names import CARD_COLUMNS, ids_of, with_card_names
from projections.stats.census import Census, take_census
from projections.stats.formats import as_file, bounded, frame_of
from projections.stats.mixed import mixed
from projections.stats.people import keys_of, with_keys, with_names
from projections.stats.question import BadQuestion, Question
from projections.stats.scope import Scope
from projections.stats.sums import merged, split_values, sums_in_part, with_baselines

# Sums of fractions depend on their order, which neither threads nor parts keep. Rounding makes answers repeatable.
_DECIMALS = 9


@dataclass(frozen=True)
class Answer:
    rows: pl.DataFrame
    games: int
    excluded: dict[str, int]
    as_of: datetime
    mixed: list[str] = field(default_factory=list)

    def rendered(self, format_name: str) -> bytes:
        if format_name != "json":
            return as_file(self.rows, format_name)
        about = {"games": self.games, "excluded": self.excluded, "mixed": self.mixed, "as_of": self.as_of}
        return msgspec.json.encode({"rows": self.rows.to_dicts(), **about})


def answer(
    connection: Connection, folder: Folder, question: Question, caps: Caps, executor: Executor | None = None
) -> Answer:
    """With an executor, the parts of the lake are added up on its workers."""
    statistic, asked = question.statistic, _resolved(connection, question)
    counting = ratings.of_whole_tables(asked) if statistic.rated else asked
    differing: list[str] = []
    with reading(connection, folder, caps, with_private=question.with_private) as reader:
        runner = Runner(reader, caps, executor)
        census = take_census(connection, reader, runner, counting)
        excluded = dict(census.excluded)
        names_cards = "card" in asked.filters or any(name in asked.dimensions for name in CARD_COLUMNS)
        cards = list(card_rows(connection, census.rulesets)) if names_cards else []
        wanted = ids_of(cards, asked.filters["card"]) if "card" in asked.filters else None
        if statistic.measures:
            sums = _sums(connection, runner, census, asked, wanted, excluded)
            rows = (ratios.compared if asked.compare else ratios.estimated)(asked, sums)
            strata = sums.get("strata", sums["totals"])
            differing = mixed(_of_cards(strata, wanted), statistic.measures[0], asked.dimensions)
            if "unseen" in sums:
                excluded |= {name.removeprefix("Σ"): count for name, count in sums["unseen"].row(0, named=True).items()}
        else:
            open_whole(reader, census, counting, asked.sql)
            rows = _rated(reader.duck, asked) if statistic.rated else _listed(reader.duck, asked.sql)
    if statistic.finish and not question.compare:
        rows = statistic.finish(rows)
    # Adding 0 turns −0 into 0.
    rows = _of_cards(rows, wanted).with_columns(pl.selectors.float().round(_DECIMALS).fill_nan(None) + 0.0)
    rows = with_card_names(cards, with_names(connection, rows, statistic.player_columns))
    if statistic.measures:
        rows = rows.sort(rows.columns[: rows.columns.index("a" if question.compare else "games")], nulls_last=True)
    uncounted = ("games_with_unnamed_draws", *reviewed.EXCLUDED, *weighed.EXCLUDED)
    games = census.games - sum(excluded.get(name, 0) for name in uncounted)
    return Answer(rows, games, excluded, reader.as_of, differing)


def open_whole(reader: LakeReader, census: Census, question: Question, query: str) -> None:
    """The tables of all the games that count, in a schema of their own, for what is no sum over games."""
    reader.duck.execute(f'CREATE SCHEMA "{question.game}"; USE "{question.game}"')
    Scope(Reader(reader.duck, reader.home, census.whole.segments, census.whole.hidden), question).open_tables(query)


def _resolved(connection: Connection, question: Question) -> Question:
    """With players as the lake writes them, so that no part needs the database. The format bears on no sum."""
    variables = {
        each.name: sorted(keys_of(connection, question.app, [question.parameters[each.name]]))
        for each in question.statistic.parameters
        if each.kind == "player" and each.name in question.parameters
    }
    if question.compare:
        variables["compared"] = _groups(connection, question)
    if question.statistic.needs_reviews:
        variables["reviews"] = [reviewed.reviews_of(connection, question.game, question.app)]
    return replace(with_keys(connection, question), variables=variables, format="json", fresh=False)


def _groups(connection: Connection, question: Question) -> list[str]:
    assert question.compare is not None
    if question.by[0] not in question.statistic.player_columns:
        return list(question.compare)
    groups = []
    for given in question.compare:
        keys = keys_of(connection, question.app, [given])
        if len(keys) > 1:
            raise BadQuestion("compare", f"several apps have a player {given[:40]!r}; give a `player_key` instead")
        groups.append(keys[0] if keys else "")
    return groups


def _sums(
    connection: Connection,
    runner: Runner,
    census: Census,
    question: Question,
    cards: list[str] | None,
    excluded: dict[str, int],
) -> Frames:
    statistic = question.statistic
    question = replace(question, filters=question.selection.filters, with_private=False)
    # Rows of cards are picked only once all have been tested, or asking for one would make it look significant.
    if cards is not None and "card" not in question.dimensions:
        question = replace(question, variables=question.variables | {"cards": cards})
    parts = census.parts if statistic.in_parts else [census.whole]
    if question.adjusts_luck:
        found = weighed.sums_less_luck(connection, runner, parts, question, excluded)
        return with_baselines(merged(found), statistic.measures)
    values: set[tuple[object, ...]] = set()
    for split in statistic.splits:
        if split.values_sql and split.name in question.by:
            found = runner.map(split_values, parts, question, split.values_sql)
            values.update(row for each in found for row in each["values"].iter_rows())
    return with_baselines(merged(runner.map(sums_in_part, parts, question, sorted(values))), statistic.measures)


def _of_cards(rows: pl.DataFrame, cards: Sequence[str] | None) -> pl.DataFrame:
    if cards is None or "card" not in rows.columns:
        return rows
    return rows.filter(pl.col("card").is_in(pl.Series(cards, dtype=pl.String).implode()))


def _listed(duck: Duck, query: str) -> pl.DataFrame:
    duck.execute(f"CREATE TABLE result AS FROM ({query}\n) LIMIT {formats.MAX_ROWS + 1}")
    rows = bounded(frame_of(duck.sql("FROM result")))
    if "cell" not in rows.columns:
        return rows
    cells = frame_of(duck.sql("FROM cells"))
    rows = rows.drop(name for name in cells.columns[1:] if name in rows.columns)
    return cells.join(rows.cast({"cell": pl.Int32}), on="cell", maintain_order="right").drop("cell")


def _rated(duck: Duck, question: Question) -> pl.DataFrame:
    at_once = question.statistic.rated == "at_once"
    if at_once and question.compare:
        return bounded(strength.compared(duck, question.sql, question.compare, question.variables["compared"]))
    rows = (strength.strengths if at_once else ratings.leaderboard)(duck, question.sql)
    rows = ratings.picked(rows, question.filters.get("player"), question.filters.get("bot"))
    if question.compare:
        rows = ratings.compared(rows, question.compare, question.variables["compared"])
    return bounded(rows)
