import json

import psycopg
import pytest

from tests.support.server import ok

IN_POSTGRES = {
    "changed": ['UPDATE events SET body = replace(body, \'"recorded_at":"2\', \'"recorded_at":"1\') WHERE {at} = 6'],
    "garbled": ["UPDATE events SET body = 'nonsense' WHERE {at} = 6"],
    "dropped": ["DELETE FROM events WHERE {at} = 6"],
    "swapped": [
        "UPDATE events SET version = -version WHERE {at} IN (6, 7)",
        "UPDATE events SET version = 13 + version WHERE {at} < 0",
    ],
    "inserted": [
        "UPDATE events SET version = -version WHERE {at} >= 6",
        "UPDATE events SET version = 1 - version WHERE {at} < 0",
        "INSERT INTO events (game, version, hash, body) SELECT game, 6, hash, body FROM events WHERE {at} = 5",
    ],
    "cut short": ["DELETE FROM events WHERE {at} >= 6"],
}


def behind_its_back(database, game, statements):
    with database.transaction():
        database.execute("ALTER TABLE events DISABLE TRIGGER append_only")
        for statement in statements:
            database.execute(statement.replace("{at}", f"game = '{game.id}' AND version"))
        database.execute("SET CONSTRAINTS ALL IMMEDIATE")
        database.execute("ALTER TABLE events ENABLE ALWAYS TRIGGER append_only")


@pytest.fixture
def own_database(own_server):
    with psycopg.connect(own_server.database_url, autocommit=True) as connection:
        yield connection


def audit(game, **params):
    return ok(game.seats[0].get(f"{game.path}/audit", **params))


@pytest.mark.parametrize("how", IN_POSTGRES)
def test_tampering_in_postgres_is_caught_at_the_right_version(own_server, own_database, how):
    game = own_server.admin.new_game()
    game.play(10)
    last = ok(game.command(game.referee, "pause"))
    history = {"result": "The game is still in play.", "since": 0, "result_then": None, "revisions": []}
    sound = {"ok": True, "problems": [], "events": 12, "hash": last["hash"], "waivers": [], "history": history}
    assert audit(game) == sound
    behind_its_back(own_database, game, IN_POSTGRES[how])
    found = audit(game)
    assert (found["ok"], found["problems"][0]["version"]) == (False, 6)


def test_a_receipt_exposes_a_last_move_cut_from_postgres(own_server, own_database):
    game = own_server.admin.new_game()
    last = game.play(3)[-1]
    behind_its_back(own_database, game, ["DELETE FROM events WHERE {at} = 4"])
    assert audit(game, receipt=f"4:{last['hash']}")["problems"][0]["version"] == 4


def test_the_audit_checks_the_projections_and_rebuild_mends_them(own_server, own_database):
    game, other = own_server.admin.new_game(), own_server.admin.new_game()
    for each in (game, other):
        each.play(3)
        each.undo(2)
    own_database.execute("UPDATE summaries SET scores = '{9,9}' WHERE game = %s", (game.id,))
    foreign = "(SELECT state FROM snapshots WHERE game = %s)"
    own_database.execute(f"UPDATE snapshots SET state = {foreign} WHERE game = %s", (other.id, game.id))
    details = json.dumps(audit(game)["problems"])
    assert "wrong scores" in details
    assert "saved table differs" in details
    own_server.run("rebuild")
    assert audit(game)["ok"]
