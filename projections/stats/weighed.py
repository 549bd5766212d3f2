"""Weighings for `adjust=luck`. They are made on demand, long after games reach the lake, so they come from Postgres."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import psycopg
from msgspec.structs import replace

from projections import sql
from projections.lake.parts import Frames, Part, Runner
from projections.lake.reading import Reader
from projections.lake.source import Connection
from projections.stats.formats import frame_of
from projections.stats.question import BadQuestion, Question
from projections.stats.scope import Scope
from projections.stats.sums import sums_in_part
from projections.weighing import TRAITS, may_know_stored_games, weighing_model

NOT_YET, FAILED = EXCLUDED = "games_not_yet_weighed", "games_that_could_not_be_weighed"
MAX_QUEUED = 50_000  # by one question; asking again queues the next

_GAMES_PER_COMMIT = 2_000
_UNKNOWN_MODEL = (
    "this game's model.json may have been fitted on these very games, which would bias the figures; "
    "make one with `tablelog games fit`"
)


def games_in_part(reader: Reader, question: Question) -> Frames:
    Scope(reader, question)
    return {"games": frame_of(reader.duck.sql("SELECT id, version FROM games ORDER BY game"))}


def sums_less_luck(
    connection: Connection, runner: Runner, parts: Sequence[Part], question: Question, excluded: dict[str, int]
) -> Iterator[Frames]:
    """Each part's sums over its weighed games. It queues the others, and counts them in `excluded`."""
    if may_know_stored_games(question.game):
        raise BadQuestion("adjust", _UNKNOWN_MODEL)
    model, trait = weighing_model(question.game), next((each for each in TRAITS[1:] if each in question.by), "card")
    plain = replace(question, parameters={})
    left_out, room = Counter(dict.fromkeys(EXCLUDED, 0)), MAX_QUEUED
    for part in parts:
        [listed] = runner.map(games_in_part, [part], plain)
        games: dict[str, int] = dict(listed["games"].iter_rows())
        wanted = {"games": list(games), "versions": list(games.values()), "model": model, "trait": trait}
        weighed = []
        for game, waits, offsets in connection.execute(sql.read("weighings/find"), wanted).fetchall():
            del games[game]
            if offsets is None:
                left_out[NOT_YET if waits else FAILED] += 1
            else:
                weighed.append(f"{game} {offsets}")
        left_out[NOT_YET] += len(games)
        _queue(connection, list(games.items())[:room], model)
        room = max(0, room - len(games))
        # As one text they reach DuckDB, or an executor, at little cost.
        own = replace(question, variables=question.variables | {"weighed": ["\n".join(weighed)]})
        yield from runner.map(sums_in_part, [part], own, [])
    excluded |= left_out


def _queue(connection: Connection, games: Sequence[tuple[str, int]], model: str) -> None:
    """A database that takes no writes still answers from what it has."""
    with suppress(psycopg.errors.ReadOnlySqlTransaction, psycopg.errors.InsufficientPrivilege):
        for first in range(0, len(games), _GAMES_PER_COMMIT):
            ids, versions = map(list, zip(*games[first : first + _GAMES_PER_COMMIT], strict=True))
            with connection.transaction():
                connection.execute(sql.read("weighings/wait_for_no_standby"))
                queued = {"games": ids, "versions": versions, "model": model, "first": first}
                connection.execute(sql.read("weighings/queue"), queued)
