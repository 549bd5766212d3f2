"""`tablelog simulate` on an executor."""

import json

from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.cardsets.write import write_card_set
from tests.support.server import ok


def test_any_number_of_cores_plays_the_same_games(server):
    flags = (
        "simulate",
        "immunity",
        "--games",
        9,
        "--players",
        2,
        "--option",
        "rounds=1",
        "--seed",
        3,
        "--tag",
        "cores",
    )
    assert server.run(*flags, "--cores", 2).stdout == "Simulated 9 games of Immunity with seed 3.\n"
    assert "9 were already in the log." in server.run(*flags, "--cores", 1).stdout


def test_games_that_hit_the_turn_cap_are_counted_by_simulate_and_by_an_experiment_on_the_stored_set(server):
    cards = json.loads(write_card_set(starter_set(GAMES["immunowars"]), "json"))
    harmless = [{"id": "vest", "name": "Vest", "type": "equipment", "armour": 1, "body_part": "torso", "copies": 24}]
    ok(server.admin.post("/v1/card-sets", cards | {"name": "harmless", "cards": harmless}))
    flags = ("immunowars", "--games", 1, "--players", 2)
    assert "0 finished, and 1 hit the turn cap" in server.run("simulate", *flags, "--card-set", "harmless@1").stdout

    found = json.loads(server.run("experiment", *flags, "--a", "harmless@1", "--format", "json", "--cores", 1).stdout)
    assert found["abandoned"] == {"a": 1, "b": 0}
    assert [row["a"] for row in found["rows"][:3]] == [0, 1000, 1]  # nobody wins, at the cap's length
