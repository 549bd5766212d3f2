"""The simulated games on which `tablelog games fit` fits model.json."""

from typing import Any

from domain.match.parts.bots import RandomSource
from domain.match.review.training import TrainingPlan


def _table(rng: RandomSource) -> tuple[int, dict[str, Any]]:
    lengths = [{"rounds": count} for count in (1, 1, 1, 1, 2, 2, 2, 3, 4, 10)]
    return rng.choice([3, 3, 4, 5]), rng.choice([*lengths, {"target_points": rng.choice([15, 30, 50])}])


PLAN = TrainingPlan(
    _table,
    games=800,
    test_games=600,
    kept=0.35,
    rounds=lambda options: options.get("rounds") or options["target_points"] / 10,
    helps=("protected_if_led", "carry", "discard_on_offer"),
    hurts=("exposed_to_jokers", "exposed_to_steals"),
)
