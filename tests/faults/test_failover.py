"""What is acknowledged while the standby is away, and what readers are told of a history that is lost."""

import io
import json
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import polars
import psycopg
import pytest

from service.postgres.binaries import find_program
from tests.faults.databases import Databases
from tests.support.apps import whole_feed
from tests.support.imports import as_file, walkover_line
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import fresh_database
from tests.support.server import Game, ok, refused, running_server, tablelog
from tests.support.watching import needs_proc

AWAY = (503, "standby_unavailable")
NEW_GAME = {"game": "immunity", "players": ["Ana", "Bo"]}


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@contextmanager
def messages(client, path, last_event_id=None, **params):
    """A stream's messages as dicts of their fields, less plain heartbeats."""
    headers = {"Authorization": f"Bearer {client.credential}"}
    headers |= {"Last-Event-ID": last_event_id} if last_event_id else {}

    def read(lines):
        fields = {}
        for _, line in zip(range(2000), lines, strict=False):
            name, _, value = line.partition(": ")
            if name:
                fields[name] = json.loads(value) if name == "data" else value
            elif fields and not line:
                yield fields
                fields = {}

    with client.server.http.stream("GET", path, headers=headers, params=params) as response:
        assert response.status_code == 200, response.read()
        yield read(response.iter_lines())


def rewound(after):
    return {"event": "rewound", "id": after, "data": {"resume_after": after}}


def resigned(app):
    game = app.new_game()
    ok(game.command(game.seats[0], "resign"))
    return game


def in_the_lake(server):
    response = server.admin.get("/v1/lake/games.parquet", fresh=True)
    assert response.status_code == 200, response.text
    return {row[1] for row in polars.read_parquet(io.BytesIO(response.content)).rows()}


@needs_proc
def test_no_write_is_acknowledged_while_the_synchronous_standby_is_away(stack, tmp_path):
    databases = Databases(stack)
    with psycopg.connect(databases.direct, autocommit=True) as connection:
        connection.execute("ALTER DATABASE tablelog SET client_min_messages = error")  # which hides the warning
    patient = {"lake_interval_s": 3600, "database_timeout_s": 60}
    server = stack.enter_context(running_server(databases.url, tmp_path / "one", **patient))
    pooled = stack.enter_context(pgbouncer(databases.direct))
    other = stack.enter_context(running_server(pooled, tmp_path / "two", **patient))
    app = server.admin.new_key("app")
    game, doomed = app.new_game(), server.admin.new_key("referee")
    app.new_game(players=["Cy", "Di"])
    seat, move = game.next_move()
    cards = tablelog("cards", "starter", "immunomon").stdout.replace('"starter"', '"mine"', 1)
    (tmp_path / "mine.toml").write_text(cards)
    writes = {
        "a move": (game.seats[seat], "POST", f"{game.path}/moves", {"move": move}),
        "a command": (game.referee, "POST", f"{game.path}/pause", {}),
        "a game": (app, "POST", "/v1/games", NEW_GAME),
        "a key": (server.admin, "POST", "/v1/keys", {"role": "app", "name": "new"}),
        "a revocation": (server.admin, "DELETE", f"/v1/keys/{doomed.key_id}", None),
        "a token": (app, "POST", "/v1/players/Ana/tokens", {}),
        "a share": (game.referee, "POST", f"{game.path}/shares", {}),
        "an import": (app, "POST", "/v1/imports", as_file(walkover_line())),
        "a card set": (app, "POST", "/v1/card-sets?name=theirs", cards.encode()),
        "a rotation": (server.admin.new_key("app"), "POST", "/v1/keys/rotate", {}),
        "an erasure": (app, "DELETE", "/v1/players/Cy", None),
    }

    def send(name, to):
        client, method, path, body = writes[name]
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        return to.client(client.credential).request(method, path, {"Idempotency-Key": name}, content=content)

    own_page = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    browser = stack.enter_context(httpx.Client(base_url=server.url, headers=own_page, trust_env=False))
    assert browser.post("/open", data={"credential": game.referee.credential}).is_redirect
    databases.add_standby()
    databases.cut_off_standby()
    with databases.waits_cancelled():
        for name in writes:
            answers = [send(name, to) for to in (server, server, other)]
            assert [each.status_code for each in answers] == [503] * 3, name
            assert list(map(refused, answers)) == [AWAY] * 3, name
        for page in [browser.post(f"/games/{game.id}/share?as=referee", data={"seen": 1}) for _ in range(2)]:
            assert (page.status_code, "standby did not answer" in page.text) == (503, True)
        added = tablelog("cards", "add", tmp_path / "mine.toml", database_url=databases.url, data_dir=tmp_path)
        assert (added.returncode, added.stdout) == (1, "")
        assert "standby did not answer" in added.stderr
    # With nobody else to cancel the wait, the server's own timeout does.
    assert [refused(each.http.get("/readyz")) for each in (server, other)] == [AWAY] * 2
    assert game.view()["version"] == 3  # readers see what is not yet safe
    assert game.referee.post(f"{game.path}/resume", dry_run=True).status_code == 200

    databases.reconnect_standby()
    assert [name for name in writes if not send(name, other).is_success] in ([], ["an erasure"])  # which may be done
    assert server.http.get("/readyz").status_code == 200
    databases.fail_over()
    assert [event["type"] for event in game.events()[1:2]] == ["move"]
    assert game.view()["version"] == 3
    assert len(ok(app.get("/v1/games"))["games"]) == 4


@needs_proc
def test_after_an_asynchronous_failover_readers_are_told_what_is_lost_and_go_on(stack, tmp_path):
    databases = Databases(stack)
    server = stack.enter_context(running_server(databases.url, tmp_path, heartbeat_s=0.2, lake_interval_s=3600))
    app = server.admin.new_key("app")
    kept, game = resigned(app), app.new_game()
    safe = ok(app.get("/v1/feed", after="now"))["next"]
    assert in_the_lake(server) == {kept.id}
    databases.add_standby(synchronous=False)
    databases.cut_off_standby()

    with messages(app, "/v1/feed/stream", after=safe) as feed, messages(game.spectator, f"{game.path}/stream") as table:
        game.play(2)
        lost = resigned(app)
        assert in_the_lake(server) == {kept.id, lost.id}
        cursor = [next(feed) for _ in range(4)][-1]["id"]
        seen = [next(table) for _ in range(3)]
        assert [each["id"] for each in seen] == ["1", "2", "3"]
        databases.fail_over()

        answer = app.get("/v1/feed", after=cursor)  # before anything new is written
        assert refused(answer) == (410, "cursor_lost")
        resume = answer.json()["resume_after"]
        assert refused(game.spectator.get(f"{game.path}/stream", after=3)) == (404, "no_such_version")
        hashes = [each["hash"] for each in game.play(3)]
        new = resigned(app)
        since = [(game.id, 2), (game.id, 3), (game.id, 4), (new.id, 1), (new.id, 2)]

        def heard(stream):
            return [(each["data"]["game_id"], each["data"]["version"]) for _, each in zip(since, stream, strict=False)]

        assert (next(feed), heard(feed)) == (rewound(resume), since)
        assert next(table) == rewound("0")
        assert [next(table)["data"]["hash"] for _ in range(4)][1:] == hashes

    assert refused(app.get("/v1/feed", after=cursor)) == (410, "cursor_lost")
    for after in (safe, resume):
        assert [(each["game_id"], each["version"]) for each in whole_feed(app, after)] == since
    with messages(app, "/v1/feed/stream", last_event_id=cursor) as feed:
        assert (next(feed), heard(feed)) == (rewound(resume), since)
    with messages(game.spectator, f"{game.path}/stream", last_event_id="2") as table:  # only the hash tells
        again = next(table)
        assert (again["id"], again["data"]["hash"]) == ("3", hashes[1]) != ("3", seen[2]["data"]["hash"])
    assert refused(app.get(lost.path)) == (404, "game_not_found")
    assert in_the_lake(server) == {kept.id, new.id}
    assert ok(app.get("/v1/stats/immunity/endings", fresh=True))["games"] == 2
    assert refused(app.get("/v1/feed", after="9" * 18)) == (400, "invalid_field")


@pytest.mark.parametrize("tool", ["tablelog", "pg_restore"])
def test_a_cursor_from_after_a_backup_is_told_so_once_that_is_restored(cluster, start_server, tmp_path, tool):
    first = start_server()
    app = first.admin.new_key("app")
    game = app.new_game()
    safe = ok(app.get("/v1/feed"))["next"]
    assert first.run("backup", tmp_path / "backup").returncode == 0
    game.play(2)
    cursor = ok(app.get("/v1/feed"))["next"]
    first.stop()

    url = fresh_database(cluster)
    if tool == "tablelog":
        assert tablelog("restore", tmp_path / "backup", database_url=url).returncode == 0
    else:
        with psycopg.connect(url) as connection:
            program = find_program(tool, at_least=connection.info.server_version // 10_000)
        subprocess.run([program, "--dbname", url, tmp_path / "backup"], check=True)
    app = start_server(database_url=url).client(app.credential)
    Game(app, game.created).play(4)
    assert refused(app.get("/v1/feed", after=cursor)) == (410, "cursor_lost")
    assert [event["version"] for event in whole_feed(app, safe)] == [2, 3, 4, 5]


def test_a_stream_from_now_can_be_resumed_before_its_first_event(app, database):
    with messages(app, "/v1/feed/stream", after="now") as feed:
        first = next(feed)
    assert first.keys() == {"id"}
    game = app.new_game()
    with messages(app, "/v1/feed/stream", last_event_id=first["id"], after="now") as feed:
        assert next(feed)["data"]["game_id"] == game.id
    assert database.execute("SELECT FROM position_gaps").rowcount == 0  # a log that lost nothing skips nothing
