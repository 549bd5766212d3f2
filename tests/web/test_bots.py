"""The server plays the seats that were given to bots, also in games made over the API."""

import json
import signal
from datetime import datetime
from itertools import pairwise

from tests.support.server import Game, ok

ANA = {"id": "ana", "name": "Ana"}


def bot(number, kind="greedy"):
    return {"id": f"bot-{number}", "name": f"Bot {number}", "bot": kind}


def until(game, wanted, server=None):
    """Follow the stream up to the first event that is wanted."""
    headers = {"Authorization": f"Bearer {game.spectator.credential}"}
    with (server or game.owner.server).http.stream("GET", f"{game.path}/stream", headers=headers) as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        return next(event for event in events if wanted(event))


def has(fact_type):
    return lambda event: any(fact["type"] == fact_type for fact in event["facts"])


def ends_turn(event):
    return event["move"]["type"] == "end_turn"


def test_bots_finish_a_game_by_themselves_each_under_its_own_name(app):
    game = app.new_game("domination", [bot(0), bot(1, "random"), bot(2)], options={"rounds": 1})
    until(game, has("finished"))
    assert {(event["seat"], event["actor"]) for event in game.events()[1:]} == {
        *((0, "bot:greedy"), (1, "bot:random"), (2, "bot:greedy"))
    }
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_an_expert_plays_its_turn(app):
    game = app.new_game(players=[bot(0, "expert"), ANA])
    assert until(game, ends_turn)["actor"] == "bot:expert"
    assert game.view()["to_act"] == [1]


def test_a_bot_accepts_a_proposal(app):
    game = app.new_game(players=[ANA, bot(1)])
    game.play(1)
    ok(game.command(game.seats[0], "undo", to_version=1, reason="a slip"))
    assert until(game, has("undone"))["actor"] == "bot:greedy"
    assert game.view()["table"] == game.view(at_version=1)["table"]


def test_a_bot_does_not_play_over_an_undo_or_an_open_proposal(app):
    game = app.new_game(players=[bot(0), ANA, "Bo"])
    until(game, ends_turn)
    undone = game.undo(1)["version"]
    # By the time another game's bot has played a turn, this one's would have moved.
    until(app.new_game(players=[bot(0), ANA]), ends_turn)
    assert game.view()["version"] == undone

    proposal = ok(game.command(game.seats[1], "undo", to_version=2, reason="one move was fine"))["proposal"]
    vote = until(game, has("voted"))["version"]
    until(app.new_game(players=[bot(0), ANA]), ends_turn)
    assert game.view()["version"] == vote

    ok(game.command(game.seats[2], f"proposals/{proposal}/votes", accept=False))
    assert until(game, lambda event: event["version"] > vote and ends_turn(event))["actor"] == "bot:greedy"


def test_bots_go_on_after_a_crash_and_two_servers_keep_one_pace(start_server):
    pace_s = 0.05
    stalled = start_server(bot_pace_s=3600)
    app = stalled.admin.new_key("app")
    game = app.new_game(players=[bot(0), bot(1), bot(2), ANA])
    assert game.view()["version"] == 1
    stalled.stop(signal.SIGKILL)

    servers = [start_server(database_url=stalled.database_url, bot_pace_s=pace_s) for _ in range(2)]
    game, same = (Game(each.client(app.credential), game.created) for each in servers)
    until(same, lambda event: event["seat"] == 2 and ends_turn(event))

    events = game.events()
    assert game.view()["to_act"] == [3]
    times = [datetime.fromisoformat(event["recorded_at"]) for event in events[1:]]
    assert min((later - sooner).total_seconds() for sooner, later in pairwise(times)) >= pace_s * 0.9
    assert ok(game.referee.get(f"{game.path}/refusals"))["refusals"] == []
    assert all('"level":"error"' not in each.log() for each in servers)


def test_a_bot_plays_on_at_once_after_an_undo_that_the_players_agreed(app):
    game = app.new_game(players=[bot(0), ANA])
    ended = until(game, ends_turn)["version"]
    ok(game.command(game.seats[1], "undo", to_version=1, reason="again"))
    # This server's bots wait for an hour after the referee's undo.
    assert until(game, lambda event: event["version"] > ended and ends_turn(event))["actor"] == "bot:greedy"
