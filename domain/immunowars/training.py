"""The simulated games on which `tablelog games fit` fits model.json."""

from typing import Any

from domain.match.parts.bots import RandomSource
from domain.match.review.training import TrainingPlan


def _table(rng: RandomSource) -> tuple[int, dict[str, Any]]:
    options = {"mode": rng.choice(["normal", "normal", "blitzkrieg"])}
    return rng.choice([2] * 7 + [3, 3, 4, 5, 6]), options | {"responses": rng.choice(["none", "none", "lethal", "all"])}


PLAN = TrainingPlan(
    _table,
    games=1500,
    test_games=750,
    kept=0.3,
    helps=(
        *("outlook", "log_outlook", "atp", "root_atp", "harm_in_reach", "harm_affordable", "can_kill"),
        *("held_harm", "held_damage", "held_healing", "held_atp", "held_cures", "held_armour", "held_income"),
        *("held_vaccines", "held_draws", "held_sale", "hand", "worn_damage", "worn_cures", "income"),
        *("vaccine_cover", "actions", "draws_due"),
    ),
    hurts=("death_near", "dies_first", "dies_this_turn", "discards_due"),
    varied_fields=("amount", "attack", "hp", "armour", "atp", "timers", "copies"),
)
