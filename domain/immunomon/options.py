from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from domain.immunomon.effects import DieFace
from domain.match.parts.play import Options

Difficulty = Literal["easy", "normal", "hard", "ultra"]
Cards = Annotated[int, Meta(ge=0, le=100)]

MAX_FIGURE = 1_000_000  # no HP or attack passes this, however often cards raise it

_DIFFICULTIES: dict[str, tuple[int, tuple[int, ...]]] = {
    "easy": (10_000, (20,)),
    "normal": (2_000, (20,)),
    "hard": (2_000, (10, 20)),
    "ultra": (2_000, (5, 10, 15, 20)),
}


class ImmunomonOptions(Options, frozen=True, kw_only=True):
    """Each is also a house rule that the seats can vote on. `difficulty` sets `hp` and `pathogen_numbers`."""

    difficulty: Difficulty = "normal"
    hp: Annotated[int, Meta(ge=1, le=MAX_FIGURE)] | None = None
    pathogen_numbers: Annotated[tuple[DieFace, ...], Meta(max_length=20)] | None = None
    opening_hand: Cards = 20
    draw: Cards = 3
    lucky_draw: Cards = 7  # when a seat rolls its own number
    shared_numbers: bool = False  # seats may pick the same number
    flexible: bool = False  # house rules may change after the first turn has begun

    def filled(self) -> "ImmunomonOptions":
        hp, numbers = _DIFFICULTIES[self.difficulty]
        if self.pathogen_numbers is not None:
            numbers = tuple(sorted(set(self.pathogen_numbers)))
        return replace(self, hp=self.hp or hp, pathogen_numbers=numbers)
