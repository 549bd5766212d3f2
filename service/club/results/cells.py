"""What a result's game, date, tags and winners mean, as people write them."""

import re
from collections.abc import Sequence

from domain.names import clean_name, plain_name
from domain.opening import game_named
from domain.registry import GAMES
from service import clock
from service.files.spreadsheet import read_truth
from service.files.times import TimeReader

_WON = dict.fromkeys(("won", "win", "winner", "w", "victory", "all", "draw", "tie", "tied", "✓", "✔", "★", "*"), True)
_LOST = dict.fromkeys(("lost", "loss", "lose", "loser", "l", "defeat", "none", "nobody", "-", "–", "—"), False)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", plain_name(text))


def read_game(text: str) -> str:
    """By its name or its title, however it is spaced."""
    wanted = _letters(text)
    known = (name for name, game in GAMES.items() if wanted in (_letters(name), _letters(game.title)))
    return game_named(next(known, text)).name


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
