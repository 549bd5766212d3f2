"""King and Ace, Queen, Joker and Jack, drawn in a turn or dealt at the start."""

import pytest

from domain.domination.facts import Discarded, PowerEnded, Protected, Stolen
from domain.domination.moves import DeclinePower, DiscardCard, DrawFromPack, DrawTwo, KeepCard, Steal, StealPile
from domain.match.facts import RoundScored
from tests.domain.domination.given import dealt, domination


@pytest.mark.parametrize("power", ["KH", "AH"])
def test_a_king_or_an_ace_takes_two_cards_in_total_from_any_opponents(power):
    game = domination("2H", "3H 4H 5H", "6H 2S")
    game.draw(power)
    assert game.move("steal", "3H", target=1) == [Stolen(0, 1, "hearts", ("3H",), power, protected=0)]
    assert PowerEnded(0, power, "used", gained=2, dealt=False) in game.move("steal", "6H", target=2)
    assert game.refused("steal", "4H", target=1) == "no_such_power"
    game.keep(f"3H 6H {power}")
    assert [game.held(seat) for seat in range(3)] == [f"2H 3H 6H {power}", "4H 5H", "2S"]


def test_a_theft_needs_an_opponent_who_holds_the_card():
    game = domination("2H", "3H", "2S")
    game.draw("KH")
    assert game.refused("steal", "2H", target=0) == "no_such_target"
    assert game.refused("steal", "3H", target=3) == "no_such_target"
    assert game.refused("steal", "3H", target=2) == "card_not_held"
    assert game.refused("steal", "JOKER", target=1) == "card_not_held"
    assert game.refused("steal_pile", target=1, suit="hearts") == "no_such_power"


def test_a_drawn_power_may_be_declined_and_its_card_still_kept():
    game = domination("2H", "3H", "2S")
    game.draw("KH")
    assert game.refused("decline", "QH") == "no_such_power"
    game.move("decline", "KH")
    assert game.legal(0) == [KeepCard("KH"), DiscardCard("KH")]


def test_a_king_may_stop_after_one_card():
    game = domination("2H", "3H", "2S")
    game.draw("KH")
    game.move("steal", "3H", target=1)
    assert game.move("decline", "KH") == [PowerEnded(0, "KH", "declined", gained=1, dealt=False)]
    assert game.sentence() == "Ana took no second card with the K♥."


def test_a_stolen_card_may_be_discarded_for_the_next_seat():
    game = domination("2H", "3H", "2S 3S")
    game.draw("KH")
    game.move("steal", "2S", target=2)
    game.move("steal", "3S", target=2)
    game.keep("KH 2S")
    game.move("discard", "3S")
    game.move("take_discard", "3S")
    assert game.held(1) == "3S 3H"


def test_a_queen_draws_two_more_cards():
    game = domination("2H", "3H", "2S")
    game.draw("QH")
    game.move("draw_two")
    assert game.view().chance.at_least == 2
    game.reveal("5H 6H")
    assert game.refused("draw_two") == "no_such_power"
    game.keep("QH 5H 6H")
    assert (game.held(0), game.table.pack, game.actor) == ("2H QH 5H 6H", 48, 1)


def test_cards_that_a_queen_draws_have_their_powers_in_any_order_but_one_at_a_time():
    game = domination("2H", "3H 4H", "2S")
    game.draw("QH")
    game.move("draw_two")
    game.reveal("QS KS")
    assert {DrawTwo(), Steal("3H", 1), DeclinePower("QS"), DeclinePower("KS")} <= set(game.legal(0))
    game.move("steal", "3H", target=1)
    assert game.refused("draw_two") == "no_such_power"
    game.move("steal", "4H", target=1)
    assert game.refused("draw_two") is None


def test_a_queen_draws_what_is_left_of_a_short_pack():
    game = domination("2H", "3S", "2D", pack="QH 5H", rounds=1)
    game.draw("QH")
    assert PowerEnded(0, "QH", "used", gained=1, dealt=False) in game.move("draw_two")
    game.reveal("5H")
    assert RoundScored(1, (3, 1, 1)) in game.keep("QH 5H")


def test_a_queen_at_the_bottom_of_the_pack_draws_nothing():
    game = domination("2H", "3S", "2D", pack="QH")
    assert PowerEnded(0, "QH", "no_target", gained=0, dealt=False) in game.draw("QH")


def test_a_joker_takes_a_whole_pile_and_leaves_play():
    game = domination("2H", "3H 4H 5H 2S", "2D")
    game.draw("JOKER")
    assert game.refused("steal_pile", target=1, suit="clubs") == "no_such_pile"
    assert game.refused("keep", "JOKER") == "card_not_held"
    game.move("steal_pile", target=1, suit="hearts")
    assert game.sentence() == "Ana used a joker to take the 3♥, the 4♥ and the 5♥ from Bo."
    assert game.refused("keep", "4H") == "card_not_held"
    game.keep("5H")
    assert (game.held(0), game.held(1), game.table.out) == ("2H 3H 4H 5H", "2S", ["JOKER"])


def test_a_declined_joker_leaves_play_too():
    game = domination("2H", "3H", "2D")
    game.draw("JOKER")
    game.move("decline", "JOKER")
    assert (game.table.out, game.legal(1)) == (["JOKER"], [DrawFromPack()])


def test_a_stolen_pile_that_is_discarded_is_out_for_the_round():
    game = domination("2H 2S 2C", "3H", "2D 3D")
    game.draw("JOKER")
    game.move("steal_pile", target=2, suit="diamonds")
    assert game.refused("keep", "3D") == "too_many_piles"
    assert Discarded(0, "diamonds", ("2D", "3D"), "JOKER", offered=False) in game.move("discard", "3D")
    assert game.legal(1) == [DrawFromPack()]


def test_the_jack_of_hearts_protects_the_hearts_beneath_it():
    game = domination("2H 3H", "2S", "2D")
    game.draw("JH")
    assert Protected(0, "hearts", 3) in game.keep("JH")
    assert game.sentence() == "Ana kept the J♥, which protects 3 hearts. It is Bo's turn."
    game.draw("KS")
    assert {game.refused("steal", card, target=0) for card in ("2H", "3H", "JH")} == {"card_protected"}


def test_only_cards_on_top_of_a_jack_can_be_stolen():
    game = domination("2S", "2H 3H JH 4H 5H", "")
    game.draw("AS")
    assert [move for move in game.legal(0) if isinstance(move, Steal)] == [Steal("4H", 1), Steal("5H", 1)]


def test_a_joker_takes_only_what_lies_on_top_of_a_jack():
    game = domination("2S", "2H 3H JH 4H 5H", "2D JD")
    game.draw("JOKER")
    assert game.refused("steal_pile", target=2, suit="diamonds") == "card_protected"
    assert Stolen(0, 1, "hearts", ("4H", "5H"), "JOKER", 3) in game.move("steal_pile", target=1, suit="hearts")
    assert game.held(1) == "2H 3H JH"


def test_a_jack_taken_from_the_middle_protects():
    game = domination("2S", "2H", "2D")
    game.draw("JH")
    game.move("discard", "JH")
    assert Protected(1, "hearts", 2) in game.move("take_discard", "JH")


def test_a_power_with_nothing_to_take_ends_by_itself():
    game = domination("2S", "2H JH 3H", "JD")
    game.draw("KS")
    assert PowerEnded(0, "KS", "no_target", gained=1, dealt=False) in game.move("steal", "3H", target=1)


def test_a_stolen_king_has_no_power_a_second_time():
    game = domination("2S", "KH 2H 3H", "2D")
    game.draw("AS")
    game.move("steal", "KH", target=1)
    game.move("steal", "2H", target=1)
    game.keep("AS KH 2H")
    assert (game.table.powers, game.actor) == ([], 1)


def test_a_king_taken_from_the_middle_is_a_plain_card():
    game = domination("2S", "2H", "2D")
    game.draw("KH")
    game.move("decline", "KH")
    game.move("discard", "KH")
    game.move("take_discard", "KH")
    assert (game.held(1), game.table.powers, game.actor) == ("2H KH", [], 2)


def test_dealt_powers_must_be_used_in_turn_order_then_deal_order_before_the_first_turn():
    game = dealt("2H 3H 4H", "QS JOKER 2S", "KD 2D 3D")
    assert (game.actor, game.legal(1)) == (1, [DrawTwo()])
    assert game.refusal(0, DrawFromPack()) == "not_your_turn"
    assert game.refused("draw") == "decision_pending"
    assert game.refused("decline", "QS") == "power_compulsory"
    assert game.refused("steal_pile", target=0, suit="hearts") == "no_such_power"
    game.move("draw_two")
    game.reveal("5S 6S")
    game.keep("5S 6S")
    assert game.legal(1) == [StealPile(0, "hearts"), StealPile(2, "diamonds")]
    game.move("steal_pile", target=0, suit="hearts")
    assert game.actor == 1
    game.keep("4H")
    game.move("steal", "2H", target=1)
    game.move("steal", "QS", target=1)
    game.keep("2H QS")
    assert (game.actor, game.table.phase, game.held(0)) == (0, "choose", "")


def test_a_dealt_power_stays_with_its_seat_when_the_card_is_stolen_first():
    game = dealt("AH 2H 3H", "KS 2S 3S", "2D 3D 4D")
    game.move("steal", "KS", target=1)
    game.move("steal", "2S", target=1)
    game.keep("KS 2S")
    assert game.move("steal", "KS", target=0) == [Stolen(1, 0, "spades", ("KS",), "KS", 0)]


def test_a_dealt_power_takes_what_there_is():
    game = dealt("KH AH 2H", "2S JS 3C", "2D 3D JD")
    assert game.legal(0) == [Steal("3C", 1)]
    assert game.move("steal", "3C", target=1)[1:] == [
        PowerEnded(0, "KH", "no_target", gained=1, dealt=True),
        PowerEnded(0, "AH", "no_target", gained=0, dealt=True),
    ]


def test_a_power_that_a_dealt_queen_draws_comes_next_and_may_be_declined():
    game = dealt("QH AH 2H", "2S 3S 4S", "2D 3D 4D")
    game.move("draw_two")
    game.reveal("JOKER 3H")
    assert game.refused("steal", "2S", target=1) == "no_such_power"
    game.move("decline", "JOKER")
    assert game.refused("steal", "2S", target=1) is None


def test_the_limit_of_three_piles_binds_only_from_a_seats_first_turn():
    game = dealt("KH 2S 2D", "2C 3C 4C", "5D 6D 7D")
    game.move("steal", "2C", target=1)
    game.move("steal", "3C", target=1)
    game.keep("2C")
    game.move("discard", "3C")
    assert (game.held(0), game.table.discard, game.table.out) == ("2S KH 2D 2C", None, ["3C"])
    assert game.refused("draw") == "too_many_piles"
