"""A game's review as it is stored, made from nothing but its events and its card set."""

from collections.abc import Callable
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
from projections.tasks import ordered_map

_GAMES_PER_COMMIT = 500  # few enough that moves hardly wait for the append lock
_GAMES_IN_FLIGHT = 32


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
    skill: list[float]
    skill_decisions: list[int]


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
        [(seat.skill or 0.0) * seat.skill_decisions for seat in review.seats],
        [seat.skill_decisions for seat in review.seats],
    )


@cache
def stored_model(game: str) -> str:
    """What a game's reviews are kept by, under whichever version of its rules they were played."""
    return "+".join(dict.fromkeys(map(model_version, versions_of(GAMES[game])))) if game in GAMES else ""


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


def review_waiting(connection: Connection, executor: Executor, progress: Callable[[int], None]) -> list[str]:
    """Review every game that has been queued. Returns those that could not be reviewed."""
    found = connection.execute(sql.read("reviews/queued")).fetchall()
    games = [{"game": game, "version": version} for game, version in found]
    calls = ((connection.execute(sql.read("reviews/source"), game).fetchone(),) for game in games)
    failed = []
    for game, made in zip(games, ordered_map(executor, _review_or_none, calls, ahead=_GAMES_IN_FLIGHT), strict=True):
        if made:
            connection.execute(sql.read("reviews/store"), game | made._asdict())
        else:
            failed.append(game["game"])
        progress(1)
    return failed


def _review_or_none(source: tuple[Any, ...] | None) -> MadeReview | None:
    """One game whose review fails must not stop the others'."""
    try:
        return make_review(*source) if source else None
    except Exception:
        return None
