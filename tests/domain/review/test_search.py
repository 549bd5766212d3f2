import random
from collections import Counter
from itertools import islice

import pytest
from msgspec.structs import replace

from domain.immunity.moves import Play, Waste
from domain.immunomon import moves as immunomon
from domain.immunomon.state import Unit
from domain.immunowars.cards import SPRUNG
from domain.match.bots import next_bot_move
from domain.match.chance import SeededDealer
from domain.match.review.chances import win_chances
from domain.match.review.game import review_game
from domain.match.review.search import weigh_moves
from domain.match.review.trials import Shuffle, Stream
from domain.match.viewer import Viewer
from domain.match.views import to_act
from domain.registry import GAMES
from tests.conformance.playthroughs import Playthrough, check_cards, every_game, played
from tests.domain.immunity.given import dealt, immunity
from tests.domain.review.test_whole_reviews import begun


def expert(table, key=0):
    return next_bot_move(table.match, ["expert"] * table.rules.seats, random.Random(key))


def test_wasting_a_card_that_starts_a_run_is_a_mistake_and_the_run_is_the_better_move():
    game = dealt(rounds=1)  # camps 2 to 5 and water 6 to 9, so only the 6 on the rival's 5 starts four points
    game.waste("6S")
    judged = review_game(game.rules, game.events).events[-1]
    assert judged.best == Play("6S", "water", 1, 3)
    assert judged.judgement in ("mistake", "blunder")
    assert judged.play[0] < -0.04


def test_the_better_move_is_judged_best():
    game = dealt(rounds=1)
    game.play("6S", target=1, camp=3)
    judged = review_game(game.rules, game.events).events[-1]
    assert (judged.judgement, judged.best, judged.loss) == ("best", None, 0)


def test_the_expert_plans_the_order_of_its_turn():
    # The 9 or the Jack scores at once on the 10, but only 9, 10, Jack, Queen plays all four.
    game = immunity(water="JH 10H QH 9H", their_camps="10S 3D 3H 5C")
    while game.seat(0).water:
        seat, move = expert(game)
        assert not isinstance(move, Waste)
        game.do(seat, move)
    assert game.seat(0).round_score == 4


def test_the_expert_taps_a_pathogen_that_it_cannot_defeat():
    table = begun(GAMES["immunomon"], seats=1, moves=0)
    table.state.areas[0].hand.clear()
    table.state.units = {
        "plasma-cell": Unit("plasma-cell", "plasma-cell", 0, False, False, 300, 450),
        "malaria": Unit("malaria", "malaria", None, True, False, 3400, 500),
    }
    _, move = expert(table)
    assert (type(move), move.target) == (immunomon.Use, "malaria")


@every_game
def test_the_expert_plays_legal_moves(game):
    table = begun(game, moves=0)
    version = table.match.version
    assert table.play_on("expert", 8).match.version == version + 8


def hidden_places(table, seat):
    """The lists that hold cards hidden from the seat, each with its pile and the types of card that can lie there."""
    state = table.state
    if table.rules.name == "immunomon":
        return [(area.hand, f"deck/{other}", None) for other, area in enumerate(state.areas) if other != seat]
    held = {card.type for card in table.rules.cards.values()} - SPRUNG
    boards = [board for other, board in enumerate(state.boards) if other != seat and not board.known]
    return [(b.hand, "deck", held) for b in boards] + [(b.face_down, "deck", {"vaccine"}) for b in boards]


def swap_hidden_cards(table, seat, rng):
    for place, key, types in hidden_places(table, seat):
        pile = table.state.piles[key].instances
        for at, card in enumerate(place):
            fits = [
                n for n, each in enumerate(pile) if not types or table.rules.cards[each.split("#")[0]].type in types
            ]
            if fits:
                other = rng.choice(fits)
                place[at], pile[other] = pile[other].split("#")[0], card
        rng.shuffle(pile)


def telling_swaps(whole, rng):
    """Positions whose swap matters to one who sees every card. Against an empty hand, no swap does."""
    versions = range(10, len(whole.events) - 5)
    for version in rng.sample(versions, len(versions)):
        real, twin = whole.at(version), whole.at(version)
        seat = to_act(real.match)[0]
        swap_hidden_cards(twin, seat, rng)
        if win_chances(real.rules, real.state) != win_chances(twin.rules, twin.state):
            yield version, seat, real, twin


@pytest.mark.parametrize("name", ["immunowars", "immunomon"])
def test_swapping_hidden_cards_changes_the_chances_but_no_judgement_and_no_move_of_the_expert(name):
    whole, rng, weighed = played(GAMES[name], "server", "greedy"), random.Random(0), 0
    for version, seat, real, twin in islice(telling_swaps(whole, rng), 12):
        assert twin.view_of(Viewer(seat)) == real.view_of(Viewer(seat))
        one, other = (weigh_moves(each.rules, each.state, seat, version) for each in (real, twin))
        assert one == other
        weighed += len(one.worth) > 1
    assert weighed >= 8, "each of these changed the chances, and had moves to choose between"


def test_made_up_deals_fit_the_view_and_forget_a_rivals_peek():
    table = played(GAMES["immunowars"], "server", "greedy").at(30)
    state, deals = table.state, set()
    for top in ("ebola", "rabies", "coffee", "leech", "penicillin"):
        if instance := state.piles["deck"].find(top):
            twin = table.at(30)
            twin.state.piles["deck"].instances.remove(instance)
            twin.state.decks[0] = replace(state.decks[0], top=top, peeked_by=[1])
            seen = twin.view_of(Viewer(0))
            assert twin.rules.review_evaluator.redeal(twin.state, 0, Shuffle(Stream(1)))
            assert twin.view_of(Viewer(0)) == seen
            check_cards(twin)
            deals.add((top, repr(twin.state)))
    assert len(deals) > 1
    assert len(Counter(dealt for _, dealt in deals)) == 1


def test_a_judgement_does_not_depend_on_the_seed_or_on_what_came_next():
    first = begun(GAMES["domination"], moves=0)
    while len(first.legal(seat := to_act(first.match)[0])) < 2 or first.state.phase != "choose":
        first.play_on("random", 1)
    second = first.at(first.match.version)
    second.dealer = SeededDealer(b"another seed")
    drawn = [table.do(seat, {"type": "draw"}) for table in (first, second)]
    assert drawn[0] != drawn[1]
    one, other = (review_game(table.rules, table.events).events[-1] for table in (first, second))
    assert one.luck != other.luck
    assert (one.judgement, one.best, one.loss) == (other.judgement, other.best, other.loss)


@pytest.mark.parametrize("name", ["immunowars", "immunomon"])
def test_no_move_is_judged_from_a_hand_of_unnamed_cards(name):
    table = Playthrough(GAMES[name], 2, "unnamed")
    while not table.state.turn or table.request:
        table.play_on("greedy", 1)
    table.play_on("greedy", 1)
    review = review_game(table.rules, table.events)
    assert review.events[-1].judgement == "unknown"
    assert review.seats[review.events[-1].seat].unjudged > 0
