"""A private set, and the games played with it, are seen by its own app and by admins alone."""

import io
from types import SimpleNamespace

import polars as pl
import pytest

from tests.support.server import ok, refused

SETS = "/v1/card-sets"
GERM = {"id": "flu", "name": "Flu", "type": "pathogen", "attack": 1000, "hp": 500}


def card_set(name, version=1, secret="secret-cell"):
    cell = {"id": secret, "name": secret, "type": "cell", "decks": ["own"], "attack": 500, "hp": 1}
    return {"game": "immunomon", "name": name, "version": version, "cards": [cell, GERM]}


def play(app, reference):
    game = app.new_game("immunomon", 1, card_set=reference)
    game.play(choose=lambda legal: next((move for move in legal if move["type"] == "offensive"), legal[0]))
    return game


@pytest.fixture(scope="module")
def world(starting):
    """One game with the private set `hidden`, and one with the public set `open`."""
    with starting() as server:
        admin = server.admin
        owner = admin.new_key("app")
        stored = ok(owner.post(SETS, card_set("hidden"), private=True))
        ok(owner.post(SETS, card_set("open", secret="plain-cell")))
        game = play(owner, "hidden")
        play(owner, "open")
        rival = admin.new_key("app")
        play(rival, "open")
        insiders = {"owner": owner, "its referee": admin.new_key("referee", app=owner.app), "admin": admin}
        outsiders = {"rival": rival, "referee": admin.new_key("referee"), "analyst": admin.new_key("analyst")}
        yield SimpleNamespace(keys=insiders | outsiders, insiders=set(insiders), stored=stored, game=game, owner=owner)


def who_sees(world, shown, among=None):
    return {who for who, key in world.keys.items() if who in (among or world.keys) and shown(key)}


def test_only_insiders_list_or_fetch_it(world):
    assert world.stored["private"] is True
    assert who_sees(world, lambda key: "hidden" in key.get(SETS).text) == world.insiders
    for reference in ("hidden", "hidden@1", world.stored["hash"]):
        for path in (f"{SETS}/{reference}",):
            assert who_sees(world, lambda key, path=path: key.get(path).status_code != 404) == world.insiders
    assert ok(world.game.seats[0].get(f"{SETS}/hidden"))["name"] == "hidden"


def test_another_app_cannot_play_with_it_or_test_a_guess_at_it(world):
    rival, wanted = world.keys["rival"], {"game": "immunomon", "card_set": "hidden"}
    assert refused(rival.post("/v1/games", wanted | {"players": ["A"]})) == (422, "unknown_card_set")
    sheet = b"game,immunomon\nplayers,A\ncard_set,hidden\nseat,type,deck\nA,choose_deck,own\n"
    assert refused(rival.post("/v1/records", sheet)) == (422, "unknown_card_set")
    for guess in (card_set("hidden"), card_set("hidden", secret="wrong")):
        assert refused(rival.post(SETS, guess, private=False)) == (409, "card_set_name_taken")


def test_its_own_app_plays_with_it_in_every_way(world):
    sheet = b"game,immunomon\nplayers,A\ncard_set,hidden\nseat,type,deck\nA,choose_deck,own\n"
    assert ok(world.keys["its referee"].post("/v1/records", sheet))["created"]


def test_no_statistic_counts_its_games_for_an_outsider(world):
    analyst = world.keys["analyst"]
    for entry in ok(analyst.get("/v1/stats"))["statistics"]:
        if entry["game"] == "immunomon":
            answer = analyst.get(f"/v1/stats/immunomon/{entry['name']}", fresh=True)
            assert (ok(answer)["games"] <= 2, "hidden" in answer.text, "secret" in answer.text) == (True, False, False)
    path = "/v1/stats/immunomon/game-length"
    assert who_sees(world, lambda key: ok(key.get(path, card_set="hidden@1"))["games"]) == world.insiders


def test_no_table_of_the_lake_has_its_rows_for_an_outsider(world):
    def table(key, name):
        return pl.read_parquet(io.BytesIO(key.get(f"/v1/lake/{name}.parquet", fresh=True).content))

    admin, analyst = world.keys["admin"], world.keys["analyst"]
    assert who_sees(world, lambda key: world.game.id in table(key, "games")["id"]) == world.insiders
    [number] = table(admin, "games").filter(id=world.game.id)["game"]
    for name in (each["name"] for each in ok(analyst.get("/v1/lake"))["tables"]):
        whole, seen = table(admin, name), table(analyst, name)
        kept = whole.filter(pl.col("game") != number if "game" in whole.columns else pl.col("card_set") != "hidden@1")
        assert sorted(map(str, seen.rows())) == sorted(map(str, kept.rows())), name


def test_a_set_stays_private_until_its_owner_says_otherwise(server):
    owner, rival, analyst = map(server.admin.new_key, ("app", "app", "analyst"))

    def seen():
        games = ok(analyst.get("/v1/stats/immunomon/game-length", card_set="draft@1", fresh=True))["games"]
        return [each["version"] for each in ok(rival.get(SETS, name="draft"))["card_sets"]], games

    first, second = card_set("draft", 1, "x"), card_set("draft", 2, "x")
    ok(owner.post(SETS, first, private=True))
    play(owner, "draft")
    assert [ok(owner.post(SETS, each))["private"] for each in (first, second)] == [True, True]
    assert ok(owner.post(SETS, first, private=False, dry_run=True))["private"] is False
    assert seen() == ([], 0)
    ok(owner.post(SETS, first, private=False))
    assert seen() == ([1], 1)
    assert [ok(key.get(f"{SETS}/draft"))["version"] for key in (rival, owner)] == [1, 2]
    assert refused(owner.post(SETS, first, private=True)) == (409, "card_set_public")
