"""One of each kind of thing that has been stored since 0.3.0, in an app of its own. `freeze.py` calls this."""

import random

import psycopg

from tests.support.apps import whole_feed
from tests.support.imports import as_file, game_line, walkover_line
from tests.support.receiver import Receiver
from tests.support.server import Game, ok
from tests.support.watching import eventually

SETTINGS = {"signing_passphrase": "of a database that is thrown away", "webhook_hosts": "127.0.0.1"}
NEVER = "9000-01-01T00:00:00Z"
RESULTS = {
    "title": {"game": "orchard-run", "players": ["Ana", "Bo", None], "scores": [12.5, 2_300_000, 12.25]},
    "together": {"game": "lifeboat", "players": ["Ana", "Bo"], "winners": []},
    "sides": {
        "game": "whist",
        "players": ["Ana", "Bo", "Cy", "Di"],
        "scores": [7, 6, 7, 6],
        "sides": [[0, 2], [1, 3]],
    },
    "unfinished": {"game": "whist", "players": ["Ana", "Bo"], "scores": [None, 3], "unfinished": [0]},
    "bye": {"game": "immunity", "players": ["Cy"], "bye": True},
    "amended": {"game": "immunity", "players": ["Ana", "Bo"], "scores": [31, 24]},
}
EXPORT = """<plays total="1"><play id="7" date="2025-01-03" quantity="1" incomplete="0" nowinstats="0">
<item name="Hop Garden"><subtypes><subtype value="boardgame"/></subtypes></item>
<players><player name="Ed" score="9" win="1"/><player name="Flo" score="4" win="0"/></players></play></plays>"""
PENDING = 25


def results(app):
    """Their ids. The amended one ends 24 to 31, and the closed table game has its winner disqualified."""
    for title, wins in {"Orchard Run": "low", "Lifeboat": "together", "Whist": "high"}.items():
        name = title.lower().replace(" ", "-")
        ok(app.request("PUT", f"/v1/titles/{name}", json={"title": title, "wins": wins}))
    ids = {name: ok(app.post("/v1/results", result | {"tags": [name]}))["id"] for name, result in RESULTS.items()}
    ok(app.post(f"/v1/games/{ids['amended']}/result", {"scores": [24, 31], "reason": "Swapped"}))
    closed = app.new_game(dealing="table", tags=["closed"])
    ok(closed.referee.post(f"{closed.path}/moves/batch", {"moves": game_line()["moves"][:4]}))
    ok(closed.command(closed.referee, "result", scores=[9, 4], disqualified=[0], reason="Marked cards"))
    return ids | {"closed": closed.id}


def files(app):
    """What is sent again later, and must then be found to be here."""
    lines = as_file(game_line(tags=["imported"]), walkover_line(played_at="2025-03-04"))
    imported = [line["id"] for line in ok(app.post("/v1/imports", lines))["games"]]
    exported = ok(app.post("/v1/results", EXPORT.encode(), new_titles=True))["ids"]
    return {"lines": lines.decode(), "imported": imported, "export": EXPORT, "exported": exported}


def in_play(app):
    luck, bridge = random.Random(0), {"game": "bridge", "players": 4}
    games = {
        "balanced": app.new_game("immunowars", card_set="immunowars-balanced@2", metadata={"chat": "room 7"}),
        "bridge": app.new_game(**bridge),
        "bridge_over": app.new_game(**bridge),
    }
    games["balanced"].play(6, luck.choice)
    games["bridge"].play(1, lambda legal: legal[-1])
    games["bridge_over"].play(None, luck.choice)
    seat, move = games["balanced"].next_move()
    assert games["balanced"].move(1 - seat, move).is_client_error
    return games


def weighed(app):
    game = app.new_game(tags=["weighed"])
    game.play(4)
    ok(game.command(game.seats[0], "resign"))
    asked = {"adjust": "luck", "tag": "weighed", "fresh": True}
    eventually(lambda: ok(app.get("/v1/stats/immunity/card-impact", **asked))["games"], "the weighing")
    return game.id


def webhook(app):
    """It has two secrets, and has yet to deliver a deadline that has passed and the end of one game."""
    late = app.new_game(turn_s=1)
    with Receiver() as receiver:
        receiver.subscribe(app, "game.ended", "game.overdue")
    secret = ok(app.post(f"{receiver.path}/secret"))["secret"]
    ended = ok(app.post("/v1/results", {"game": "immunity", "players": ["Gus", "Hal"], "winners": [0]}))["id"]
    eventually(lambda: ok(app.get("/v1/games", overdue=True))["games"], "the deadline")
    due = [["game.ended", ended], ["game.overdue", late.id]]
    return {"path": receiver.path, "secrets": [receiver.secret, secret], "due": due}


def write(server):
    """What to expect later, and each record by its name. The app's key is rotated twice at the end."""
    with psycopg.connect(server.database_url) as connection:  # as after a failover
        connection.execute("DELETE FROM log_continuity")
    first = server.admin.new_key("app")
    retried = {"game": "immunity", "players": ["Ivy", "Jo"]}
    games = in_play(first) | {"retried": Game(first, ok(first.post("/v1/games", retried, "frozen")))}
    ids = results(first) | {name: game.id for name, game in games.items()}
    expected = files(first) | {
        "ids": ids,
        "retried": retried,
        "created": {name: game.created | {"view": None} for name, game in games.items()},
        "weighed": weighed(first),
        "share": ok(first.post("/v1/standings/shares", {"tag": "sides", "points": "3,1", "best": 1}))["token"],
        "webhook": webhook(first),
    }
    ok(first.request("PATCH", "/v1/players/Jo", json={"name": "Joanna"}))
    second = server.client(ok(first.post("/v1/keys/rotate", {"grace_s": 0}, "first"))["key"])
    app = server.client(ok(second.post("/v1/keys/rotate", {}, "second"))["key"])
    with psycopg.connect(server.database_url) as connection:  # the API grants 30 days at most
        connection.execute("UPDATE keys SET expires_at = %s WHERE expires_at > now()", [NEVER])
        connection.execute("UPDATE webhooks SET old_secret_until = %s", [NEVER])
    expected |= {
        "keys": {"expired": first.credential, "in_grace": second.credential, "newest": app.credential},
        "views": {name: ok(app.get(f"/v1/games/{each}")) for name, each in ids.items()},
        "refusals": ok(app.get(f"{games['balanced'].path}/refusals")),
        "feed": whole_feed(app),
        "changes": ok(app.get("/v1/feed", include="changes", limit=1000))["changes"],
    }
    over = [name for name, view in expected["views"].items() if view["status"] == "finished"]
    return expected, {name: app.get(f"/v1/games/{ids[name]}/record").raise_for_status().content for name in over}


def stop_with_results_pending(server):
    """Stops the server with a file accepted and none of it in the log. Returns the key that sent it."""
    app = server.admin.new_key("app")
    rows = "".join(f"2025-03-{day + 1:02},Immunity,Ana,{day},Bo,-1\n" for day in range(PENDING))
    with psycopg.connect(server.database_url, autocommit=True) as connection:
        connection.execute("ALTER TABLE events ADD CONSTRAINT held CHECK (false) NOT VALID")
        sent = app.post("/v1/results", f"Date,Game,Player 1,Score 1,Player 2,Score 2\n{rows}".encode())
        server.stop()
        connection.execute("ALTER TABLE events DROP CONSTRAINT held")
        assert connection.execute("SELECT FROM pending_results").rowcount, sent.text
    return app.credential
