"""Who sees what, and cards that a scorekeeper cannot see."""

import msgspec
import pytest

from domain.immunowars import facts, moves
from domain.immunowars.game import ImmunoWars
from domain.match.viewer import PUBLIC, Viewer
from domain.match.views import seen_event
from domain.refusal import Refusal
from tests.conformance.playthroughs import Playthrough, check_cards
from tests.domain.immunowars.lab import Lab
from tests.support.tables import ALL_SEEING


def all_that_is_seen(game, viewer):
    events = [seen_event(game.rules, event, viewer) for event in game.events]
    sentences = [game.sentence(event.version, viewer) for event in game.events]
    return msgspec.json.encode([game.rules.table(game.state, viewer), events, sentences]).decode().lower()


@pytest.mark.parametrize("secret", ["rabies", "flu-vaccine", "flu vaccine", "ebola", "plague"])
def test_hands_vaccines_and_peeks_are_their_owners_until_the_end(secret):
    game = Lab("rabies flu-vaccine microscope", "")
    game.move(0, "equip", "flu-vaccine")
    game.move(0, "play", "microscope", target=0)
    game.move(0, "peek", deck=0)
    game.reveal("ebola")
    game.draw("plague", deck=1)
    game.move(0, "draw", deck=0)
    seen = [secret in all_that_is_seen(game, viewer) for viewer in (Viewer(0), Viewer(1), PUBLIC, ALL_SEEING)]
    assert seen == [True, False, False, True]
    assert game.table.seats[0].hand == ["?"] * 4


def test_a_dry_run_does_not_tell_whether_a_vaccine_matches():
    answers = []
    for vaccine in ("flu-vaccine", "mrna-vaccine"):
        game = Lab(vaccine, "parainfluenza")
        game.move(0, "equip", vaccine)
        game.end_turns()
        answers.append(game.dry_run(1, {"type": "infect", "card": "parainfluenza", "target": 0}))
    assert answers == [[facts.Played(1, "parainfluenza", "virus", 0, 0, 1)]] * 2


def test_a_dry_run_of_a_kill_does_not_show_the_victims_hand():
    game = Lab("syringe", "rabies", "", hp=1)
    caused = game.dry_run(0, {"type": "play", "card": "syringe", "target": 1, "ability": 1})
    assert caused[-1] == facts.Died(1, "syringe", 0)


def test_a_move_names_an_unnamed_card_if_the_decks_could_have_held_it():
    game = Lab("? ? ? ?", "? ? ? ?")
    assert moves.Infect("rabies", 1) in game.legal(0)
    game.move(0, "infect", "Rabies", target=1)
    assert game.seat(0).hand == ["?"] * 3
    assert moves.Infect("rabies", 1) not in game.legal(0)
    with pytest.raises(Refusal, match=f"came out at version {game.match.version}") as refused:
        game.move(0, "infect", "rabies", target=1)
    assert refused.value.code == "card_not_in_pile"
    assert game.refused(0, "discard", "lab-leak") == "card_not_held"  # it would have sprung
    assert game.refused(0, "sell", "?") == "card_must_be_named"
    assert game.refused(0, "sell", "aspirin") == "unknown_card"


def test_only_a_seat_with_an_unnamed_card_can_use_one():
    game = Lab("", "?")
    assert game.refused(0, "discard", "?") == game.refused(0, "equip", "?") == "card_not_held"


def test_legal_moves_of_unnamed_cards_do_not_depend_on_anothers_hand():
    assert Lab("?", "rabies").legal(0) == Lab("?", "ebola").legal(0)


@pytest.mark.parametrize("holder", ["hand", "peek"])
def test_a_shown_card_overrides_anothers_secret_report_without_telling(holder):
    def attacked(reported):
        game = Lab(f"lab-coat {reported if holder == 'hand' else ''}", "?")
        game.move(0, "equip", "lab-coat")
        game.move(0, "activate", "lab-coat")
        game.move(0, "peek", deck=0)
        game.reveal(reported if holder == "peek" else "coffee")
        game.end_turns()
        game.move(1, "infect", "rabies", target=0)
        check_cards(game)
        return game

    game = attacked("rabies")
    assert all_that_is_seen(game, Viewer(1)) == all_that_is_seen(attacked("ebola"), Viewer(1))
    assert "Ana had reported Rabies" in game.sentence(viewer=Viewer(0))
    assert "?" in (game.seat(0).hand if holder == "hand" else [game.view(0).table.decks[0].top])


def test_a_card_that_everyone_saw_sold_cannot_be_claimed():
    game = Lab("trial-drug ?", "")
    game.move(0, "offer", "trial-drug", target=1, price=1)
    game.move(1, "accept_offer")
    assert game.refused(0, "play", "trial-drug") == "card_not_in_pile"


def attacked_with_an_unnamed_vaccine():
    game = Lab("?", "parainfluenza")
    game.move(0, "equip", "?")
    game.end_turns()
    game.move(1, "infect", "parainfluenza", target=0)
    return game


def test_an_attack_waits_for_an_unnamed_vaccine_to_be_shown():
    game = attacked_with_an_unnamed_vaccine()
    assert (game.view().to_act, game.table.awaited.decision) == ([0], "vaccine")
    assert game.legal(0) == [moves.ShowVaccine("flu-vaccine"), moves.Pass()]
    assert game.refused(0, "show_vaccine", "mrna-vaccine") == "vaccine_does_not_match"
    game.move(0, "show_vaccine", "flu-vaccine")
    assert (game.timers(0), game.table.seats[0].vaccines[0].card) == ([], "flu-vaccine")


def test_a_seat_that_passes_is_infected():
    game = attacked_with_an_unnamed_vaccine()
    game.move(0, "pass")
    assert (game.timers(0), game.table.seats[0].vaccines[0].card) == ([("parainfluenza", 2)], "?")


def reshuffled():
    """Seat 0 discarded the only Rabies, and then both seats drew and discarded unnamed cards to the end."""
    game = Lab("? ? ? ?", "? ? ? ?")
    game.move(0, "discard", "rabies")
    while not game.table.mass_mutation:
        if not game.table.actions_left:
            game.end_turns()
        game.move(game.state.active, "discard", "?")
        game.draw("?", deck=int(not game.table.decks[0].size))
    game.end_turns(2 - game.state.active)
    return game


def test_unnamed_discards_go_back_into_the_decks():
    game = reshuffled()
    assert sum(deck.size for deck in game.table.decks) == game.state.piles["deck"].size == 138 - 7
    check_cards(game)


def test_a_card_held_through_a_reshuffle_cannot_be_one_of_the_discards():
    game = reshuffled()
    assert game.refused(0, "infect", "rabies", target=1) == "card_not_in_pile"
    assert game.refused(0, "infect", "ebola", target=1) is None
    game.draw("?")
    assert game.refused(0, "infect", "rabies", target=1) is None


@pytest.mark.parametrize("seed", range(3))
def test_legal_moves_stay_exact_when_some_draws_are_named_and_some_are_not(seed):
    game = Playthrough(ImmunoWars, 5, "table", seed=seed)
    cards = [*game.rules.cards, "?"]
    tried = [move(card) for card in cards for move in (moves.Equip, moves.Sell, moves.DiscardCard, moves.ShowVaccine)]
    tried += [moves.Infect(card, 1) for card in cards] + [moves.PlayCard(card) for card in cards]
    while not game.match.over:
        game.way = game.luck.choice(("table", "unnamed"))
        game.do(*game.next_move())
        check_cards(game)
        if game.match.version % 40 == 0 and not game.request and not game.match.over:
            seat = game.view().to_act[0]
            assert {move for move in tried if not game.refusal(seat, move)} == set(tried) & set(game.legal(seat))
    assert game.match.status == "finished"


def test_others_cannot_tell_whether_a_played_card_had_been_reported():
    seen = []
    for hand in ("rabies ? ? ?", "coffee ? ? ?"):
        game = Lab(hand, "? ? ? ?")
        game.move(0, "infect", "rabies", target=1)
        seen.append(all_that_is_seen(game, Viewer(1)))
    assert seen[0] == seen[1]
