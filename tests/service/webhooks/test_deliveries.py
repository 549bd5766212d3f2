import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from tests.support.apps import player_token, whole_feed
from tests.support.postgres import fresh_database
from tests.support.receiver import SENDING, Receiver
from tests.support.server import Game, ok, refused, tablelog
from tests.support.watching import eventually, scrape


@pytest.fixture(scope="module")
def sending(starting):
    """Its environment names a proxy, which must get nothing."""
    with Receiver() as proxy, pytest.MonkeyPatch.context() as patch:
        proxy.verify_request = lambda *_: proxy.posts.append("a connection")
        for name, value in {"http_proxy": proxy.url, "HTTP_PROXY": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
            patch.setenv(name, value)
        with starting(**SENDING) as running:
            patch.undo()
            yield running
        assert proxy.posts == []


@pytest.fixture
def key(sending):
    return sending.admin.new_key("app")


@pytest.fixture
def receiver():
    """Makes receivers, and deletes their webhooks before their ports are freed."""
    with ExitStack() as stack:

        def make(app, *types, usually=204, **fields):
            made = stack.enter_context(Receiver(usually)).subscribe(app, *types, **fields)
            stack.callback(lambda: app.server.http.is_closed or app.server.admin.request("DELETE", made.path))
            return made

        yield make


def state(app, hook, **wanted):
    """Once it has these values."""
    return eventually(lambda: wanted.items() <= (found := ok(app.get(hook.path))).items() and found, str(wanted))


def told(hook, count):
    return [(each["type"], each["data"]["version"]) for each in hook.messages(count)]


def test_it_tells_of_turns_votes_and_endings_and_of_no_other_apps_games(sending, key, receiver):
    hook = receiver(key)
    sending.admin.new_key("app").new_game()
    game, due = key.new_game(metadata={"chat": "a secret"}), [("game.turn", 1)]
    while game.view()["to_act"] == [0]:
        last = game.play(1)[0]["version"]
    ok(game.command(game.seats[0], "undo", to_version=1, reason="A slip"))
    for command in ("pause", "resume"):
        ok(game.command(key, command))
    ended = ok(game.command(game.seats[0], "resign"))["version"]
    ok(game.command(key, "adjustments", seat=0, points=1, reason="A bonus"))
    ok(key.post("/v1/results", {"game": "immunity", "players": ["Ana", "Bo"], "scores": [3, 2]}))
    due += [("game.turn", last), ("game.vote", last + 1), ("game.turn", last + 3), ("game.ended", ended)]
    assert told(hook, 6) == [*due, ("game.ended", 2)]
    assert [hook.messages()[2]["data"]["to_vote"], hook.messages()[-1]["data"]["live"]] == [[1], False]
    assert state(key, hook, waiting=0, state="active")["last_success_at"]
    assert "a secret" not in json.dumps(hook.posts)
    assert scrape(sending.admin)("webhook_posts_total", outcome="delivered") >= 6


def test_a_passed_deadline_is_told_once_also_of_a_game_that_was_there_before(key, receiver):
    game = key.new_game(turn_s=1)
    hook = receiver(key, "game.overdue")
    key.new_game(turn_s=600)
    assert [(each["timestamp"], each["data"]["version"]) for each in hook.messages(1)] == [(game.view()["deadline"], 1)]
    ok(game.command(key, "rulings", version=1, reason="The deal stands"))  # the deadline stays
    state(key, hook, waiting=0)
    game.play(1)
    assert told(hook, 2) == [("game.overdue", 1), ("game.overdue", 3)]
    state(key, hook, waiting=0)
    assert len(hook.posts) == 2


def test_a_failure_is_tried_again_under_its_id_before_anything_later(key, receiver):
    hook, elsewhere = receiver(key, "game.event"), receiver(key, "game.ended")
    hook.answers += [204, lambda handler: handler.answer(307, location=elsewhere.url)]
    elsewhere.secret = hook.secret
    key.new_game("immunomon").play(3)
    assert [each["data"] for each in hook.messages(4)] == whole_feed(key)  # which shows what a spectator sees
    assert [message["data"]["version"] for _, message in hook.posts] == [1, 2, 2, 3, 4]
    found = state(key, hook, waiting=0, state="active", failing_since=None)
    assert (found["last_failure"]["status"], elsewhere.posts) == (307, [])


def test_a_slow_or_endless_receiver_holds_up_only_itself(sending, key, receiver):
    released, written = threading.Event(), []

    def gigabyte(handler):
        handler.answer(500, 2**30)
        for _ in range(2**10):
            handler.wfile.write(b"private!" * 2**17)
            written.append(2**20)

    def not_http(handler):
        handler.wfile.write(b"private!\r\n\r\n")

    bad = [receiver(key, "game.event", usually=how) for how in (lambda _: released.wait(60), gigabyte, not_http)]
    hook = receiver(key, "game.event")
    key.new_game().play(5)
    assert len(hook.messages(6)) == 6
    states = [state(key, each, state="failing", waiting=6) for each in bad]
    released.set()
    assert [each["last_failure"]["cause"] for each in states] == ["timeout", "status", "connection"]
    assert "private" not in json.dumps(states)
    assert sum(written) < 2**28
    assert scrape(sending.admin)("webhooks_failing") >= 3


def test_a_410_turns_it_off_and_a_replay_goes_on_without_an_erased_name(key, receiver):
    hook = receiver(key, "game.event", usually=410)
    key.new_game(players=["Ana", "Bo"]).play(1)
    state(key, hook, state="disabled", disabled_reason="gone", waiting=2)
    [(first_id, first)] = hook.posts
    ok(key.request("DELETE", "/v1/players/Ana"))
    hook.usually, hook.posts = 204, []
    assert ok(key.post(f"{hook.path}/replay"))["state"] == "active"
    feed = whole_feed(key)
    assert [each["data"] for each in hook.messages(len(feed))] == feed
    assert (hook.posts[0][0], "Ana" in json.dumps(first), "Ana" in json.dumps(hook.posts)) == (first_id, True, False)
    state(key, hook, waiting=0)
    ids, hook.posts = list(dict(hook.posts)), []
    ok(key.post(f"{hook.path}/replay", {"after": feed[1]["cursor"]}))
    hook.messages(len(feed) - 2)
    assert list(dict(hook.posts)) == ids[2:]
    assert refused(key.post(f"{hook.path}/replay", {"after": "9" * 18})) == (400, "invalid_field")


def test_batches_hold_the_messages_in_order_and_go_on_after_the_last_that_arrived(key, receiver):
    hook = receiver(key, "game.event", usually=410, batch=3)
    key.new_game().play(7)
    assert state(key, hook, state="disabled")["batch"] == 3
    hook.usually, hook.posts = 204, []
    hook.answers += [204, 500]
    ok(key.post(f"{hook.path}/replay"))
    state(key, hook, waiting=0)
    versions = [[each["data"]["version"] for each in batch["data"]] for _, batch in hook.posts]
    assert versions == [[1, 2, 3], [4, 5, 6], [4, 5, 6], [7, 8]]
    assert (hook.posts[1][0], hook.posts[1][1]["ids"]) == (hook.posts[2][0], hook.posts[2][1]["ids"])


def test_a_long_outage_turns_it_off(sending, key, receiver):
    hook = receiver(key, usually=503)
    key.new_game()
    state(key, hook, state="failing")
    with psycopg.connect(sending.database_url) as connection:
        connection.execute("UPDATE webhooks SET failing_since = now() - interval '5 days' WHERE app = %s", [key.app])
    assert state(key, hook, state="disabled", disabled_reason="outage")["retry_at"] is None
    assert scrape(sending.admin)("webhooks_disabled") >= 1


def test_a_rotated_secret_overlaps_and_tests_are_rate_limited(key, receiver):
    hook = receiver(key)
    new = ok(key.post(f"{hook.path}/secret", key="once"))
    assert ok(key.post(f"{hook.path}/secret", key="once")) == new
    for secret in (hook.secret, new["secret"]):
        hook.secret = secret
        assert ok(key.post(f"{hook.path}/test")) == {"delivered": True, "failure": None}
    ok(key.post(f"{hook.path}/secret", {"overlap_s": 0}))
    assert ok(key.post(f"{hook.path}/test"))["failure"]["status"] == 401
    assert [each["type"] for each in hook.messages()] == ["webhook.test"] * 2
    with ThreadPoolExecutor(8) as pool:
        for action in ("test", "replay"):
            assert 429 in {each.status_code for each in pool.map(key.post, [f"{hook.path}/{action}"] * 24)}


def test_only_its_apps_keys_and_admins_manage_it_and_it_ends_with_its_key(sending, key, receiver):
    hook, stranger = receiver(key), sending.admin.new_key("app")
    others = [sending.admin.new_key("referee", app=key.app), sending.admin.new_key("analyst")]
    for client in (*others, player_token(key, "Ana")):
        assert refused(client.get("/v1/webhooks")) == (403, "forbidden")
        assert refused(client.post("/v1/webhooks", {"url": hook.url})) == (403, "forbidden")
    assert ok(stranger.get("/v1/webhooks")) == {"webhooks": []}
    for method, path in (("GET", ""), ("DELETE", ""), ("POST", "/test"), ("POST", "/replay"), ("POST", "/secret")):
        assert refused(stranger.request(method, hook.path + path, json={})) == (404, "webhook_not_found")
    assert hook.secret not in key.get("/v1/webhooks").text
    heir = ok(key.post("/v1/keys/rotate"))
    sending.admin.request("DELETE", f"/v1/keys/{key.key_id}").raise_for_status()
    sending.client(heir["key"]).new_game()
    assert told(hook, 1) == [("game.turn", 1)]
    state(sending.admin, hook, waiting=0)
    sending.admin.request("DELETE", f"/v1/keys/{heir['id']}").raise_for_status()
    sibling = sending.admin.new_key("app", app=key.app)
    witness = receiver(sibling)
    sibling.new_game()
    witness.messages(1)
    state(sibling, hook, state="disabled", disabled_reason="key_revoked", waiting=1)
    assert (refused(sibling.post(f"{hook.path}/replay")), len(hook.posts)) == ((409, "webhook_ended"), 1)


def test_an_app_has_at_most_twenty_and_a_host_must_be_listed(key, app, receiver):
    hook = receiver(key)
    body = {"url": hook.url}
    assert ok(key.post("/v1/webhooks", body, "once")) == ok(key.post("/v1/webhooks", body, "once"))
    assert [key.post("/v1/webhooks", body).status_code for _ in range(19)] == [201] * 18 + [422]
    assert "TABLELOG_WEBHOOK_HOSTS" in app.post("/v1/webhooks", body).json()["detail"]


def test_two_servers_keep_the_order_through_a_kill_and_a_restore_goes_on(start_server, receiver, cluster, tmp_path):
    doomed = start_server(**SENDING)
    app, arrived, released = doomed.admin.new_key("app"), threading.Event(), threading.Event()
    hook = receiver(app, "game.event", "feed.rewound")
    hook.answers += [204, lambda _: (arrived.set(), released.wait(60))]
    game = app.new_game()
    game.play(3)
    assert arrived.wait(60)
    doomed.stop(signal.SIGKILL)  # it holds the lease
    released.set()
    servers = [start_server(database_url=doomed.database_url, **SENDING) for _ in range(2)]
    for server in servers * 3:
        Game(server.client(app.credential), game.created).play(3)
    assert told(hook, 22) == [("game.event", version) for version in range(1, 23)]
    state(servers[0].admin, hook, waiting=0)
    assert [message["data"]["version"] for _, message in hook.posts][-20:] == list(range(3, 23))

    assert servers[0].run("backup", tmp_path / "backup").returncode == 0
    Game(servers[0].client(app.credential), game.created).play(1)
    lost = int(hook.messages(23)[-1]["data"]["cursor"])
    for server in servers:
        server.stop()
    where = {"database_url": fresh_database(cluster), "data_dir": tmp_path / "data"}
    assert tablelog("restore", tmp_path / "backup", **where).returncode == 0
    restored = start_server(**where, **SENDING).client(app.credential)
    Game(restored, game.created).play(1)
    rewound, again = hook.messages(25)[-2:]
    assert (rewound["type"], again["data"]["version"]) == ("feed.rewound", 23)
    assert int(rewound["data"]["resume_after"]) < lost <= int(rewound["data"]["skipped_to"])
    restored.request("DELETE", hook.path).raise_for_status()
