"""Card sets through the real server and the command line."""

import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from uuid import uuid4

import pytest
from click.testing import CliRunner

from service.cli.cards import cards
from tests.support.server import ok, refused, tablelog

SETS = "/v1/card-sets"
CELL = {"id": "nk", "name": "Killer", "type": "cell", "decks": ["own"], "attack": 500, "hp": 1, "enters_untapped": True}
GERM = {"id": "flu", "name": "Flu", "type": "pathogen", "attack": 100, "hp": 500}


@pytest.fixture
def mine():
    return {"game": "immunomon", "name": f"set-{uuid4().hex}", "version": 1, "cards": [CELL, GERM]}


def version(card_set, number, *others):
    return card_set | {"version": number, "cards": [*others, GERM]}


def test_a_set_is_stored_listed_and_fetched_by_name_version_or_hash(app, mine):
    response = app.post(SETS, mine)
    content_hash = sha256(json.dumps(mine, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    assert (response.status_code, response.json()["hash"], response.json()["cards"]) == (201, content_hash, 2)
    second = version(mine, 2, CELL | {"attack": 1})
    ok(app.post(SETS, second))
    name = mine["name"]
    assert [ok(app.get(f"{SETS}/{each}")) for each in (f"{name}@1", content_hash, name)] == [mine, mine, second]
    page = ok(app.get(SETS, name=name, limit=1))
    assert (page["card_sets"][0]["hash"], page["next"]) == (content_hash, f"{name}@1")
    page = ok(app.get(SETS, name=name, after=page["next"]))
    assert ([each["version"] for each in page["card_sets"]], page["next"]) == ([2], None)
    assert ok(app.get(SETS, name=name, game="immunowars"))["card_sets"] == []
    for missing in (f"{name}@3", f"{name}@x", "0" * 64):
        assert refused(app.get(f"{SETS}/{missing}")) == (404, "card_set_not_found")


@pytest.mark.parametrize("form", ["json", "toml", "csv"])
@pytest.mark.parametrize("game", ["immunomon", "immunowars"])
def test_a_starter_set_downloads_in_each_format_and_can_begin_a_set_of_ones_own(app, mine, game, form):
    [listed] = ok(app.get(SETS, name=f"{game}-starter", limit=1))["card_sets"]
    file = app.get(f"{SETS}/{game}-starter@1", format=form)
    assert form in file.headers["content-type"]
    assert ok(app.post(SETS, file.content))["hash"] == listed["hash"]
    assert ok(app.post(SETS, file.content, name=mine["name"]))["name"] == mine["name"]
    accepting = app.request("GET", f"{SETS}/{game}-starter@1", {"Accept": file.headers["content-type"]})
    assert accepting.content == file.content


def test_a_version_never_changes(app, mine):
    assert ok(app.post(SETS, mine)) == ok(app.post(SETS, mine))
    assert refused(app.post(SETS, version(mine, 1, CELL | {"hp": 2}))) == (409, "card_set_exists")
    assert ok(app.get(f"{SETS}/{mine['name']}")) == mine


def test_of_racing_uploads_of_one_version_exactly_one_is_stored(app, mine):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda hp: app.post(SETS, version(mine, 1, CELL | {"hp": hp})), range(1, 7)))
    assert sorted(answer.status_code for answer in answers) == [201] + [409] * 5


def test_a_name_keeps_its_game_and_its_owner(server, app, mine):
    ok(app.post(SETS, mine))
    other_game = app.get(f"{SETS}/immunowars-starter@1").content
    assert refused(app.post(SETS, other_game, name=mine["name"], version=2)) == (409, "card_set_game_changed")
    assert refused(server.admin.new_key("app").post(SETS, mine, version=2)) == (409, "card_set_name_taken")
    assert refused(app.post(SETS, other_game, version=2)) == (409, "card_set_name_taken")
    ok(server.admin.post(SETS, mine, version=2))
    ok(app.post(SETS, mine, version=3))


@pytest.mark.parametrize(
    ("card", "field"),
    [
        (CELL | {"type": "organ"}, "type"),
        (CELL | {"id": "killer"}, "id"),
        (CELL | {"name": "Helper", "attack": 1}, "name"),
        (CELL | {"name": "Natural Killer", "copies": 2}, None),
        (CELL | {"attack": 1}, None),
    ],
)
def test_an_id_keeps_meaning_the_same_card_even_after_a_version_without_it(app, mine, card, field):
    ok(app.post(SETS, mine))
    ok(app.post(SETS, version(mine, 2, CELL | {"id": "other", "name": "Other"})))
    answer = app.post(SETS, version(mine, 3, card))
    if field is None:
        assert answer.status_code == 201
    else:
        assert refused(answer) == (409, "card_id_changed")
        assert answer.json()["detail"].startswith(f"Card `{card['id']}`, field `{field}`")


def test_a_dry_run_and_a_refusal_store_nothing_and_use_up_no_key(app, mine):
    assert app.post(SETS, mine, "k", dry_run="true").status_code == 200
    assert refused(app.post(SETS, version(mine, 1), "k")) == (422, "invalid_card_set")
    assert ok(app.get(SETS, name=mine["name"]))["card_sets"] == []
    assert ok(app.post(SETS, mine, "k")) == ok(app.post(SETS, mine, "k"))
    assert refused(app.post(SETS, mine, "k", version=2)) == (422, "idempotency_key_reused")


def test_a_bad_file_is_a_problem_with_its_row(app):
    answer = app.post(SETS, b"id;name;type;hp\nflu;Flu;pathogen;many\n", game="immunomon", name="x", version=1)
    assert (refused(answer), answer.json()["row"]) == ((400, "invalid_field"), 2)
    assert refused(app.post(SETS, b" " * (2**20 + 1))) == (413, "body_too_large")
    assert refused(app.get(SETS, after="x")) == (400, "invalid_field")


def test_who_may_upload_list_and_fetch(server, app, mine):
    ok(app.post(SETS, mine))
    path, analyst = f"{SETS}/{mine['name']}@1", server.admin.new_key("analyst")
    game = app.new_game("immunomon", card_set=mine["name"])
    assert ok(game.spectator.get(path)) == ok(analyst.get(path)) == mine
    assert refused(server.client(None).get(path)) == (401, "unauthorized")
    for answer in (analyst.post(SETS, mine), game.referee.get(SETS), game.seats[0].get(f"{SETS}/immunomon-starter")):
        assert refused(answer) == (403, "forbidden")


def test_a_game_pins_its_set_and_its_record_takes_it_to_an_empty_server(app, mine, start_server, tmp_path):
    pin = {field: value for field, value in ok(app.post(SETS, mine)).items() if field in ("name", "version", "hash")}
    game = app.new_game("immunomon", 1, card_set=mine["name"], options={"pathogen_numbers": []})
    ok(app.post(SETS, version(mine, 2, CELL | {"attack": 1})))
    game.play(5)  # a deck, a number, the cell, the offensive, and an attack of 500 on 500 HP
    view = game.view()
    assert (view["card_set"], view["winners"]) == (pin, [0])

    elsewhere = start_server()
    imported = ok(elsewhere.admin.post("/v1/records", game.record()))
    assert ok(elsewhere.admin.get(f"/v1/games/{imported['id']}"))["table"] == view["table"]
    assert ok(elsewhere.admin.get(f"{SETS}/{pin['hash']}")) == mine
    assert ok(elsewhere.admin.get(SETS, name=mine["name"]))["card_sets"] == []

    (tmp_path / "mine.json").write_text(json.dumps(mine))
    assert pin["hash"] in elsewhere.run("cards", "add", tmp_path / "mine.json").stdout
    assert ok(elsewhere.admin.get(f"{SETS}/{mine['name']}@1")) == mine


def test_cards_check_needs_no_server(tmp_path):
    nowhere = tmp_path / "data"
    sheet = CliRunner().invoke(cards, ["starter", "immunomon", "--format", "csv"]).stdout
    (good := tmp_path / "good.csv").write_text(sheet, "utf-8")
    (bad := tmp_path / "bad.csv").write_text(sheet.replace("draw 1", "draw 11"), "utf-8")
    passed = tablelog("cards", "check", good, data_dir=nowhere)
    failed = CliRunner().invoke(cards, ["check", str(bad)])
    assert (passed.returncode, failed.exit_code, nowhere.exists()) == (0, 1, False)
    assert passed.stdout.startswith("OK. immunomon-starter@1 for Immunomon")
    assert "Row 10: Card `bone-marrow`, field `each_turn[0].count`: it must be from 1 to 10." in failed.stderr


def test_immunomons_hard_rules_hold_over_http(app):
    game = app.new_game("immunomon", 3)

    def agree(answer, *seats):
        for seat in seats:
            ok(game.command(game.seats[seat], f"proposals/{ok(answer)['proposal']}/votes", accept=True))

    agree(game.command(game.seats[0], "house-rules", changes={"difficulty": "easy"}), 1, 2)
    agree(game.command(game.referee, "removals", seat=2, reason="kept insulting Bo"), 0, 1)
    view = game.view()
    assert (view["options"]["hp"], view["left"], view["to_act"]) == (10_000, [2], [0, 1])
    assert "kept insulting Bo" in json.dumps(game.events(game.referee))
