"""Freezes what this release stores, for every later one to open: `python -m tests.compatibility.freeze`.

It writes a folder named after the package's version, and never replaces one. Its keys and tokens open nothing else.
"""

import gzip
import json
import random
import tempfile
from importlib.metadata import version
from pathlib import Path

from domain.registry import GAMES
from tests.support.scorekeeper import script
from tests.support.server import ok, running_server

SHORT = {"immunity": {"rounds": 1}, "domination": {"rounds": 2}}


def fill(app):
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
    ok(app.request("DELETE", "/v1/players/Zed"))
    return finished, [*playing, table]


def main():
    folder = Path(__file__).parent / version("tablelog")
    folder.mkdir()
    with tempfile.TemporaryDirectory() as data_dir, running_server(None, data_dir) as server:
        app = server.admin.new_key("app")
        finished, playing = fill(app)
        seat, move = playing[0].next_move()
        retried = {"seat": seat, "move": move, "answer": ok(playing[0].move(seat, move, key="frozen"))}
        for name, game in finished.items():
            (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(game.record(), mtime=0))
        games = [
            {
                "created": game.created | {"view": None},
                "view": game.view(game.seats[1]),
                "hash": game.events()[-1]["hash"],
            }
            for game in [*playing, *finished.values()]
        ]
        expected = json.dumps({"key": app.credential, "games": games, "retried": retried})
        (folder / "expected.json.gz").write_bytes(gzip.compress(expected.encode(), mtime=0))
        assert server.run("backup", folder / "database.backup").returncode == 0
    (folder / "database.backup").chmod(0o644)


if __name__ == "__main__":
    main()
