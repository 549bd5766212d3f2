"""What must hold after any run of faults."""

import io

import polars
import psycopg

from projections.lake.tables import PUBLIC
from tests.support.server import Game, ok
from tests.support.watching import eventually


def check_log(app, ledgers, imported):
    """Every acknowledged command is there once, with its receipt, and nothing else is. Every game audits."""
    with psycopg.connect(app.server.database_url) as connection:
        stored = dict(connection.execute("SELECT game::text, count(*) FROM events GROUP BY game"))
    assert stored == {ledger.created["id"]: 1 + len(ledger.receipts) for ledger in ledgers} | dict.fromkeys(imported, 2)
    for ledger in ledgers:
        game = Game(app, ledger.created)
        events = game.events(game.referee)
        by_seat = {seat: game.events(client) for seat, client in enumerate(game.seats)}  # a move can hold a secret
        logged = [
            (e["version"], e["hash"], e["client_id"], by_seat[e["seat"]][e["version"] - 1]["move"])
            if e["type"] == "move"
            else (e["version"], e["hash"], None, e["move"]["type"])
            for e in events[1:]
        ]
        assert logged == ledger.receipts, game.id
        waived = [e["version"] for e in events if any(fact["type"] == "waived" for fact in e["facts"])]
        assert waived == ledger.waived, game.id
        if ledger.followed:
            eventually(ledger.is_streamed, "the end of a game's stream")
            assert ledger.streamed == [(e["version"], e["hash"]) for e in events], game.id
        audit = ok(game.referee.get(f"{game.path}/audit", receipt=f"{len(events)}:{events[-1]['hash']}"))
        assert (audit["ok"], audit["problems"]) == (True, []), game.id


def check_lost_events(ledgers, without_standby):
    """A stream sent an event that the log now lacks only while the standby was away. Returns how many."""
    lost = [
        times
        for ledger in ledgers
        for event_hash, times in ledger.heard.items()
        if event_hash not in dict(ledger.streamed).values()
    ]
    for recorded, came in lost:
        assert any(began <= came and recorded <= ended for began, ended in without_standby), recorded
    return len(lost)


def check_feed(follower, ledgers):
    """It was told of every event once, and of each game's in order."""
    lengths = {ledger.created["id"]: 1 + len(ledger.receipts) for ledger in ledgers}
    eventually(lambda: len(follower.heard) >= sum(lengths.values()), "the end of the feed")
    heard = {}
    for _, game, version in follower.heard:
        heard.setdefault(game, []).append(version)
    assert heard == {game: list(range(1, length + 1)) for game, length in lengths.items()}


def check_webhook(receiver, follower):
    """Each event was delivered, first in the feed's order, and always under one id. Nothing else was."""
    due = [(game, version) for _, game, version in follower.heard]

    def delivered():
        return [(each["data"]["game_id"], each["data"]["version"]) for each in receiver.messages()]

    eventually(lambda: due[-1] in delivered(), "the last delivery", 200)
    assert delivered() == due


def check_people(app, players):
    """Each join took one seat, and each guest is who the last merge, or its taking back, said."""
    for player in players:
        for code, names in player.tables.items():
            assert [seat["name"] for seat in ok(app.get(f"/v1/invitations/{code}"))["players"]] == names
        assert {guest: ok(app.get(f"/v1/players/{guest}"))["id"] for guest in player.merges} == player.merges


def projections(server):
    """Summaries and the lake's tables. Snapshots are of whichever version they were taken at: audits check them."""
    with psycopg.connect(server.database_url) as connection:
        found = {"summaries": connection.execute("SELECT to_jsonb(s) - 'changed' FROM summaries s ORDER BY game")}
        found["summaries"] = found["summaries"].fetchall()
    for table in PUBLIC:
        response = server.admin.get(f"/v1/lake/{table}.parquet", fresh=True)
        assert response.status_code == 200, response.text
        found[table] = sorted(polars.read_parquet(io.BytesIO(response.content)).rows(), key=repr)
    return found


def check_projections(server):
    """Returns the number of finished games."""
    live = projections(server)
    rebuilt = server.run("rebuild")
    assert rebuilt.returncode == 0, rebuilt.stderr
    again = projections(server)
    assert [name for name in live if live[name] != again[name]] == []
    finished = sorted(summary["game"] for (summary,) in live["summaries"] if summary["status"] == "finished")
    assert sorted(row[1] for row in live["games"]) == finished
    return len(finished)
