"""Comparisons across rulesets, and card impact where draws give the seat nothing."""

import pytest
from msgspec.structs import replace

from domain.domination.cards import KIND_OF
from domain.immunomon.analysis import without_difficulty
from domain.immunowars.facts import SetAside, Sprung, TopDrawn
from domain.match import commands
from domain.match.facts import Drawn
from tests.support.cards import starter_set


def facts_of(log, kind):
    return [fact for game in log.games for event in game.events for fact in event.facts if isinstance(fact, kind)]


def test_difficulties_are_compared_under_the_same_house_rules(log):
    def lost(**options):
        log.start("immunomon", 1, dealing="table", options=options).command(commands.Resign(), seat=0)

    for _ in range(10):
        log.start("immunomon", 1, options={"difficulty": "easy"}).play(bot="greedy").save()
        lost(difficulty="ultra")
    lost(difficulty="ultra", hp=10_000)
    lost(difficulty="ultra", draw=5)
    lost(difficulty="easy", draw=5)
    wins = sum(bool(game.match.state.winners) for game in log.games)
    log.catch_up()
    plain, house = log.rows("immunomon/win-rate?by=difficulty&compare=easy,ultra")
    assert (plain["games_a"], plain["games_b"], plain["difference"]) == (10, 10, pytest.approx(wins / 10))
    assert 0 < plain["low"] < plain["difference"] <= plain["high"]
    assert (house["ruleset"], house["games_a"], house["low"]) == (f"{plain['ruleset']}/draw=5", 1, None)
    assert house["reason"]
    assert log.rows("immunomon/pathogens?by=difficulty&compare=easy,hard") == []


@pytest.mark.parametrize(
    ("ruleset", "rest"),
    [
        ("v1/s@1~ab", "v1/s@1~ab"),
        ("v1/s@1~ab/difficulty=hard/draw=5/pathogen_numbers=10_20", "v1/s@1~ab/draw=5"),
        ("v1/s@1~ab/difficulty=easy", "v1/s@1~ab/hp=2000"),  # easy, with a house rule that takes its HP back
        ("v1/s@1~ab/hp=10000", "v1/s@1~ab/hp=10000"),
        ("v1/s@1~ab/flexible=true/then/difficulty=easy/flexible=true/hp=10000",) * 2,
    ],
)
def test_only_what_a_difficulty_sets_is_looked_past(ruleset, rest):
    assert without_difficulty(ruleset) == rest


def test_two_versions_of_a_set_are_compared(log):
    for version in (1, 2):
        log.start("immunowars", 2, card_set=replace(starter_set("immunowars"), name="own", version=version))
        log.games[-1].play().save()
    log.catch_up()
    [row] = log.rows("immunowars/immunity-rate?by=card_set&compare=own@2,own@1")
    old, new = log.rows("immunowars/immunity-rate?by=card_set")
    assert (row["ruleset"], row["value_a"], row["value_b"]) == (
        f"v{log.games[0].rules.version}",
        new["rate"],
        old["rate"],
    )


def test_card_impact_counts_no_trap_that_went_back_and_no_card_taken_after_a_peek(log):
    while not (facts_of(log, SetAside) and facts_of(log, TopDrawn) and facts_of(log, Sprung)):
        log.start("immunowars", 4).play().save()
    log.catch_up()
    cards, rows = log.games[0].rules.cards, {row["type"]: row for row in log.rows("immunowars/card-impact?by=type")}
    peeked = [fact for fact in facts_of(log, TopDrawn) if cards[fact.card].type in ("trap", "event")]
    assert rows["trap"]["draws"] + rows["event"]["draws"] == len(facts_of(log, Sprung)) - len(peeked)
    assert rows["trap"]["seats_opening"] == rows["event"]["seats_opening"] == 0

    holdable = sum(card.copies for card in cards.values() if card.type not in ("trap", "event"))
    kept = log.select("draws", "cards_left", "WHERE opening AND gained ORDER BY game, place")
    per_game = len(kept) // len(log.games)
    assert [left for (left,) in kept] == [*range(holdable, holdable - per_game, -1)] * len(log.games)


def test_card_impact_counts_no_carried_card_and_no_pathogen(log):
    log.start("domination", 3, options={"rounds": 3}).play(bot="greedy").save()
    draws = facts_of(log, Drawn)
    assert any(draw.to == "next_round" for draw in draws)
    pathogens = set(log.start("immunomon", 2).play(bot="greedy").save().rules.pathogens)
    log.catch_up()
    [numbers] = [row for row in log.rows("domination/card-impact?by=type") if row["type"] == "number"]
    assert numbers["draws"] == sum(draw.pile == "pack" and KIND_OF[draw.card] == "number" for draw in draws)
    assert {row["card"] for row in log.rows("immunomon/pathogen-impact")} == pathogens
    assert not {row["card"] for row in log.rows("immunomon/card-impact")} & pathogens
