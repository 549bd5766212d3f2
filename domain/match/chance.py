"""Chance is a step: the rules ask for a card or a die, and a seeded dealer or a real table answers."""

import hmac
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import count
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


def _hmacs(key: bytes, prefix: str, texts: Iterable[str]) -> Iterator[bytes]:
    """HMAC-SHA256 of the prefix and each text. Hashing the key once makes it over twice as fast as `hmac.digest`."""
    block = (sha256(key).digest() if len(key) > 64 else key).ljust(64, b"\0")
    keyed_inner, keyed_outer = sha256(block.translate(hmac.trans_36)), sha256(block.translate(hmac.trans_5C))
    keyed_inner.update(prefix.encode())
    for text in texts:
        inner, outer = keyed_inner.copy(), keyed_outer.copy()
        inner.update(text.encode())
        outer.update(inner.digest())
        yield outer.digest()


class _Order(Struct, gc=False):
    """The cards of one shuffle of one pile, from the top. `places` is made from them when it is needed."""

    epoch: int
    shuffles: int
    instances: str  # parted by NUL, which no card's name holds
    places: dict[str, int] | None = None

    def pick(self, held: Iterable[str], bottom: bool) -> str:
        if self.places is None:
            self.places = dict(zip(self.instances.split("\0"), count()))
        return (max if bottom else min)(held, key=self.places.__getitem__)


class SeededDealer:
    """Deals by HMAC alone, so that no change of a random generator can break an old replay.

    A card's place depends on nothing that players do, so after an undo the same cards come again.
    `known` holds the seeds that came with an imported record. Later ones derive from `secret`,
    which is never revealed.
    """

    __slots__ = ("_orders", "_secret", "_seeds")

    def __init__(self, secret: bytes, known: Sequence[bytes] = ()) -> None:
        self._secret = secret
        self._seeds = dict(enumerate(known))
        self._orders: dict[str, _Order] = {}

    def seed(self, epoch: int) -> bytes:
        seed = self._seeds.get(epoch)
        if seed is None:
            seed = self._seeds[epoch] = hmac.digest(self._secret, b"seed|%d" % epoch, "sha256")
        return seed

    def commitment(self, epoch: int) -> str:
        return commit_to(self.seed(epoch))

    def card(self, epoch: int, key: str, pile: Pile, bottom: bool) -> str:
        order = self._orders.get(key)
        if order is not None and order.epoch == epoch and order.shuffles == pile.shuffles:
            try:
                return order.pick(pile.instances, bottom)
            except KeyError:  # an undo has put back a card that was drawn before this order was worked out
                pass
        places = _hmacs(self.seed(epoch), f"card|{key}|{pile.shuffles}|", pile.instances)
        ranked = [instance for _, instance in sorted(zip(places, pile.instances, strict=True))]
        order = self._orders[key] = _Order(epoch, pile.shuffles, "\0".join(ranked))
        return order.pick(pile.instances, bottom)

    def shrink(self) -> int:
        """Drop what is quick to make again, and return about how many bytes the rest takes."""
        size_bytes = 100 * len(self._seeds)
        for order in self._orders.values():
            order.places = None
            size_bytes += 200 + len(order.instances)
        return size_bytes

    def die(self, epoch: int, seat: int, rolled: int, sides: int) -> int:
        digest = hmac.digest(self.seed(epoch), b"die|%d|%d" % (seat, rolled), "sha256")
        return int.from_bytes(digest, "big") % sides + 1
