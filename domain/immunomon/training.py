"""The simulated games on which `tablelog games fit` fits model.json."""

from typing import Any

from domain.match.parts.bots import RandomSource
from domain.match.review.training import TrainingPlan


def _table(rng: RandomSource) -> tuple[int, dict[str, Any]]:
    difficulty = rng.choice(["easy", "normal", "normal", "hard", "ultra", "ultra", "ultra"])
    return rng.choice([1, 1, 1, 2, 2, 3, 3, 4, *range(1, 9)]), {"difficulty": difficulty}


PLAN = TrainingPlan(
    _table,
    games=3000,
    test_games=2500,
    kept=0.05,
    helps=(
        *("log_army", "log_army_soon", "log_army_in_the_end", "log_hp", "log_least_hp", "log_full_hp"),
        *("healing", "damage_held", "engines", "spare_payment", "tappers", "weakest_army"),
    ),
    hurts=(
        *("arrivals", "arrivals_while_weak", "enemies", "turns_to_clear", "damage_this_turn", "pathogens_due"),
        *("damage_to_clear", "log_damage_to_clear", "overrun", "damage_to_come", "log_damage_in_all"),
        *("worst_to_come", "pathogens_left", "log_pathogens_left", "left_alone", "left_by_seats", "left_late"),
    ),
    varied_fields=("amount", "attack", "hp", "armour", "atp", "timers", "copies"),
    assumes_greedy=True,
)
