import random
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from uuid import uuid4

import msgspec
import pytest
from msgspec.structs import replace

from domain.registry import GAMES
from projections import sql
from service.games.commands.creation import NewGame, open_game
from tests.compatibility.test_releases import RELEASES, expected_of
from tests.support.apps import feed_stream, player_token, whole_feed
from tests.support.postgres import fresh_database
from tests.support.records import parsed, rehashed, written
from tests.support.scorekeeper import enter, script
from tests.support.server import Game, ok, refused, tablelog
from tests.support.watching import next_event


def awaited(each):
    return each["status"], each["to_act"]


def progress(each):
    """Of a view or of the feed's event."""
    voters = each.get("to_vote") or sorted({seat for open in each.get("proposals", ()) for seat in open["waiting"]})
    return each["scores"], each["deadline"], voters


def numbered(events):
    return [(event["game_id"], event["version"]) for event in events]


@pytest.mark.parametrize("name", GAMES)
def test_each_event_says_what_the_view_then_said(app, name):
    game = app.new_game(name, 3, turn_s=600)
    game.play(12, random.Random(1).choice)
    for command in ("pause", "resume"):
        ok(game.command(game.referee, command))
    game.undo(5)
    game.play(2)
    game.command(game.seats[0], "undo", to_version=5, reason="A slip")
    for seat in range(3):
        game.command(game.seats[seat], "resign")
    events = game.events()
    whole_views = [game.view(at_version=event["version"]) for event in events]
    assert list(map(progress, whole_feed(app))) == list(map(progress, whole_views))
    views = list(map(awaited, whole_views))
    assert list(map(awaited, events)) == list(map(awaited, whole_feed(app))) == views
    assert (views[13][0], views[15], views[-1]) == ("paused", views[4], ("finished", []))


def test_so_do_the_events_of_a_batch_and_of_an_import(server, app):
    game = script().entered(app)
    events, other, lines = game.events(), server.admin.new_key("app"), parsed(game.record())
    lines[0]["move"]["id"] = str(uuid4())
    for version in range(1, len(events), 9):
        assert awaited(events[version - 1]) == awaited(game.view(at_version=version))
    imported = Game(other, ok(other.post("/v1/records", written(rehashed(lines)))))
    assert list(map(awaited, imported.events())) == list(map(awaited, whole_feed(other))) == list(map(awaited, events))
    assert [{event["live"] for event in whole_feed(each)} for each in (app, other)] == [{True}, {False}]


def test_and_those_that_the_first_release_stored(cluster, start_server, tmp_path):
    expected, url = expected_of(RELEASES[0]), fresh_database(cluster)
    assert tablelog("restore", RELEASES[0] / "database.backup", database_url=url, data_dir=tmp_path).returncode == 0
    app = start_server(database_url=url).client(expected["key"])
    rows = {row["id"]: row for row in ok(app.get("/v1/games"))["games"]}
    feed = whole_feed(app, limit=300)
    for frozen in expected["games"]:
        game, view = Game(app, frozen["created"]), frozen["view"]
        events = game.events()
        assert awaited(rows[game.id]) == awaited(events[-1]) == awaited(view)
        assert [awaited(each) for each in feed if each["game_id"] == game.id] == list(map(awaited, events))
        own = [each for each in feed if each["game_id"] == game.id]
        assert progress(own[-1]) == progress(rows[game.id]) == progress(game.view())
        assert {each["live"] for each in own} == {not rows[game.id]["imported"]}
        for event in events[:: len(events) // 4 + 1]:
            assert awaited(event) == awaited(game.view(at_version=event["version"]))
    playing = next(Game(app, each["created"]) for each in expected["games"] if each["view"]["status"] == "playing")
    [answer] = playing.play(1)
    assert numbered(whole_feed(app, feed[-2]["cursor"])) == [*numbered(feed[-1:]), (playing.id, answer["version"])]


def test_and_those_of_an_older_server_that_still_runs(app, database):
    wanted = NewGame("immunity", ["Ana", "Bo"])
    draft = open_game(wanted, None, game_id=str(uuid4()), app=app.app, actor="referee", secret=bytes(32))
    as_it_sends = replace(draft.to_append(), app=None, status=None, to_act=None, progress=None)
    with feed_stream(app, after="now") as events:
        assert next(events) is next(events) is None
        database.execute("SELECT append(%s::json)", [msgspec.json.encode([as_it_sends]).decode()])
        heard = next_event(events)
    assert (heard["game_id"], awaited(heard), whole_feed(app)) == (draft.game.id, ("playing", [0]), [heard])


def test_a_feed_has_its_own_games_in_order_however_it_is_paged(server, app):
    stranger, choose = server.admin.new_key("app"), random.Random(2).choice
    games = [app.new_game(players=names) for names in (["Ana", "Bo"], ["Bo", "Cy"], ["Cy", "Ana"], ["Ana", "Di"])]
    theirs, due = stranger.new_game(), [(game.id, 1) for game in games]
    for step in range(24):
        game = choose(games[step >= 8 :])
        due.append((game.id, game.play(1)[0]["version"]))
        if step == 8:
            theirs.play(1)
            due.append((games[0].id, ok(games[0].command(games[0].seats[0], "resign"))["version"]))
    due.append((games[0].id, ok(games[0].command(app, "rulings", version=1, reason="Late"))["version"]))
    ana, referee = player_token(app, "Ana"), server.admin.new_key("referee", app=app.app)
    for limit in (1, 2, 1000):
        assert numbered(whole_feed(app, limit=limit)) == due
        assert numbered(whole_feed(ana, limit=limit)) == [each for each in due if each[0] != games[1].id]
    feed = whole_feed(referee)
    assert feed[0]["sentence"] == games[0].events()[0]["sentence"]
    assert ok(app.get("/v1/feed", after=feed[-1]["cursor"])) == {"events": [], "next": feed[-1]["cursor"]}
    of_all_apps = numbered(whole_feed(server.admin, feed[0]["cursor"]))  # other tests' bots may be playing
    assert [each for each in of_all_apps if each[0] in {game.id for game in games}] == due[1:]
    assert [each for each in of_all_apps if each[0] == theirs.id] == [(theirs.id, 1), (theirs.id, 2)]
    now = ok(ana.get("/v1/feed", after="now"))
    games[2].play(1)
    assert (now["events"], len(whole_feed(ana, now["next"]))) == ([], 1)
    for cursor in ("-1", "later", "9" * 18, "9" * 30):
        assert refused(app.get("/v1/feed", after=cursor)) == (400, "invalid_field")


def test_streams_resume_on_either_server_with_no_gap_or_repeat_while_both_write(server, second_server, app):
    ana = player_token(app, "Ana")
    owners = [each.client(app.credential) for each in (server, second_server)] * 2
    games = [owner.new_game(players=["Ana" if n else "Cy", "Bo"]) for n, owner in enumerate(owners)]

    def follow(client, count):
        got = []
        while len(got) < count:
            where = (server, second_server)[len(got) % 2].client(client.credential)
            with feed_stream(where, got[-1]["cursor"] if got else None) as events:
                got += [next_event(events) for _ in range(min(13, count - len(got)))]
        return got

    with ThreadPoolExecutor(6) as pool:
        following = [pool.submit(follow, app, 4 * 21), pool.submit(follow, ana, 3 * 21)]
        list(pool.map(lambda game: game.play(20), games))
    heard, read = [each.result() for each in following], [whole_feed(app), whole_feed(ana)]
    for event in chain(*heard, *read):
        del event["summary"]  # it is as of the reading
    assert heard == read


def test_a_stream_hears_of_a_new_game_and_takes_a_burst_whole(app):
    with feed_stream(player_token(app, "Ana"), after="now") as events:
        assert next(events) is None
        app.new_game(players=["Bo", "Cy"])
        long = script(2, 8)
        game = long.entered(app, 1000)
        enter(game, long.bodies[1000:1100])
        last = game.view()["version"]
        assert last > 1000
        assert numbered(next_event(events) for _ in range(last)) == [(game.id, n + 1) for n in range(last)]
        assert next(events) is None


def test_a_page_reads_no_old_events_and_none_of_other_apps(server, app, database):
    script().entered(app)
    game = script().entered(app, 60)
    after = int(whole_feed(app)[-1]["cursor"])
    script().entered(server.admin.new_key("app"))
    game.play(1)
    [(player,)] = database.execute("SELECT player FROM seats WHERE game = %s AND seat = 0", (game.id,))

    def read(plan):
        rows = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
        return rows * (plan.get("Relation Name") == "events") + sum(map(read, plan.get("Plans", ())))

    database.execute("SET enable_seqscan = off; SET enable_bitmapscan = off")  # as in a log of real size
    for query in ("feed/of_app", "feed/of_player"):
        wanted = {"app": app.app, "player": player, "after": after, "limit": 100}
        [([explained],)] = database.execute(f"EXPLAIN (ANALYZE, FORMAT JSON)\n{sql.read(query)}", wanted)
        assert explained["Plan"]["Actual Rows"] == 1
        assert read(explained["Plan"]) <= 3
