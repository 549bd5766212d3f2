"""Luck and mean loss by player, against a plain count over the games' reviews."""

import json
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, stdev

import pytest

from domain.match import commands
from projections import reviews, sql

PATH = "immunity/luck-and-play"
T_10 = 2.228  # Student's t at 97.5%, with 10 degrees of freedom


def short(log, **more):
    return log.start(players=["Ana", "Bo"], **more).play(10).command(commands.Resign(), seat=1)


def review_all(log):
    with ThreadPoolExecutor(1) as executor:
        assert reviews.review_waiting(log.connection, executor, lambda _: None) == []


def test_luck_and_loss_are_those_of_the_reviews_and_the_rest_are_counted_as_waiting(log):
    games = [short(log) for _ in range(11)]
    short(log, bots=[None, "greedy"])
    log.catch_up()
    nothing = log.ask(PATH)
    assert (nothing.games, nothing.rows.height, nothing.excluded["games_waiting_for_review"]) == (0, 0, 11)

    review_all(log)
    late = short(log, tags=["late"])
    log.catch_up()
    answer = log.ask(PATH)
    assert (answer.games, answer.excluded["games_waiting_for_review"], answer.excluded["games_with_bots"]) == (11, 1, 1)
    bodies = dict(log.connection.execute("SELECT game::text, body FROM reviews").fetchall())
    rows = {row["player"]: row for row in answer.rows.to_dicts()}
    for seat, player in enumerate(["Ana", "Bo"]):
        events = [json.loads(bodies[game.id])["events"] for game in games]
        luck = [sum(each["luck"][seat] for each in own) for own in events]
        judged = [
            each
            for own in events
            for each in own
            if each["seat"] == seat and each["judgement"] not in (None, "forced", "unknown")
        ]
        row = rows[player]
        assert (row["games"], row["decisions"]) == (11, len(judged))
        assert row["luck"] == pytest.approx(mean(luck), abs=1e-7)
        assert row["high"] - row["luck"] == pytest.approx(T_10 * stdev(luck) / 11**0.5, rel=0.005)
        assert row["mean_loss"] == pytest.approx(mean(each["loss"] for each in judged), abs=1e-7)
        assert row["skill"] == pytest.approx(mean(each["skill"] for each in judged if each["skill"] is not None))
        assert row["skill_low"] < row["skill"] < row["skill_high"]
        assert row["mistakes"] == sum(each["loss"] >= 0.04 for each in judged)
    assert log.ask(f"{PATH}?tag=late").excluded["games_waiting_for_review"] == 1
    [compared] = log.rows(f"{PATH}?by=player&compare=Ana,Bo")
    assert compared["difference"] == pytest.approx(2 * rows["Ana"]["luck"], abs=1e-7)

    # Before the lake has heard of either change.
    games[0].undo(3)
    given_up = {"game": late.id, "version": late.match.version, "model": reviews.stored_model("immunity")}
    log.connection.execute(sql.read("reviews/give_up"), given_up)
    after = log.ask(PATH)
    assert (after.games, after.excluded["games_that_could_not_be_reviewed"]) == (10, 1)
    assert reviews.queue_again(log.connection) == 12
    assert log.ask(PATH).games == 0
