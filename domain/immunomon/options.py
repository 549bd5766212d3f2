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

    difficulty: Annotated[
        Difficulty,
        Meta(
            description="On normal, a roll of 20 brings a pathogen. Easy gives five times the HP. On hard, 10 "
            "brings one too, and on ultra so do 5, 10 and 15."
        ),
    ] = "normal"
    hp: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_FIGURE)] | None,
        Meta(description="Each player's HP at the start. Default: 2,000, or 10,000 on easy."),
    ] = None
    pathogen_numbers: Annotated[
        Annotated[tuple[DieFace, ...], Meta(max_length=20)] | None,
        Meta(description="The rolls that bring a pathogen. Default: those of the difficulty."),
    ] = None
    opening_hand: Annotated[Cards, Meta(description="Cards drawn at the start.")] = 20
    draw: Annotated[Cards, Meta(description="Cards drawn each turn.")] = 3
    lucky_draw: Annotated[Cards, Meta(description="Cards drawn instead when you roll your own number.")] = 7
    shared_numbers: Annotated[bool, Meta(description="Whether players may pick the same number.")] = False
    flexible: Annotated[bool, Meta(description="Whether house rules may change after the first turn has begun.")] = (
        False
    )

    def filled(self) -> "ImmunomonOptions":
        hp, numbers = _DIFFICULTIES[self.difficulty]
        if self.pathogen_numbers is not None:
            numbers = tuple(sorted(set(self.pathogen_numbers)))
        return replace(self, hp=self.hp or hp, pathogen_numbers=numbers)
