"""What keeps an answer from misleading: endings, what is mixed, quantiles, and the groupings that take it apart."""

from contextlib import closing
from random import Random
from statistics import median, quantiles

import polars as pl
import pytest

from domain.extras.statistic import Measure, Quantile
from domain.match import commands
from domain.registry import GAMES
from projections.stats.mixed import mixed
from projections.stats.quantiles import quantiles_of
from tests.support.cards import starter_set
from tests.support.logs import Log


def test_games_that_never_finished_are_counted_apart(log, monkeypatch):
    log.short_game()
    log.start().play(9).command(commands.Resign(), seat=0)
    reopened = log.start().play(9).command(commands.Abandon())
    log.short_game().command(commands.Void())
    log.start().play(9).command(commands.Abandon()).command(commands.Void())
    monkeypatch.setattr(GAMES["immunity"], "max_turns", 5)
    log.short_game(tags=["stalled"]), log.short_game()
    log.catch_up()

    length = log.ask("immunity/game-length")
    assert (length.games, length.excluded["turn_cap_games"], length.excluded["abandoned_games"]) == (2, 2, 1)
    assert log.ask("immunity/game-length?tag=stalled").excluded["turn_cap_games"] == 1
    assert [(row["ended"], row["games"], row["share"]) for row in log.rows("immunity/endings")] == [
        ("abandoned", 1, 0.2),
        ("played_out", 1, 0.2),
        ("resignation", 1, 0.2),
        ("turn_cap", 2, 0.4),
    ]
    assert log.select("games", "ended") == [("played_out",), ("resignation",)]
    assert log.select("abandoned", "ended") == [("abandoned",), ("turn_cap",), ("turn_cap",)]
    assert (log.select("facts", "count(DISTINCT game)"), log.select("abandoned_seats", "count(*)")) == ([(2,)], [(6,)])
    reopened.undo(5)
    log.catch_up(purge=True)
    assert log.ask("immunity/endings").games == 4


def test_games_of_two_lengths_are_mixed_until_they_are_split(log):
    for rounds in (1, 3) * 6:
        log.start("domination", 3, options={"rounds": rounds}, bots=["greedy"] * 3).play().save()
    log.catch_up()
    assert log.ask("domination/game-length").mixed == ["rounds"]
    assert log.ask("domination/disputes").mixed == []
    apart = log.ask("domination/turn-order?by=rounds,lineup&lineup=greedy")
    assert set(apart.rows.select("rounds", "lineup", "games").rows()) == {(1, "greedy", 6), (3, "greedy", 6)}
    split = log.ask("domination/game-length?by=rounds")
    turns = [[game.match.state.turn for game in log.games[first::2]] for first in (0, 1)]
    assert (split.mixed, split.rows["median_turns"].to_list()) == ([], [median(each) for each in turns])
    assert split.rows["p90_turns"].to_list() == pytest.approx(
        [quantiles(t, n=10, method="inclusive")[8] for t in turns]
    )


def flagged(luck, chances, games):
    """Whether 20 rows of win rates, from two lineups with these chances, are called mixed."""
    wins = [
        (row, at, sum(luck.random() < p for _ in range(games))) for row in range(20) for at, p in enumerate(chances)
    ]
    totals = pl.DataFrame(wins, schema=["row", "stratum lineup", "Σrate y"], orient="row").with_columns(
        *(pl.col("Σrate y").alias(f"Σrate {term}") for term in ("yy", "xy")),
        *(pl.lit(games).alias(f"Σrate {term}") for term in ("x", "xx", "n")),
        *(pl.lit(0).alias(f"stratum {name}") for name in ("rounds", "player_count", "ended")),
    )
    return mixed(totals, Measure("rate", "Rate", "wins", "one"), []) == ["lineup"]


def test_groups_that_are_alike_are_seldom_called_mixed():
    luck = Random(1)
    assert sum(flagged(luck, (0.3, 0.3), 30) for _ in range(100)) <= 8
    assert flagged(luck, (0.98, 0.0), 10)


@pytest.mark.parametrize("tables", [1, 2], ids=["each game its own deal", "two alike games of each deal"])
def test_a_quantiles_interval_covers(tables):
    luck = Random(2)
    games = pl.DataFrame(
        [(row, luck.random(), tables, tables**2, 1) for row in range(400) for _ in range(150)],
        ["row", "the value", "Σgames", "Σdeal sizes", "Σdeals"],
        orient="row",
    )
    found = quantiles_of(
        games, ["row"], [Quantile("half", "", 0.5), Quantile("most", "", 0.9), Quantile("all", "", 0.99)]
    )
    for name, truth in (("half", 0.5), ("most", 0.9)):
        assert 0.93 <= ((found[f"{name}_low"] <= truth) & (truth <= found[f"{name}_high"])).mean() <= 0.99
    assert found["all_high"].null_count() == 400  # 150 games cannot bound it


@pytest.fixture(scope="module")
def played(empty_log_url, tmp_path_factory):
    with closing(Log(empty_log_url(), tmp_path_factory.mktemp("lake"))) as log:
        for difficulty in ("normal", "hard"):
            log.start("immunomon", 2, options={"difficulty": difficulty}).play(bot="greedy").save()
        for _ in range(3):
            log.start("immunowars", 2).play(bot="greedy").save()
        log.catch_up()
        yield log


def test_a_card_is_picked_by_its_id_or_name(played):
    every = played.rows("immunowars/infections")
    row = max(every, key=lambda row: row["cases"])
    assert row["card_name"] == next(card.name for card in starter_set("immunowars").cards if card.id == row["card"])
    for given in (row["card"], row["card_name"].upper()):
        assert played.rows(f"immunowars/infections?card={given}") == [row]
    assert played.rows("immunowars/infections?card=nothing") == []
    [blocks] = played.rows(f"immunowars/vaccine-blocks?card={row['card']}")
    assert blocks["exposures"] - blocks["blocks"] == row["cases"]
    assert all(each["ability_name"] for each in played.rows("immunowars/infections?by=ability"))


def test_decks_and_difficulties(played):
    assert [row["difficulty"] for row in played.rows("immunomon/win-rate?difficulty=HARD")] == ["hard"]
    game = played.games[0]
    chosen = {(seat, game.rules.deck_chosen(game.match.state, seat)) for seat in (0, 1)}
    rows = played.rows("immunomon/seat-advantage?by=deck&difficulty=normal")
    assert {(row["seat"], row["deck"]) for row in rows} == chosen
