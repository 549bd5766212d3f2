"""The pace of one app's `expert` bots, alone and beside another app that has many games of them, on a real server."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.speed.machine import hardware
from tests.support.postgres import temporary_cluster
from tests.support.server import ROOT, running_server

EXPERTS = [{"id": name, "name": name, "bot": "expert"} for name in "ab"]
POLL_S = 0.05


def abandon(games):
    for game in games:
        game.command(game.referee, "abandon")


def seconds_per_move(app, options):
    """The clock starts at the first move, so that starting a process does not count."""
    game = app.new_game(options.game, EXPERTS)

    def reach(version):
        while (view := game.view())["version"] < version and view["status"] != "finished":
            time.sleep(POLL_S)
        return time.perf_counter(), view["version"]

    began_s, first = reach(2)
    ended_s, last = reach(first + options.moves)
    abandon([game])
    return (ended_s - began_s) / (last - first)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="immunowars")
    parser.add_argument("--games", type=int, default=100, help="of the other app")
    parser.add_argument("--moves", type=int, default=15, help="timed in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pace", type=float, default=0.8, help="TABLELOG_BOT_PACE_S")
    parser.add_argument("--checkout", type=Path, default=ROOT, help="run the server of another checkout")
    options = parser.parse_args()
    with (
        temporary_cluster() as url,
        tempfile.TemporaryDirectory() as folder,
        running_server(url, Path(folder), checkout=options.checkout, bot_pace_s=options.pace) as server,
    ):
        app, other = (server.admin.new_key("app") for _ in range(2))
        ratios = []
        for _ in range(options.rounds):
            alone_s = seconds_per_move(app, options)
            crowd = [other.new_game(options.game, EXPERTS) for _ in range(options.games)]
            beside_s = seconds_per_move(app, options)
            abandon(crowd)
            ratios.append(beside_s / alone_s)
            print(f"Seconds a move: {alone_s:.3f} alone, {beside_s:.3f} beside {options.games} games", flush=True)
    print(f"Beside against alone: {statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})")
    print(hardware())


if __name__ == "__main__":
    main()
