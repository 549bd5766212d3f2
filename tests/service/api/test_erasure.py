from urllib.parse import quote

import polars as pl
import psycopg

from domain.record.verify import verify_record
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
