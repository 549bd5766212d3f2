from itertools import permutations

import pytest

from domain.domination.version1 import DominationVersion1
from tests.domain.domination.given import Game, dealt


@pytest.mark.parametrize("deal", [" ".join(order) for order in permutations(["JH", "5H", "6H"])])
def test_a_dealt_jack_protects_the_whole_deal_in_any_order(deal):
    game = dealt(deal, "KS 2D 3D", "2C 3C 4C")
    [pile] = game.table.seats[0].piles
    assert (pile.cards[-1], pile.protected) == ("JH", 3)
    assert game.refused("steal", "5H", target=0) == game.refused("steal", "6H", target=0) == "card_protected"


def test_a_dealt_jack_leaves_other_suits_and_later_cards_alone():
    game = dealt("JH 5S 6H", "2S 2D 3D", "2C 3C 4C")
    assert "so the Jack on top protects 2 hearts" in game.sentence(2)
    game.draw("7H")
    game.keep("7H")
    piles = {pile.suit: (pile.cards, pile.protected) for pile in game.table.seats[0].piles}
    assert piles == {"hearts": (["6H", "JH", "7H"], 2), "spades": (["5S"], 0)}


def test_in_version_1_a_dealt_jack_protects_only_what_came_before_it():
    game = Game(DominationVersion1, 3, dealing="table")
    game.reveal("JH 5H 6H")
    [pile] = game.table.seats[0].piles
    assert (pile.cards, pile.protected) == (["JH", "5H", "6H"], 1)
