"""A game's state, saved now and then so that loading it reads few events."""

from functools import cache
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct

from domain.match.match import Match, Proceedings
from domain.match.rules import Rules

SNAPSHOT_EVERY = 16  # a first move after a restart folds half as many events, and Postgres writes one for so many moves


class Snapshot(Struct):
    version: int
    format: str
    state: bytes


@cache
def snapshot_format(game: type[Rules[Any]]) -> str:
    """Changes whenever the shape of the state or the version of the rules does."""
    shape = msgspec.json.schema_components([game.state_type, Proceedings])
    return sha256(msgspec.json.encode([game.version, shape], order="sorted")).hexdigest()[:16]


def take_snapshot(match: Match) -> Snapshot:
    return Snapshot(match.version, snapshot_format(type(match.rules)), match.snapshot())
