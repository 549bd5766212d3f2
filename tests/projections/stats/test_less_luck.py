"""`card-impact?adjust=luck`. The slow form of the first tests is `python -m tests.benchmarks.luck_estimator`."""

import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from domain.match import commands
from domain.match.facts import Drawn, Rolled
from domain.registry import GAMES
from projections import weighing
from projections.lake.rows import GameRows
from projections.lake.source import GameLog
from projections.stats import weighed
from projections.stats.question import BadQuestion
from tests.benchmarks.luck_estimator import coverage, exact_biases, spread, studied
from tests.support.weighings import weigh_queued

PATH = "domination/card-impact?adjust=luck"


def test_with_poor_players_luck_comes_out_with_no_bias_and_the_intervals_hold(log):
    found = studied(log, "poor", ["good"], studies=60, games=50, seed=1)
    assert max(map(abs, exact_biases("poor", "good").values())) < 0.002
    assert 0.91 <= coverage(found["good"], "poor") <= 0.99
    assert spread(found["good"]) < spread(found[None]) / 1.3


def short(log, kind="domination", **more):
    return log.start(
        kind,
        3 if kind == "domination" else 2,
        options={"rounds": 1} if kind in ("domination", "immunity") else {},
        **more,
    )


@pytest.mark.parametrize("kind", ["immunity", "domination", "immunowars", "immunomon"])
def test_with_the_plain_baseline_in_the_place_of_chance_and_luck_every_row_is_the_plain_one(log, monkeypatch, kind):
    """So the offsets count the very hands and copies that the lake does."""
    games = [short(log, kind, seed=seed).play(bot="greedy").save() for seed in range(2)]
    games[0].undo(games[0].match.version - 12).play(bot="greedy").save()
    log.catch_up()
    [(baseline,)] = log.select("seats", "avg(win)", "")
    same = weighing.Expected([baseline - 0.25] * 3, [0.25] * 3)
    monkeypatch.setattr(weighing, "expected_at_draws", lambda rules, events, draws: [same] * len(draws))
    log.ask(f"{kind}/card-impact?adjust=luck")
    assert weigh_queued(log.connection) == 2
    for by in ("seat,timing", "type"):
        plain, adjusted = (log.ask(f"{kind}/card-impact?by={by}&adjust={way}").rows for way in ("none", "luck"))
        assert_frame_equal(plain, adjusted, abs_tol=1e-3)


def test_asking_queues_the_games_that_it_covers_and_an_undo_or_a_new_model_drops_them(log, monkeypatch):
    games = [short(log, tags=["club"]).play().save(), short(log, bots=["greedy", "random", "random"]).play().save()]
    log.catch_up()

    def counted(path=PATH):
        answer = log.ask(path)
        return answer.games, answer.excluded["games_not_yet_weighed"]

    assert "games_not_yet_weighed" not in log.ask("domination/card-impact").excluded
    assert weigh_queued(log.connection) == 0
    assert (counted(f"{PATH}&tag=club"), weigh_queued(log.connection)) == ((0, 1), 1)
    assert (counted(), weigh_queued(log.connection), counted()) == ((1, 1), 1, (2, 0))
    assert log.ask(PATH).rows.columns == log.ask("domination/card-impact").rows.columns

    games[0].undo(games[0].match.version - 3)
    assert (counted(), weigh_queued(log.connection)) == ((1, 1), 0)  # before the lake has heard of it
    games[0].play().save()
    log.catch_up()
    assert (counted(), weigh_queued(log.connection), counted()) == ((1, 1), 1, (2, 0))

    monkeypatch.setattr(weighed, "weighing_model", lambda game: "a later model")
    assert counted() == (0, 2)
    monkeypatch.setattr(weighing, "win_chances", lambda rules, state: 1 / 0)
    assert (weigh_queued(log.connection), counted()) == (2, (0, 0))
    assert log.ask(PATH).excluded["games_that_could_not_be_weighed"] == 2


def test_a_read_only_database_answers_from_what_it_has(log):
    short(log).play().save()
    log.catch_up()
    log.connection.execute("SET default_transaction_read_only = on")
    assert log.ask(PATH).excluded["games_not_yet_weighed"] == 1


def test_a_model_that_may_have_been_fitted_on_stored_games_is_not_used(log, monkeypatch):
    log.catch_up()
    assert log.ask("immunity/card-impact?adjust=luck").games == 0
    game = GAMES["immunity"]
    monkeypatch.setattr(game, "packaged_model", replace(game.packaged_model, fitting=None))
    with pytest.raises(BadQuestion, match="may have been fitted on these very games"):
        log.ask("immunity/card-impact?adjust=luck")


def test_cards_and_dice_that_were_seen_before_an_undo_add_no_luck(log):
    def later_luck_of_the_first_card(game):
        stored = GameLog("", 0, "", False, [], [None, None], None, b"")
        draws = GameRows(stored, game.rules, game.events).tables()["draws"]
        return weighing.expected_at_draws(game.rules, game.events, draws)[0].later_luck

    once, twice = (short(log, "immunowars", seed=3).play(30, bot="greedy") for _ in range(2))
    moves = [(event.seat, event.move) for event in twice.events[2:]]
    assert {Drawn, Rolled} <= {type(fact) for event in twice.events[2:] for fact in event.facts}
    twice.undo(2)
    for seat, move in moves:
        twice.do(seat, move)
    first, second = (later_luck_of_the_first_card(game.command(commands.Resign(), seat=1)) for game in (once, twice))
    assert abs(first[0]) > 0.001
    assert second == [0, 0]
