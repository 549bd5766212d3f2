"""Names that may be one person's. A hint for an organiser, never acted on by itself."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from domain.names import unaccented_name

MAX_SIMILAR = 10
_MAX_LETTERS = 40  # of a name, that are compared


def likely_doubles(wanted: Sequence[tuple[str, str]], among: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    """For each wanted (id, name), the ids of those that are like it."""
    holders: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for player, name in among:
        for own, _ in _marks(name):
            holders[own].append(player)
    found = {}
    for player, name in wanted:
        others = (other for _, sought in _marks(name) for other in holders.get(sought, ())[: MAX_SIMILAR + 1])
        found[player] = [other for other in dict.fromkeys(others) if other != player][:MAX_SIMILAR]
    return found


def _marks(name: str) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """Pairs of a mark that this name bears, and the mark on another name that goes with it. The surest come first."""
    words = re.split(r"[\s.,;:'’\"()_-]+", unaccented_name(name)[:_MAX_LETTERS])
    words = [word for word in words if word] or [name]
    whole = "".join(words)
    yield ("whole", whole), ("whole", whole)
    yield ("any order", " ".join(sorted(words))), ("any order", " ".join(sorted(words)))
    if any(letter.isdigit() for letter in whole):
        return  # Player 1 is not Player 2
    yield ("whole", whole), ("shortened", whole)
    for short in _shortenings(words):
        yield ("shortened", short), ("whole", short)
    if len(whole) >= 5:
        for at in range(len(whole)):
            changed = ("changed", f"{whole[:at]} {whole[at + 1 :]}")
            yield changed, changed
    if len(whole) >= 4:
        for at in range(len(whole) - 1):
            swapped = ("swapped", f"{whole[:at]} {''.join(sorted(whole[at : at + 2]))} {whole[at + 2 :]}")
            yield swapped, swapped


def _shortenings(words: list[str]) -> Iterator[str]:
    """`Ana Berg` may be `Ana`, `Ana B.` or `A. Berg`, or have lost a letter."""
    first, last, whole = words[0], words[-1], "".join(words)
    if len(words) > 1:
        yield from (first, first + last, first + last[0], first[0] + last)
    if len(whole) >= 4:
        yield from (whole[:at] + whole[at + 1 :] for at in range(len(whole)))
