"""The odds of a hand: the cards that one seat gets from one pile, for one place, with no decision between them.

People write a hand down in any order, so it counts as one draw without replacement.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Odds(NamedTuple):
    """Of k copies in the pile, a hand expects `chance` · k, with a variance of `linear` · k + `quadratic` · k²."""

    chance: float
    linear: float
    quadratic: float


def into_hands(
    draws: Iterable[T], place_and_card: Callable[[T], tuple[str, str | None]], redrawn: Container[str | None]
) -> tuple[list[list[T]], list[T]]:
    """One seat's draws that arrived together: a hand for each place, and the `redrawn` cards, which fill none."""
    by_place: dict[str, list[T]] = {}
    met: list[T] = []
    for draw in draws:
        place, card = place_and_card(draw)
        (met if card in redrawn else by_place.setdefault(place, [])).append(draw)
    return list(by_place.values()), met


def _hypergeometric(sizes: Sequence[int], pile: int) -> list[Odds]:
    found = []
    for size in sizes:
        linear = size * (pile - size) / (pile * (pile - 1)) if pile > 1 else 0.0
        found.append(Odds(size / pile, linear, -linear / pile))
        pile -= size
    return found


@lru_cache(4096)
def hand_odds(sizes: tuple[int, ...], pile: int, redrawn: int = 0, met: int = 0) -> Sequence[Odds]:
    """For hands that one seat takes from a pile, one after another.

    If `redrawn` of its cards fill no place, and `met` of those came, their odds follow the hands'.
    The number of draws then depends on what came, so the hands are drawn from the other cards alone. Each redrawn card
    lies in one of the gaps between those, and is met if its gap comes before the last card needed: the negative
    hypergeometric distribution. Each extra draw could have been any card, so all copies share the surplus of them.
    """
    if not redrawn:
        return _hypergeometric(sizes, pile)
    others = pile - redrawn
    chance = sum(sizes) / (others + 1)
    spread = chance * (1 - chance) / (others + 2)
    surplus = (met - redrawn * chance) / pile
    shared = spread * redrawn * (pile + 1) / pile**2
    hands = _hypergeometric(sizes, others)
    hands[:1] = [Odds(first.chance + surplus, first.linear, first.quadratic + shared) for first in hands[:1]]
    return [*hands, Odds(chance + surplus, spread * (others + 1), spread * (1 - 2 * (pile + 1) / pile) + shared)]
