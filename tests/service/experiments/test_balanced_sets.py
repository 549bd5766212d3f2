"""The sets that ship beside the starter sets."""

import re

import pytest

from domain.registry import GAMES
from projections.shipped_sets import shipped_sets
from service.cardsets.read import read_card_set
from service.cardsets.write import write_card_set
from service.experiments.deals import Deal, new_variant
from tests.web.console import Forms

# A version never changes: a set whose hash moves needs a new `version`.
HASHES = {"immunowars": "62beeed69172", "immunomon": "2d1c748c4ca0"}


@pytest.mark.parametrize("game", HASHES)
def test_a_balanced_set_passes_the_checks_of_any_set_and_does_not_change(game):
    balanced, _ = shipped_sets(GAMES[game])
    pin = read_card_set(write_card_set(balanced, "toml")).pin()
    assert (pin.name, pin.version, pin.hash[:12]) == (f"{game}-balanced", 1, HASHES[game])


def test_greedy_chooses_both_of_salmonellas_abilities_only_in_the_balanced_set():
    def chosen(card_set):
        variant = new_variant(GAMES["immunowars"], 2, card_set, {})
        moves = (move for number in range(15) for _, move in Deal(variant, "greedy", 1, number).moves)
        return {move.ability for move in moves if type(move).__name__ == "Infect" and move.card == "salmonella"}

    assert list(map(chosen, shipped_sets(GAMES["immunowars"]))) == [{0, 1}, {1}]


@pytest.mark.parametrize("game", HASHES)
def test_the_console_offers_it_first_and_the_api_keeps_its_default(server, app, game):
    page = Forms(server, app).http.get("/games/new", params={"game": game}).text
    offered = re.findall(r'<option value="([^"]*)"', page.partition('<select name="card_set">')[2])
    assert offered[:2] == [f"{game}-balanced@1", f"{game}-starter@1"]
    assert app.new_game(game, card_set=offered[0]).view()["card_set"]["name"] == f"{game}-balanced"
    assert app.new_game(game).view()["card_set"]["name"] == f"{game}-starter"
