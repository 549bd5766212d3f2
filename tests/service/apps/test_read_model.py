"""A copy that is kept from the feed alone equals the API after every kind of change."""

import json

from tests.support.apps import feed_stream, invite, player_token
from tests.support.server import ok, refused
from tests.support.watching import eventually, next_event


class Copy:
    def __init__(self, client):
        self.client, self.after, self.games, self.players, self.changes = client, "0", {}, {}, []

    def follow(self):
        while (page := ok(self.client.get("/v1/feed", after=self.after, include="changes", limit=3)))[
            "next"
        ] != self.after:
            assert len(page["events"]) + len(page["changes"]) <= 3
            for item in sorted(page["events"] + page["changes"], key=lambda each: int(each["cursor"])):
                (self.take_event if "version" in item else self.take_change)(item)
            self.after = page["next"]
        return self

    def take_event(self, event):
        game = self.games.setdefault(event["game_id"], {"id": event["game_id"], "seat": None, "metadata": {}})
        game |= {name: event[name] for name in ("game", "version", "status", "to_act", "to_vote", "deadline", "scores")}
        game |= {"last_event_at": event["at"]} | (event["summary"] or {})

    def take_change(self, change):
        self.changes.append(change)
        if change["type"] in ("tags_changed", "metadata_changed"):
            field = change["type"].removesuffix("_changed")
            self.games[change["game_id"]][field] = change[field]
        elif change["type"].startswith("player_"):
            self.players.pop(change["player_key"], None)
            if "player_id" in change and "merged_into" not in change:
                self.players[change["player_key"]] = change["player_id"], change["name"]

    def check(self):
        self.follow()
        listed = [game for voided in (False, True) for game in ok(self.client.get("/v1/games", voided=voided))["games"]]
        assert self.games == {game["id"]: game for game in listed}
        players = ok(self.client.get("/v1/players"))["players"]
        assert sorted(self.players.values()) == sorted((player["id"], player["name"]) for player in players)


def put(client, path, **body):
    return client.request("PUT", path, json=body)


def test_a_copy_equals_the_api_after_every_kind_of_change(server, app):
    copy, anyone = Copy(app), server.client(None)
    game = app.new_game(players=["Ana", "Bo"], turn_s=600, tags=["cup"], metadata={"chat": "7", "host": "Ana"})
    short = app.new_game(players=["Cy", "Di"], options={"rounds": 2})
    table, dropped = invite(app), invite(app)
    ok(put(app, "/v1/titles/darts", title="Darts", wins="high"))
    results = []
    for change in (
        lambda: game.play(3),
        lambda: ok(game.command(game.seats[0], "undo", to_version=2, reason="A slip")),
        lambda: game.undo(2),
        lambda: ok(game.command(app, "pause")),
        lambda: ok(game.command(app, "resume")),
        lambda: ok(game.command(app, "adjustments", seat=1, points=3, reason="A bonus")),
        lambda: ok(put(app, f"{game.path}/tags", tags=["final", "Ana's night"])),
        lambda: ok(put(app, f"{short.path}/metadata", metadata={"room": "2"})),
        lambda: short.play(),
        lambda: short.undo(3),
        lambda: ok(short.command(short.seats[0], "resign")),
        lambda: ok(short.command(app, "void", reason="A trial")),
        lambda: results.append(
            ok(app.post("/v1/results", {"game": "Darts", "players": ["Ana", "Di"], "scores": [1.5, 2]}))
        ),
        lambda: ok(app.post(f"/v1/games/{results[0]['id']}/result", {"scores": [2.25, 2], "reason": "Misread"})),
        lambda: player_token(app, "Ed"),
        lambda: ok(app.request("PATCH", "/v1/players/Bo", json={"name": "Bob"})),
        lambda: ok(app.post("/v1/players/Cy/merge", {"into": "Bo"})),
        lambda: ok(app.request("DELETE", "/v1/players/Cy/merge")),
        lambda: ok(anyone.post(f"{table}/join", {"name": "Flo"})),
        lambda: ok(anyone.post(f"{table}/join", {"name": "Gus"})),
        lambda: app.request("DELETE", dropped).raise_for_status(),
        lambda: ok(app.request("DELETE", "/v1/players/Ana")),
    ):
        change()
        copy.check()
    assert (copy.games[game.id]["metadata"], copy.games[game.id]["tags"]) == ({"chat": "7"}, ["final"])
    assert copy.games[results[0]["id"]]["result"]["exact_scores"] == [2.25, 2]
    joins = [(each["seat"], each["name"]) for each in copy.changes if each["type"] == "invitation_joined"]
    assert (joins, [each["type"] for each in copy.changes].count("invitation_cancelled")) == (
        [(0, "Flo"), (1, "Gus")],
        1,
    )
    late = Copy(app)
    late.check()
    feed = ok(app.get("/v1/feed", include="changes"))
    assert "Ana" not in json.dumps(feed)
    assert {event["live"] for event in feed["events"] if event["game_id"] == results[0]["id"]} == {False}
    assert ok(app.get("/v1/feed")).keys() == {"events", "next"}


def test_a_token_gets_changes_to_its_own_games_only_and_no_metadata(app):
    own, other = app.new_game(players=["Ana", "Bo"], metadata={"chat": "7"}), app.new_game(players=["Cy", "Bo"])
    ana = player_token(app, "Ana")
    with feed_stream(ana, after="now", include="changes") as stream:
        assert next(stream) is None
        ok(app.request("PATCH", "/v1/players/Bo", json={"name": "Bob"}))
        for game in (other, own):
            ok(put(app, f"{game.path}/metadata", metadata={"chat": "8"}))
            ok(put(app, f"{game.path}/tags", tags=["cup"]))
        own.play(1)
        heard = [next_event(stream), next_event(stream)]
    assert [(each["type"], each["game_id"]) for each in heard] == [("tags_changed", own.id), ("move", own.id)]
    assert ok(ana.get("/v1/feed", include="changes"))["changes"] == heard[:1]
    assert [game["metadata"] for game in ok(ana.get("/v1/games"))["games"]] == [None]
    for token in (ana, own.referee, own.spectator):
        assert refused(token.get(f"{own.path}/metadata")) == (403, "forbidden")
        assert refused(put(token, f"{own.path}/metadata", metadata={})) == (403, "forbidden")
    assert ok(app.get(f"{own.path}/metadata")) == {"metadata": {"chat": "8"}}
    for wrong in ({"chat": 8}, {"": "x"}, {"a\0": "x"}, {"chat": "x" * 501}, {str(n): "" for n in range(21)}):
        assert put(app, f"{own.path}/metadata", metadata=wrong).status_code == 400


def test_the_list_finds_overdue_games_and_owed_votes(app):
    late, timely, unclocked = app.new_game(turn_s=1), app.new_game(turn_s=600), app.new_game()
    timely.play(1)
    ok(timely.command(timely.seats[0], "undo", to_version=1, reason="A slip"))
    [found] = eventually(lambda: ok(app.get("/v1/games", overdue=True))["games"], "the deadline to pass")
    assert (found["id"], found["deadline"]) == (late.id, late.view()["deadline"])
    others = ok(app.get("/v1/games", overdue=False))["games"]
    assert [(game["id"], game["to_vote"]) for game in others] == [(unclocked.id, []), (timely.id, [1])]


def test_an_app_lists_its_invitations_and_cancels_one_by_its_id(server, app):
    first = ok(app.post("/v1/invitations", {"game": "immunity", "seats": 2, "tags": ["cup"]}))
    ok(server.client(None).post(f"{invite(app, 3)}/join", {"name": "Flo"}))
    page = ok(app.get("/v1/invitations", limit=1))
    assert [player["name"] for player in page["invitations"][0]["players"]] == ["Flo"]
    rest = ok(app.get("/v1/invitations", after=page["next"]))
    assert ([(each["id"], each["tags"]) for each in rest["invitations"]], rest["next"]) == (
        [(first["id"], ["cup"])],
        None,
    )
    stranger, by_id = server.admin.new_key("app"), f"/v1/invitations/{first['id']}"
    assert ok(stranger.get("/v1/invitations"))["invitations"] == []
    assert refused(stranger.request("DELETE", by_id)) == (404, "invitation_not_found")
    assert refused(server.client(None).post(f"{by_id}/join", {"name": "Gus"})) == (404, "invitation_not_found")
    app.request("DELETE", by_id).raise_for_status()
    assert [each["id"] for each in ok(app.get("/v1/invitations", status="cancelled"))["invitations"]] == [first["id"]]
