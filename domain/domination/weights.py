"""Written by `python -m tests.benchmarks.review fit` from 800 simulated games, seed 1."""

WEIGHTS = {
    "all": {
        "points": 0.1538,
        "suits_led_late": -0.1365,
        "suits_led_early": 0.4172,
        "cards_led_late": 0.1665,
        "cards_led_early": 0.1576,
        "cards_to_come_if_led": 0.089,
        "protected_if_led": 0.0,
        "exposed_to_jokers": -0.139,
        "exposed_to_steals": -0.0113,
        "cards_early": -0.0257,
        "piles_early": 0.0104,
        "carry": 0.2048,
        "to_move": 0.1455,
        "next_to_move": 0.078,
        "discard_on_offer": 0.0,
        "undealt": 0.2026,
        "drawing": 0.2517,
        "steals": 0.17,
        "pile_thefts": 0.2024,
        "queens": 0.4321,
        "gains_without_room": 0.0255,
    },
}
SHARPNESS = {
    3: 0.849,
    4: 1.109,
    5: 1.193,
}
