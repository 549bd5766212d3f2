"""A program written against 0.2.0: the first release's tour, and then all that this one adds.

Add calls freely. Do not change or remove one: its name is its key in the frozen answers. Games are dealt at a table,
and a poll's answers go unnoted, so that every run gives the same.
"""

import json
import re

import polars as pl

from tests.compatibility.interface.promises import of_json
from tests.compatibility.interface.tour import CELL, GAMES, GERM, NOBODY, PLAY, WATERS, Tour, of_answer
from tests.support.reviews import review_of
from tests.support.server import ok
from tests.support.watching import eventually

WHY = {"reason": "A slip"}
RESULT = {"game": "immunity", "players": ["Kit", "Lou"], "scores": [31, 24], "played_at": "2025-03-07"}
RESULTS = b"Date,Game,Player 1,Score 1,Player 2,Score 2\n2025-03-08,Immunity,Kit B,12,Lou,-3\n"


class SecondTour(Tour):
    def __init__(self, server, statistics):
        super().__init__(server, statistics)
        self.app, self.nobody = self.admin.new_key("app"), server.client(None)
        self.real_tables()
        self.results_and_players()
        self.standings()
        self.shares()
        self.rules_and_sets()
        self.players_tokens_and_feed()
        self.invitations()
        self.clocks_and_queues()
        self.receipts()
        self.reviews()
        self.lake()
        self.answers["metrics of 0.2.0"] = self.served()

    def served(self):
        page = self.admin.get("/metrics").text
        served = re.findall(r'(?m)^tablelog_request_seconds_count\{.*status="2\d\d"\}', page)
        return {each for each in served if not each.endswith('/review",status="202"}')}

    def command(self, name, game, client, route, **body):
        return self.note(name, client.post(f"{game.path}/{route}", body))

    def real_tables(self):
        note, command, game = self.note, self.command, self.table_game()
        wrong = {"seat": 0, "move": PLAY | {"card": "5H"}}
        command("a move that could be waived", game, game.referee, "moves", **wrong)
        command("waive as a seat", game, game.seats[0], "moves", **wrong, waiver="It stood")
        command("waive as a dry run", game, game.referee, "moves?dry_run=true", **wrong, waiver="It stood")
        command("waive", game, game.referee, "moves", **wrong, waiver="It stood")
        note("audit a waiver", game.referee.get(f"{game.path}/audit"))
        command("call time as a seat", game, game.seats[0], "finish", **WHY)
        command("call time", game, game.referee, "finish", **WHY)
        note("a record of format 2", game.referee.get(f"{game.path}/record"))
        game = self.table_game()
        number = ok(game.command(game.referee, "removals", seat=1, **WHY))["proposal"]
        command("withdraw a proposal", game, game.referee, f"proposals/{number}/votes", accept=False)
        command("forfeit", game, game.referee, "forfeits", seat=1, **WHY)
        command("void", game, game.referee, "void", **WHY)
        note("list void games", self.app.get("/v1/games", voided=True, q="an", tz="Asia/Tokyo", to="9000-01-01"))
        note("list in an unknown zone", self.app.get("/v1/games", tz="Nowhere"))

    def results_and_players(self):
        note, app = self.note, self.app
        note("enter a result as a dry run", app.post("/v1/results", RESULT, dry_run=True))
        entered = note("enter a result", app.post("/v1/results", RESULT | {"tags": ["night"]})).json()
        note("view a result", app.get(f"/v1/games/{entered['id']}"))
        note("enter a result with the wrong winner", app.post("/v1/results", RESULT | {"winners": [1]}))
        note("enter a file of results", app.post("/v1/results", RESULTS, tags="night"))
        note("enter the file again", app.post("/v1/results", RESULTS, tags="night"))
        note("list players", app.get("/v1/players", q="kit", limit=1))
        note("get a player", app.get("/v1/players/Kit"))
        note("get an unknown player", app.get("/v1/players/Nobody"))
        note("rename a player", app.request("PATCH", "/v1/players/Lou", json={"name": "Louise"}))
        note("merge two of one table", app.post("/v1/players/Kit/merge", {"into": "Lou"}))
        note("merge", app.post("/v1/players/Kit%20B/merge", {"into": "Kit"}))
        note("take a merge back", app.request("DELETE", "/v1/players/Kit%20B/merge"))
        note("take back no merge", app.request("DELETE", "/v1/players/Kit%20B/merge"))
        note("erase as a dry run", app.request("DELETE", "/v1/players/Kit?dry_run=true"))

    def standings(self):
        note, app, shares = self.note, self.app, "/v1/standings/shares"
        note("standings", app.get("/v1/standings", tag="night", points="3,1"))
        note("standings with bad points", app.get("/v1/standings", points="many"))
        share = note("share standings", app.post(shares, {"tag": "night"})).json()
        note("standings by a share", self.server.client(share["token"]).get("/v1/standings"))
        note("list shares of standings", app.get(shares))
        note("revoke a share of standings", app.request("DELETE", f"{shares}/{share['id']}"))
        note("standings by a revoked share", self.server.client(share["token"]).get("/v1/standings"))

    def shares(self):
        note, game = self.note, self.table_game()
        share = self.command("share a game", game, game.seats[0], "shares").json()
        guest = self.server.client(share["token"])
        etag = note("view by a share", guest.get(game.path)).headers["etag"]
        note("view what has not changed", guest.request("GET", game.path, {"If-None-Match": etag}))
        self.command("move by a share", game, guest, "moves", move=PLAY)
        note("list a game's shares", game.referee.get(f"{game.path}/shares"))
        note("revoke a game's share", game.referee.request("DELETE", f"{game.path}/shares/{share['id']}"))
        note("view by a revoked share", guest.get(game.path))

    def rules_and_sets(self):
        note, app = self.note, self.app
        note("list rules", app.get("/v1/rules"))
        for game in GAMES:
            note(f"the rules of {game}", app.get(f"/v1/rules/{game}"))
        note("the rules of an unknown game", app.get("/v1/rules/chess"))
        wanted = {"game": "domination", "players": ["Ana", "Bo", "Cy"], "dealing": "table"}
        note("create under the first rules", app.post("/v1/games", wanted | {"rules_version": 1}))
        note("create under unknown rules", app.post("/v1/games", wanted | {"rules_version": 999}))
        secret = {"game": "immunomon", "name": "secret", "version": 1, "cards": [CELL, GERM]}
        note("upload a private set", app.post("/v1/card-sets", secret, private=True))
        note("describe a set", app.get("/v1/card-sets/secret@1/descriptions"))
        note("fetch a set as xlsx", app.get("/v1/card-sets/secret@1", format="xlsx"))
        note("fetch another app's private set", self.admin.new_key("app").get("/v1/card-sets/secret@1"))

    def players_tokens_and_feed(self):
        note, app, tokens = self.note, self.app, "/v1/players/Ana/tokens"
        issued = note("issue a player's token", app.post(tokens, {"name": "phone"})).json()
        ana = self.server.client(issued["token"])
        note("list a player's tokens", app.get(tokens))
        note("list a player's games", ana.get("/v1/games", to_act=True))
        first = note("the feed", ana.get("/v1/feed", limit=3)).json()["events"][0]
        note("the feed from now", app.get("/v1/feed", after="now"))
        note("the feed from no cursor", app.get("/v1/feed", after="x"))
        headers = {"Authorization": f"Bearer {app.credential}", "Last-Event-ID": first["cursor"]}
        with self.server.http.stream("GET", "/v1/feed/stream", headers=headers, timeout=20) as response:
            found, text = of_answer(response), ""
            for chunk in response.iter_text():
                text += chunk
                if event := re.search(r"(?m)^id: \S+\ndata: ([^\r\n]*)\n\n", text):
                    break
        self.answers["stream the feed"] = found | of_json(json.loads(event[1]))
        note("revoke a player's token", app.request("DELETE", f"{tokens}/{issued['token_id']}"))
        note("revoke an unknown token", app.request("DELETE", f"{tokens}/{NOBODY}"))
        note("use a revoked player's token", ana.get("/v1/games"))

    def invitations(self):
        note, app, nobody, wanted = self.note, self.app, self.nobody, {"game": "immunity", "seats": 2}
        path = note("invite", app.post("/v1/invitations", wanted | {"dealing": "table"})).headers["location"]
        for name in ("Gus", "Hal", "Ivy"):
            note(f"join as {name}", nobody.post(f"{path}/join", {"name": name}))
        note("see who has joined", nobody.get(path))
        note("see an unknown invitation", nobody.get("/v1/invitations/0000-0000-0000"))
        path = app.post("/v1/invitations", wanted).headers["location"]
        note("fill an empty table with bots", app.post(f"{path}/bots"))
        ok(nobody.post(f"{path}/join", {"name": "Gus"}))
        note("fill with bots", app.post(f"{path}/bots", {"bot": "random"}))
        path = app.post("/v1/invitations", wanted).headers["location"]
        note("cancel an invitation", app.request("DELETE", path))
        note("join a cancelled invitation", nobody.post(f"{path}/join", {"name": "Gus"}))

    def clocks_and_queues(self):
        note, command, app = self.note, self.command, self.app
        wanted = {"game": "immunity", "players": ["Ana", "Bo"], "dealing": "table", "id": NOBODY[:-1] + "1"}
        note("create with an id and a clock", app.post("/v1/games", wanted | {"turn_s": 3600}))
        note("create with an id that is taken", app.post("/v1/games", wanted))
        note("claim too soon", app.post(f"/v1/games/{wanted['id']}/claims", {"seat": 0, "by": 1}))
        game = app.new_game(dealing="table", turn_s=1)
        queue = [each | {"client_id": f"move {number}"} for number, each in enumerate(WATERS)]
        command("send a queue", game, game.referee, "moves/batch", moves=queue[:1], skip_stored=True)
        command("send a longer queue", game, game.referee, "moves/batch", moves=queue, skip_stored=True)
        claims = f"{game.path}/claims"
        eventually(lambda: game.seats[1].post(claims, {"seat": 0}, dry_run=True).is_success, "the deadline")
        command("claim", game, game.seats[1], "claims", seat=0)
        note("a rematch", app.post("/v1/games", {"rematch_of": game.id}))

    def receipts(self):
        note, game = self.note, self.table_game()
        receipt = note("a signed receipt", game.spectator.get(f"{game.path}/receipt", version=2)).json()["receipt"]
        note("a receipt for no version", game.spectator.get(f"{game.path}/receipt", version=99))
        note("audit a signed receipt", game.referee.get(f"{game.path}/audit", receipt=receipt))
        note("a signed record", game.spectator.get(f"{game.path}/record", signed=True))
        [key] = note("the public keys", self.nobody.get("/.well-known/jwks.json")).json()["keys"]
        note("rotate the signing key as an app", self.app.post("/v1/signing-keys"))
        note("rotate the signing key", self.admin.post("/v1/signing-keys"))
        note("withdraw a signing key", self.admin.request("DELETE", f"/v1/signing-keys/{key['kid']}"))

    def reviews(self):
        game = self.table_game()
        ok(game.move(0, PLAY))
        self.note("review a game in play as a seat", game.seats[0].get(f"{game.path}/review"))
        ok(game.command(game.seats[0], "resign"))
        review_of(game)
        self.note("review", game.seats[0].get(f"{game.path}/review"))
        # Whether there was a better move is the model's opinion, and no promise.
        self.answers["review"] = {
            each for each in self.answers["review"] if not re.search(r"\.best(?! is there)", each)
        }

    def lake(self):
        note, admin = self.note, self.admin
        query = {"sql": "SELECT kind, count(*) AS games FROM games GROUP BY ALL"}
        note("ask in SQL", admin.post("/v1/sql", query, fresh=True))
        note("ask in SQL for CSV", admin.post("/v1/sql", query, format="csv"))
        note("ask in SQL as an app", self.app.post("/v1/sql", query))
        note("write in SQL", admin.post("/v1/sql", {"sql": "DROP TABLE games"}))
        note("a statistic as xlsx", self.app.get("/v1/stats/immunity/game-length", format="xlsx"))
        note("download a table as CSV", self.app.get("/v1/lake/games.csv"))
        self.answers["every statistic"] = {each["path"] for each in ok(admin.get("/v1/stats"))["statistics"]}
        for table in ok(admin.get("/v1/lake"))["tables"]:
            columns = pl.read_parquet_schema(admin.get(table["path"]).raise_for_status().content)
            self.answers[f"the columns of {table['path']}"] = {
                f"column {number} is {name}: {kind}" for number, (name, kind) in enumerate(columns.items(), 1)
            }
