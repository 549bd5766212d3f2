"""Chance is a step: the rules ask for a card or a die, and a seeded dealer or a real table answers."""

import hmac
from collections.abc import Sequence
from hashlib import sha256
from typing import Protocol

from msgspec import Struct

from domain.match.state import Pile


class CardRequest(Struct, frozen=True, gc=False):
    seat: int
    pile: str  # a key of `State.piles`
    to: str  # where the card goes, in the game's own word; it is repeated in the `drawn` fact
    at_least: int = 1  # how many cards this seat is sure to need from this pile now
    secret: bool = False  # only the seat sees the card, and a real table may report it as `?`
    bottom: bool = False  # two decks split from one pile take opposite ends of its order
    opening: bool = False  # part of an opening deal
    label: str = ""  # what players call the pile, where that is not its key


class DieRequest(Struct, frozen=True, gc=False):
    seat: int
    sides: int
    why: str


ChanceRequest = CardRequest | DieRequest
Request = ChanceRequest  # the name that games written against 0.1.0 import


def pile_name(key: str) -> str:
    return key.partition("/")[0]


def pile_owner(key: str) -> int | None:
    owner = key.partition("/")[2]
    return int(owner) if owner.isdecimal() else None


class Dealer(Protocol):
    """`epoch` counts the seeds that a game has had before its present one."""

    def card(self, epoch: int, key: str, pile: Pile, bottom: bool) -> str:
        """One of the pile's instances."""

    def die(self, epoch: int, seat: int, rolled: int, sides: int) -> int: ...

    def commitment(self, epoch: int) -> str: ...


def commit_to(seed: bytes) -> str:
    return sha256(seed).hexdigest()


class _Places(dict[str, bytes]):
    """Each card's place in one shuffle of one pile, worked out when it is first needed."""

    __slots__ = ("prefix", "seed")

    def __init__(self, seed: bytes, prefix: str) -> None:
        self.seed, self.prefix = seed, prefix

    def __missing__(self, instance: str) -> bytes:
        place = self[instance] = hmac.digest(self.seed, (self.prefix + instance).encode(), "sha256")
        return place


class SeededDealer:
    """Deals by HMAC alone, so that no change of a random generator can break an old replay.

    A card's place depends on nothing that players do, so after an undo the same cards come again.
    `known` holds the seeds that came with an imported record. Later ones derive from `secret`,
    which is never revealed.
    """

    __slots__ = ("_places", "_secret", "_seeds")

    def __init__(self, secret: bytes, known: Sequence[bytes] = ()) -> None:
        self._secret = secret
        self._seeds = dict(enumerate(known))
        self._places: dict[str, _Places] = {}

    def seed(self, epoch: int) -> bytes:
        seed = self._seeds.get(epoch)
        if seed is None:
            seed = self._seeds[epoch] = hmac.digest(self._secret, b"seed|%d" % epoch, "sha256")
        return seed

    def commitment(self, epoch: int) -> str:
        return commit_to(self.seed(epoch))

    def card(self, epoch: int, key: str, pile: Pile, bottom: bool) -> str:
        seed, prefix = self.seed(epoch), f"card|{key}|{pile.shuffles}|"
        places = self._places.get(key)
        if places is None or places.prefix != prefix or places.seed != seed:
            places = self._places[key] = _Places(seed, prefix)
        return (max if bottom else min)(pile.instances, key=places.__getitem__)

    def die(self, epoch: int, seat: int, rolled: int, sides: int) -> int:
        digest = hmac.digest(self.seed(epoch), b"die|%d|%d" % (seat, rolled), "sha256")
        return int.from_bytes(digest, "big") % sides + 1
