"""The starter set, what a set may not say, and that no set can make a move run without bound."""

import random
from contextlib import suppress
from typing import get_args

import msgspec
import pytest

from domain.immunomon.cards import ImmunomonCard, Kind
from domain.immunomon.effects import PATHOGENS_EFFECTS, PLAYERS_EFFECTS, AnyEffect, figure_of, name_of
from domain.immunomon.moves import EndTurn
from domain.refusal import Refusal
from tests.conformance.playthroughs import check_cards
from tests.domain.immunomon.scenes import card, card_set, cell, cytokine, do, germ
from tests.support.cards import starter_set
from tests.support.tables import Table

GAMES = 15
STARTER = starter_set("immunomon")


def test_the_starter_set_uses_every_effect_and_type_and_the_fields_of_version_1():
    cards = STARTER.cards
    lists = [each for c in cards for each in (c.effects, c.each_turn, *(ability.effects for ability in c.abilities))]
    assert {type(effect) for effects in lists for effect in effects} == set(get_args(AnyEffect))
    assert {each.type for each in cards} == set(get_args(Kind))
    assert [field for field in ImmunomonCard.__struct_fields__ if not any(getattr(c, field) for c in cards)] == [
        "manual",
        "stays",
        "attacks_without_tapping",
    ]
    assert "not the publisher's" in STARTER.description


def test_the_starter_set_is_neither_always_won_nor_always_lost_and_ultra_is_harder():
    def wins(difficulty):
        games = (
            Table("immunomon", 1, options={"difficulty": difficulty}, seed=seed, card_set=STARTER) for seed in range(14)
        )
        return sum(bool(game.play_out("greedy").state.winners) for game in games)

    assert 0 < wins("ultra") < wins("easy")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (cell("germ"), "`germ`, field `id`: another card has this id"),
        (cell("x", hp=0), "`x`, field `hp`: a cell needs at least 1 HP"),
        (cell("x", decks=[]), "`x`, field `decks`: name at least one"),
        (cell("x", decks=["own", "own"]), "`x`, field `decks`: a deck is named twice"),
        (cell("x", decks=[f"d{n}" for n in range(12)]), "`x`, field `decks`: a set has at most 12"),
        (cell("x", copies=41), "`x`, field `copies`: this takes deck `own` past 100"),
        (germ("x", copies=41), "`x`, field `copies`: this takes the pathogen deck past 100"),
        (cell("x", attacks_army=True), "`x`, field `attacks_army`: only a pathogen"),
        (germ("x", cost=["cell"]), "`x`, field `cost`: a pathogen cannot"),
        (cell("x", cost=["sugar"]), "`x`, field `cost`: `sugar` is no card's id"),
        (cell("x", cost=["germ"]), "`x`, field `cost`: deck `own` holds no `germ`"),
        (cell("x", needs=["sugar"]), "`x`, field `needs`: `sugar` is no card's id, type or trait"),
        (cytokine(attack=1), "`signal`, field `attack`: a cytokine is discarded on use"),
        (cytokine(do("grow", amount=1)), "`signal`, field `effects`: a cytokine is discarded on use"),
        (cytokine(do("capture")), "`signal`, field `effects`: `capture` is not an effect for a cytokine"),
        (cytokine(do("search", trait="y")), "`signal`, field `effects`: `search` names `y`"),
        (cytokine(do("tap"), do("untap")), "`signal`, field `effects`: these effects would need two targets"),
        (cytokine(do("search"), do("search")), "`signal`, field `effects`: these effects would need two targets"),
        (cell("x", each_turn=[do("tap")]), "`x`, field `each_turn`: nobody chooses a target"),
        (cell("x", precursors=["cell"], effects=[do("tap")]), "`x`, field `effects`: a card with precursors"),
        (cell("x", abilities=[{"name": "a", "effects": [do("tap")]}] * 2), "`x`, field `abilities`: two abilities"),
    ],
)
def test_a_bad_card_is_named_with_its_field_and_the_cause(bad, message):
    with pytest.raises(Refusal, match=f"^Card {message}"):
        card_set(cell(copies=60), germ(copies=60), bad)


@pytest.mark.parametrize(("only", "missing"), [(cell(), "pathogen"), (germ(), "card for a player deck")])
def test_a_set_needs_both_sides(only, missing):
    with pytest.raises(Refusal, match=f"the set has no {missing}"):
        card_set(only)


def begun(seats, *cards, **options):
    game = Table(
        "immunomon", seats, card_set=card_set(*cards), options={"opening_hand": 100, "pathogen_numbers": [], **options}
    )
    while not game.state.turn:
        game.bot_move()
    return game


def stall(game):
    """Make every move but the one that ends the turn, and count them."""
    for made in range(2000):
        moves = [move for move in game.legal(0) if not isinstance(move, EndTurn)]
        if not moves:
            return made
        game.do(0, moves[0])
    raise AssertionError("the turn never ran out of moves")


def test_the_largest_chain_of_pathogens_ends_with_the_deck():
    burst = [do("release", count=10)] * 2 + [do("damage_army", amount=1), do("damage_all", amount=1)]
    swarm = [germ(name, copies=50, attack=1, enters_untapped=True, effects=burst, each_turn=burst) for name in "ab"]
    game = begun(8, cell("c", copies=50), cell("d", copies=50), *swarm)
    for name in "cd" * 50:
        game.do(0, {"type": "play", "card": name})
    # For each pathogen: its draw and entry, two debts, one hit on the army and one on each of 8 seats.
    assert len(game.do(0, {"type": "offensive"})) == 2 + 100 * (2 + 2 + 1 + 8)
    assert len(game.do(0, {"type": "end_turn"})) < 100 * 14
    assert game.state.active == 1


def test_cards_that_untap_each_other_run_out():
    game = begun(
        1,
        cell(copies=2, attack=0, enters_untapped=True, abilities=[{"name": "a", "effects": [do("untap")]}]),
        germ(copies=1),
    )
    assert stall(game) <= 2 + 1 + 2 * 2  # two plays, the offensive, and two uses of each


def test_cards_that_draw_recycle_and_repel_run_out():
    engine = cytokine(do("recycle"), do("draw", count=10), do("release", count=10), copies=50)
    game = begun(
        1, engine, card("shoo", "resource", copies=50, effects=[do("repel"), do("recycle")]), germ(), opening_hand=50
    )
    assert stall(game) == 50 + 4  # each signal once, and a shoo for each germ


def test_figures_stop_at_a_million():
    game = begun(
        1,
        cell(copies=3, effects=[do("fortify", amount=100_000)] * 4, each_turn=[do("grow", amount=100_000)] * 4),
        germ(attack=0),
    )
    stall(game)
    for _ in range(3):
        game.do(0, EndTurn())
    seat = game.view().table.seats[0]
    assert (seat.hp, seat.army[0].attack) == (1_000_000, 1_000_000)


def random_card(luck, name, kind):
    def effects():
        kinds = luck.choices(PATHOGENS_EFFECTS if kind == "pathogen" else PLAYERS_EFFECTS, k=luck.randrange(4))
        return [
            do(name_of(each), **({figure_of(each): luck.randint(1, 9)} if figure_of(each) else {})) for each in kinds
        ]

    fields = {"effects": effects(), "manual": luck.random() < 0.2}
    if kind != "cytokine":
        flags = ["enters_untapped", "defends", "strikes_back", *(["attacks_army"] if kind == "pathogen" else [])]
        fields |= {flag: luck.random() < 0.4 for flag in flags}
        fields |= {"attack": luck.randrange(9), "hp": luck.randint(1, 20), "each_turn": effects()}
    if kind == "cell":
        fields |= {"abilities": [{"name": "a", "effects": effects()}], "cost": [name] * luck.randrange(2)}
    return card(name, kind, copies=3, **fields)


def random_set(luck):
    cards = [cell(attack=3, hp=5), germ(attack=3, hp=5)]
    while len(cards) < 9:
        new = random_card(luck, f"c{len(cards)}", ("cell", "cytokine", "pathogen")[len(cards) % 3])
        with suppress(Refusal, msgspec.ValidationError):
            cards = card_set(*cards, new) and [*cards, new]
    return card_set(*cards)


@pytest.mark.parametrize("dealing", ["server", "table"])
def test_random_sets_play_with_no_crash_and_lose_no_card(dealing):
    for seed in range(GAMES):
        luck = random.Random(seed)
        options = {"hp": 40, "opening_hand": 6, "pathogen_numbers": [1, 2, 3]}
        game = Table("immunomon", 3, dealing=dealing, options=options, seed=seed, card_set=random_set(luck))
        while not game.match.over and game.match.version < 300:
            game.bot_move("greedy" if luck.random() < 0.4 else "random")
            assert game.sentence().endswith(".")
            if luck.random() < 0.005 and not game.match.over:
                game.do(luck.choice(game.rules.seated(game.state)), {"type": "resign"})
        check_cards(game)
