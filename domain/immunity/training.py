"""The simulated games on which `tablelog games fit` fits model.json."""

from typing import Any

from domain.match.parts.bots import RandomSource
from domain.match.review.training import TrainingPlan


def _table(rng: RandomSource) -> tuple[int, dict[str, Any]]:
    seats = rng.choice([2] * 12 + [3, 3, 3, 4, 4, *range(3, 13)])
    count = rng.choice([1, 1, 2, 2, 3] if seats == 2 else [1, 1, 2, seats] if seats < 5 else [1, 1, 1, 2])
    return seats, {"rounds": count, "waste_play": rng.choice(["after_four_on_camps"] * 4 + ["after_water_gone"])}


PLAN = TrainingPlan(
    _table,
    games=600,
    test_games=500,
    kept=0.2,
    helps=("waste_joker_on_top", "waste_goes_on_rival", "waste_goes_on_own", "mover_may_open_waste"),
)
