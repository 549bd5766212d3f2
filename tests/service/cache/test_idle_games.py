import gc
import tracemalloc
from random import Random
from uuid import uuid4

import msgspec
import pytest

from domain.match.bots import next_bot_move
from domain.match.decide import decide
from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.access.callers import digest_of, token_holders
from service.games.cache import idle as idle_games
from service.games.cache.idle import IdleGames
from service.games.commands.creation import NewGame, open_game

SEATS = 3
MANY = 10**9


def new_game(name, card_set=None):
    wanted = NewGame(name, [f"Player {seat}" for seat in range(SEATS)])
    card_set = card_set or starter_set(GAMES[name])
    game = open_game(wanted, card_set, game_id=str(uuid4()), app=str(uuid4()), actor="a test", secret=bytes(32)).game
    game.tokens = {holder: digest_of(holder) for holder in token_holders(SEATS)}
    return game


def play(game, luck):
    if chosen := next_bot_move(game.match, ["random"] * SEATS, luck):
        return chosen, decide(game.match, *chosen, game.dealer)
    return None


@pytest.fixture
def packing(monkeypatch):
    """Every game is packed, as when memory is short."""
    monkeypatch.setattr(idle_games, "UNPACKED_SHARE", 0)


@pytest.fixture(params=["packed", "unpacked"])
def either_way(request):
    if request.param == "packed":
        request.getfixturevalue("packing")


@pytest.mark.parametrize("name", GAMES)
def test_a_game_that_is_idle_between_its_moves_plays_as_one_that_stays_open(name, either_way):
    idle, game, twin = IdleGames(MANY, MANY), new_game(name), new_game(name)
    luck, twins_luck = Random(1), Random(1)
    for _ in range(150):
        idle.put(game)
        game = idle.take(game.id)
        assert play(game, luck) == play(twin, twins_luck)
    assert (game.match.state, game.match.version) == (twin.match.state, twin.match.version)
    assert (idle.take(game.id), idle.size_bytes) == (None, 0)


def test_whoever_still_reads_a_game_that_was_packed_sees_none_of_its_later_moves(packing):
    idle, game = IdleGames(MANY, MANY), new_game("immunity")
    idle.put(game)
    play(idle.take(game.id), Random(1))
    assert game.match.version == 1


@pytest.mark.parametrize("bound", ["bytes", "games"])
def test_past_a_bound_the_longest_idle_games_are_forgotten(bound, packing):
    games, one = [new_game("immunity") for _ in range(5)], IdleGames(MANY, MANY)
    one.put(games[0])
    idle = IdleGames(3 * one.size_bytes, MANY) if bound == "bytes" else IdleGames(MANY, 3)
    for game in games:
        idle.put(game)
    assert [idle.take(game.id) is not None for game in games] == [False, False, True, True, True]


def unpacked_bytes():
    one = IdleGames(MANY, MANY)
    one.put(new_game("immunity"))
    return one.size_bytes


def test_games_stay_unpacked_while_there_is_room_and_are_packed_before_any_is_forgotten():
    games, bound = [new_game("immunity") for _ in range(14)], 9 * unpacked_bytes()
    idle = IdleGames(bound, MANY)
    for game in games[:3]:
        idle.put(game)
    assert all(idle.get(game.id).game is game for game in games[:3])
    for game in games[3:]:
        idle.put(game)
    assert idle.size_bytes <= bound
    assert idle.get(games[0].id).snapshot
    assert [idle.take(game.id).match.state for game in games] == [game.match.state for game in games]
    assert idle.size_bytes == 0


def test_a_game_that_has_long_been_idle_makes_room_for_one_in_play(monkeypatch):
    idle, old, new = IdleGames(3 * unpacked_bytes(), MANY), new_game("immunity"), new_game("immunity")
    idle.put(old)
    monkeypatch.setattr(idle_games, "STALE_S", 0)
    idle.put(new)
    assert idle.take(old.id) is None
    assert idle.take(new.id) is new


def test_a_game_larger_than_the_bound_is_not_kept():
    idle, game = IdleGames(1_000, MANY), new_game("immunomon")
    idle.put(game)
    assert (idle.take(game.id), idle.size_bytes) == (None, 0)


@pytest.mark.parametrize(
    ("name", "own_sets"), [*((name, False) for name in GAMES), ("immunowars", True), ("immunomon", True)]
)
def test_the_bytes_that_it_counts_are_those_that_python_holds(name, own_sets, either_way):
    idle, starter = IdleGames(MANY, MANY), starter_set(GAMES[name])

    def add(count):
        for _ in range(count):
            own = msgspec.json.decode(starter.canonical(), type=type(starter)) if own_sets else None
            game, luck = new_game(name, own), Random(1)
            for _ in range(6):
                play(game, luck)
            game.match = game.match.copy()  # as when it is loaded, which shares no text with the rules
            idle.put(game)

    add(1)
    counted_before = idle.size_bytes
    tracemalloc.start()
    try:
        add(12)
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.9 < (idle.size_bytes - counted_before) / held < 1.5
