"""Bots finish every game, and nothing is lost on the way."""

from collections import Counter

import pytest
from msgspec import inspect
from msgspec.structs import replace

from domain.match.commands import Resign
from domain.match.facts import Drawn, Rolled
from domain.match.match import replay
from domain.match.moves import Reveal, Roll
from domain.match.scoring import score_entries
from domain.match.views import to_act
from domain.refusal import Refusal
from tests.conformance.playthroughs import (
    Playthrough,
    both_bots,
    check_cards,
    check_ending,
    every_game,
    every_game_and_way,
    middle_table,
    played,
    short_options,
    values_of,
    ways_of,
)
from tests.support.tables import ALL_SEEING

BOTS = ("random", "greedy")  # the expert is too slow to play every table size


@every_game_and_way
def test_bots_finish_at_every_table_size(game, way):
    for seats in range(game.min_seats, game.max_seats + 1):
        # Over the ways of dealing, each size meets both bots.
        bot = BOTS[(seats + ways_of(game).index(way)) % len(BOTS)]
        check_ending(Playthrough(game, seats, way, seed=seats).play_on(bot))


@every_game
def test_other_table_sizes_are_refused(game):
    for seats in (game.min_seats - 1, game.max_seats + 1):
        with pytest.raises(Refusal, match=f"{game.min_seats} to {game.max_seats} players"):
            Playthrough(game, seats)


@every_game
def test_bots_finish_with_every_option(game):
    games = 0
    for field in inspect.type_info(game.options_type).fields:
        others = {} if field.name in game.options_type.length_only else short_options(game)
        before = games
        for value in values_of(field.type):
            if value is None or value == field.default:
                continue
            way = ways_of(game)[games % len(ways_of(game))]
            try:
                table = Playthrough(game, middle_table(game), way, options=others | {field.encode_name: value})
            except Refusal as refusal:
                if refusal.code != "invalid_options":
                    raise
                continue
            check_ending(table.play_on(BOTS[games // 2 % len(BOTS)]))
            games += 1
        assert games > before, f"no value of the option {field.name} could be played"


@every_game_and_way
def test_cards_are_conserved_at_every_version(game, way):
    for whole in both_bots(game, way):
        for event in whole.events:
            check_cards(whole.at(event.version))


@every_game_and_way
def test_a_seat_can_resign_at_any_point(game, way):
    whole = played(game, way)
    moments = whole.moments(25)
    assert way == "server" or any(whole.at(version).request for version in moments)
    for version in moments:
        for seat in range(whole.rules.seats):
            rest = whole.at(version)
            rest.do(seat, Resign())
            check_cards(rest)
            for _ in range(8):
                assert seat not in to_act(rest.match), f"seat {seat} resigned after version {version}"
                rest.play_on(moves=1)
            check_cards(rest)
            assert rest.refusal(seat, Resign()) in ("seat_left", "game_over")
            assert seat not in rest.state.winners


@every_game_and_way
def test_a_game_goes_on_to_its_end_without_a_seat(game, way):
    whole = played(game, way, "greedy")
    for seat, version in enumerate((1, len(whole.events) // 3, len(whole.events) - 1)):
        rest = whole.at(version)
        rest.do(seat % whole.rules.seats, Resign())
        check_ending(rest.play_on("greedy"))
        assert replay(rest.rules, rest.events).state == rest.state
        _check_score_entries(rest)


@every_game_and_way
def test_the_last_rival_wins_and_a_team_with_nobody_left_loses(game, way):
    whole = played(game, way)
    for version in whole.moments(10):
        rest = whole.at(version)
        while not rest.match.over:
            rest.do(rest.luck.choice(rest.rules.in_play(rest.state)), Resign())
        check_ending(rest)
        assert len(rest.state.winners) == (0 if game.cooperative else 1)


@every_game
def test_a_dealt_game_entered_again_at_a_table_ends_the_same(game):
    for dealt in both_bots(game, "server"):
        entered = Playthrough(game, dealt.rules.seats, "table", seed=99)
        for event in dealt.events:
            if event.version > 1:
                entered.do(event.seat, event.move)
            for fact in event.facts:
                if isinstance(fact, Drawn | Rolled):
                    entered.do(fact.seat, Reveal((fact.card,)) if isinstance(fact, Drawn) else Roll(fact.value))
        assert _story(entered) == _story(dealt)
        assert entered.view_of(ALL_SEEING).table == dealt.view_of(ALL_SEEING).table
        check_ending(entered)


def _story(game):
    """Every fact. Nobody at a real table can tell two copies of a card apart."""
    facts = (fact for event in game.events for fact in event.facts)
    return [replace(fact, copy=1) if isinstance(fact, Drawn) else fact for fact in facts]


@every_game_and_way
def test_score_entries_add_up_to_each_rounds_scores(game, way):
    for whole in both_bots(game, way):
        _check_score_entries(whole)


def _check_score_entries(game):
    sums = Counter()
    for entry in score_entries(game.rules, game.events):
        assert entry.why
        sums[entry.round, entry.seat] += entry.points
    scored = {
        (number, seat): points
        for number, scores in enumerate(game.state.round_scores, 1)
        for seat, points in enumerate(scores)
    }
    assert sums == Counter(scored)
    assert scored or not game.rules.won_on_points
