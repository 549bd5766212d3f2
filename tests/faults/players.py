"""Clients that play on through anything, retry with idempotency keys, and note what was acknowledged."""

import http.client
import json
import random
import threading
import time
import uuid
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field

KINDS = [
    ("immunity", {"rounds": 1}),
    ("domination", {"rounds": 1}),
    ("immunity", {"rounds": 1}),
    ("immunowars", {}),
    ("immunomon", {}),
]
MAX_COMMANDS = 120  # then the referee abandons the game
GIVE_UP_S = 180
PAUSE_S = 0.01
RETRY_S = 0.05


@dataclass
class Ledger:
    """One game, as its client knows it."""

    created: dict
    receipts: list = field(default_factory=list)  # (version, hash, client_id, the move or command's type)
    streamed: list = field(default_factory=list)  # (version, hash)


class Player(threading.Thread):
    """It sends no `expected_version`, so only the idempotency key stands between a retry and a second move."""

    def __init__(self, number, port, app_key, seed):
        super().__init__(daemon=True)
        self.number, self.port, self.app_key = number, port, app_key
        self.luck = random.Random(f"{seed}/{number}")
        self.ledgers, self.retries, self.acknowledged, self.error = [], Counter(), 0, None
        self.stopping = threading.Event()
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def run(self):
        try:
            with closing(self.connection):
                while not self.stopping.is_set():
                    self.play_a_game()
        except BaseException as error:
            self.error = error

    def play_a_game(self):
        kind, options = KINDS[(self.number + len(self.ledgers)) % len(KINDS)]
        wanted = {
            "game": kind,
            "players": ["Ana", "Bo", "Cy"][: 2 + (kind == "domination")],
            "dealing": "server",
            "options": options,
        }
        created = self.call(self.app_key, "/v1/games", wanted)
        ledger = Ledger(created)
        self.ledgers.append(ledger)
        path, view = f"/v1/games/{created['id']}", created["view"]
        if self.number < 2:
            threading.Thread(target=self.follow, args=(ledger,), daemon=True).start()
        while view["status"] == "playing" and not self.stopping.wait(PAUSE_S):
            client_id = None
            if len(ledger.receipts) >= MAX_COMMANDS:
                what = "abandon"
                answer = self.call(created["referee_token"], f"{path}/abandon", {"reason": "long enough"})
            elif view["version"] > 3 and self.luck.random() < 0.02:
                what, undo = "undo", {"to_version": view["version"] - 1, "reason": "a slip"}
                answer = self.call(created["referee_token"], f"{path}/undo", undo)
            else:
                seat = view["to_act"][0]
                token = created["seat_tokens"][seat]
                if view["seat"] != seat:
                    view = self.call(token, path)
                    assert view["version"] == 1 + len(ledger.receipts), "A view lacks an acknowledged move."
                what, client_id = self.luck.choice(view["legal_moves"]), uuid.uuid4().hex
                answer = self.call(token, f"{path}/moves", {"move": what, "client_id": client_id})
            ledger.receipts.append((answer["version"], answer["hash"], client_id, what))
            self.acknowledged += 1
            view = answer["view"]

    def call(self, credential, path, body=None):
        headers = {"Authorization": f"Bearer {credential}", "Idempotency-Key": uuid.uuid4().hex}
        content = None if body is None else json.dumps(body).encode()
        deadline = time.monotonic() + GIVE_UP_S
        while time.monotonic() < deadline:
            try:
                self.connection.request("GET" if body is None else "POST", path, content, headers)
                response = self.connection.getresponse()
                answer = response.read()
            except TimeoutError:
                raise AssertionError(f"{path} hung.") from None
            except (OSError, http.client.HTTPException):
                self.connection.close()
                self.retries["no answer"] += 1
            else:
                if response.status < 300:
                    return json.loads(answer)
                assert response.status in (429, 503), f"{path}: {response.status} {answer}"
                assert response.getheader("Retry-After")
                self.retries[json.loads(answer)["code"]] += 1
            time.sleep(RETRY_S)
        raise AssertionError(f"{path} was not served within {GIVE_UP_S} s.")

    def follow(self, ledger):
        """As a spectator, resuming after each break, while this is the player's latest game."""

        def wanted():
            return self.ledgers[-1] is ledger and not self.stopping.is_set()

        while wanted():
            headers = {"Authorization": f"Bearer {ledger.created['spectator_token']}"}
            if ledger.streamed:
                headers["Last-Event-ID"] = str(ledger.streamed[-1][0])
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
            with suppress(OSError, http.client.HTTPException), closing(connection):
                connection.request("GET", f"/v1/games/{ledger.created['id']}/stream", headers=headers)
                response = connection.getresponse()
                while response.status == 200 and wanted() and (line := response.readline()).endswith(b"\n"):
                    if line.startswith(b"data:"):
                        event = json.loads(line[5:])
                        ledger.streamed.append((event["version"], event["hash"]))
            time.sleep(RETRY_S)
