import asyncio
import json
from contextlib import AsyncExitStack, ExitStack, aclosing, contextmanager

from service.app.runtime import Runtime
from service.settings import Settings
from tests.support.scorekeeper import enter, script
from tests.support.server import ok, refused


@contextmanager
def stream(game, client, headers=None, **params):
    """Yields an iterator of messages: an event, or None for a heartbeat."""
    headers = {"Authorization": f"Bearer {client.credential}"} | (headers or {})
    with client.server.http.stream("GET", f"{game.path}/stream", headers=headers, params=params) as response:
        assert response.headers["content-type"] == "text/event-stream"
        yield _messages(response.iter_lines())


def _messages(lines):
    for line in lines:
        if line.startswith("id: "):
            event = json.loads(next(lines).removeprefix("data: "))
            assert event["version"] == int(line[4:])
            yield event
        elif line.startswith(":"):
            yield None


def take(messages, count):
    events = filter(None, messages)
    return [next(events) for _ in range(count)]


def test_a_spectator_hears_of_moves_proposals_votes_and_undos(app):
    game = app.new_game()
    with stream(game, game.spectator) as messages:
        assert take(messages, 1) == game.events()
        game.play(1)
        assert take(messages, 1) == game.events()[1:]
        ok(game.command(game.seats[0], "undo", to_version=1, reason="A slip\n\ndata: {}"))
        ok(game.command(game.seats[1], "proposals/3/votes", accept=True))
        proposed, voted = take(messages, 2)
        assert proposed["reason"] == "A slip\n\ndata: {}"
        assert voted["facts"][-1] == {"type": "undone", "to_version": 1, "voids": [2], "restores": []}
        assert next(messages) is None


def test_a_stream_resumes_with_no_gap_and_no_repeat(app):
    sheet = script(seats=3, rounds=2)
    game = sheet.entered(app, 250)
    seen = []
    for count, more in ((130, sheet.bodies[250:300]), (200, sheet.bodies[300:])):
        with stream(game, game.spectator, {"Last-Event-ID": str(len(seen))}, after=7) as messages:
            enter(game, more)
            seen += take(messages, count)
    with stream(game, game.spectator, after=len(seen)) as messages:
        seen += take(messages, len(sheet.bodies) + 1 - len(seen))
    assert seen == game.events()


def test_a_stream_is_refused_like_any_request(app):
    game = app.new_game()
    assert refused(game.spectator.get(f"{game.path}/stream", after=2)) == (404, "no_such_version")
    assert refused(game.spectator.request("GET", f"{game.path}/stream", {"Last-Event-ID": "x"})) == (
        400,
        "invalid_field",
    )


def test_a_stream_ends_when_its_token_is_replaced_or_its_key_revoked(server, app):
    game = app.new_game()
    with stream(game, game.seats[0], after=1) as messages:
        ok(game.command(game.referee, "tokens", holder="seat:0"))
        assert not any(messages)
    with stream(game, app, after=2) as messages:
        server.admin.request("DELETE", f"/v1/keys/{app.key_id}")
        assert not any(messages)


def test_streams_are_limited_and_a_closed_one_makes_room(start_server):
    game = start_server(max_streams=1).admin.new_game()
    with stream(game, game.spectator) as messages:
        take(messages, 1)
        assert refused(game.spectator.get(f"{game.path}/stream")) == (503, "too_many_streams")
    # Past the end of the log, an admitted stream is a 404. The server hears of the close within a few requests.
    assert any(game.spectator.get(f"{game.path}/stream", after=9).status_code == 404 for _ in range(200))


def test_streams_of_one_game_each_get_only_what_their_reader_may_see(app):
    game = app.new_game("immunowars")
    readers = [game.spectator, game.seats[0], game.seats[1], game.spectator, game.seats[0]]
    with ExitStack() as stack:
        streams = [stack.enter_context(stream(game, reader, after=1)) for reader in readers]
        game.play(30)
        heard = [take(messages, 30) for messages in streams]
    assert heard == [ok(reader.get(f"{game.path}/events", after=1))["events"] for reader in readers]
    assert heard[0] != heard[1] != heard[2]


def test_a_replaced_token_gets_nothing_of_what_is_read_for_others(app):
    game = app.new_game()
    with ExitStack() as stack:
        kept = [stack.enter_context(stream(game, each, after=1)) for each in (game.referee, app)]
        replaced = [stack.enter_context(stream(game, game.spectator, after=1)) for _ in range(3)]
        ok(game.command(game.referee, "tokens", holder="spectator"))
        assert [take(messages, 1)[0]["version"] for messages in kept] == [2, 2]
        assert not any(any(messages) for messages in replaced)


def test_a_crowd_shares_one_reading_of_a_move(server, app):
    game = app.new_game()

    async def watch():
        runtime = Runtime(Settings(database_url=server.database_url))
        async with runtime.running(), AsyncExitStack() as stack:
            crowd = [runtime.streams.follow(game.spectator.credential, game.id, 0) for _ in range(20)]
            for each in crowd:
                await anext(await stack.enter_async_context(aclosing(each)))
            game.play(1)
            runtime.notifier.announce(game.id, 2)  # as a commit of its own does
            return await asyncio.gather(*map(anext, crowd))

    pages = asyncio.run(watch())
    assert [event.version for event in pages[0]] == [2]
    assert all(page is pages[0] for page in pages)
