"""A game that is long enough for its work to go to a worker process answers as a short one does."""

import os
import select
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg

from domain.match.commands import Correct
from service.games.cache.history import INLINE_WORK
from service.http import uploads
from tests.support.long_games import OPTIONS, SEATS, abandoned_record, bodies, entries, stored_game
from tests.support.server import ok, refused
from tests.support.tables import Table
from tests.support.watching import children, eventually, in_lane, is_running, needs_proc

MOVES = entries(2 * INLINE_WORK + 50)
LAST = len(MOVES) + 1


def played(moves):
    table = Table("domination", SEATS, dealing="table", options=OPTIONS)
    for move in moves:
        table.do(*move)
    return table


def test_old_versions_scores_and_pages_match_the_rules(app, database):
    game, table = stored_game(app, MOVES), played(MOVES)
    database.execute("DELETE FROM snapshots WHERE game = %s", [game.id])
    assert (game.view()["version"], game.view()["scores"]) == (LAST, table.view().scores)
    assert game.view(at_version=400)["scores"] == played(MOVES[:399]).view().scores != table.view().scores
    scored = [each for each in ok(game.spectator.get(f"{game.path}/scores"))["entries"] if each["round"] == 1]
    totals = [sum(each["points"] for each in scored if each["seat"] == seat) for seat in range(SEATS)]
    assert tuple(totals) == table.state.round_scores[0]
    page = ok(game.spectator.get(f"{game.path}/events", limit=1000))["events"]
    assert [each["move"] for each in page[1:]] == [each["move"] for each in bodies(MOVES)]
    assert page[300:310] == ok(game.spectator.get(f"{game.path}/events", after=300, limit=10))["events"]


def test_a_correction_its_dry_run_and_its_retry_agree_and_play_goes_on(app):
    game = stored_game(app, MOVES[:-1])
    body = {"edits": [{"version": 2, "replace": bodies(MOVES)[0]["move"]}], "reason": "A slip"}
    tried = ok(game.referee.post(f"{game.path}/corrections", body, dry_run=True))
    assert game.view()["version"] == LAST - 1
    answer = ok(game.referee.post(f"{game.path}/corrections", body, "once"))
    assert (answer["replayed"], answer["scores"]) == (len(MOVES) - 1, played(MOVES[:-1]).view().scores)
    chances = tried.pop("win_chances")
    assert chances["before"] == chances["after"]  # the entry is replaced by itself
    assert tried == answer | {"hash": None}
    ok(game.referee.post(f"{game.path}/moves", bodies(MOVES)[-1]))
    assert ok(game.referee.post(f"{game.path}/corrections", body, "once")) == answer
    assert game.events()[-2]["client_id"] == f"entry {len(MOVES) - 2}"
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_refusals_keep_their_place_and_a_proposal_its_reason(app):
    game = stored_game(app, MOVES[:300])
    batch = game.referee.post(
        f"{game.path}/moves/batch",
        {"moves": [*bodies(MOVES[300:400]), {"seat": 9} | {"move": bodies(MOVES)[0]["move"]}]},
    )
    assert (refused(batch), batch.json()["index"], game.view()["version"]) == ((422, "no_such_seat"), 100, 301)
    assert refused(game.command(game.seats[0], "proposals/5/votes", accept=True)) == (422, "proposal_not_open")
    number = ok(game.command(game.seats[0], "undo", to_version=280, reason="My slip"))["proposal"]
    assert [each["reason"] for each in game.view()["proposals"]] == ["My slip"]
    for seat in game.seats[1:]:
        ok(game.command(seat, f"proposals/{number}/votes", accept=True))
    assert game.view()["table"] == game.view(at_version=280)["table"] != game.view(at_version=301)["table"]
    assert ok(game.referee.get(f"{game.path}/audit"))["ok"]


def test_an_entry_after_a_correction_does_not_copy_the_list_of_undone_events():
    """That made a correction's cost quadratic."""
    table = played(MOVES[:50])
    table.do(None, Correct(1))
    void = table.match.proceedings.void
    for move in MOVES[:50]:
        table.do(*move)
    assert (table.match.proceedings.void is void, len(void)) == (True, 50)


def upload(server, app, sent):
    """A connection on which an import has sent that many bytes, and not its last."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=30)
    head = (
        f"POST /v1/records HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {app.credential}\r\nContent-Length: {sent + 1}"
    )
    connection.sendall(head.encode() + b"\r\n\r\n" + bytes(sent))
    return connection


def test_slow_uploads_hold_no_worker(server, app):
    game, record = app.new_game(), abandoned_record(MOVES)
    with ExitStack() as stack:
        slow = [stack.enter_context(upload(server, app, 10)) for _ in range(8)]
        assert ok(game.referee.get(f"{game.path}/audit"))["ok"]
        assert ok(app.post("/v1/records", record))["version"] == LAST + 1
        for each in slow:  # they had not timed out meanwhile
            each.sendall(b"x")
            assert each.recv(12) == b"HTTP/1.1 400"


def test_an_app_that_fills_its_share_of_memory_with_uploads_is_refused_alone(server, app):
    other, half = server.admin.new_key("app"), uploads.MAX_BYTES_PER_APP // 2 - 1
    with ExitStack() as stack:
        held = []

        def share_is_full():
            # An upload whose last bytes arrive beside this small request is the one refused, so send it again.
            answered = select.select(held, [], [], 0)[0]
            held[:] = [each for each in held if each not in answered]
            held.extend([stack.enter_context(upload(server, app, half)) for _ in range(2 - len(held))])
            return app.post("/v1/records", b"not a record").status_code == 503

        eventually(share_is_full, "the uploads to be read")
        assert other.post("/v1/records", b"not a record").status_code in (400, 422)
    eventually(lambda: app.post("/v1/records", b"not a record").status_code != 503, "the memory to be freed")


@needs_proc
def test_workers_start_when_needed_are_replaced_in_mid_task_and_end_with_a_killed_server(start_server):
    server = start_server()
    game = stored_game(server.admin.new_key("app"), MOVES)
    assert (game.view()["version"], in_lane(server, "audits")) == (LAST, [])
    with ThreadPoolExecutor(1) as threads, psycopg.connect(server.database_url) as holder:
        holder.execute("LOCK TABLE texts")
        audit = threads.submit(game.referee.get, f"{game.path}/audit")
        eventually(
            lambda: holder.execute("SELECT FROM pg_locks WHERE NOT granted AND relation = 'texts'::regclass").rowcount,
            "the task",
        )
        [first] = in_lane(server, "audits")
        os.kill(first, signal.SIGKILL)
        holder.rollback()
    assert ok(audit.result())["ok"]
    assert first not in in_lane(server, "audits") != []
    left = children(server.process.pid)
    server.process.kill()
    eventually(lambda: not any(map(is_running, left)), "its processes to end")
