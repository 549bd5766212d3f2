import random
from collections import Counter
from typing import get_args

import msgspec
import pytest

from domain.immunowars import facts, moves
from domain.immunowars.cards import Aim, Kind
from domain.immunowars.effects import Cancel, Dispel, ImmunoWarsEffect, Redirect, Transmission
from domain.match.match import replay
from domain.refusal import Refusal
from tests.conformance.playthroughs import check_cards
from tests.domain.immunowars.lab import FILLER, STARTER, card, card_set, damage
from tests.support.tables import Table

HIT = {"effects": [damage(1)]}
GERM = {"transmission": "airborne", "severity": 1}
IMMUNITY = {"do": "immunity", "infections": ["nothing"]}
CANCEL = {"do": "cancel"}
BLOCK = {"do": "block_consumables"}


def test_the_starter_set_has_108_cards_of_all_ten_types():
    copies = Counter(each.type for each in STARTER.cards for _ in range(each.copies))
    assert (copies.total(), set(copies), len(copies)) == (108, set(get_args(Kind)), 10)
    assert {each.transmission for each in STARTER.cards} - {None} == set(get_args(Transmission))
    assert "not the publisher's" in STARTER.description


def test_the_starter_set_uses_every_aim_and_every_effect_of_version_1():
    abilities = [ability for each in STARTER.cards for ability in each.abilities]
    lists = [each.passive for each in STARTER.cards] + [each.effects + each.per_turn for each in abilities]
    assert {type(effect) for effects in lists for effect in effects} == set(get_args(ImmunoWarsEffect)) - {
        Cancel,
        Redirect,
        Dispel,
    }
    assert {each.aim(number) for each in STARTER.cards for number in range(len(each.abilities))} == set(get_args(Aim))


@pytest.mark.parametrize(
    ("bad", "field", "cause"),
    [
        (FILLER, "id", "same id"),
        (card("x", "usable"), "abilities", "needs it"),
        (card("x", "usable", {}), "abilities[0].effects", "does nothing"),
        (card("x", "usable", HIT, armour=2), "armour", "cannot have it"),
        (card("x", "usable", {"per_turn": [damage(1)]}), "abilities[0].timers", "need `timers`"),
        (card("x", "usable", HIT | {"timers": 2, "chronic": True}), "abilities[0].timers", "or is chronic"),
        (card("x", "trap", {"timers": 2, "own_effects": [BLOCK]}), "abilities[0].own_effects", "lasts"),
        (card("x", "usable", {"effects": [CANCEL]}), "abilities[0].effects", "only an Action Card"),
        (card("x", "action", {"own_effects": [CANCEL]}), "abilities[0].own_effects", "belongs in `effects`"),
        (card("x", "action", {"effects": [CANCEL, CANCEL]}), "abilities[0].effects", "once"),
        (card("x", "action", {"effects": [CANCEL], "aim": "everyone"}), "abilities[0].effects", "several seats"),
        (card("x", "action", {"effects": [{"do": "redirect"}]}), "abilities[0].effects", "must be opponent"),
        (card("x", "usable", HIT, {"effects": [BLOCK]}), "abilities[1].effects", "block_consumables lasts"),
        (card("x", "usable", {"effects": [{"do": "cure"}]}), "abilities[0].effects", "needs a severity"),
        (card("x", "usable", {"heavy_effects": [damage(1)]}), "abilities[0].heavy_up_to", "highest roll"),
        (card("x", "virus", HIT | {"timers": 1}, severity=1), "transmission", "needs it"),
        (card("x", "virus", HIT, **GERM), "abilities[0].timers", "timers or is chronic"),
        (card("x", "virus", HIT | {"timers": 1, "chronic": True}, **GERM), "abilities[0].timers", "or is chronic"),
        (card("x", "virus", {"timers": 1, "per_turn": [IMMUNITY]}, **GERM), "abilities[0].per_turn", "only a vaccine"),
        (card("x", "equipment", body_part="head"), "armour", "needs it"),
        (card("x", "immunocard"), "abilities", "or a passive"),
        (card("x", "immunocard", passive=[damage(1)]), "passive", "damage happens once"),
        (card("x", "vaccine", passive=[IMMUNITY]), "passive", "nothing is no infection"),
        (card("x", "vaccine", passive=[BLOCK]), "passive", "nothing else"),
        (card("x", "vaccine", passive=[IMMUNITY], manual=True), "manual", "cannot have it"),
        (card("x", "trap", HIT, HIT), "abilities", "exactly one"),
        (card("x", "event", HIT | {"atp": 1}), "abilities[0].atp", "cannot have it"),
    ],
)
def test_a_bad_card_is_refused_with_its_id_field_and_cause(bad, field, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        card_set(FILLER, bad)
    assert refused.value.code == "invalid_card_set"
    assert refused.value.detail.startswith(f"Card `{bad['id']}`, field `{field}`: ")


def test_a_set_is_big_enough_for_six_hands_and_no_bigger_than_600():
    with pytest.raises(Refusal, match="this set has 23"):
        card_set(FILLER | {"copies": 23}, card("x", "trap", HIT, copies=60))
    with pytest.raises(Refusal, match="not 630"):
        card_set(FILLER, *(card(f"x{number}", "trap", HIT, copies=60) for number in range(10)))


@pytest.mark.parametrize("bot", ["random", "greedy"])
@pytest.mark.parametrize("mode", ["normal", "blitzkrieg"])
def test_games_on_the_starter_set_end_at_every_table_size(mode, bot):
    for seats in range(2, 7):
        game = Table("immunowars", seats, card_set=STARTER, options={"mode": mode}, seed=seats).play_out(bot)
        assert (game.match.status, len(game.state.winners)) == ("finished", 1)


DRAWS = {"effects": [{"do": "draw", "count": 10}] * 6}
REFUND = {"atp": 1, "effects": [{"do": "gain_atp", "amount": 9}, {"do": "draw", "count": 2}]}
MORE = {"effects": [{"do": "extra_actions", "count": 10}]}
HOSTILE = {
    "traps that draw traps": [FILLER | {"copies": 24}, card("x", "trap", DRAWS, copies=60)],
    "events that make everyone draw": [FILLER | {"copies": 24}, card("x", "event", DRAWS, copies=30)],
    "action cards that refund and redraw themselves": [card("x", "action", REFUND, copies=24)],
    "an ability that gives actions": [card("x", "immunocard", MORE, copies=24)],
    "manual action cards": [card("x", "action", {}, manual=True, copies=24)],
    "cards to trade for ever": [card("x", "action", DRAWS, sale_atp=9, copies=24)],
}


def stall(game):
    """Make any move that does not end the turn; end it only when there is no other."""
    seats = range(game.rules.seats)
    wanted = (moves.EndTurn, moves.Unequip, moves.FinishEntry, moves.DiscardCard, moves.Sell)
    options = [(seat, move) for seat in seats for move in game.legal(seat)]
    lasting = [(s, m) for s, m in options if not isinstance(m, wanted) and getattr(m, "effect", "draw") == "draw"]
    fallback = [(seat, move) for seat, move in options if not isinstance(move, moves.EndTurn)]
    game.do(*game.luck.choice(lasting or fallback or options))


@pytest.mark.parametrize("cards", HOSTILE.values(), ids=list(HOSTILE))
def test_no_set_makes_a_turn_endless(cards):
    game = Table("immunowars", 2, card_set=card_set(*cards))
    for _ in range(3_000):
        stall(game)
        if game.state.turn == 3:
            break
    assert game.state.turn == 3
    check_cards(game)


def test_an_opening_among_576_traps_ends():
    traps = [card(f"x{number}", "trap", HIT, copies=48) for number in range(12)]
    game = Table("immunowars", 6, card_set=card_set(FILLER | {"copies": 24}, *traps))
    while game.state.turn == 0:
        game.do(game.view().to_act[0], {"type": "draw", "deck": 0, "count": 4})
    assert [board.hand for board in game.state.boards] == [["filler"] * 4] * 6
    assert sum(deck.size for deck in game.state.decks) == 576


def test_a_turn_has_at_most_ten_actions():
    game = Table("immunowars", 2, card_set=card_set(*HOSTILE["an ability that gives actions"]))
    while game.state.turn == 0:
        game.bot_move()
    seat = game.state.active
    game.do(seat, moves.Equip("x"))
    for _ in range(9):
        game.do(seat, moves.Activate("x"))
    assert game.refusal(seat, moves.Activate("x")) == "no_actions_left"


def scrambled(luck):
    """The starter set, with the instant effects of each ability drawn afresh and a few cards made manual."""
    cards = msgspec.to_builtins(STARTER.cards)
    abilities = [ability for each in cards for ability in each.get("abilities", ())]
    pool = [effect for ability in abilities for effect in ability.get("effects", ())]
    for ability in abilities:
        ability["effects"] = luck.sample(pool, 3)
    for each in cards:
        each["manual"] = each["type"] != "vaccine" and luck.random() < 0.1
    return card_set(*cards)


@pytest.mark.parametrize("seed", range(6))
def test_any_effect_works_on_any_type_of_card(seed):
    game = Table("immunowars", 3, card_set=scrambled(random.Random(seed)), seed=seed)
    while not game.match.over:
        game.bot_move(("random", "greedy")[game.match.version % 3 == 0])
        check_cards(game)
        assert all(board.atp >= 0 and len(board.hand) <= 7 for board in game.state.boards)
    assert sum(isinstance(fact, facts.Died) for event in game.events for fact in event.facts) == 2
    assert replay(game.rules, game.events).state == game.state
