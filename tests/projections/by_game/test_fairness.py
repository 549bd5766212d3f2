from random import Random

import polars as pl

from domain.match.chance import DieRequest
from domain.match.moves import Reveal, Roll
from projections.stats.fairness import flag_unfair


def fair_die(luck, seat, sides):
    return luck.randint(1, sides)


def fair_card(luck, seat, cards):
    return luck.choice(cards)


def at_a_table(log, kind, tag, games, die=fair_die, card=fair_card, **more):
    for _ in range(games):
        game = log.start(kind, 3, dealing="table", tags=[tag], **more)
        while not game.match.over:
            state = game.match.state
            if (request := game.rules.chance(state)) is None:
                game.play(1, bot="greedy")
            elif isinstance(request, DieRequest):
                game.do(request.seat, Roll(die(game.luck, request.seat, request.sides)))
            else:
                game.do(request.seat, Reveal((card(game.luck, request.seat, state.piles[request.pile].cards()),)))
        game.save()


def flagged(log, path, *columns):
    rows = log.rows(path)
    assert rows
    return [(*(row[name] for name in columns), row["ratio"] > 1) for row in rows if row["significant"]]


def test_a_loaded_die_is_flagged_and_a_fair_one_is_not(log):
    def bos_die(luck, seat, sides):
        return 6 if seat == 1 and luck.random() < 0.35 else luck.randint(1, sides)

    at_a_table(log, "immunowars", "loaded", 20, die=bos_die)
    at_a_table(log, "immunowars", "fair", 20)
    log.catch_up()
    assert flagged(log, "immunowars/dice-fairness?tag=loaded&by=player", "player", "face") == [("Bo", 6, True)]
    for path in ("dice-fairness?by=player", "dice-fairness?by=half,purpose", "draw-fairness?by=type"):
        assert flagged(log, f"immunowars/{path}&tag=fair") == []


def test_a_stacked_deck_is_flagged_and_a_fair_one_is_not(log):
    def kings_for_ana(luck, seat, cards):
        kings = [card for card in cards if card[0] == "K"]
        return luck.choice(kings if seat == 0 and kings and luck.random() < 0.5 else cards)

    at_a_table(log, "domination", "stacked", 3, card=kings_for_ana, options={"rounds": 3})
    at_a_table(log, "domination", "fair", 3, options={"rounds": 3})
    for _ in range(3):
        log.start("domination", 3, options={"rounds": 3}, tags=["fair"]).play().save()
    log.catch_up()
    assert flagged(log, "domination/draw-fairness?tag=stacked&by=player,rank", "player", "rank") == [("Ana", "K", True)]
    for by in ("card", "player,rank"):
        assert flagged(log, f"domination/draw-fairness?tag=fair&by=dealing,{by}") == []


def test_fair_dice_are_seldom_flagged_even_when_asked_after_every_game():
    luck, rows = Random(1), []
    for league in range(200):
        shown = []
        for game in range(25):
            shown += luck.choices(range(6), k=24)
            rows += [(league, game, shown.count(face), len(shown) / 6) for face in range(6)]
    # Each asking is a family of its own.
    asked = pl.DataFrame(rows, schema=["simulated", "ruleset", "times per deal", "expected per deal"], orient="row")
    assert flag_unfair(asked).filter("significant")["simulated"].n_unique() <= 0.05 * 200
    sixes = pl.DataFrame(
        {"simulated": False, "ruleset": "v1", "times per deal": [10, 10**6], "expected per deal": [10 / 6, 10**6 / 6]}
    )
    assert flag_unfair(sixes)["significant"].all()
