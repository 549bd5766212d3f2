"""A second process's cache, beside the shared server. All games but the last used are idle in it."""

import asyncio
from uuid import uuid4

import msgspec
import psycopg
import pytest

from service.app.runtime import Runtime
from service.games.cache import games as cache
from service.games.commands.handler import CommandOptions
from service.games.commands.moves import MakeMove, MoveBody
from service.games.feed.pages import Audience, Feed
from service.problems import Problem
from service.settings import Settings
from service.store.groups import QueryGroups
from tests.support.server import ok


@pytest.fixture
def beside(server, monkeypatch):
    monkeypatch.setattr(cache, "OPEN_GAMES", 1)

    async def run(steps):
        runtime = Runtime(Settings(database_url=server.database_url))
        async with runtime.running():
            await steps(runtime)

    return lambda steps: asyncio.run(run(steps))


async def refreshed(runtime, game_id):
    async with runtime.games.slot(game_id) as slot:
        return await runtime.games.refresh(slot)


async def move(runtime, game, **fields):
    seat, legal = game.next_move()
    caller = await runtime.authenticator.identify(game.seats[seat].credential, game.id)
    handler = MakeMove(msgspec.convert({"move": legal, **fields}, MoveBody))
    return (await runtime.commands.run(caller, game.id, handler, CommandOptions())).view.version


def queries(runtime):
    return runtime.database._pool.get_stats()["requests_num"]


def test_games_that_are_wanted_at_once_are_loaded_by_one_query_and_caught_up_by_one(beside, app):
    games = [app.new_game(players=[f"Host {number}", "Bo"]) for number in range(4)]

    async def steps(runtime):
        for turn in (1, 2):
            for moves, game in enumerate(games):
                game.play(moves)
            before = queries(runtime)
            found = await asyncio.gather(*(refreshed(runtime, game.id) for game in games))
            assert queries(runtime) == before + 1
            assert [(each.names[0], each.match.version) for each in found] == [
                (f"Host {number}", 1 + turn * number) for number in range(4)
            ]

    beside(steps)


def test_a_missing_game_a_bad_id_or_a_cancelled_request_fails_no_other_in_its_group(beside, app):
    game, other = app.new_game(), app.new_game()

    async def steps(runtime):
        asked = [asyncio.create_task(refreshed(runtime, each)) for each in (other.id, str(uuid4()), "no id", game.id)]
        await asyncio.sleep(0)
        asked[0].cancel()
        cancelled, missing, bad, found = await asyncio.gather(*asked, return_exceptions=True)
        assert (type(cancelled), type(bad)) == (asyncio.CancelledError, psycopg.errors.InvalidTextRepresentation)
        assert (missing.code, found.id) == ("game_not_found", game.id)
        assert (await refreshed(runtime, other.id)).id == other.id

    beside(steps)


def test_a_query_that_is_stuck_holds_up_no_later_group(beside, database):
    locking = """SELECT number, pg_advisory_xact_lock(19, key)::text
                 FROM unnest(%(key)s::integer[]) WITH ORDINALITY asked (key, number)"""

    async def steps(runtime):
        async def run(statement, parameters):
            async with runtime.database.connection() as connection:
                return await (await connection.execute(statement, parameters)).fetchall()

        groups = QueryGroups(run)
        with database.transaction():
            database.execute("SELECT pg_advisory_xact_lock(19, 1)")
            stuck = groups.rows(locking, {"key": 1})
            await asyncio.sleep(0)
            assert await groups.rows(locking, {"key": 2}) == [("",)]
            assert not stuck.done()
        assert await stuck == [("",)]

    beside(steps)


def test_an_idle_game_honours_a_token_replaced_and_a_name_erased_elsewhere(beside, app):
    game, other = app.new_game(players=["Ana", "Bo"]), app.new_game(players=["Cy", "Di"])

    async def steps(runtime):
        seat, legal = game.next_move()
        await refreshed(runtime, game.id)
        await refreshed(runtime, other.id)
        ok(game.command(game.referee, "tokens", holder=f"seat:{seat}"))
        ok(app.request("DELETE", "/v1/players/Cy"))
        caller = await runtime.authenticator.identify(game.seats[seat].credential, game.id)
        with pytest.raises(Problem) as refusal:
            await runtime.commands.run(caller, game.id, MakeMove(MoveBody(legal)), CommandOptions())
        assert (refusal.value.status, game.view()["version"]) == (401, 2)
        assert (await refreshed(runtime, other.id)).names == ["Erased player 0", "Di"]

    beside(steps)


def test_the_feed_gives_no_erased_name_from_a_stale_game_in_memory(beside, app):
    game = app.new_game(players=["Ana", "Bo"])

    async def steps(runtime):
        await refreshed(runtime, game.id)
        ok(app.request("DELETE", "/v1/players/Ana"))
        page = await runtime.feed.page(Audience(app.app), "0", 10)
        assert page.events[0].sentence.startswith("A game of Immunity began for Erased player 0 and Bo.")

    beside(steps)


def test_the_feed_reads_again_only_what_an_erasure_elsewhere_may_have_changed(beside, app, monkeypatch):
    game = app.new_game(players=["Ana", "Bo"])

    async def steps(runtime):
        async def page():
            return msgspec.to_builtins((await runtime.feed.page(Audience(app.app), cursor, 100)).events)

        def same_as_elsewhere(events):
            return msgspec.json.encode(events) == msgspec.json.encode(ok(app.get("/v1/feed", after=cursor))["events"])

        cursor = (await runtime.feed.page(Audience(app.app), "0", 1)).next
        for _ in range(6):
            await move(runtime, game)
        with monkeypatch.context() as patched:
            patched.delattr(Feed, "_read")
            before = await page()
        assert same_as_elsewhere(before)
        assert "Ana" in str(before)
        ok(app.request("DELETE", "/v1/players/Ana"))
        after = await page()
        assert same_as_elsewhere(after)
        assert "Ana" not in str(after)

    beside(steps)


@pytest.mark.parametrize("with_version", [True, False])
def test_moves_that_alternate_between_servers_lose_at_most_their_first_commit(beside, app, with_version):
    game = app.new_game()

    async def steps(runtime):
        for version in range(1, 13, 2):
            assert await move(runtime, game, expected_version=version if with_version else None) == version + 1
            game.play(1)
        assert runtime.counters.conflicts <= (0 if with_version else 1)

    beside(steps)
