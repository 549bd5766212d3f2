"""Finding games by name, tag and local day, in the list and in statistics."""

import asyncio
import re
from contextlib import closing
from zoneinfo import available_timezones

import duckdb
import pytest

from domain.names import unaccented_name
from projections.local_time import zone_named
from service.access.callers import ADMIN_APP, Caller
from service.games.queries import listing
from service.store.database import Database
from service.store.search import containing, trigrams
from tests.support.logs import Log
from tests.support.postgres import fresh_database
from tests.support.scorekeeper import enter, script
from tests.support.server import ok, refused

LENGTH = "/v1/stats/immunity/game-length"
CHICAGO_EVENING = "2025-11-30T21:30:00-06:00"  # 1 December in UTC


@pytest.fixture(scope="module")
def log(cluster, tmp_path_factory):
    with closing(Log(fresh_database(cluster), tmp_path_factory.mktemp("search"))) as own:
        yield own


def listed(app, **query):
    return [game["id"] for game in ok(app.get("/v1/games", **query))["games"]]


def test_part_of_a_name_or_tag_is_found_in_any_case_and_without_accents(app):
    jose = app.new_game(players=["José María", "Ян"], tags=["Spring (A+)"]).id
    other = app.new_game(players=["Straße", "50%_off"]).id
    for part in ("jose", "SÉ  MA", "Jose\u0301", "яН", "spring (a+"):
        assert listed(app, q=part) == [jose], part
    for part in ("%_", "STRAßE"):
        assert listed(app, q=part) == [other], part
    for part in (".*", "\\", "J_s", "[a-z]"):
        assert listed(app, q=part) == [], part


def test_a_search_follows_new_tags_a_renaming_and_an_erasure(app):
    first = app.new_game(players=[{"id": "q", "name": "Quirinus"}, {"id": "b", "name": "Bo"}], tags=["Vernal"]).id
    second = app.new_game(players=[{"id": "n", "name": "Quirinus"}, {"id": "b", "name": "Bo"}], tags=["Vernal"]).id
    ok(app.request("PUT", f"/v1/games/{first}/tags", json={"tags": ["Autumnal"]}))
    assert (listed(app, q="VERN"), listed(app, q="tumn")) == ([second], [first])
    ok(app.request("PATCH", "/v1/players/q", json={"name": "Ottokar"}))
    assert (listed(app, q="okar"), listed(app, q="irin")) == ([first], [second, first])
    ok(app.request("DELETE", "/v1/players/q"))
    assert (listed(app, q="okar"), listed(app, q="irin")) == ([], [second])


def test_the_trigrams_of_a_search_rule_out_no_name_that_it_matches(log):
    letters = [*filter(str.isalpha, map(chr, range(0x2D30))), "ﬁ", "Ａ", "½", "-"]
    cases = [
        (f"A {spelling}\u0301yz", containing(f"a {letter}YZ"), trigrams(f"a {letter}YZ"))
        for letter in letters
        if unaccented_name(letter) < "\u0530"  # Latin, Greek and Cyrillic
        for spelling in {letter, letter.upper(), unaccented_name(letter)}
    ]
    matched = [(name, runs) for name, pattern, runs in cases if re.search(pattern, name)]
    query = "SELECT trigrams_of(name) FROM unnest(%s::text[]) name"
    stored = log.connection.execute(query, [[name for name, _ in matched]])
    assert [name for (name, runs), (own,) in zip(matched, stored, strict=True) if not set(runs) <= set(own)] == []
    assert sum(bool(runs) for _, runs in matched) > 1000
    assert (trigrams("Ёвто"), trigrams("Σάσα")) == (["вто", "евт"], ["ασα", "σασ"])


def test_a_search_with_many_matches_lists_the_newest(log, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FOUND", 3)
    games = [log.start(players=["Ana", name]).save().id for name in ("Bo", "Cyrus", "Di")]
    admin = Caller("admin", "admin", app=ADMIN_APP)

    async def found(text):
        database = Database(log.url, 1)
        await database.open()
        try:
            page = await listing.list_games(database, None, admin, listing.GameFilter(q=text, limit=2))
        finally:
            await database.close()
        return [game.id for game in page.games]

    assert (asyncio.run(found("ana")), asyncio.run(found("cyr"))) == ([games[2], games[1]], [games[1]])


def test_every_tag_wants_all_of_them(app):
    both = app.new_game(tags=["night", "round-1"])
    one = app.new_game(tags=["night"])
    for game in (both, one):
        ok(game.command(game.seats[0], "resign"))
    assert listed(app, every_tag=["night", "round-1"]) == [both.id]
    assert listed(app, every_tag="night") == [one.id, both.id]
    assert ok(app.get(LENGTH, every_tag=["night", "round-1"], fresh="true"))["games"] == 1


def test_an_evening_game_falls_on_its_local_day_in_the_list_and_in_statistics(app):
    game = script().entered(app, -1)
    enter(game, [script().bodies[-1] | {"played_at": CHICAGO_EVENING}])
    end = game.view()["version"]
    ok(game.command(game.referee, "adjustments", seat=0, points=50, reason="a test"))
    game.undo(end - 1)
    game.undo(end + 1)
    for day, zone, found in (
        ("2025-11-30", "america/chicago", 1),
        ("2025-12-01", "America/Chicago", 0),
        ("2025-11-30", "UTC", 0),
        ("2025-12-01", "", 1),
    ):
        period = {"from": day, "to": day, "tz": zone}
        assert len(listed(app, **period)) == ok(app.get(LENGTH, fresh="true", **period))["games"] == found, period
    assert listed(app, **{"from": "2025-11-30 21:30", "to": "2025-11-30T21:31", "tz": "America/Chicago"}) == [game.id]
    assert ok(app.get(LENGTH, by="month", tz="America/Chicago"))["rows"][0]["month"] == "2025-11"
    assert ok(app.get(LENGTH, by="month"))["rows"][0]["month"] == "2025-12"


@pytest.mark.parametrize("path", ["/v1/games", LENGTH])
@pytest.mark.parametrize(
    ("name", "value"), [("tz", "Chicago"), ("tz", "../UTC"), ("from", "May"), ("to", "9999-12-31")]
)
def test_a_bad_zone_or_date_is_named(app, path, name, value):
    response = app.get(path, **{name: value})
    assert refused(response) == (400, "invalid_field")
    assert f"`{name}`" in response.json()["detail"]


def test_duckdb_knows_every_zone_that_is_taken():
    taken = [str(zone_named(name)) for name in available_timezones() if not name.endswith(("Factory", "localtime"))]
    known = (
        duckdb.connect().execute("SELECT count(timezone(zone, now())) FROM unnest(?) given (zone)", [taken]).fetchone()
    )
    assert known == (len(taken),)
