"""A game's review as it is stored, made from nothing but its events and its card set."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import cache
from typing import Any, NamedTuple

import msgspec

from domain.match.review.chances import model_version
from domain.match.review.game import review_game
from domain.registry import GAMES, versions_of
from projections import sql
from projections.history import decode_events, stored_rules
from projections.lake.source import Connection

_GAMES_PER_COMMIT = 500  # few enough that moves hardly wait for the append lock
GAMES_IN_FLIGHT = 32


class MadeReview(NamedTuple):
    """The parameters of the statement `reviews/store`, but for the game."""

    version: int
    hash: bytes
    model: str
    body: bytes
    luck: list[float]
    loss: list[float]
    decisions: list[int]
    mistakes: list[int]


def make_review(bodies: bytes, card_set_document: str | None, version: int, last_hash: bytes) -> MadeReview | None:
    """A task for any executor: it reads no database. Its arguments are a row of `reviews/source`.

    None if the events cannot be read.
    """
    lines = bodies.split(b"\n")
    try:
        rules = stored_rules(lines[0], card_set_document)
        events = decode_events(rules, lines)
    except (msgspec.DecodeError, LookupError, ValueError):
        return None
    if len(events) != version:
        return None
    review = review_game(rules, events)
    return MadeReview(
        version,
        last_hash,
        stored_model(rules.name),
        msgspec.json.encode(review),
        [float(seat.luck) for seat in review.seats],
        [(seat.mean_loss or 0.0) * seat.decisions for seat in review.seats],
        [seat.decisions for seat in review.seats],
        [seat.mistakes for seat in review.seats],
    )


@cache
def stored_model(game: str) -> str:
    """What a game's reviews are kept by, under whichever version of its rules they were played."""
    return "+".join(dict.fromkeys(map(model_version, versions_of(GAMES[game]))))


def current_models() -> dict[str, Any]:
    """The parameters of the statement `reviews/next`."""
    return {"kinds": list(GAMES), "models": list(map(stored_model, GAMES))}


def queue_again(connection: Connection) -> int:
    """Throw every review away. Returns how many games then wait to be reviewed ahead of time."""
    after, waiting = 0, 0
    while after is not None:
        with connection.transaction():
            connection.execute(sql.read("log/take_append_lock"))
            page = {"after": after, "limit": _GAMES_PER_COMMIT}
            [(after, queued)] = connection.execute(sql.read("reviews/rebuild"), page).fetchall()
        waiting += queued
    return waiting


def review_waiting(
    connection: Connection, executor: Executor, progress: Callable[[int], None], in_flight: int = GAMES_IN_FLIGHT
) -> list[str]:
    """Review every game that has been queued. Returns those that could not be reviewed."""
    failed = []
    for games in _waiting(connection, in_flight):
        sources = [connection.execute(sql.read("reviews/source"), game).fetchall() for game in games]
        started = [executor.submit(make_review, *found[0]) if found else None for found in sources]
        for game, task in zip(games, started, strict=True):
            if task and not task.exception() and (made := task.result()):
                connection.execute(sql.read("reviews/store"), game | made._asdict())
            else:
                failed.append(game["game"])
            progress(1)
    return failed


def _waiting(connection: Connection, count: int) -> Iterator[list[dict[str, Any]]]:
    found = connection.execute(sql.read("reviews/queued")).fetchall()
    for start in range(0, len(found), count):
        yield [{"game": game, "version": version} for game, version in found[start : start + count]]
