"""A real `tablelog serve`, and a small client for it."""

import json
import os
import re
import signal
import ssl
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx
from click.testing import CliRunner

from service.cli.main import main
from tests.support.tables import NAMES

ADMIN_KEY = "the-tests-admin-key"
ROOT = Path(__file__).parents[2]
TABLELOG = [sys.executable, "-m", "service.cli"]
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # it trusts nobody, and so need not load any certificates


def environment(site=None, **settings):
    """Ours, less any tablelog settings of the person who runs the tests, plus these (`port=0`).

    `site` is a further folder of installed packages: see `packages.py`.
    """
    kept = {k: v for k, v in os.environ.items() if not k.startswith("TABLELOG_") or k.startswith("TABLELOG_POSTGRES_")}
    given = {f"TABLELOG_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
    if kept.pop("PYTHONDONTWRITEBYTECODE", None):  # compiling every module again would double the time of each start
        kept.setdefault("PYTHONPYCACHEPREFIX", str(ROOT / ".pytest_cache" / "bytecode"))
    return kept | given | {"PYTHONPATH": _path(ROOT, site)}


def _path(*folders):
    return os.pathsep.join(str(folder) for folder in folders if folder)


def tablelog(*arguments, process=False, input=None, **settings):
    """Run a command to its end, and return a `CompletedProcess`.

    It runs in this process, which saves a second of imports, unless it has a `site` or `process` is true.
    Ask for a process where the test is about one: its signals, its imports, its log, or a library's own printing.
    """
    arguments, wanted = list(map(str, arguments)), environment(**settings)
    if process or settings.get("site"):
        command = [*TABLELOG, *arguments]
        return subprocess.run(command, env=wanted, input=input, capture_output=True, text=True, timeout=300)
    with patch.dict(os.environ, wanted, clear=True), patch.object(sys, "path", sys.path[:]), _signals_restored():
        ran = CliRunner().invoke(main, arguments, input, catch_exceptions=False, prog_name="tablelog")
    return subprocess.CompletedProcess(arguments, ran.exit_code, ran.stdout, ran.stderr)


@contextmanager
def _signals_restored():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


class Client:
    """Calls the API with one credential. Methods return httpx responses."""

    def __init__(self, server, credential):
        self.server, self.credential = server, credential

    def request(self, method, path, headers=None, **arguments):
        headers = ({"Authorization": f"Bearer {self.credential}"} if self.credential else {}) | (headers or {})
        return self.server.http.request(method, path, headers=headers, **arguments)

    def get(self, path, **params):
        return self.request("GET", path, params=params or None)

    def post(self, path, body=None, key=None, **params):
        """`body` is sent as JSON, or as it is if it is bytes. `key` is the idempotency key."""
        content = body if isinstance(body, bytes) else json.dumps(body or {}).encode()
        headers = {"Idempotency-Key": key} if key else None
        return self.request("POST", path, headers, content=content, params=params or None)

    def new_key(self, role, **fields):
        issued = ok(self.post("/v1/keys", {"role": role, "name": f"a test's {role}", **fields}))
        client = Client(self.server, issued["key"])
        client.key_id, client.app = issued["id"], issued["app"]
        return client

    def new_game(self, game="immunity", players=2, dealing="server", **fields):
        players = NAMES[:players] if isinstance(players, int) else players
        return Game(self, ok(self.post("/v1/games", {"game": game, "players": players, "dealing": dealing, **fields})))


def ok(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json()


def refused(response):
    """The status and the code of a problem."""
    assert response.headers["content-type"] == "application/problem+json", f"{response.status_code} {response.text}"
    assert response.json()["detail"]
    return response.status_code, response.json()["code"]


class Game:
    """A game on the server, with a client for its owner's key and for each of its tokens."""

    def __init__(self, owner, created):
        self.owner, self.created, self.id = owner, created, created["id"]
        self.path = f"/v1/games/{self.id}"
        self.seats = [Client(owner.server, token) for token in created["seat_tokens"]]
        self.referee = Client(owner.server, created["referee_token"])
        self.spectator = Client(owner.server, created["spectator_token"])

    def view(self, client=None, **params):
        return ok((client or self.spectator).get(self.path, **params))

    def events(self, client=None):
        events, after = [], 0
        while after is not None:
            page = ok((client or self.spectator).get(f"{self.path}/events", after=after))
            events, after = events + page["events"], page["next"]
        return events

    def record(self, client=None):
        response = (client or self.spectator).get(f"{self.path}/record")
        assert response.status_code == 200, response.text
        return response.content

    def move(self, seat, move, key=None, **fields):
        return self.seats[seat].post(f"{self.path}/moves", {"move": move, **fields}, key)

    def command(self, client, name, key=None, **body):
        return client.post(f"{self.path}/{name}", body, key)

    def undo(self, to_version):
        return ok(self.command(self.referee, "undo", to_version=to_version, reason="a test"))

    def next_move(self):
        """The seat that is awaited, and its first legal move."""
        seat = self.view()["to_act"][0]
        return seat, self.view(self.seats[seat])["legal_moves"][0]

    def play(self, moves=None, choose=lambda legal: legal[0]):
        """Make that many moves, or play to the end, and return the answers."""
        answers, view = [], self.view()
        while view["status"] == "playing" and len(answers) != moves:
            seat = view["to_act"][0]
            if view["seat"] != seat:
                view = self.view(self.seats[seat])
            answers.append(ok(self.move(seat, choose(view["legal_moves"]))))
            view = answers[-1]["view"]
        return answers


class Server:
    """With no `database_url` it runs its own Postgres. `output` is what it printed before its address."""

    def __init__(self, database_url, data_dir, *arguments, command="serve", checkout=ROOT, site=None, **settings):
        self.database_url, self.data_dir, self.site = database_url, data_dir, site
        settings = {"database_url": database_url, "data_dir": data_dir, "admin_key": ADMIN_KEY, "port": 0} | settings
        settings.setdefault("review_share", 0)  # or every game that a test finishes would be reviewed
        settings.setdefault("send_webhooks", False)  # so that no URL is called but a test's own receiver
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115 (it lives as long as the server)
        self.process = subprocess.Popen(
            [*TABLELOG, command, *map(str, arguments)],
            env=environment(**settings) | {"PYTHONPATH": _path(checkout, site)},
            cwd=checkout,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            start_new_session=True,
        )
        self.output = ""
        while not (found := re.search(r"tablelog is at (\S+)", self.output)):
            line = self.process.stdout.readline()
            assert line, f"The server did not start:\n{self.output}{self.log()}"
            self.output += line
        self.url = found[1]
        limits = httpx.Limits(keepalive_expiry=2)
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False, limits=limits, verify=NO_TLS)
        self.admin = Client(self, settings["admin_key"])
        assert self.http.get("/readyz").status_code == 200, self.log()  # it already listens, so this waits for it

    def log(self):
        """What it has written to standard error."""
        return os.pread(self._log.fileno(), 2**26, 0).decode()

    def client(self, credential):
        return Client(self, credential)

    def run(self, *arguments, **how):
        """`tablelog()` on this server's database and data folder."""
        return tablelog(*arguments, database_url=self.database_url, data_dir=self.data_dir, site=self.site, **how)

    def stop(self, how=signal.SIGTERM):
        self.http.close()
        if self.process.poll() is None:
            (os.killpg if how == signal.SIGKILL else os.kill)(self.process.pid, how)
        code = self.process.wait(60)
        self.process.stdout.close()
        return code


@contextmanager
def running_server(database_url, data_dir, *arguments, **settings):
    server = Server(database_url, data_dir, *arguments, **settings)
    try:
        yield server
    finally:
        server.stop()
