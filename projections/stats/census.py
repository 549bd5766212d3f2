"""Which games a question counts. Copies and shared deals can lie in any two parts, so they are settled first."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

import numpy as np
import polars as pl
from msgspec.structs import replace

from domain.match.state import Ended
from projections import sql
from projections.lake import tables
from projections.lake.cards import Ruleset
from projections.lake.parts import FILES_PER_LIGHT_PART, FILES_PER_PART, Frames, Part, Runner, split
from projections.lake.reading import LakeReader, Reader
from projections.lake.source import Connection
from projections.stats.question import Question, Selection
from projections.stats.scope import UNPLAYED, names_table, passing_games

_ENDINGS: tuple[str, ...] = (*get_args(Ended), tables.BYE)
_LARGE = ("events", "facts", "turns", "draws", "card_odds")  # hundreds of rows for each game


@dataclass(frozen=True)
class Census:
    parts: list[Part]  # each game that counts shows in one of them, with all the others of its deal; never none
    whole: Part  # the same as one
    games: int
    excluded: dict[str, int]
    rulesets: list[Ruleset]


def passing_in_part(reader: Reader, selection: Selection) -> Frames:
    """A few bytes for each game that passes the filters, of whatever sort."""
    games, values = passing_games(reader, selection)
    query = f"""SELECT game, epoch_us(refereed_at) AS refereed, imported, {UNPLAYED} AS unplayed,
                       (list_position({list(_ENDINGS)}, ended) - 1)::UTINYINT AS ending,
                       ('0x' || fingerprint[:16])::UBIGINT AS high, ('0x' || fingerprint[17:])::UBIGINT AS low,
                       ('0x' || deal[:16])::UBIGINT AS deal, id, kind, ruleset, card_set
                {games}"""
    found = pl.DataFrame(reader.duck.sql(query, params=values))
    firsts = found.filter(pl.col("game") == pl.col("game").min().over("kind", "ruleset")).sort("kind", "ruleset")
    return {
        "games": found.drop(Ruleset._fields[1:]).rechunk(),
        # Made anew: a slice of the strings would keep those of every game in memory.
        "rulesets": pl.DataFrame(
            firsts.select(Ruleset._fields).rows(), found.select(Ruleset._fields).schema, orient="row"
        ),
    }


def take_census(connection: Connection, reader: LakeReader, runner: Runner, question: Question) -> Census:
    """The question's players are keys by now."""
    home = str(reader.home)
    files = FILES_PER_PART if any(names_table(question.sql, table) for table in _LARGE) else FILES_PER_LIGHT_PART
    segments = [each for each in reader.segments if each.kind == question.game]
    parts = [Part(home, some) for some in split(segments, files)]
    parts = parts or [Part(home, ())]
    found = list(runner.map(passing_in_part, parts, question.selection))
    numbers = np.repeat(np.arange(len(found), dtype=np.uint32), [each["games"].height for each in found])
    games = pl.concat(each["games"] for each in found).with_columns(part=numbers)

    private = games["game"].is_in(pl.Series(reader.hidden, dtype=pl.Int64).implode())
    hidden, games = games.filter(private), games.filter(~private)
    copies = _later_copies(games)
    hidden = pl.concat([hidden, copies])
    if copies.height:
        games = games.filter(~pl.col("game").is_in(copies["game"].implode()))

    left_out = [ended for ended in _ENDINGS if ended not in tables.endings_of(question.statistic.also_counts)]
    counts = ~pl.col("ending").is_in([_ENDINGS.index(ended) for ended in left_out])
    by_ending = Counter({_ENDINGS[ending]: count for ending, count in games["ending"].value_counts().iter_rows()})
    excluded = {
        "duplicate_games": copies.filter(counts).height,
        "unreadable_games": _unreadable(connection, reader.lake, question),
        **{f"{ended}_games": by_ending[ended] for ended in left_out if ended != tables.BYE or by_ending[ended]},
    }
    counted = games.filter(counts)
    if question.statistic.needs_play and (unplayed := int(counted["unplayed"].sum())):
        counted, excluded["games_with_no_move"] = counted.filter(~pl.col("unplayed")), unplayed
    if reader.hidden:
        excluded |= private_games(connection, question.game, question.app)
    # An interval needs each deal's sums whole. So deals that lie in several parts leave those, and make one more.
    scattered = counted.filter(pl.col("deal").is_not_null()).filter(pl.col("part").n_unique().over("deal") > 1)
    gathered = counted.join(scattered, on="game", how="anti") if scattered.height else counted
    whole = _joined(home, _showing(parts, counted, hidden))
    summed = _showing(parts, gathered, pl.concat([hidden, scattered]))
    if scattered.height:
        summed.append(_joined(home, _showing(parts, scattered, pl.concat([hidden, gathered]))))
    # A ruleset names its card set, so all of its games are private or none is.
    rulesets = pl.concat(each["rulesets"] for each in found).unique("ruleset", keep="first", maintain_order=True)
    rulesets = rulesets.filter(~pl.col("game").is_in(pl.Series(reader.hidden, dtype=pl.Int64).implode()))
    return Census(summed or [whole], whole, counted.height, excluded, list(map(Ruleset._make, rulesets.iter_rows())))


def _showing(parts: list[Part], shown: pl.DataFrame, hidden: pl.DataFrame) -> list[Part]:
    """The parts that hold any of the games `shown`, each with those of its games that are `hidden`."""
    hidden_in = {part: tuple(sorted(own)) for part, own in hidden.group_by("part").agg("game").iter_rows()}
    return [replace(parts[number], hidden=hidden_in.get(number, ())) for number in shown["part"].unique().sort()]


def _joined(home: str, parts: list[Part]) -> Part:
    segments = tuple(segment for part in parts for segment in part.segments)
    return Part(home, segments, tuple(game for part in parts for game in part.hidden))


def _later_copies(games: pl.DataFrame) -> pl.DataFrame:
    """Of games with one fingerprint, all but the one last refereed, or else the first that was recorded here."""
    ordered = np.sort(games["high"].to_numpy())  # far quicker than hashing every game
    repeated = pl.Series(ordered[1:][ordered[1:] == ordered[:-1]], dtype=pl.UInt64)
    alike = games.filter(pl.col("high").is_in(repeated.implode()))
    alike = alike.sort("refereed", "imported", "game", descending=[True, False, False], nulls_last=True)
    return alike.filter(~pl.struct("high", "low").is_first_distinct())


def private_games(connection: Connection, kind: str | None, app: str | None) -> dict[str, int]:
    """For the `excluded` of a caller who may not see them. It ignores the filters, which could be used to probe."""
    [(count,)] = connection.execute(sql.read("lake/count_private"), {"kind": kind, "app": app}).fetchall()
    return {"private_games": count} if count else {}


def _unreadable(connection: Connection, lake: str, question: Question) -> int:
    [(count,)] = connection.execute(
        sql.read("lake/count_unreadable"),
        {"lake": lake, "kind": question.game, "app": question.app},
    ).fetchall()
    return int(count)
