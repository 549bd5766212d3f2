"""Buttons that make a move, or several, by one tap."""

import json
import re
from html import unescape

import pytest

from tests.support.server import ok
from tests.web.console import Forms
from tests.web.tables import immunity, waste

END_TURN = json.dumps({"type": "end_turn"})


def shortcuts(page):
    """Each row's buttons, with the moves that they send."""
    rows = re.findall(r'<form id="shortcuts-.*?aria-label="(.*?)">(.*?)</form>', page, re.S)
    button = r'<button name="moves" value="(.*?)".*?>(.*?)(?:&nbsp;|</button>)'
    return {
        unescape(row): {unescape(label): unescape(moves) for moves, label in re.findall(button, buttons)}
        for row, buttons in rows
    }


@pytest.fixture
def battle(app):
    """Three cells of 10 attack, against a germ of the given HP. Another germ is still in the deck."""

    def battle(hp):
        cell = {"id": "cell", "name": "Cell", "type": "cell", "copies": 30, "decks": ["own"], "attack": 10, "hp": 10}
        germ = {"id": "germ", "name": "Germ", "type": "pathogen", "copies": 2, "hp": hp}
        name = f"shortcuts-{hp}"
        ok(app.post("/v1/card-sets", {"game": "immunomon", "name": name, "version": 1, "cards": [cell, germ]}))
        game = app.new_game("immunomon", 1, card_set=f"{name}@1", options={"pathogen_numbers": [], "opening_hand": 3})
        game.play(2)
        for move in [*[{"type": "play", "card": "cell"}] * 3, {"type": "end_turn"}, {"type": "offensive"}]:
            ok(game.move(0, move))
        return game

    return battle


@pytest.mark.parametrize(("hp", "attackers"), [(100, ["cell", "cell#2", "cell#3"]), (15, ["cell", "cell#2"])])
def test_attack_with_all_stops_when_the_enemy_falls_and_counts_once(server, battle, hp, attackers):
    game = battle(hp)
    ana, seen = Forms(server, game.seats[0]), game.view()["version"]
    moves = shortcuts(ana.page())["Attack with all"]["Germ"]
    for _ in range(2):
        ok(ana.do("move", seen=seen, seat=0, moves=moves))
    assert [each["move"] for each in game.events()[seen:]] == [
        {"type": "attack", "card": card, "target": "germ"} for card in attackers
    ]


@pytest.mark.parametrize(
    "moves", ["[]", "7", "[7]", "{", '[{"type": "end_turn"}]', '[{"type": "waste", "card": "AH"}, {}]']
)
def test_a_bad_shortcut_is_refused_whole(server, app, moves):
    game = immunity(app)
    assert Forms(server, game.referee).do("move", seen=3, seat=0, moves=moves).status_code in (400, 422)
    assert game.view()["version"] == 3


def test_only_a_scorekeeper_has_a_button_for_each_place_of_a_water_card(server, app):
    game = immunity(app)
    assert list(shortcuts(Forms(server, game.referee).page())["6♥"]) == ["Ana's 5♠", "Bo's 7♣", "Bo's 7♦", "Waste"]
    assert shortcuts(Forms(server, game.seats[0]).page()) == {}


def test_a_turn_ends_with_its_refill_or_not_at_all(server, app):
    game = immunity(app, *map(waste, ["6H", "10H", "QH", "AH"]))
    referee = Forms(server, game.referee)
    assert "the 6♥ cannot come" in referee.do("move", seen=7, seat=0, first=END_TURN, cards="2c 6h 5c 6c").text.replace(
        "The", "the"
    )
    assert game.view()["version"] == 7
    ok(referee.do("move", seen=7, seat=0, first=END_TURN, cards="2c 3c 5c 6c"))
    assert (game.view()["table"]["seats"][0]["water"], game.view()["to_act"]) == (["2C", "3C", "5C", "6C"], [1])
