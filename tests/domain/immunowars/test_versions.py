"""What sets the two versions apart, and version 2's cards mixed in whole games."""

from typing import get_args

import msgspec
import pytest

from domain.immunowars import facts
from domain.immunowars.effects import ImmunoWarsEffect
from domain.immunowars.tasks import Job, Task
from domain.immunowars.version1 import ImmunoWarsVersion1
from domain.match.match import replay
from domain.match.views import legal_moves, to_act
from domain.refusal import Refusal
from tests.conformance.playthroughs import check_cards
from tests.domain.immunowars.lab import STARTER, Lab, card, card_set, starter_with
from tests.domain.immunowars.test_lasting import TIMED
from tests.domain.immunowars.test_responses import ANSWERS
from tests.support.tables import Table


def test_in_version_1_two_copies_of_one_piece_are_never_worn_together():
    cards = starter_with(card("mitts", "equipment", armour=2, body_part="hands", stacks=True, copies=2))
    game = Lab("mitts mitts", "", cards=cards, game=ImmunoWarsVersion1)
    game.move(0, "equip", "mitts")
    assert game.refused(0, "equip", "mitts") == "body_part_taken"


@pytest.mark.parametrize(
    ("cards", "options", "cause"),
    [(STARTER, {"responses": "all"}, "responses"), (TIMED, {}, "Card `usable`"), (ANSWERS, {}, "Card `block`")],
)
def test_version_1_refuses_what_it_cannot_play(cards, options, cause):
    with pytest.raises(Refusal, match=cause):
        Table(ImmunoWarsVersion1, 2, card_set=cards, options=options)


def test_the_log_holds_no_more_of_the_interpreter_than_it_did_in_version_1():
    jobs = {job for part in get_args(Job) for job in get_args(part)}
    effects = {effect.__struct_config__.tag for effect in get_args(ImmunoWarsEffect)}
    assert jobs - effects == {
        *("opening_roll", "pick_starter", "opening_draw", "deal", "put_back", "take", "look", "ability_roll"),
        *("expose", "symptom_roll", "co_infection_roll", "count_down", "expire", "offer", "manual", "spend"),
    }
    assert " ".join(Task.__struct_fields__) == "do seat card by amount ability infection deck bacteria virus"


def mixed_set():
    new = {each.id: each for each in (*TIMED.cards, *ANSWERS.cards) if each not in STARTER.cards}
    del new["immunocard"]  # it heals for nothing, so nobody would die
    copies = {"filler": 1, "block": 10, "mirror": 10}
    added = [msgspec.to_builtins(each) | {"copies": copies.get(each.id, 3)} for each in new.values()]
    return card_set(*msgspec.to_builtins(STARTER.cards), *added)


@pytest.mark.parametrize("responses", ["none", "lethal", "all"])
def test_bots_finish_games_full_of_answers_and_timers(responses):
    seen, cards = set(), mixed_set()
    for seed in range(6):
        game = Table("immunowars", 2 + seed % 3, card_set=cards, options={"responses": responses}, seed=seed)
        while not game.match.over:
            assert legal_moves(game.match, to_act(game.match)[0])
            seen.update(map(type, game.bot_move(("random", "greedy")[seed % 2])))
            check_cards(game)
        assert (game.match.status, replay(game.rules, game.events).state) == ("finished", game.state)
    assert {facts.EffectBegan, facts.EffectEnded, facts.LeftOnTable} <= seen
    assert (facts.NotAnswered in seen) == (responses != "none")
    assert responses == "none" or {facts.Cancelled, facts.Redirected} <= seen
