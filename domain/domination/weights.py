"""Data, written by `python -m tests.benchmarks.review fit` from 225 simulated games, seed 1."""

WEIGHTS = {
    "all": {
        "points": 0.1765,
        "suits_led_late": -0.1588,
        "suits_led_early": 1.0459,
        "cards_led_late": 0.1809,
        "cards_led_early": 0.2004,
        "cards_to_come_if_led": -0.022,
        "protected_if_led": -0.0861,
        "exposed_to_jokers": -0.1443,
        "exposed_to_steals": -0.1059,
        "cards_early": -0.043,
        "piles_early": 0.0101,
        "carry": 0.1677,
        "to_move": 0.1585,
        "next_to_move": 0.093,
        "discard_on_offer": -0.3027,
        "undealt": 0.2138,
        "drawing": 0.2679,
        "steals": 0.181,
        "pile_thefts": 0.2025,
        "queens": 0.5338,
        "gains_without_room": 0.1081,
    },
}
SHARPNESS = {
    3: 0.869,
    4: 1.056,
    5: 1.112,
}
