"""The deal, piles, the limit of three, and the discard."""

import pytest

from domain.domination.facts import Discarded, Kept, PileGivenUp
from domain.domination.moves import DiscardCard, DrawFromPack, GiveUp, KeepCard, TakeDiscard
from domain.match.facts import Drawn
from domain.match.views import CardChance
from domain.refusal import Refusal
from tests.domain.domination.given import Game, dealt, domination


@pytest.mark.parametrize(("seats", "pack"), [(3, 45), (4, 42), (5, 39)])
def test_three_cards_are_dealt_face_up_to_each_seat_from_one_pack_of_54(seats, pack):
    game = Game("domination", seats)
    draws = [fact for fact in game.events[0].facts if isinstance(fact, Drawn)]
    assert [draw.seat for draw in draws] == [seat for seat in range(seats) for _ in range(3)]
    assert not any(draw.secret for draw in draws)
    assert game.table.pack == pack


@pytest.mark.parametrize("seats", [2, 6])
def test_three_to_five_play(seats):
    with pytest.raises(Refusal, match="takes 3 to 5 players"):
        Game("domination", seats)


def test_a_real_table_reports_the_deal_seat_by_seat():
    game = Game("domination", 3, dealing="table")
    assert game.view().chance == CardChance("pack", 0, 3, False)
    assert game.refused("draw") == "chance_pending"
    assert game.refused("reveal", cards=["2H", "3H", "4H", "5H"]) == "too_many_cards"
    game.reveal("2H 3H 4H")
    assert game.view().chance == CardChance("pack", 1, 3, False)
    assert game.refused("reveal", cards=["3H"]) == "card_not_in_pile"


def test_dealt_cards_of_one_suit_make_one_pile():
    game = dealt("9H 2S 4H", "2C 3C 4C", "5D 6S 7H")
    piles = [(pile.suit, pile.cards) for pile in game.table.seats[0].piles]
    assert piles == [("spades", ["2S"]), ("hearts", ["9H", "4H"])]


def test_seats_take_one_card_each_in_turn():
    game = domination("2H", "2S", "2D")
    order = []
    for card in ("3H", "3S", "3D", "4H"):
        order.append(game.actor)
        game.draw(card)
        assert game.refused("draw") == "decision_pending"
        game.keep(card)
    assert order == [0, 1, 2, 0]
    assert game.held(0) == "2H 3H 4H"
    assert game.refusal(0, DrawFromPack()) == "not_your_turn"


def test_a_seat_may_stay_with_two_suits():
    game = domination("2H 2S", "3S", "2D")
    game.draw("9C")
    assert game.legal(0) == [KeepCard("9C"), DiscardCard("9C")]
    game.move("discard", "9C")
    assert game.held(0) == "2S 2H"


def test_a_fourth_pile_is_refused():
    game = domination("2H 2S 2D", "3S", "3D")
    game.draw("9C")
    assert game.refused("keep", "9C") == "too_many_piles"
    assert game.refused("keep", "9C", give_up="clubs") == "too_many_piles"


def test_giving_up_a_pile_makes_room_and_the_pile_is_out_for_the_round():
    game = domination("2H 2S 3S 2D", "4S", "3D")
    game.draw("9C")
    facts = game.move("keep", "9C", give_up="spades")
    assert facts[:2] == [PileGivenUp(0, "spades", ("2S", "3S")), Kept(0, "clubs", ("9C",), "pack")]
    assert game.sentence() == "Ana gave up 2 spades. Ana kept the 9♣. It is Bo's turn."
    assert game.table.out == ["2S", "3S"]
    assert game.legal(1) == [DrawFromPack()]


def test_a_pile_is_given_up_only_to_make_room():
    game = domination("2H 2S 2D", "3S", "3D")
    assert game.refused("give_up", suit="spades") == "give_up_not_allowed"
    game.draw("9H")
    assert game.refused("keep", "9H", give_up="spades") == "give_up_not_allowed"


def test_only_a_card_just_gained_is_kept_or_discarded():
    game = domination("2H", "3S", "3D")
    game.draw("9H")
    assert game.refused("discard", "2H") == "card_not_held"
    assert game.refused("keep", "8H") == "card_not_held"


def test_the_next_seat_may_take_a_discard_and_that_is_its_turn():
    game = domination("2H", "2C", "2D")
    game.draw("9C")
    assert Discarded(0, "clubs", ("9C",), "pack", offered=True) in game.move("discard", "9C")
    assert game.legal(1) == [DrawFromPack(), TakeDiscard("9C")]
    assert game.refusal(2, TakeDiscard("9C")) == "not_your_turn"
    game.move("take_discard", "9C")
    assert (game.held(1), game.actor, game.table.pack, game.table.discard) == ("2C 9C", 2, 50, None)


def test_a_discard_that_the_next_seat_leaves_is_out_for_the_round():
    game = domination("2H", "2S", "2C")
    game.draw("9C")
    game.move("discard", "9C")
    game.draw("3S")
    assert game.refused("take_discard", "9C") == "decision_pending"
    game.keep("3S")
    assert game.refused("take_discard", "9C") == "discard_not_available"
    assert game.table.out == ["9C"]


def test_only_the_last_of_several_discards_can_be_taken():
    game = domination("2H", "2S", "2C")
    game.draw("QD")
    game.move("draw_two")
    game.reveal("5S 6S")
    for card in ("6S", "QD", "5S"):
        game.move("discard", card)
    assert game.refused("take_discard", "6S") == "discard_not_available"
    assert game.legal(1) == [DrawFromPack(), TakeDiscard("5S")]


def test_a_taken_discard_must_be_kept_so_it_needs_room():
    game = domination("3H", "2S 2H 2D", "2C")
    game.draw("9C")
    game.move("discard", "9C")
    assert game.refused("take_discard", "9C") == "too_many_piles"
    game.move("take_discard", "9C", give_up="hearts")
    assert (game.held(1), game.actor) == ("2S 2D 9C", 2)


def test_a_seat_with_four_suits_starts_its_turn_by_giving_up_a_pile():
    game = domination("2S 2H 3H 2D 2C", "3S", "3D")
    assert game.legal(0) == [GiveUp("spades"), GiveUp("hearts"), GiveUp("diamonds"), GiveUp("clubs")]
    assert game.refused("draw") == "too_many_piles"
    game.move("give_up", suit="hearts")
    assert (game.held(0), game.table.out, game.legal(0)) == ("2S 2D 2C", ["2H", "3H"], [DrawFromPack()])
