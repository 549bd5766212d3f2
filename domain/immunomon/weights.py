"""Data, written by `python -m tests.benchmarks.review fit` from 108 simulated games, seed 1."""

WEIGHTS = {
    "all": {
        "constant": -0.9439,
        "seats": -0.9139,
        "alone": -0.7826,
        "fallen": 2.4226,
        "pathogens_left": 0.7825,
        "log_pathogens_left": -0.484,
        "log_army": -0.4877,
        "log_army_soon": 0.5517,
        "log_army_in_the_end": -1.8437,
        "log_hp": 0.8573,
        "log_least_hp": -0.4359,
        "log_full_hp": 2.4585,
        "arrivals": -2.4694,
        "arrivals_while_weak": -1.3285,
        "enemies": 0.0146,
        "turns_to_clear": -0.6181,
        "damage_this_turn": -0.3273,
        "damage_to_clear": -0.1646,
        "log_damage_to_clear": 0.2093,
        "overrun": 0.106,
        "damage_to_come": 0.4356,
        "log_damage_in_all": -2.7737,
        "weakest_army": -0.0548,
        "healing": 1.3876,
        "damage_held": 0.936,
        "engines": 0.1057,
        "spare_payment": -0.5325,
        "cards_left": 2.9555,
        "pathogens_due": -0.7077,
        "early": -0.3722,
    },
}
SHARPNESS = {
    1: 1.071,
}
