"""Answering a card, under each value of the option `responses`."""

import pytest

from domain.immunowars import facts, moves
from domain.match.bots import next_bot_move
from tests.conformance.playthroughs import check_cards
from tests.domain.immunowars.lab import Lab, card, damage, of_type, starter_with

LOSE_ATP = {"do": "lose_atp", "amount": 3}
GERM = {"transmission": "std", "severity": 1}
ANSWERS = starter_with(
    card("block", "action", {"effects": [{"do": "cancel"}]}, copies=4),
    card("mirror", "action", {"aim": "opponent", "atp": 1, "effects": [{"do": "redirect"}]}, copies=4),
    card("jab", "usable", {"effects": [damage(1)]}, copies=4),
    card("blow", "usable", {"effects": [damage(2), LOSE_ATP], "own_effects": [{"do": "heal", "amount": 1}]}),
    card("rot", "virus", {"timers": 2, "per_turn": [damage(1)]}, **GERM),
    card("quake", "event", {"effects": [damage(1)]}),
    card("vest", "equipment", armour=1, body_part="chest"),
)


def lab(*hands, responses="lethal", **more):
    return Lab(*hands, cards=ANSWERS, responses=responses, **more)


def awaited(game):
    asked = game.table.awaited
    return asked and (asked.decision, asked.seat, asked.card, asked.amount)


def test_without_the_option_lethal_damage_lands_at_once():
    game = Lab("jab", "adrenaline", cards=ANSWERS, hp=1)
    game.move(0, "play", "jab", target=1)
    assert (game.view().options["responses"], game.view().winners) == ("none", (0,))


def test_a_seat_with_one_hp_survives_a_jab_by_playing_adrenaline():
    game = lab("jab", "adrenaline", hp=1)
    game.move(0, "play", "jab", target=1)
    assert (awaited(game), game.view().to_act) == (("respond", 1, "jab", 1), [1])
    assert game.legal(1) == [moves.Pass(), moves.PlayCard("adrenaline")]
    assert (game.refused(0, "end_turn"), game.refused(1, "assign_damage")) == ("decision_pending",) * 2
    game.move(1, "play", "adrenaline")
    assert (game.hp(), awaited(game), game.view().to_act) == ([1, 1], None, [0])


def test_a_window_stays_open_until_the_seat_is_safe_or_passes():
    game = lab("blow", "adrenaline", hp=1)
    game.move(0, "play", "blow", target=1)
    game.move(1, "play", "adrenaline")
    assert awaited(game) == ("respond", 1, "blow", 2)
    game.move(1, "pass")
    assert game.sentence().startswith("Bo let Blow through. Bo lost 2 HP")
    assert game.view().winners == (0,)


def test_damage_that_would_not_kill_opens_no_window():
    game = lab("jab", "adrenaline", hp=2)
    game.move(0, "play", "jab", target=1)
    assert (game.hp(), awaited(game)) == ([2, 1], None)


@pytest.mark.parametrize("responses", ["lethal", "all"])
def test_a_window_tells_nothing_about_a_hand(responses):
    seen = []
    for hand in ("block adrenaline", "filler", "? ? ? ?"):
        game = lab("jab", hand, "", hp=1, responses=responses)
        tried = game.dry_run(0, {"type": "play", "card": "jab", "target": 1})
        made = game.move(0, "play", "jab", target=1)
        seen.append((tried, made, game.view(), game.view(2), game.refused(0, "end_turn")))
        assert game.view().to_act == [1]
    assert seen[0] == seen[1] == seen[2]


def test_an_empty_hand_opens_no_window():
    game = lab("jab", "", hp=1, responses="all")
    game.state.boards[1].hand.clear()
    game.move(0, "play", "jab", target=1)
    assert game.view().winners == (0,)


def test_an_unnamed_card_can_answer_at_a_real_table():
    game = lab("jab", "? ? ? ?", hp=1)
    game.move(0, "play", "jab", target=1)
    game.move(1, "play", "block")
    assert (game.hp(), game.seat(1).hand) == ([1, 1], ["?"] * 3)
    check_cards(game)


def test_a_cancel_stops_all_that_the_card_had_still_to_do_to_that_seat():
    game = lab("blow", "block", hp=2)
    game.move(0, "play", "blow", target=1)
    assert facts.Cancelled(1, "blow", "block") in game.move(1, "play", "block")
    assert (game.hp(), game.seat(1).atp, game.table.discard_pile) == ([3, 2], 20, ["block", "blow"])


def test_a_redirect_sends_it_to_another_seat_which_may_answer_in_turn():
    game = lab("blow", "mirror", "mirror", hp=2)
    game.state.boards[0].hp = 5
    game.move(0, "play", "blow", target=1)
    assert facts.Redirected(1, "blow", "mirror", 2) in game.move(1, "play", "mirror", target=2)
    assert awaited(game) == ("respond", 2, "blow", 2)
    game.move(2, "play", "mirror", target=0)
    assert (game.hp(), [seat.atp for seat in game.table.seats]) == ([5 - 2 + 1, 2, 2], [17, 19, 19])


def test_only_the_threatened_seat_can_cancel_or_redirect():
    game = lab("jab block", "block", "mirror", hp=1)
    assert game.refused(0, "play", "block") == "nothing_to_answer"
    game.move(0, "play", "jab", target=1)
    assert game.refused(2, "play", "mirror", target=0) == "nothing_to_answer"
    assert game.refused(2, "pass") == "not_your_turn"


def test_a_cancelled_countdown_leaves_the_infection():
    game = lab("rot", "block", hp=1)
    game.move(0, "infect", "rot", target=1)
    game.end_turns(2)
    game.move(1, "play", "block")
    assert (game.hp(), game.timers(1), game.table.active) == ([1, 1], [("rot", 1)], 0)


def test_an_event_is_cancelled_for_the_answering_seat_alone():
    game = lab("", "block", "", hp=1)
    game.state.boards[0].hp = game.state.boards[2].hp = 5
    game.draw("quake")
    game.move(1, "play", "block")
    assert game.hp() == [4, 1, 4]


def test_damage_can_be_answered_while_it_is_divided_and_when_the_armour_is_gone():
    game = lab("blow jab", "vest block block", hp=1)
    game.end_turns()
    game.move(1, "equip", "vest")
    game.end_turns()
    game.move(0, "play", "jab", target=1)
    assert awaited(game) == ("damage", 1, "jab", 1)
    game.move(1, "play", "block")
    game.move(0, "play", "blow", target=1)
    game.move(1, "assign_damage", "vest", amount=1)
    assert awaited(game) == ("respond", 1, "blow", 1)


def test_with_all_every_seat_that_a_card_is_aimed_at_may_answer():
    game = lab("sneeze filler", "block", "", responses="all")
    game.move(0, "play", "filler")
    game.draw("quake")
    assert (awaited(game), game.hp()) == (None, [10, 9, 9])  # nobody aims these at a rival
    game.move(0, "play", "sneeze")
    assert awaited(game) == ("respond", 1, "sneeze", 0)
    game.move(1, "play", "block")
    game.move(2, "pass")
    assert (awaited(game), game.hp()) == (None, [10, 9, 8])


def test_a_cancelled_attack_is_discarded_and_stays_paid_for():
    game = lab("rot", "block", responses="all")
    game.move(0, "infect", "rot", target=1)
    game.move(1, "play", "block")
    assert (game.timers(1), game.table.discard_pile, game.table.actions_left) == ([], ["rot", "block"], 2)


def test_an_answer_can_itself_be_answered():
    game = lab("rot block", "mirror", responses="all")
    game.move(0, "infect", "rot", target=1)
    game.move(1, "play", "mirror", target=0)
    game.move(0, "play", "block")
    assert awaited(game) == ("respond", 1, "rot", 0)
    game.move(1, "pass")
    assert (game.timers(0), game.timers(1)) == ([], [("rot", 2)])


def test_the_window_comes_before_a_vaccine_is_asked_for():
    game = lab("rot", "? ? ? ?", responses="all")
    game.end_turns()
    game.move(1, "equip", "?")
    game.end_turns()
    game.move(0, "infect", "rot", target=1)
    game.move(1, "pass")
    assert awaited(game)[0] == "vaccine"
    assert game.refused(1, "play", "block") == "nothing_to_answer"
    assert of_type(game.move(1, "pass"), facts.Infected)


@pytest.mark.parametrize(
    ("hand", "answer"),
    [("adrenaline", moves.PlayCard("adrenaline")), ("block", moves.PlayCard("block")), ("", moves.Pass())],
)
def test_the_greedy_bot_saves_itself_if_it_can(hand, answer):
    game = lab("jab", hand, hp=1)
    game.move(0, "play", "jab", target=1)
    assert next_bot_move(game.match, [None, "greedy"], game.luck) == (1, answer)


def test_the_greedy_bot_does_not_cancel_a_gift():
    game = lab("house-call", "block", responses="all")
    game.move(0, "play", "house-call", target=1)
    assert next_bot_move(game.match, [None, "greedy"], game.luck) == (1, moves.Pass())
