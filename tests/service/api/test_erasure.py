from urllib.parse import quote

import polars as pl
import psycopg
import pytest

from domain.record.verify import verify_record
from service.games.commands.mentions import Mentions
from tests.support.apps import invite, player_token
from tests.support.scorekeeper import enter, script
from tests.support.server import Game, ok, refused

ZOE = {"id": "tenant//zoë-4711", "name": "Zoëtrope"}
TRACES = ("zoëtrope", "zoë-4711", "quillon", "my cat jumped", "her-phone", "secret words")


def everything_stored(server, database):
    tables = [name for (name,) in database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    text = [row for table in tables for (row,) in database.execute(f"SELECT t::text FROM {table} t")]
    text += [str(pl.read_parquet(path).rows()) for path in server.data_dir.rglob("*.parquet")]
    return "\n".join(text).casefold()


def traces(text):
    return [trace for trace in TRACES if trace in text.casefold() or trace.encode().hex() in text]


def test_an_erased_player_is_nowhere_and_every_game_still_verifies(start_server):
    server = start_server()
    app = server.admin.new_key("app")
    finished = script().entered(app, 5, players=[ZOE, "Bo"], tags=["league", "Zoëtrope's birthday"])
    ok(finished.command(finished.seats[0], "undo", key="k", to_version=3, reason="My cat jumped on the table"))
    ok(finished.command(finished.seats[1], "proposals/7/votes", accept=False, reason="It stands"))
    ok(finished.command(finished.referee, "rulings", version=4, reason="ZOËTROPE had let go of the card."))
    enter(finished, script().bodies[5:])
    live = app.new_game(players=[ZOE | {"name": "Quillon"}, "Bo"])
    ok(live.move(*live.next_move(), client_id="her-phone-1"))
    refused(live.move(0, {"type": "waste", "card": "secret words"}))
    ok(live.command(live.seats[1], "undo", to_version=1, reason="Quillon was too quick"))
    stats = ok(app.get("/v1/stats/immunity/immunity-rate", fresh=True))
    old_record = finished.record()
    with psycopg.connect(server.database_url, autocommit=True) as database:
        assert traces(everything_stored(server, database)) == list(TRACES)

        assert ok(app.request("DELETE", f"/v1/players/{quote(ZOE['id'], safe='')}")) == {
            "games": 2,
            "lake_purged": True,
        }

        assert not ok(app.post("/v1/records", old_record))["created"]
        assert traces(everything_stored(server, database)) == []
    for game in (finished, live):
        shown = f"{game.view()} {game.events()} {game.record().decode()} {ok(app.get('/v1/games'))}"
        assert traces(shown) == []
        assert [player["name"] for player in game.view()["players"]] == ["Erased player 0", "Bo"]
        assert ok(app.get(f"{game.path}/audit"))["ok"]
        verify_record(game.record().splitlines())
    assert traces(server.log()) == []
    assert finished.events()[7]["reason"] == "It stands"
    assert ok(app.get(f"{finished.path}/tags")) == {"tags": ["league"]}
    assert ok(app.get("/v1/stats/immunity/immunity-rate", fresh=True))["rows"] == stats["rows"]
    live.play(1)
    elsewhere = start_server().admin
    assert Game(elsewhere, ok(elsewhere.post("/v1/records", finished.record()))).view() == finished.view()


def test_erasure_touches_only_that_apps_player(server, app):
    other = server.admin.new_key("app")
    mine = app.new_game(players=[{"id": "a1", "name": "Ana"}, {"id": "a2", "name": "Ana"}])
    theirs = other.new_game(players=["a1", "Bo"])
    ok(mine.command(mine.referee, "rulings", version=1, reason="Analysis of the banana is pending"))
    assert refused(other.request("DELETE", "/v1/players/a1", params={"app": app.app}))[0] == 403
    ok(server.admin.request("DELETE", "/v1/players/a1", params={"app": app.app}))
    assert [player["id"] for player in mine.view()["players"] + theirs.view()["players"]] == [None, "a2", "a1", "Bo"]
    assert (mine.view()["players"][1]["name"], mine.events()[1]["reason"][:8]) == ("Ana", "Analysis")
    assert refused(app.request("DELETE", "/v1/players/a1")) == (404, "player_not_found")


@pytest.mark.parametrize(
    ("name", "mention", "no_mention"),
    [
        ("Jos", "JOS-cup", "José-cup"),
        ("Jos", "jos_cup", "Jose\u0301-cup"),
        ("Al", "It was Al's turn", "Alícia dealt twice"),
        ("Ян", "Ян сходил вне очереди", "Татьяна сходила вне очереди"),
        ("राम", "राम ने बाँटा", "रामू ने बाँटा"),
        ("علي", "لعب علي", "عليكم"),
        ("山田", "山田さんが配った", "山本さんが配った"),
        ("민수", "민수가 냈다", "민지가 냈다"),
        ("Bo", "これはBoの番", "これはBobの番"),
        ("Zoë", "Zoe\u0308 dealt", "Zoe dealt"),
        ("Ana", "Ana Maria and Ana swapped", "Ana Maria dealt"),
    ],
)
def test_a_mention_is_a_whole_word_in_every_script(name, mention, no_mention):
    mentions = Mentions([], [name])
    assert mentions.found_in(mention, ["Ana Maria"])
    assert not mentions.found_in(no_mention, ["Ana Maria"])


def test_a_number_a_letter_or_a_short_id_is_never_a_mention():
    assert Mentions(["1", "2026", "555-1234", "p1", "cup", "user-17"], ["1", "A", "Al"]).words == ["al", "user-17"]


def test_a_dry_run_lists_what_then_goes_and_changes_nothing(app):
    game = app.new_game(players=[{"id": "1", "name": "Jos"}, "José"], tags=["round-1", "José-cup", "jos-cup"])
    for reason in ("José dealt 1 card twice", "Jos looked"):
        ok(game.command(game.referee, "rulings", version=1, reason=reason))
    before = game.record()
    preview = ok(app.request("DELETE", "/v1/players/1", params={"dry_run": True}))
    [going] = preview["would_erase"]["games"]
    assert (preview["games"], going["id"], going["tags"]) == (1, game.id, ["jos-cup"])
    assert [text["text"] for text in going["texts"]] == ["1", "Jos", "Jos looked"]
    assert game.record() == before
    ok(app.request("DELETE", "/v1/players/1"))
    assert ok(app.get(f"{game.path}/tags"))["tags"] == ["round-1", "José-cup"]
    assert [event.get("reason") for event in game.events()[1:3]] == ["José dealt 1 card twice", None]


@pytest.mark.parametrize("player", ["club/7", "/a/", "a%2Fb", "a/../b", "a/merge", "a?b#c"])
def test_any_id_can_be_erased(app, player):
    game = app.new_game(players=[{"id": player, "name": "Ana"}, "a"])
    assert ok(app.request("DELETE", f"/v1/players/{quote(player, safe='')}"))["games"] == 1
    assert [each["id"] for each in game.view()["players"]] == [None, "a"]


def test_it_reaches_merged_players_results_devices_links_and_invitations(server, app, database):
    def result(player, tag):
        return ok(
            app.post("/v1/results", {"game": "immunity", "players": [player, "Bo"], "winners": [0], "tags": [tag]})
        )

    def link(**query):
        return ok(app.post("/v1/standings/shares", query))

    result({"id": "w-1", "name": "Wilhelmina"}, "Wilhelmina cup"), result("Cy", "Xanthippe league")
    forfeited = app.new_game(players=[{"id": "w-2", "name": "Ysolde"}, "Bo"])
    ok(forfeited.command(forfeited.referee, "forfeits", seat=1, reason="Shouted at Wilhelmina"))
    ok(app.post("/v1/players/w-2/merge", {"into": "w-1"}))
    ok(app.request("PATCH", "/v1/players/w-1", json={"name": "Xanthippe"}))
    invitation = invite(app, tags=["For Ysolde", "friday"])
    ok(player_token(app, "w-1", name="Ysolde's phone").post(f"{invitation}/join"))
    hers, revoked, others = link(tag="Wilhelmina cup"), link(every_tag=["Ysolde 30"]), link(tag="Xanthippe league")
    app.request("DELETE", f"/v1/standings/shares/{revoked['id']}")

    preview = ok(app.request("DELETE", "/v1/players/w-2", params={"dry_run": True}))["would_erase"]
    ok(app.request("DELETE", "/v1/players/w-2"))

    for table in ("players", "player_tokens", "texts", "games", "shares", "invitations", "invited_seats", "requests"):
        left = database.execute(f"SELECT t::text FROM {table} t WHERE t::text ~ 'Wilhelmina|Ysolde'").fetchall()
        assert left == []
    assert (preview["shares"], preview["invitation_tags"]) == (sorted([hers["id"], revoked["id"]]), ["For Ysolde"])
    assert refused(server.client(hers["token"]).get("/v1/standings"))[0] == 401
    assert [share["id"] for share in ok(app.get("/v1/standings/shares"))["shares"]] == [others["id"]]
    game_id = [ok(server.client(None).post(f"{invitation}/join", {"name": name})) for name in "AB"][-1]["game_id"]
    assert ok(app.get(f"/v1/games/{game_id}/tags"))["tags"] == ["friday"]
