"""A program written against 0.3.0: the earlier tours, and then all that this release adds.

Add calls freely. Do not change or remove one: its name is its key in the frozen answers.
"""

import io
import zipfile

from tests.compatibility.club import EXPORT, RESULTS
from tests.compatibility.interface import tour
from tests.compatibility.interface.promises import of_json
from tests.compatibility.interface.tour import NOBODY, PLAY
from tests.compatibility.interface.tour_0_2 import RESULT, WHY, SecondTour
from tests.support.imports import as_file, walkover_line
from tests.support.receiver import SENDING, Receiver
from tests.support.server import ok
from tests.support.watching import eventually

SETTINGS = tour.SETTINGS | SENDING | {"webhook_timeout_s": 25}
RACES = b"Circuit;Finish;Racer;Rank;Score\nA;1;Ana;2;1,5\nA;2;Bo;1;2,5\nB;x;Ana;1;1\nB;2;Bo;2;2\n"
PLAYED_AT = {"played_at": "2025-03-07T18:00:00Z"}


class ThirdTour(SecondTour):
    def __init__(self, server, statistics):
        super().__init__(server, statistics)
        self.app = self.admin.new_key("app")
        self.titles()
        self.amendments()
        self.files()
        self.seasons()
        self.copies()
        with Receiver() as receiver:
            self.webhooks(receiver)
        self.rotation()
        self.note("the open document", server.http.get("/openapi-open.json"))
        self.answers["the open document"] = {each for each in self.answers["the open document"] if each[0] != "$"}
        self.answers["metrics of 0.3.0"] = self.served()

    def put(self, name, path, **body):
        return self.note(name, self.app.request("PUT", path, json=body))

    def titles(self):
        note, put, app = self.note, self.put, self.app
        put("name a title", "/v1/titles/orchard-run", title="Orchard Run", wins="high")
        put("change a title", "/v1/titles/orchard-run", title="Orchard Run", wins="low")
        put("name a cooperative title", "/v1/titles/lifeboat", title="Lifeboat", wins="together")
        put("name a title for sides", "/v1/titles/whist", title="Whist", wins="high")
        put("name a title after a game", "/v1/titles/immunity", title="Immunity", wins="high")
        note("list titles", app.get("/v1/titles"))
        for name, result in RESULTS.items():
            entered = note(f"enter a result: {name}", app.post("/v1/results", result | PLAYED_AT)).json()
            for part in ("", "/events", "/record"):
                note(f"read a result{part}: {name}", app.get(f"/v1/games/{entered['id']}{part}"))
        note("enter a result of an unknown title", app.post("/v1/results", RESULT | {"game": "orchard-walk"}))
        note("list a title's results", app.get("/v1/games", game="orchard-run"))
        for statistic in ("strength", "leaderboard", "head-to-head", "player-history"):
            asked = {"fresh": True} | ({"player": "Ana"} if statistic == "player-history" else {})
            note(f"a title's {statistic}", app.get(f"/v1/stats/orchard-run/{statistic}", **asked))

    def amendments(self):
        note, command, game = self.note, self.command, self.table_game()
        command("close a game as a seat", game, game.seats[0], "result", scores=[9, 4], **WHY)
        command("close a game as a dry run", game, game.referee, "result?dry_run=true", scores=[9, 4], **WHY)
        command("close a game", game, game.referee, "result", scores=[9, 4], expected_version=3, **WHY)
        command("disqualify", game, game.referee, "result", disqualified=[0], **WHY)
        command("amend places", game, game.referee, "result", places=[1, 2], winners=[0], disqualified=[], **WHY)
        note("audit an amendment", game.referee.get(f"{game.path}/audit"))
        dealt = self.app.new_game()
        command("close a game that the server dealt", dealt, dealt.referee, "result", scores=[9, 4], **WHY)
        for route, body in {"resign": {"seat": 0}, "forfeits": {"seat": 0, **WHY}, "finish": WHY}.items():
            game = self.table_game()
            command(f"date an ending: {route}", game, game.referee, route, **body, **PLAYED_AT)
        game = self.table_game()
        note("a refusal with values", game.move(1, PLAY))
        note("refusals with values", game.referee.get(f"{game.path}/refusals"))

    def files(self):
        note, app = self.note, self.app
        wrong = walkover_line(moves=[{"move": {"type": "reveal", "cards": ["1X"]}}])
        lines = as_file(walkover_line(played_at="04/03/2025"), wrong, walkover_line(moves=[]), "{")
        how = {"tz": "Asia/Tokyo", "date_order": "dmy", "encoding": "utf-8"}
        for name in ("import lines", "import the lines again"):
            answer = note(name, app.post("/v1/imports", lines, **how)).json()
            self.answers[name] |= {
                f"line {each['line']}: {each.get('code', each.get('created'))}" for each in answer["games"]
            }
        note("import lines with a token", self.table_game().referee.post("/v1/imports", lines))
        note("enter an export of an unknown game", app.post("/v1/results", EXPORT.encode()))
        note("enter an export", app.post("/v1/results", EXPORT.encode(), new_titles=True))
        how = {"game": "Kart", "new_titles": True, "wins": "low", "decimal": "comma", "played_at": "2025-03-08"}
        how |= {"columns": "table:Circuit,place:Finish,player:Racer", "ignore": "Rank"}
        note("enter a file with a fault", app.post("/v1/results", RACES, **how))
        note("enter a file by its columns", app.post("/v1/results", RACES, **how, skip_faulty=True))

    def seasons(self):
        note, app, season = self.note, self.app, {"points": "3,1", "draw": 1, "best": 2, "per": "day"}
        note("a season's standings", app.get("/v1/standings", **season))
        note("a title's standings", app.get("/v1/standings", game="orchard-run", best=1, per="game"))
        for form in ("csv", "xlsx"):
            note(f"standings as {form}", app.get("/v1/standings", format=form, **season))
        share = note("share a season", app.post("/v1/standings/shares", season)).json()
        note("a season by its share", self.server.client(share["token"]).get("/v1/standings"))
        note("pool card sets", app.get("/v1/stats/immunowars/leaderboard", pool="card_sets", fresh=True))
        note("take luck out", app.get("/v1/stats/domination/card-impact", adjust="luck"))
        note("take something else out", app.get("/v1/stats/domination/card-impact", adjust="skill"))
        note("fetch the second balanced set", app.get("/v1/card-sets/immunowars-balanced@2"))

    def copies(self):
        note, app = self.note, self.app
        start = ok(app.get("/v1/feed", after="now"))["next"]
        game = app.new_game(dealing="table", metadata={"chat": "room 7"})
        note("read metadata", app.get(f"{game.path}/metadata"))
        note("read metadata with a token", game.referee.get(f"{game.path}/metadata"))
        self.put("set metadata", f"{game.path}/metadata", metadata={"chat": "room 8"})
        self.put("set too much metadata", f"{game.path}/metadata", metadata={"chat": "x" * 501})
        ok(app.request("PUT", f"{game.path}/tags", json={"tags": ["copy"]}))
        ok(app.request("PATCH", "/v1/players/Bo", json={"name": "Bodil"}))
        invitation = app.post("/v1/invitations", {"game": "immunity", "seats": 2}).headers["location"]
        ok(self.nobody.post(f"{invitation}/join", {"name": "Gus"}))
        ok(game.command(game.seats[0], "resign"))
        note("the feed with changes", app.get("/v1/feed", after=start, include="changes"))
        headers, asked = {"Authorization": f"Bearer {app.credential}"}, {"after": start, "include": "changes"}
        with self.server.http.stream("GET", "/v1/feed/stream", headers=headers, params=asked, timeout=20) as response:
            self.answers["stream changes"] = {next(line for line in response.iter_lines() if line.startswith("event:"))}
        note("list invitations", app.get("/v1/invitations", status="open", limit=1))
        note("list overdue games", app.get("/v1/games", overdue=True))
        note("list games with metadata", app.get("/v1/games", tag="copy"))
        exported = note("export a player", app.get("/v1/players/Ana/export"))
        names = zipfile.ZipFile(io.BytesIO(exported.content)).namelist()
        self.answers["export a player"] |= {f"holds {tour.ID.sub('ID', name)}" for name in names}
        note("export an unknown player", app.get("/v1/players/Nobody/export"))

    def webhooks(self, receiver):
        note, app = self.note, self.admin.new_key("app")
        wanted = {"url": receiver.url, "types": ["game.turn", "game.vote", "game.ended", "game.event"]}
        issued = note("add a webhook", app.post("/v1/webhooks", wanted)).json()
        path, receiver.secret = f"/v1/webhooks/{issued['id']}", issued["secret"]
        note("add a webhook of an unknown type", app.post("/v1/webhooks", wanted | {"types": ["game.fun"]}))
        note("test a webhook", app.post(f"{path}/test"))
        receiver.answers.append(500)
        note("test a webhook that fails", app.post(f"{path}/test"))
        start = ok(app.get("/v1/feed", after="now"))["next"]
        game = app.new_game(dealing="table")
        ok(game.referee.post(f"{game.path}/moves/batch", {"moves": tour.WATERS}))
        ok(game.move(0, PLAY))
        ok(game.command(game.seats[0], "undo", to_version=3, **WHY))
        ok(game.command(game.seats[0], "resign"))
        eventually(lambda: any(each["type"] == "game.ended" for each in receiver.messages()), "the last delivery")
        self.answers["deliveries"] = of_json(receiver.messages())
        eventually(lambda: ok(app.get(path))["waiting"] == 0, "the cursor to be stored")
        note("get a webhook", app.get(path))
        note("list webhooks", app.get("/v1/webhooks"))
        note("get an unknown webhook", app.get(f"/v1/webhooks/{NOBODY}"))
        note("rotate a webhook's secret", app.post(f"{path}/secret", {"overlap_s": 3600}))
        note("replay a webhook", app.post(f"{path}/replay", {"after": "now"}))
        note("delete a webhook", app.request("DELETE", path))
        receiver.posts.clear()
        ok(app.post(f"{receiver.subscribe(app, 'game.ended', batch=10).path}/replay", {"after": start}))
        self.answers["a batch of deliveries"] = of_json(receiver.messages(1))
        app.request("DELETE", receiver.path).raise_for_status()

    def rotation(self):
        note, old = self.note, self.admin.new_key("app")
        note("rotate a key with no idempotency key", self.admin.new_key("app").post("/v1/keys/rotate"))
        new = note("rotate a key", old.post("/v1/keys/rotate", {"grace_s": 3600}, "k")).json()
        note("rotate a key again", old.post("/v1/keys/rotate", {"grace_s": 3600}, "k"))
        note("rotate a rotated key", old.post("/v1/keys/rotate", {}, "other"))
        note("list rotated keys", self.admin.get("/v1/keys"))
        note("revoke a key's descendants", self.admin.request("DELETE", f"/v1/keys/{old.key_id}?descendants=true"))
        note("use a revoked descendant", self.server.client(new["key"]).get("/v1/games"))
