"""A program written against the first release: it calls every route, rightly and wrongly, and notes the answers.

Add calls freely. Do not change or remove one: its name is its key in the frozen answers.
"""

import gzip
import json
import re
import socket
from pathlib import Path

from tests.compatibility.interface.promises import of_json
from tests.support.server import Game, ok

RECORDS = Path(__file__).parents[1] / "0.1.0"
GAMES = ("immunity", "domination", "immunowars", "immunomon")
NOBODY = "00000000-0000-4000-8000-000000000000"
HEADERS_BY_VALUE = (
    *("content-type", "content-disposition", "location", "www-authenticate", "x-content-type-options"),
    *("x-accel-buffering", "tablelog-games", "access-control-allow-origin"),
)
HEADERS_BY_NAME = ("x-request-id", "retry-after", "tablelog-as-of", "tablelog-excluded", "content-security-policy")
HEADERS_BY_ITEM = ("allow", "access-control-allow-methods", "access-control-expose-headers")
ORIGIN = "https://app.example.org"
SETTINGS = {"cors_origins": ORIGIN, "heartbeat_s": 0.1, "metrics_key": "the-metrics-key"}
WATERS = [
    {"seat": 0, "move": {"type": "reveal", "cards": ["6S", "KS", "4H", "JS", "8D", "9C", "3C", "5H"]}},
    {"seat": 1, "move": {"type": "reveal", "cards": ["7S", "9H", "JD", "2H", "7H", "JS", "KC", "8D"]}},
]
PLAY = {"type": "play", "card": "8D", "from": "water", "target": 1, "camp": 0}
SHEET = b"game,immunity\nplayers,Ana,Bo\n\nseat,type,cards,note\nAna,reveal,6S KS 4H JS 8D 9C 3C 5H,x\n"
GERM = {"id": "flu", "name": "Flu", "type": "pathogen", "attack": 100, "hp": 500}
CELL = {"id": "nk", "name": "Killer", "type": "cell", "decks": ["own"], "attack": 500, "hp": 1}
ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=/invitations/)[0-9A-Z-]+")


def of_answer(response):
    headers, found = response.headers, {f"status {response.status_code}"}
    found |= {f"{name}: {ID.sub('ID', headers[name])}" for name in HEADERS_BY_VALUE if name in headers}
    found |= {f"{name} is there" for name in HEADERS_BY_NAME if name in headers}
    for name in HEADERS_BY_ITEM:
        found |= {f"{name} has {item.lower()}" for item in headers.get_list(name, split_commas=True)}
    media_type = headers.get("content-type", "").partition(";")[0]
    if media_type == "application/problem+json":
        varying = ("detail", "title", "values")
        found |= {f"$.{name} = {value}" for name, value in response.json().items() if name not in varying}
    if media_type in ("application/json", "application/problem+json"):
        found |= of_json(response.json())
    elif media_type == "application/x-ndjson":
        found |= of_json([json.loads(line) for line in response.content.splitlines()])
    elif media_type == "text/csv":
        found |= {f"column {name}" for name in response.text.splitlines()[0].split(",")}
    elif media_type.startswith("application/vnd.apache"):
        found.add(f"begins with {response.content[:4]}")
    return found


class Tour:
    """`answers` holds the promises of each call, by its name. `statistics` are the paths of those to ask for."""

    def __init__(self, server, statistics):
        self.server, self.admin, self.answers = server, server.admin, {}
        self.app = self.admin.new_key("app")
        self.keys()
        self.creating()
        self.playing()
        self.disputes()
        self.bad_requests()
        self.records()
        self.card_sets()
        self.statistics(statistics)
        self.operations()

    def note(self, name, response):
        assert name not in self.answers, name
        self.answers[name] = of_answer(response)
        return response

    def table_game(self, players=2):
        game = self.app.new_game(players=players, dealing="table")
        ok(game.referee.post(f"{game.path}/moves/batch", {"moves": WATERS}))
        return game

    def keys(self):
        note, admin = self.note, self.admin
        key = note("create a key", admin.post("/v1/keys", {"role": "analyst", "name": "A"}, "k")).json()
        note("create a key again", admin.post("/v1/keys", {"role": "analyst", "name": "A"}, "k"))
        note("create a key with a bad role", admin.post("/v1/keys", {"role": "king", "name": "A"}))
        note("create a key for no app", admin.post("/v1/keys", {"role": "referee", "name": "A", "app": NOBODY}))
        note("create a key as an app", self.app.post("/v1/keys", {"role": "app", "name": "A"}))
        note("list keys", admin.get("/v1/keys"))
        note("list keys as an app", self.app.get("/v1/keys"))
        note("list games as an analyst", self.server.client(key["key"]).get("/v1/games"))
        note("revoke a key", admin.request("DELETE", f"/v1/keys/{key['id']}"))
        note("use a revoked key", self.server.client(key["key"]).get("/v1/stats"))
        note("revoke an unknown key", admin.request("DELETE", f"/v1/keys/{NOBODY}"))
        note("revoke a key that is no id", admin.request("DELETE", "/v1/keys/x"))

    def creating(self):
        note, app = self.note, self.app
        wanted = {"game": "immunity", "players": ["Ana", {"id": "club/7", "name": "Bo"}, "Cy"], "dealing": "table"}
        for game in GAMES:
            note(f"create {game}", app.post("/v1/games", wanted | {"game": game, "tags": ["a"]}, game))
        note("create again", app.post("/v1/games", wanted | {"tags": ["a"]}, "immunity"))
        note("create another with the same key", app.post("/v1/games", wanted, "immunity"))
        for name, change in {
            "an unknown game": {"game": "chess"},
            "one player": {"players": ["Ana"]},
            "a player twice": {"players": ["Ana", "Ana"]},
            "bad options": {"options": {"rounds": 0}},
            "an unknown card set": {"game": "immunomon", "card_set": "none@1"},
            "a bot at a table": {"players": ["Ana", {"id": "b", "name": "B", "bot": "random"}]},
            "an unknown field": {"colour": "red"},
            "a NUL": {"players": ["A\0", "Bo"]},
        }.items():
            note(f"create with {name}", app.post("/v1/games", wanted | change))
        page = note("list games", app.get("/v1/games", limit=2, tag="a", status="playing", simulated=False)).json()
        note("list the next games", app.get("/v1/games", after=page["next"], player="Ana", game="immunity"))
        note("list with an empty filter", app.get("/v1/games?game=&limit="))
        note("list an unknown game", app.get("/v1/games", game="chess"))
        note("list too many", app.get("/v1/games", limit=501))
        note("erase a player", app.request("DELETE", "/v1/players/club/7"))
        note("erase an unknown player", app.request("DELETE", "/v1/players/club%2F8"))
        note("erase as an admin", self.admin.request("DELETE", f"/v1/players/Ana?app={app.app}"))

    def playing(self):
        note, game = self.note, self.app.new_game(dealing="table")
        path, moves, referee = game.path, f"{game.path}/moves", game.referee
        note("move before the deal", game.move(0, PLAY))
        note("a batch as a dry run", referee.post(f"{moves}/batch", {"moves": WATERS}, dry_run=True))
        note("a batch with a bad move", referee.post(f"{moves}/batch", {"moves": [WATERS[0], WATERS[0]]}))
        note("a batch", referee.post(f"{moves}/batch", {"moves": WATERS, "expected_version": 1}))
        note("a dry run", game.seats[0].post(moves, {"move": PLAY}, dry_run=True))
        note("move out of turn", game.move(1, PLAY))
        note("move against the rules", game.move(0, PLAY | {"card": "5H"}))
        note("move an unknown card", game.move(0, PLAY | {"card": "1X"}))
        note("move of an unknown type", game.move(0, {"type": "fly"}))
        note("move at an old version", game.move(0, PLAY, expected_version=1))
        note("move as a spectator", game.spectator.post(moves, {"move": PLAY}))
        note("move for another seat", game.seats[0].post(moves, {"move": PLAY, "seat": 1}))
        note("move for no seat", self.app.post(moves, {"move": PLAY, "seat": 5}))
        notes = {"expected_version": 3, "client_id": "c", "played_at": "2026-01-31T18:00:00Z"}
        note("move", game.move(0, PLAY, "k", **notes))
        note("move again", game.move(0, PLAY, "k", **notes))
        note("another move with the same key", game.move(0, PLAY, "k"))
        body = {"move": game.next_move()[1]}
        minimal = note("move minimally", game.seats[0].request("POST", moves, {"Prefer": "return=minimal"}, json=body))
        self.answers["move minimally"].add(f"has a view: {'view' in minimal.json()}")
        for name, client in {"seat": game.seats[0], "referee": referee, "spectator": game.spectator}.items():
            for part in ("", "/events", "/scores", "/looks", "/tags", "/refusals", "/audit", "/record"):
                note(f"read game{part} as {name}", client.get(path + part))
        note("view an old version", referee.get(path, at_version=3, seat=0))
        note("view a future version", referee.get(path, at_version=99))
        note("view by an id in capitals", referee.get(f"/v1/games/{game.id.upper()}"))
        note("view with a closing slash", referee.get(f"{path}/"))
        note("a page of events", referee.get(f"{path}/events", after=1, limit=1))
        note("set tags", self.app.request("PUT", f"{path}/tags", json={"tags": ["b"]}))
        note("set tags as a spectator", game.spectator.request("PUT", f"{path}/tags", json={"tags": []}))
        note("audit a wrong receipt", referee.get(f"{path}/audit", receipt="2:" + "0" * 64))
        note("audit a malformed receipt", referee.get(f"{path}/audit", receipt="2"))
        self.stream("stream after a version", game, "?after=3", {})
        self.stream("stream from the last event seen", game, "?after=1", {"Last-Event-ID": "4"})
        note("stream from no version", referee.request("GET", f"{path}/stream", {"Last-Event-ID": "x"}))
        note("stream an unknown game", self.app.get(f"/v1/games/{NOBODY}/stream"))
        hidden = self.app.new_game("domination", 3)
        ok(hidden.referee.get(hidden.path, seat=0))
        note("looks", hidden.referee.get(f"{hidden.path}/looks"))

    def stream(self, name, game, query, headers):
        """Reads up to the first heartbeat after the last event, which is version 5."""
        headers = headers | {"Authorization": f"Bearer {game.spectator.credential}"}
        with self.server.http.stream("GET", f"{game.path}/stream{query}", headers=headers, timeout=20) as response:
            found, text = of_answer(response), ""
            for chunk in response.iter_text():
                text += chunk
                if re.search(r"(?ms)^id: 5\b.*^:.*\n\r?\n", text):
                    break
        # The line ends count, since a program may split the stream on "\n\n".
        events = re.findall(r"(?m)^id: (\d+)\ndata: ([^\r\n]*)\n\n", text)
        found |= {f"ids {[number for number, _ in events]}", *of_json([json.loads(data) for _, data in events])}
        self.answers[name] = found | {f"names its events: {bool(re.search('(?m)^event:', text))}"}

    def disputes(self):
        game = self.table_game()
        referee, (ana, bo), why = game.referee, game.seats, {"reason": "A slip"}

        def command(name, client, route, **body):
            return self.note(name, client.post(f"{game.path}/{route}", body))

        ok(game.move(0, PLAY))
        number = command("propose an undo", ana, "undo", to_version=3, **why).json()["proposal"]
        command("vote twice", ana, f"proposals/{number}/votes", accept=True)
        command("vote", bo, f"proposals/{number}/votes", accept=True)
        command("vote too late", bo, f"proposals/{number}/votes", accept=True)
        command("vote on no proposal", bo, "proposals/99/votes", accept=True)
        command("vote on no number", bo, "proposals/x/votes", accept=True)
        version = ok(game.move(0, PLAY))["version"]
        edit = {"version": version, "replace": PLAY | {"camp": 1}}
        command("correct as a seat", ana, "corrections", edits=[edit], **why)
        command("correct what is no entry", referee, "corrections", edits=[{"version": 1, "drop": True}], **why)
        command("correct as a dry run", referee, "corrections?dry_run=true", edits=[edit], **why)
        command("correct", referee, "corrections", edits=[edit], **why)
        command("propose to undo a correction", ana, "undo", to_version=3, **why)
        command("undo as a dry run", referee, "undo?dry_run=true", to_version=3, **why)
        command("undo", referee, "undo", to_version=3, **why)
        command("undo with no reason", referee, "undo", to_version=3)
        command("undo to the future", referee, "undo", to_version=99, **why)
        command("resume in play", referee, "resume")
        command("pause as a seat", ana, "pause")
        command("pause at an old version", referee, "pause", expected_version=1)
        self.note("pause with no body", referee.post(f"{game.path}/pause", b""))
        command("move while paused", ana, "moves", move=PLAY)
        command("resume", referee, "resume")
        command("rule", referee, "rulings", version=2, **why)
        command("adjust", referee, "adjustments", seat=0, points=-2, **why)
        command("adjust by too much", referee, "adjustments", seat=0, points=10**9, **why)
        command("house rules where there are none", ana, "house-rules", changes={"rounds": 2})
        command("replace a token", self.app, "tokens", holder="spectator")
        self.note("use a replaced token", game.spectator.get(game.path))
        self.note("the log of a dispute", referee.get(f"{game.path}/events"))
        command("resign", ana, "resign")
        command("move after the end", bo, "moves", move=PLAY)
        game = self.table_game(3)
        command("propose a removal", game.referee, "removals", seat=2, **why)
        command("abandon", game.referee, "abandon", **why)
        game = self.app.new_game("immunomon", dealing="table")
        command("propose house rules", game.seats[0], "house-rules", changes={"difficulty": "hard"})

    def bad_requests(self):
        note, game = self.note, self.table_game()
        for route in ("/v1/games", f"{game.path}/moves", f"{game.path}/undo"):
            name = route.rpartition("/")[2]
            for fault, body in {
                "broken JSON": b"{",
                "a list": b"[]",
                "nothing": b"",
                "bad UTF-8": b'{"reason": "\xff"}',
                "deep JSON": b'{"move": ' + b"[" * 40 + b"]" * 40 + b"}",
                "too much": b" " * (64 * 1024 + 1),
            }.items():
                note(f"post {fault} to {name}", self.app.post(route, body))
            note(f"post to {name} with no key", self.server.client(None).post(route, b"{"))
            note(f"post to {name} with a wrong key", self.server.client("wrong").post(route, b"{"))
        note("a long idempotency key", game.move(0, PLAY, "k" * 256))
        note("an unknown parameter on a move", game.seats[0].post(f"{game.path}/moves", {"move": PLAY}, colour=1))
        note("a dry run where there is none", self.app.post("/v1/games", {}, dry_run=True))
        for query in ("colour=1", "seat=x", "seat=0&seat=1", "seat=%ff", "seat=%00", "seat=" + "0" * 9000):
            note(f"view with ?{query[:14]}", game.referee.get(f"{game.path}?{query}"))
        note("a parameter where there is none", game.referee.get(f"{game.path}/scores", seat=0))
        note("an unknown game", self.app.get(f"/v1/games/{NOBODY}"))
        note("a game that is no id", self.app.get("/v1/games/x"))
        note("a move in a game that is no id", self.app.post("/v1/games/x/moves", {"move": PLAY}))
        note("another app's game", self.admin.new_key("app").get(game.path))
        note("another game's token", self.table_game().spectator.get(game.path))
        note("an unknown route", self.app.get("/v1/nothing"))
        note("a wrong method", self.app.request("DELETE", game.path))
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        note("JSON as curl labels it", game.referee.request("POST", f"{game.path}/pause", form, content=b"{}"))
        with socket.create_connection((self.server.http.base_url.host, self.server.http.base_url.port)) as connection:
            connection.sendall(b"not HTTP\r\n\r\n")
            problem = json.loads(connection.makefile("rb").read().partition(b"\r\n\r\n")[2])
        self.answers["not HTTP"] = {f"status {problem['status']}", f"$.code = {problem['code']}"}

    def records(self):
        note, app = self.note, self.app
        for name in GAMES:
            record = gzip.decompress((RECORDS / f"{name}.jsonl.gz").read_bytes())
            game = Game(app, note(f"import {name}", app.post("/v1/records", record)).json())
            note(f"view {name} in play", game.seats[0].get(game.path, at_version=12))
            for part in ("", "/events", "/scores", "/record"):
                note(f"read a finished {name}{part}", game.seats[0].get(game.path + part))
        note("import again", app.post("/v1/records", record))
        note("import into another app", self.admin.new_key("app").post("/v1/records", record))
        lines = record.splitlines(keepends=True)
        note("import a record with a gap", app.post("/v1/records", b"".join(lines[:3] + lines[4:])))
        note("import a sheet", app.post("/v1/records", SHEET))
        rows = SHEET.partition(b"\n\n")[2]
        note("import a bare sheet", app.post("/v1/records", rows, game="immunity", players="Ana,Bo"))
        note("import a sheet with a bad move", app.post("/v1/records", SHEET + b"Ana,reveal,6S\n"))
        note("import nothing", app.post("/v1/records", b""))
        note("import with a token", game.referee.post("/v1/records", SHEET))

    def card_sets(self):
        note, app, sets = self.note, self.app, "/v1/card-sets"
        mine = {"game": "immunomon", "name": "mine", "version": 1, "cards": [CELL, GERM]}
        note("upload as a dry run", app.post(sets, mine, dry_run=True))
        note("upload", app.post(sets, mine))
        note("upload a changed version", app.post(sets, mine | {"cards": [CELL | {"hp": 2}, GERM]}))
        note("upload a bad set", app.post(sets, mine | {"cards": [{"id": "x"}]}))
        note("list card sets", app.get(sets, game="immunomon", limit=1))
        for form in ("json", "toml", "csv"):
            file = note(f"fetch a set as {form}", app.get(f"{sets}/immunowars-starter@1", format=form))
            note(f"upload {form}", app.post(sets, file.content, name=f"copy-{form}", version=2))
        note("fetch a set by Accept", app.request("GET", f"{sets}/mine", {"Accept": "text/csv"}))
        note("fetch an unknown set", app.get(f"{sets}/none@1"))

    def statistics(self, paths):
        note, app, length = self.note, self.app, "/v1/stats/immunity/game-length"
        note("list statistics", app.get("/v1/stats"))
        note("a fresh statistic", app.get(length, fresh=True, imported=True))
        for path in paths:
            note(path, app.get(path, imported=True))
        for form in ("csv", "parquet", "arrow"):
            note(f"a statistic as {form}", app.get(length, format=form, imported=True))
        note("a statistic by Accept", app.request("GET", f"{length}?imported=true", {"Accept": "text/csv"}))
        note("repeated filters", app.get(f"{length}?player_count=2&player_count=3&by=dealing,month&from=2020-01-01"))
        note("an unknown statistic", app.get("/v1/stats/immunity/nothing"))
        note("an unknown filter", app.get(length, colour="red"))
        note("a bad grouping", app.get(length, by="colour"))
        lake = note("list tables", app.get("/v1/lake")).json()
        self.answers["list tables"] |= {
            f"{table['path']} has {column}: {kind}"
            for table in lake["tables"]
            for column, kind in table["columns"].items()
        }
        note("download a table", app.get("/v1/lake/games.parquet", game="immunity", fresh=True))
        note("download an unknown table", app.get("/v1/lake/nothing.parquet"))

    def operations(self):
        note, http = self.note, self.server.http
        for path in ("/healthz", "/readyz", "/healthz?probe=1", "/docs", "/docs/swagger-ui.css", "/metrics"):
            note(f"{path} with no key", http.get(path))
        self.answers["the document"] = {f"status {http.get('/openapi.json').status_code}"}
        echoed = http.get("/healthz", headers={"X-Request-Id": "mine-1"}).headers.get("x-request-id")
        self.answers["a request's own id"] = {f"x-request-id: {echoed}"}
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,prefer"}
        note("a preflight", http.options("/v1/games", headers={"Origin": ORIGIN} | asking))
        note("a call from another origin", self.app.request("GET", "/v1/card-sets?limit=1", {"Origin": ORIGIN}))
        note("metrics as an app", self.app.get("/metrics"))
        note("metrics by their own key", self.server.client(SETTINGS["metrics_key"]).get("/metrics"))
        page = note("metrics", self.admin.get("/metrics")).text
        self.answers["metrics"] |= {
            *re.findall(r"(?m)^# TYPE (?!tablelog_resident_memory).*", page),  # only Linux has that one
            *re.findall(r'(?m)^tablelog_(?:request_seconds_count|refusals_total|moves_total)\{.*"\}', page),
        }
