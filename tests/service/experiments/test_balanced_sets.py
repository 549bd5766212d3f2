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
HASHES = {"immunowars": {2: "9d63ad2f1c96", 1: "62beeed69172"}, "immunomon": {1: "2d1c748c4ca0"}}


@pytest.mark.parametrize("game", HASHES)
def test_a_balanced_set_passes_the_checks_of_any_set_and_does_not_change(game):
    pins = [read_card_set(write_card_set(each, "toml")).pin() for each in shipped_sets(GAMES[game])[:-1]]
    assert {pin.name for pin in pins} == {f"{game}-balanced"}
    assert [(pin.version, pin.hash[:12]) for pin in pins] == list(HASHES[game].items())


def test_greedy_chooses_both_of_salmonellas_abilities_only_in_the_balanced_set():
    def chosen(card_set):
        variant = new_variant(GAMES["immunowars"], 2, card_set, {})
        moves = (move for number in range(15) for _, move in Deal(variant, "greedy", 1, number).moves)
        return {move.ability for move in moves if type(move).__name__ == "Infect" and move.card == "salmonella"}

    assert list(map(chosen, shipped_sets(GAMES["immunowars"]))) == [{0, 1}, {0, 1}, {1}]


@pytest.mark.parametrize("game", HASHES)
def test_the_console_offers_it_first_and_the_api_keeps_its_default(server, app, game):
    page = Forms(server, app).http.get("/games/new", params={"game": game}).text
    offered = re.findall(r'<option value="([^"]*)"', page.partition('<select name="card_set">')[2])
    balanced = [f"{game}-balanced@{version}" for version in HASHES[game]]
    assert offered[: len(balanced) + 1] == [*balanced, f"{game}-starter@1"]
    for reference, digest in zip(balanced, HASHES[game].values(), strict=True):
        assert app.new_game(game, card_set=reference).view()["card_set"]["hash"].startswith(digest)
    assert app.new_game(game).view()["card_set"]["name"] == f"{game}-starter"
