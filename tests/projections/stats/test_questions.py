"""Filters, groups, comparisons and intervals."""

import math
from contextlib import closing
from statistics import mean, stdev
from urllib.parse import parse_qsl

import polars as pl
import pytest
from msgspec.structs import replace

from domain.match import commands
from projections.lake.caps import Caps, PastCap
from projections.stats import formats
from projections.stats.catalogue import NO_VARIATION
from projections.stats.formats import as_file
from projections.stats.intervals import TOO_FEW, flag_discoveries
from projections.stats.question import BadQuestion, read_question
from tests.projections.stats import plain_counts as plain
from tests.support.cards import starter_set
from tests.support.logs import Log

T_11 = 2.201  # Student's t at 97.5% for 12 games, from tables
CLUB = "22222222-2222-4222-8222-222222222222"


@pytest.fixture(scope="module")
def league(empty_log_url, tmp_path_factory):
    """Twelve games between Ana and Bo, then one of each other sort."""
    with closing(Log(empty_log_url(), tmp_path_factory.mktemp("lake"))) as log:
        for number in range(12):
            log.short_game(tags=["league", "spring, 2026" if number < 4 else "autumn"])
        log.short_game(["Ana", "Cy", "Di"], app=CLUB)
        log.short_game(["Ed", "Flo"], bots=["greedy", None])
        log.start(players=["Ed", "Flo"], options={"rounds": 1, "waste_play": "after_water_gone"}).play().save()
        old = log.start(players=["Ed", "Flo"], dealing="table").save()
        old.do(0, commands.Resign(), played_at="2020-02-29T23:30:00.000Z").save()
        log.catch_up()
        yield log


def immune_turns(game, seat=None):
    return sum(more.get("immune_seat_turns", 0) for who, _, more in plain.immunity_rate(game) if seat in (None, who))


@pytest.mark.parametrize(
    ("query", "games"),
    [
        ("", 16),
        ("simulated=TRUE", 1),
        ("ruleset=v1/waste_play=after_water_gone", 1),
        ("player_count=3", 1),
        ("dealing=table", 1),
        ("player=Ana", 13),
        ("player=Cy&player=Ed", 4),
        ("player=nobody' OR true --", 0),
        ("bot=greedy", 1),
        ("bot=greedy&player=Flo", 0),
        ("imported=true", 0),
        ("card_set=starter@1", 0),
        ("tag=autumn&tag=spring, 2026", 12),
        ("tag=autumn&player_count=3", 0),
        ("to=2020-02-29", 1),
        ("to=2020-03-01T00:30:00+01:00", 0),
        ("from=2020-03-01", 15),
    ],
)
def test_filters(league, query, games):
    assert league.ask(f"immunity/disputes?{query}").games == games


def test_rows_never_pool_rulesets_or_simulated_games(league):
    rows = [(row["simulated"], row["ruleset"], row["games"]) for row in league.rows("immunity/immunity-rate")]
    assert rows == [(False, "v1", 14), (False, "v1/waste_play=after_water_gone", 1), (True, "v1", 1)]


def test_a_player_filter_picks_that_players_seats(league):
    [row] = league.rows("immunity/immunity-rate?player=Bo")
    assert (row["seat_turns"], row["immune_seat_turns"]) == (
        12 * 24,
        sum(immune_turns(g, 1) for g in league.games[:12]),
    )


def test_a_game_counts_under_each_of_its_tags(league):
    rows = league.rows("immunity/disputes?by=tag&simulated=false&ruleset=v1")
    assert {row["tag"]: row["games"] for row in rows} == {"autumn": 8, "league": 12, "spring, 2026": 4, None: 2}
    assert [row["tag"] for row in league.rows("immunity/disputes?by=tag&tag=autumn")] == ["autumn"]


def test_namesakes_in_two_apps_stay_apart(league):
    rows = league.rows("immunity/immunity-rate?by=player&player=Ana")
    assert sorted((row["player"], row["player_name"], row["games"]) for row in rows) == [
        ("Ana", "Ana Smith", 1),
        ("Ana", "Ana Smith", 12),
    ]
    assert league.ask(f"immunity/immunity-rate?player={rows[0]['player_key']}").games == rows[0]["games"]
    assert [row["player"] for row in league.rows("immunity/immunity-rate?by=player", CLUB)] == ["Ana", "Cy", "Di"]
    with pytest.raises(BadQuestion, match="several apps"):
        league.ask("immunity/immunity-rate?by=player&compare=Ana,Bo")


def test_a_mean_gets_students_interval_over_games(league):
    moves = [game.match.version - 1 for game in league.games[:12]]
    half = T_11 * stdev(moves) / math.sqrt(12)
    [row] = league.rows("immunity/game-length?tag=league")
    assert row["mean_moves"] == pytest.approx(mean(moves))
    assert (row["mean_moves"] - row["mean_moves_low"], row["mean_moves_high"] - row["mean_moves"]) == pytest.approx(
        (half, half), rel=0.003
    )
    assert (row["mean_turns"], row["low"], row["high"], row["reason"]) == (24, None, None, NO_VARIATION)


def wilson(rate, trials):
    pull = T_11**2 / trials
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return (rate + pull / 2 - half) / (1 + pull), (rate + pull / 2 + half) / (1 + pull)


def test_a_share_is_clustered_by_game(league):
    rates = [immune_turns(game) / 48 for game in league.games[:12]]
    trials = mean(rates) * (1 - mean(rates)) / (stdev(rates) ** 2 / 12)
    assert trials < 12 * 48  # what it would be if turns were independent
    [row] = league.rows("immunity/immunity-rate?tag=league")
    assert (row["low"], row["high"]) == pytest.approx(wilson(mean(rates), trials), rel=0.003)


def test_what_never_happened_is_not_certain_never_to(league):
    [row] = league.rows("immunity/disputes?tag=league")
    assert (row["dispute_rate"], row["low"], row["high"]) == pytest.approx((0, *wilson(0, 12)), abs=0.001)


def test_too_few_games_give_no_interval_and_a_reason(league):
    [row] = league.rows("immunity/immunity-rate?tag=autumn")
    assert (row["games"], row["low"], row["high"], row["reason"]) == (8, None, None, TOO_FEW)
    [row] = league.rows('immunity/immunity-rate?by=tag&compare="spring, 2026",league')
    assert (row["games_a"], row["games_b"], row["low"], row["reason"]) == (4, 12, None, TOO_FEW)


def test_groups_that_share_games_are_compared_as_pairs(league):
    wastes = [dict(plain._wastes(game)) for game in league.games[:12]]
    gaps = [len(waste[0]) - len(waste[1]) for waste in wastes]
    half = T_11 * stdev(gaps) / math.sqrt(12)
    [row] = league.rows("immunity/waste?tag=league&by=seat&compare=0,1")
    assert (row["a"], row["b"], row["difference"]) == ("0", "1", pytest.approx(mean(gaps)))
    assert (row["difference"] - row["low"], row["high"] - row["difference"]) == pytest.approx((half, half), rel=0.003)


def test_two_versions_of_a_card_set_are_kept_apart_and_can_be_compared(log):
    starter = starter_set("immunowars")
    for card_set, mode in [(starter, "normal"), (starter, "blitzkrieg"), (replace(starter, version=2), "blitzkrieg")]:
        log.start("immunowars", card_set=card_set, options={"mode": mode}).play(bot="greedy").save()
    log.catch_up()
    assert len(log.rows("immunowars/game-length")) == 3
    [row] = log.rows(f"immunowars/game-length?by=card_set&compare={starter.name}@2,{starter.name}@1")
    turns = [game.match.state.turn for game in log.games]
    assert (row["ruleset"], row["difference"]) == (
        f"v{log.games[0].rules.version}/mode=blitzkrieg",
        turns[2] - turns[1],
    )


def test_false_discoveries_are_controlled_within_each_family():
    rows = pl.DataFrame({"family": ["a"] * 5 + ["b"], "p_value": [0.04, 0.001, None, 0.6, 0.03, 0.04]})
    flagged = flag_discoveries(rows, ["family"])
    # Of four tests: 0.001 × 4/1, 0.03 × 4/2 lowered to the next one's, 0.04 × 4/3, 0.6 × 4/4.
    assert flagged["q_value"].to_list() == pytest.approx([0.16 / 3, 0.004, None, 0.6, 0.16 / 3, 0.04])
    assert flagged["significant"].to_list() == [False, True, False, False, False, True]


def test_a_query_past_a_cap_is_told_which(league, monkeypatch):
    for caps, code in [(Caps(timeout_s=0.001), "query_timeout"), (Caps(memory_mb=1), "query_too_large")]:
        with pytest.raises(PastCap) as past:
            league.ask("immunity/card-impact", caps=caps)
        assert past.value.code == code
    monkeypatch.setattr(formats, "MAX_ROWS", 52)
    with pytest.raises(PastCap, match="over 52 rows"):
        league.ask("immunity/card-impact?tag=league")


@pytest.mark.parametrize(
    ("query", "parameter"),
    [
        ("colour=red", "colour"),
        ("simulated=maybe", "simulated"),
        ("player_count=٣", "player_count"),
        ("player_count=" + "9" * 400, "player_count"),
        ("card_set=starter", "card_set"),
        ("from=yesterday", "from"),
        ("to=9999-12-31", "to"),
        ("from=2026-01-01&from=2026-01-02", "from"),
        ("tag=%00", "tag"),
        ("tag=" + "x" * 513, "tag"),
        ("&".join(["tag=x"] * 51), "tag"),
        ("by=colour", "by"),
        ("by=rank,suit", "by"),
        ("by=card,type", "by"),
        ("by=tag,bot,seat,month", "by"),
        ("compare=a,b", "compare"),
        ("by=tag&compare=a", "compare"),
        ("by=tag&compare=a,a", "compare"),
        ('by=tag&compare="a,b', "compare"),
        ("by=player_count&compare=2,many", "compare"),
        ("format=ods", "format"),
        ("ended=badly", "ended"),
        ("lineup=people+clever", "lineup"),
        ("difficulty=hard", "difficulty"),
        ("by=deck", "by"),
        ("by=type&card=JOKER", "card"),
        ("fresh=soon", "fresh"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_parameter_is_named(query, parameter):
    with pytest.raises(BadQuestion) as bad:
        read_question("immunity", "card-impact", parse_qsl(query))
    assert bad.value.parameter == parameter


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    texts = ["=1+1", " @SUM(A1)", "-2", "\t+3", "a;=4", "＝5", "Ann-Marie"]
    lines = as_file(pl.DataFrame({"text": texts, "number": -0.5}), "csv").decode().split("\r\n")
    safe = ["'=1+1", "' @SUM(A1)", "'-2", "'\t+3", "a;'=4", "'＝5", "Ann-Marie"]
    assert lines == ["\ufefftext,number", *(f"{text},-0.5" for text in safe), ""]
