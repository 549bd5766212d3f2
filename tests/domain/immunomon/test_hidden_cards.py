"""Hands are their owners' alone, and at a real table a hidden draw is named when it is shown."""

import msgspec
import pytest

from domain.immunomon import facts
from domain.match.facts import Named
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from domain.refusal import Refusal
from tests.domain.immunomon.scenes import Scene, card, card_set, cell, cytokine, do, germ, of
from tests.support.tables import Table


def all_that_is_seen(game, seat):
    viewer = Viewer(seat)
    events = [seen_event(game.rules, event, viewer) for event in game.events]
    sentences = [game.sentence(event.version, viewer) for event in events]
    return msgspec.json.encode([game.view(seat), events, sentences]).lower()


def test_a_hand_is_seen_by_its_owner_alone_until_the_game_ends():
    game = Scene(cell("secret"), seats=2, draw=1)
    game.roll(18)
    game.reveal("secret")
    assert b"secret" in all_that_is_seen(game, 0).replace(b'"secret":', b"")
    for other in (1, None):
        assert b"secret" not in all_that_is_seen(game, other).replace(b'"secret":', b"")
        assert game.view(other).table.seats[0].hand == ["?"]
    game.do(None, {"type": "abandon"})
    assert game.view(1).table.seats[0].hand == ["secret"]


def test_nobody_learns_whether_a_played_card_was_the_named_or_the_unnamed_one():
    games = [Scene(cell("other"), hand=hand, seats=2) for hand in ("cell ?", "other ?")]
    for game in games:
        game.play("cell")
    assert all_that_is_seen(games[0], None) == all_that_is_seen(games[1], None)


def test_an_unnamed_card_is_checked_against_the_deck_when_it_is_shown():
    game = Scene(cell("rare", copies=1), hand="? ? ?")
    assert Named(0, "deck/0", "rare", True) in game.play("rare")
    shown_at = game.match.version
    with pytest.raises(Refusal, match=f"shown at version {shown_at}") as refused:
        game.play("rare")
    assert refused.value.code == "card_not_in_pile"
    assert game.refused("play", card="germ") == "card_not_in_pile"
    assert (game.seat().hand, game.seat().deck) == (["?", "?"], 2)


def test_legal_moves_are_what_the_unnamed_cards_could_be():
    def playable(hand):
        game = Scene(cell("dear", cost=["sugar", "sugar"]), card("sugar", "basic_resource", copies=2), hand=hand)
        game.roll(18)
        return [move.card for move in game.legal(0) if hasattr(move, "card")]

    assert [playable(hand) for hand in ("? ?", "? sugar ?", "dear ? cell")] == [["cell"], ["cell", "dear"], ["cell"]]


def test_a_cost_and_a_discard_name_their_cards_too():
    game = Scene(cytokine(do("discard", count=1), cost=["cell"]), hand="? ? ?")
    assert [fact.card for fact in of(Named, game.play("signal") + game.act("discard", card="cell"))] == [
        "signal",
        "cell",
        "cell",
    ]


def test_a_search_cannot_find_the_copy_that_is_being_played():
    game = Scene(cytokine(do("search"), copies=1), hand="?")
    assert game.refused("play", card="signal", target="signal") == "invalid_target"


def test_a_dry_run_of_the_offensive_does_not_show_the_pathogen():
    game = Table("immunomon", 1, card_set=card_set(cell(), germ()), options={"pathogen_numbers": []})
    game.do(0, {"type": "choose_deck", "deck": "own"})
    game.do(0, {"type": "pick_number", "number": 1})
    assert [type(fact) for fact in game.dry_run(0, {"type": "offensive"})] == [facts.WentOnOffensive, facts.Owed]
