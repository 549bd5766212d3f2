"""What a result's date, tags, winners and sides mean, as people write them."""

import re
from collections.abc import Sequence

from domain.names import clean_name, plain_name
from service import clock
from service.files.spreadsheet import read_truth, read_whole_number
from service.files.times import TimeReader

_DRAW, _NOBODY = ("all", "draw", "tie", "tied"), ("none", "nobody")
_WON = dict.fromkeys(("won", "win", "winner", "w", "victory", *_DRAW, "✓", "✔", "★", "*"), True)
_LOST = dict.fromkeys(("lost", "loss", "lose", "loser", "l", "defeat", *_NOBODY, "-", "–", "—"), False)


def read_played_at(times: TimeReader, text: str, field: str) -> str:
    return clock.written(times.read_past(text, field))


def read_tags(text: str | None) -> list[str]:
    return [tag for each in (text or "").split(",") if (tag := clean_name(each.strip().removeprefix("#")))]


def read_outcome(text: str) -> bool | None:
    """Whether it says that they won; None if it says neither that nor that they lost."""
    return (_WON | _LOST).get(plain_name(text), read_truth(text))


def seats_named(text: str, names: Sequence[str]) -> list[int] | None:
    """One of these names, or several with commas, `&` or `and` between them."""
    known = [plain_name(name) for name in names]
    for parts in ([text], re.split(r"[,;&+/]| and ", text)):
        wanted = [plain_name(part) for part in parts if part.strip()]
        if wanted and all(known.count(name) == 1 for name in wanted):
            return [known.index(name) for name in wanted]
    return None


def says_draw(text: str) -> bool:
    return plain_name(text) in _DRAW


def says_nobody(text: str) -> bool:
    return plain_name(text) in _NOBODY


def plain_label(label: str) -> str:
    """`Round 2`, `R2` and `2.0` are all `2`."""
    text = re.sub(r"^(?:round|table|r|t)[ -]?(?=\d)", "", plain_name(label))
    return text if (number := read_whole_number(text)) is None else str(number)


def sides_of(teams: Sequence[str | None]) -> list[list[int]]:
    """The seats of each team. A seat with none plays alone, and one team of everybody says nothing."""
    sides: dict[str | int, list[int]] = {}
    for seat, team in enumerate(teams):
        sides.setdefault(plain_label(team) if team else seat, []).append(seat)
    return list(sides.values()) if 1 < len(sides) < len(teams) else []
