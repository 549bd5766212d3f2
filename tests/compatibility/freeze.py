"""Freezes what this release stores, for every later one to open: `python -m tests.compatibility.freeze`.

It writes a folder named after the package's version, and never replaces one. Its keys, tokens and signing keys are
made at random for a database that is then thrown away, so they open nothing else. Nothing in it expires.
Run `game_interface.freeze` first, since the outside game is played by the package that it freezes.
"""

import gzip
import json
import random
import shutil
import tempfile
from pathlib import Path

import psycopg

from domain.registry import GAMES
from tests.compatibility import club
from tests.compatibility.game_interface.package import unpacked
from tests.compatibility.release import this_version
from tests.support.apps import invite, player_token, whole_feed
from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.reviews import review_of
from tests.support.scorekeeper import enter, script
from tests.support.server import Game, ok, running_server
from tests.support.watching import eventually

SHORT = {"immunity": {"rounds": 1}, "domination": {"rounds": 2}}
DEAL = ["6S KS 4H JS 8D 6C 3C 5H", "7S 9H JD 2H 7H JS KC 8D"]
FIVE_ON_NINE = {"type": "play", "card": "5H", "from": "water", "target": 1, "camp": 1}


def of_each_game(app):
    """Of each game a finished one with a dispute in it, and one in play. Also a table game with an erased player."""
    luck = random.Random(0)
    finished, playing = {}, []
    for name, rules in GAMES.items():
        seats = max(2, rules.min_seats)
        game = finished[name] = app.new_game(name, seats, options=SHORT.get(name, {}), tags=["frozen"])
        game.play(20, luck.choice)
        game.undo(15)
        ok(game.command(game.referee, "rulings", version=16, reason="Played too soon"))
        game.play(300, luck.choice)
        for seat in range(seats):
            if game.view()["status"] == "playing":
                ok(game.command(game.seats[seat], "resign"))
        playing.append(app.new_game(name, seats))
        playing[-1].play(12, luck.choice)
    table = script().entered(app, 30, players=["Zed", "Bo"])
    while table.view()["to_act"] != [1]:  # Zed's token goes with the name
        table.play(1)
    ok(app.request("DELETE", "/v1/players/Zed"))
    return finished, [*playing, table]


def of_each_ending(app):
    """Games that are over, each with a record of format 2. The first four are a club's night."""
    night = {"tags": ["night"]}
    timed = app.new_game(players=["Kit", "Lou"], dealing="table", **night)
    enter(timed, [{"seat": seat, "move": {"type": "reveal", "cards": DEAL[seat].split()}} for seat in (0, 1)])
    proposal = ok(timed.command(timed.referee, "removals", seat=1, reason="Away"))["proposal"]
    ok(timed.command(timed.referee, f"proposals/{proposal}/votes", accept=False))
    ok(timed.command(timed.referee, "moves", seat=0, move=FIVE_ON_NINE, waiver="Noticed too late"))
    ok(timed.command(timed.referee, "finish", reason="The hall closes"))
    forfeit = app.new_game(players=["Kit", "Lou"], **night)
    ok(forfeit.command(forfeit.referee, "forfeits", seat=1, reason="Absent"))
    void = app.new_game(players=["Kit", "Lou"], **night)
    ok(void.command(void.seats[0], "resign"))
    ok(void.command(void.referee, "void", reason="The wrong table"))
    result = ok(app.post("/v1/results", {"game": "immunity", "players": ["Kit B", "Lou"], "scores": [31, 24]} | night))
    claim = overdue_game(app)
    ok(claim.command(claim.seats[1], "claims", seat=0))
    signed = app.new_game(players=["Ivy", "Jo"], tags=["reviewed"])
    signed.play(4)
    ok(signed.command(signed.seats[0], "resign"))
    games = {"time": timed, "forfeit": forfeit, "void": void, "claim": claim, "signed": signed}
    return games | {"result": with_key_alone(app, result["id"])}


def with_key_alone(app, game_id):
    """A game for which no tokens were given out."""
    key = app.credential
    return Game(app, {"id": game_id, "seat_tokens": [key, key], "referee_token": key, "spectator_token": key})


def overdue_game(app):
    """Seat 0 is late, and so stays."""
    game = app.new_game(turn_s=1)
    eventually(lambda: game.seats[1].post(f"{game.path}/claims", {"seat": 0}, dry_run=True).is_success, "the deadline")
    return game


def still_open(app):
    """Games that wait: for a claim, with their clock stopped, and with a private card set."""
    paused = app.new_game(players=["Kit", "Jo"], turn_s=3600)
    ok(paused.command(paused.referee, "pause"))
    cards = app.get("/v1/card-sets/immunowars-starter@1").content
    ok(app.post("/v1/card-sets", cards, name="secret", version=1, private=True))
    return {"overdue": overdue_game(app), "paused": paused, "private": app.new_game("immunowars", card_set="secret@1")}


def beside_the_log(server, app, named):
    """All that is no event: a merge, links, a player's token, an invitation, signing keys and a review."""
    ok(app.post("/v1/players/Kit%20B/merge", {"into": "Kit"}))
    invitation = invite(app)
    receipts = [ok(app.get(f"{named['signed'].path}/receipt"))["receipt"]]
    ok(server.admin.post("/v1/signing-keys"))
    receipts.append(ok(app.get(f"{named['signed'].path}/receipt"))["receipt"])
    kept = {
        "share": ok(named["time"].command(named["time"].seats[0], "shares"))["token"],
        "standings_share": ok(app.post("/v1/standings/shares", {"tag": "night", "points": "3,1"}))["token"],
        "player_token": player_token(app, "Kit").credential,
        "invitation": invitation,
        "guest_token": ok(server.client(None).post(f"{invitation}/join", {"name": "Gus"}))["token"],
        "receipts": receipts,
        "jwks": ok(server.http.get("/.well-known/jwks.json")),
        "review": review_of(named["signed"]),
        "feed": whole_feed(app),
    }
    with psycopg.connect(server.database_url) as connection:  # the API grants 30 days at most
        connection.execute("UPDATE invitations SET expires_at = '9000-01-01T00:00:00Z'")
    return kept


def described(game):
    view, last = game.view(game.seats[1]), game.events()[-1]
    return {"created": game.created | {"view": None}, "view": view, "hash": last["hash"]}


def write(server, folder):
    app = server.admin.new_key("app")
    finished, playing = of_each_game(app)
    seat, move = playing[0].next_move()
    retried = {"seat": seat, "move": move, "answer": ok(playing[0].move(seat, move, key="frozen"))}
    ended = of_each_ending(app)
    named = ended | still_open(app)
    expected = beside_the_log(server, app, named) | {
        "key": app.credential,
        "games": [described(game) for game in [*playing, *finished.values()]],
        "named": {name: described(game) for name, game in named.items()},
        "retried": retried,
    }
    expected["club"], records = club.write(server)
    files = {f"{name}.jsonl.gz": game.record() for name, game in (finished | ended).items()}
    files["signed.jsonl.gz"] = app.get(f"{named['signed'].path}/record", signed=True).raise_for_status().content
    files |= {f"club/{name}.jsonl.gz": record for name, record in records.items()}
    expected |= {"pending_key": club.stop_with_results_pending(server), "settings": club.SETTINGS}
    files["expected.json.gz"] = json.dumps(expected).encode()
    for name, content in files.items():
        (folder / name).write_bytes(gzip.compress(content, mtime=0))
    backup = server.run("backup", folder / "database.backup")
    assert backup.returncode == 0, backup.stderr
    (folder / "database.backup").chmod(0o644)


def main():
    folder = Path(__file__).parent / this_version()
    assert not folder.exists(), f"{folder.name} is frozen already."
    with temporary_cluster() as cluster, tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch, "made")
        (made / "club").mkdir(parents=True)
        site = unpacked(folder.name, Path(scratch, "site"))
        with running_server(fresh_database(cluster), Path(scratch, "data"), site=site, **club.SETTINGS) as server:
            write(server, made)
        shutil.copytree(made, folder)


if __name__ == "__main__":
    main()
