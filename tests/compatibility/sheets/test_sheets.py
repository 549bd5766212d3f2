"""Sheets and names as 0.1.0 stored them. If one of these fails, mend the product, not the files."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support.postgres import fresh_database
from tests.support.server import Game, ok, running_server, tablelog
from tests.support.sheets import csv_sheet, walkover

FROZEN = json.loads(gzip.decompress(Path(__file__).with_name("0.1.0.json.gz").read_bytes()))
SHEETS = {what: sheet["latin-1"].encode("latin-1") for what, sheet in FROZEN["sheets"].items()}


@pytest.fixture(scope="module")
def app(cluster, tmp_path_factory):
    url, folder = fresh_database(cluster), tmp_path_factory.mktemp("data")
    restored = tablelog("restore", Path(__file__).with_name("0.1.0.backup"), database_url=url, data_dir=folder)
    assert restored.returncode == 0, restored.stderr
    with running_server(url, folder) as server:
        yield server.client(FROZEN["key"])


@pytest.mark.parametrize("what", SHEETS)
def test_a_sheet_that_it_stored_is_not_stored_again(app, what):
    again = ok(app.post("/v1/records", SHEETS[what]))
    assert (again["created"], again["id"]) == (False, FROZEN["sheets"][what]["id"])
    misread = what in ("singular labels", "a date that is a title", "garbled", "numbered players")
    assert any("An earlier release" in note for note in again["notes"]) == misread


def test_the_walkover_that_it_lost_is_now_a_game(app):
    assert ok(app.post("/v1/records", walkover("tags,week-5", played_at="2026-04-01T19:00:00Z")))["created"]


def test_a_sheet_that_it_garbled_can_be_sent_with_its_encoding(app):
    imported = ok(app.post("/v1/records", SHEETS["garbled"], encoding="windows-1251"))
    assert [player["name"] for player in Game(app, imported).view()["players"]] == ["Иван", "Ольга"]


def test_a_mended_sheet_is_a_duplicate_of_the_game_that_it_stored(app):
    mended = ok(app.post("/v1/records", csv_sheet(players="Anna,Zoë").encode()))
    assert mended["duplicate_of"] == FROZEN["sheets"]["whole"]["id"]


def test_a_player_whom_it_stored_untrimmed_keeps_their_id_and_their_games(app):
    game = app.new_game(players=["Bo ", "Zoe\u0308"])
    assert [(each["id"], each["name"]) for each in game.view()["players"]] == [("Bo ", "Bo"), ("Zoe\u0308", "Zoë")]
    listed = ok(app.get("/v1/games", player="Bo "))["games"]
    assert [each["id"] for each in listed] == [game.id, FROZEN["sheets"]["untidy names"]["id"]]
    assert ok(app.request("DELETE", "/v1/players/Bo%20", params={"dry_run": True}))["games"] == 2
