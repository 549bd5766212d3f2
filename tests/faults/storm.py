"""The fault suite: `python -m tests.faults.storm --faults 2000`.

Clients -> a proxy -> a server with two workers -> proxies -> Postgres and its standby.
All are started here, and all are on loopback.
"""

import argparse
import json
import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from tests.faults.checks import check_feed, check_log, check_lost_events, check_people, check_projections, check_webhook
from tests.faults.databases import Databases, kill
from tests.faults.players import FeedFollower, Importer, Player
from tests.support.proxy import COMMIT, MOVE, Proxy
from tests.support.receiver import SENDING, Receiver
from tests.support.server import Server
from tests.support.watching import children, eventually, is_running, workers

MOMENTS = ("before", "during", "after")


class Storm:
    """Each fault is sprung by the traffic itself, at a commit, so none can fall on an idle system."""

    def __init__(self, stack, seed, players):
        self.luck = random.Random(seed)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tablelog-faults-")))
        self.receiver = stack.enter_context(Receiver())
        self.databases, self.without_standby = Databases(stack), []  # from when, and until when
        self.server, self.logs = self.start_server(), []
        stack.callback(lambda: self.server.stop())
        self.to_server = stack.enter_context(Proxy.to_server(self.server))
        self.app_key = self.server.admin.new_key("app").credential
        self.receiver.subscribe(self.server.client(self.app_key), "game.event")
        self.players = [Player(number, self.to_server.port, self.app_key, seed) for number in range(players)]
        self.feed = FeedFollower(self.to_server.port, self.app_key)
        self.importer = Importer(self.to_server.port, self.server.admin.new_key("app").credential, seed)
        self.writers = [*self.players, self.importer]
        for client in (*self.writers, self.feed):
            stack.callback(client.stopping.set)
            stack.callback(client.closed.set)
            client.start()

    def start_server(self):
        return Server(self.databases.url, self.folder, workers=2, lake_interval_s=0.2, heartbeat_s=0.5, **SENDING)

    def at_a_commit(self, action, cut=False):
        self.databases.proxy.trap(COMMIT, self.luck.choice(MOMENTS), action, cut).wait()

    def kill_server(self):
        self.at_a_commit(lambda: os.killpg(self.server.process.pid, signal.SIGKILL))
        self.server.stop(signal.SIGKILL)
        self.logs.append(self.server.log())
        self.server = self.start_server()
        self.to_server.target = urlsplit(self.server.url).port

    def kill_worker(self):
        """The one with more connections, which is the one that is taking moves."""
        both = eventually(lambda: len(found := workers(self.server)) == 2 and found, "two workers")
        busier = max(both, key=lambda pid: len(os.listdir(f"/proc/{pid}/fd")))
        self.at_a_commit(lambda: kill(busier))

    def kill_postgres(self):
        doomed = self.databases.processes()
        self.at_a_commit(lambda: kill(*doomed))

    def fail_over(self):
        self.databases.add_standby()
        self.databases.fail_over(self.at_a_commit)

    def lose_standby(self):
        """Commits stay on the primary alone, and retries find them. Mostly it is then lost too, and they with it."""

        def turned_away():
            return sum(writer.retries["standby_unavailable"] for writer in self.writers)

        self.databases.add_standby()
        began = datetime.now(UTC)
        self.databases.cut_off_standby()
        enough = turned_away() + 2 * len(self.writers)
        with self.databases.waits_cancelled():
            eventually(lambda: turned_away() >= enough, "writes to be turned away")
        if self.luck.random() < 0.25:
            self.databases.reconnect_standby()
            self.recover()
        self.databases.fail_over()
        self.without_standby.append((began, datetime.now(UTC)))

    def cut_import(self):
        if self.luck.random() < 0.5:
            self.databases.proxy.trap(b"INTO imported_lines", self.luck.choice(MOMENTS)).wait()
        else:
            self.to_server.trap(b'"resign"}}]', self.luck.choice(MOMENTS)).wait()

    def fail_delivery(self):
        """The receiver takes a delivery, and then answers 500 or hangs up."""
        self.receiver.answers.append(self.luck.choice([500, None]))

    def kill_posting_process(self):
        kill(*(pid for worker in workers(self.server) for pid in children(worker, b"webhooks.posting")))

    def cut_database_connection(self):
        self.at_a_commit(lambda: None, cut=True)

    def cut_client_connection(self):
        self.to_server.trap(MOVE, self.luck.choice(MOMENTS)).wait()

    def kill_projector(self):
        """With its files written and its manifest not yet committed; or else as its files appear."""
        killed = []

        def action():
            for worker in workers(self.server):
                killed.extend(children(worker, b"lane=lake"))
            kill(*killed)

        def segments():
            with suppress(FileNotFoundError):
                return set((self.folder / "lake").glob("*/*/pin"))
            return set()

        if self.luck.random() < 0.5:
            self.databases.proxy.trap(b"INTO lake_games", "after", action, cut=False).wait()
        else:
            known = segments()
            eventually(lambda: segments() - known, "a new segment", 180)
            action()
        assert killed, "No projector was running."
        eventually(lambda: not any(map(is_running, killed)), "the projector to die")

    def recover(self):
        """Until every player has had two more commands acknowledged."""
        for player, before in [(player, player.acknowledged) for player in self.players]:
            eventually(lambda p=player, n=before: p.error or p.acknowledged > n + 1, "play to go on", 200)
            if player.error:
                raise player.error

    def finish(self):
        for player in self.writers:
            player.stopping.set()
        for player in self.writers:
            player.join()
            if player.error:
                raise player.error


# How many of each are in a hundred faults, after one of each. Those that take seconds to recover from are fewer.
FAULTS = {
    Storm.cut_client_connection: 38,
    Storm.cut_database_connection: 40,
    Storm.cut_import: 6,
    Storm.fail_delivery: 1,
    Storm.kill_posting_process: 1,
    Storm.kill_worker: 3,
    Storm.kill_postgres: 4,
    Storm.kill_server: 1,
    Storm.kill_projector: 2,
    Storm.fail_over: 2,
    Storm.lose_standby: 2,
}


def run(faults, seed=1, players=8, progress=lambda number, name: None):
    """Raises if any check fails. The seed fixes the order of the faults, not the timing of the machine."""
    with ExitStack() as stack:
        storm, done = Storm(stack, seed, players), Counter()
        storm.recover()
        deck = storm.luck.sample(list(FAULTS), len(FAULTS))
        for number in range(1, faults + 1):
            deck = deck or storm.luck.sample(list(FAULTS), sum(FAULTS.values()), counts=FAULTS.values())
            fault = deck.pop()
            progress(number, fault.__name__)
            fault(storm)
            storm.recover()
            done[fault.__name__] += 1
        storm.finish()
        ledgers = [ledger for player in storm.players for ledger in player.ledgers]
        app = storm.server.client(storm.app_key)
        check_log(app, ledgers, storm.importer.games)
        lost = check_lost_events(ledgers, storm.without_standby)
        check_feed(storm.feed, ledgers)
        check_webhook(storm.receiver, storm.feed)
        check_people(app, storm.players)
        finished = check_projections(storm.server)
        lines = [json.loads(line) for log in (*storm.logs, storm.server.log()) for line in log.splitlines()]
        assert [line for line in lines if "errors" in line or line.get("status") == 500] == []
        return {
            "faults": dict(done),
            "games": len(ledgers),
            "finished_games": finished,
            "acknowledged_commands": sum(len(ledger.receipts) for ledger in ledgers),
            "imported_games": len(storm.importer.games),
            "streamed_events": sum(len(ledger.streamed) for ledger in ledgers),
            "streamed_but_never_acknowledged": lost,
            "events_in_the_feed": len(storm.feed.heard),
            "webhook_posts": len(storm.receiver.posts),
            "among_the_commands": dict(sum((player.made for player in storm.players), Counter())),
            "retries": dict(sum((player.retries for player in storm.writers), Counter())),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--players", type=int, default=8)
    began_s = time.monotonic()
    report = run(
        **vars(parser.parse_args()),
        progress=lambda number, name: print(f"{time.monotonic() - began_s:6.1f} s  {number} {name}", flush=True),
    )
    print(json.dumps(report, indent=2), f"Every check passed, in {time.monotonic() - began_s:.0f} s.", sep="\n")
