"""What a game may tell `tablelog games fit`, as the `PLAN` of its module `training`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from domain.match.parts.bots import RandomSource


class TrainingPlan(NamedTuple):
    # Picks a simulated game's seats and options. By default: any number of seats, and the default options.
    table: Callable[[RandomSource], tuple[int, dict[str, Any]]] | None = None
    games: int = 1_000  # to fit on
    test_games: int = 400
    kept: float = 0.2  # the share of a game's positions that is kept, before it shrinks with the seats and rounds
    rounds: Callable[[dict[str, Any]], float] = lambda options: options.get("rounds") or 1  # how long such a game is
    # Features that can only help, and those that can only hurt. Simulated games may suggest otherwise, since a seat
    # that still holds a card is often one that could not use it; a search would then advise throwing good cards away.
    helps: tuple[str, ...] = ()
    hurts: tuple[str, ...] = ()
    varied_fields: tuple[str, ...] = ()  # numbers of a card set that some games vary, so that the model fits others
    # Fit the chance with the greedy bot's play from then on. By default the bots go on making random moves now and
    # then, which evens out between rivals but makes a team's chance too low.
    assumes_greedy: bool = False
