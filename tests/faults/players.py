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
from datetime import UTC, datetime

from tests.support.imports import as_file, walkover_line

# A game, its options, and how it comes about: dealt by the server, at a real table, or from an invitation.
KINDS = [
    ("immunity", {"rounds": 1}, "invitation"),
    ("domination", {"rounds": 1}, "table"),
    ("immunity", {"rounds": 1}, "server"),
    ("immunowars", {}, "server"),
    ("immunomon", {}, "server"),
    ("domination", {"rounds": 1}, "server"),
]
MAX_COMMANDS = 120  # then the referee abandons the game
GIVE_UP_S = 180
PAUSE_S = 0.01
RETRY_S = 0.05
IMPORT_PAUSE_S = 0.3


@dataclass
class Ledger:
    """One game, as its client knows it."""

    created: dict
    receipts: list = field(default_factory=list)  # (version, hash, client_id, the move or command's type)
    streamed: list = field(default_factory=list)  # (version, hash)
    heard: dict = field(default_factory=dict)  # by hash, all that was ever streamed: when it was recorded, and came
    waived: list = field(default_factory=list)  # versions
    followed: bool = False

    def is_streamed(self):
        return len(self.streamed) > len(self.receipts) and (
            not self.receipts or self.streamed[-1] == self.receipts[-1][:2]
        )


def waivable_move(view):
    """In Domination, to give up a pile with no need."""
    piles = view["table"]["seats"][view["to_act"][0]]["piles"]
    if view["table"]["phase"] == "choose" and not view["chance"] and 0 < len(piles) < 4:
        return {"type": "give_up", "suit": piles[0]["suit"]}
    return None


class Player(threading.Thread):
    """It sends no `expected_version`, so only the idempotency key stands between a retry and a second move."""

    def __init__(self, number, port, app_key, seed):
        super().__init__(daemon=True)
        self.number, self.port, self.app_key = number, port, app_key
        self.luck = random.Random(f"{seed}/{number}")
        self.ledgers, self.retries, self.acknowledged, self.error = [], Counter(), 0, None
        self.made = Counter()  # of the rarer commands
        self.tables = {}  # who joined each invitation
        self.merges = {}  # whom each guest's id should now stand for
        self.stopping, self.closed = threading.Event(), threading.Event()
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def run(self):
        try:
            with closing(self.connection):
                while not self.stopping.is_set():
                    on_the_clock = self.create("immunity", {}, "server", turn_s=1)
                    self.play_a_game()
                    self.claim(on_the_clock)
        except BaseException as error:
            self.error = error

    def create(self, kind, options, dealing, **more):
        names = ["Ana", "Bo", "Cy"][: 2 + (kind == "domination")]
        wanted = {"game": kind, "players": names, "dealing": dealing, "options": options, **more}
        self.ledgers.append(Ledger(self.call(self.app_key, "/v1/games", wanted)))
        return self.ledgers[-1]

    def invite(self, kind, options):
        """Two guests join, and the first is merged into this player's account. Now and then that is taken back."""
        issued = self.call(self.app_key, "/v1/invitations", {"game": kind, "seats": 2, "options": options})
        names = self.tables[issued["code"]] = ["Di", "Ed"]
        joined = [self.call(None, f"/v1/invitations/{issued['code']}/join", {"name": name}) for name in names]
        assert [each["seat"] for each in joined] == [0, 1]
        game_id, tokens = joined[1]["game_id"], [each["token"] for each in joined]
        view = self.call(tokens[0], f"/v1/games/{game_id}")
        self.ledgers.append(Ledger({**issued, "id": game_id, "seat_tokens": tokens, "view": view}))
        guest = view["players"][0]["id"]
        self.call(self.app_key, f"/v1/players/{guest}/merge", {"into": "Ana"})
        self.merges[guest] = "Ana"
        self.made.update(joins=2, merges=1)
        if self.luck.random() < 0.3:
            self.call(self.app_key, f"/v1/players/{guest}/merge", method="DELETE")
            self.merges[guest] = guest
            self.made["merges_taken_back"] += 1
        return self.ledgers[-1]

    def claim(self, ledger):
        created = ledger.created
        late = created["view"]["to_act"][0]
        token, path = created["seat_tokens"][1 - late], f"/v1/games/{created['id']}/claims"
        answer = self.call(token, path, {"seat": late}, patient_with="not_overdue")
        ledger.receipts.append((answer["version"], answer["hash"], None, "claim"))
        self.made["claims"] += 1

    def play_a_game(self):
        kind, options, how = KINDS[(self.number + len(self.ledgers) // 2) % len(KINDS)]
        ledger = self.invite(kind, options) if how == "invitation" else self.create(kind, options, how)
        created = ledger.created
        path, view = f"/v1/games/{created['id']}", created["view"]
        if self.number < 2:
            ledger.followed = True
            threading.Thread(target=self.follow, args=(ledger,), daemon=True).start()
        while view["status"] == "playing" and not self.stopping.wait(PAUSE_S):
            client_id = None
            if len(ledger.receipts) >= MAX_COMMANDS:
                what = "abandon"
                answer = self.call(created["referee_token"], f"{path}/abandon", {"reason": "long enough"})
            elif how == "table" and (what := waivable_move(view)) and (not ledger.waived or self.luck.random() < 0.2):
                client_id = uuid.uuid4().hex
                body = {"move": what, "seat": view["to_act"][0], "waiver": "it stood", "client_id": client_id}
                answer = self.call(created["referee_token"], f"{path}/moves", body)
                ledger.waived.append(answer["version"])
                self.made["waivers"] += 1
                answer["view"]["seat"] = None  # so that the next mover asks for its own view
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

    def call(self, credential, path, body=None, *, method=None, patient_with=None):
        headers = {"Idempotency-Key": uuid.uuid4().hex} | (
            {"Authorization": f"Bearer {credential}"} if credential else {}
        )
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        deadline = time.monotonic() + GIVE_UP_S
        while time.monotonic() < deadline:
            try:
                self.connection.request(method or ("GET" if body is None else "POST"), path, content, headers)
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
                if (code := json.loads(answer)["code"]) != patient_with:
                    assert response.status in (429, 503), f"{path}: {response.status} {answer}"
                    assert response.getheader("Retry-After")
                    self.retries[code] += 1
            time.sleep(RETRY_S)
        raise AssertionError(f"{path} was not served within {GIVE_UP_S} s.")

    def follow(self, ledger):
        """As a spectator, until the player has gone on to another game and all of this one has come.

        A stream that is resumed is not told of a failover, so this asks for its last event again and compares the hash.
        """

        def wanted():
            playing = self.ledgers[-1] is ledger and self.is_alive()
            return not self.closed.is_set() and (playing or not ledger.is_streamed())

        path, streamed = f"/v1/games/{ledger.created['id']}/stream", ledger.streamed
        while wanted():
            last = streamed[-1] if streamed else None
            after = str(last[0] - 1) if last else None
            for _, event in messages(self.port, path, ledger.created["spectator_token"], after, wanted):
                if event is None:
                    continue
                if "resume_after" in event:
                    streamed.clear()
                    last = None
                    continue
                ledger.heard[event["hash"]] = datetime.fromisoformat(event["recorded_at"]), datetime.now(UTC)
                if last is None:
                    streamed.append((event["version"], event["hash"]))
                elif event["version"] == last[0] and event["hash"] != last[1]:
                    streamed.clear()
                    break
                else:  # the same again, unless the stream resumed at the wrong place, which the checks then find
                    streamed[-1], last = (event["version"], event["hash"]), None
            time.sleep(RETRY_S)


class Importer(Player):
    """Sends file after file of new games, each until it is answered."""

    def __init__(self, port, app_key, seed):
        super().__init__("importer", port, app_key, seed)
        self.games = []

    def run(self):
        try:
            with closing(self.connection):
                while not self.stopping.wait(IMPORT_PAUSE_S):
                    lines = [walkover_line(["Ana", f"Guest {len(self.games) + line}"]) for line in range(3)]
                    answer = self.call(self.app_key, "/v1/imports", as_file(*lines))
                    self.games += [line["id"] for line in answer["games"]]
        except BaseException as error:
            self.error = error


class FeedFollower(threading.Thread):
    def __init__(self, port, app_key):
        super().__init__(daemon=True)
        self.port, self.app_key, self.heard = port, app_key, []
        self.stopping = self.closed = threading.Event()

    def run(self):
        def wanted():
            return not self.stopping.is_set()

        after = None
        while wanted():
            for cursor, event in messages(self.port, "/v1/feed/stream", self.app_key, after, wanted):
                after = cursor
                if event and "resume_after" in event:
                    self.heard = [each for each in self.heard if each[0] <= int(event["resume_after"])]
                elif event:
                    self.heard.append((int(event["cursor"]), event["game_id"], event["version"]))
            time.sleep(RETRY_S)


def messages(port, path, credential, last_event_id, wanted):
    """Each id of a stream, with its data or None, until the connection breaks."""
    headers = {"Authorization": f"Bearer {credential}"} | ({"Last-Event-ID": last_event_id} if last_event_id else {})
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    with suppress(OSError, http.client.HTTPException), closing(connection):
        connection.request("GET", path, headers=headers)
        response, fields = connection.getresponse(), {}
        while response.status == 200 and wanted() and (line := response.readline()).endswith(b"\n"):
            name, _, value = line.decode().partition(":")
            fields[name] = value.strip()
            if line == b"\n":
                if "id" in fields:
                    yield fields["id"], json.loads(fields.get("data", "null"))
                fields = {}
