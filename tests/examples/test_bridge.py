"""The example package, installed beside a real server. Its rules are tested in its own folder."""

import ast
import json
import subprocess
import sys

import pytest

from tests.support.packages import install
from tests.support.postgres import fresh_database
from tests.support.server import ROOT, ok, running_server, tablelog
from tests.web.conftest import chromium, visit  # noqa: F401
from tests.web.console import Forms, piece, play, reaches, text_of

EXAMPLE = ROOT / "docs/examples/bridge"
PHONE = {"width": 390, "height": 720}
HANDS = [
    [rank + suit for rank in ["A", "K", "Q", "J", "10", "9", "8", "7", "6", "5", "4", "3", "2"]] for suit in "SHDC"
]
BOARD = {
    "players": ["north", "east", "south", "west"],
    "dealer": 3,
    "vulnerable": "ns",
    "hands": HANDS,
    "calls": ["P", "7S", "X", "P", "P", "P"],
    "cards": ["AH", "2D", "2C", "2S"],
    "claim": 13,
    "score_ns": 420 + 500 + 1500 + 50,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return install(EXAMPLE, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory, site):
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), site=site, bot_pace_s=0) as running:
        yield running


def test_the_example_and_the_template_import_tablelog_game_alone():
    paths = [*(EXAMPLE / "tablelog_bridge").glob("*.py"), ROOT / "service/cli/game_template/game.py"]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    allowed = {*sys.stdlib_module_names, "msgspec", "tablelog_bridge"}
    assert {module for module in modules if module.partition(".")[0] not in allowed} == {"tablelog.game"}


def test_it_passes_the_checks(site):
    checked = tablelog("games", "check", "bridge", site=site)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_converted_boards_are_imported_or_refused_at_their_move_and_verify(app, site, tmp_path):
    other_board = BOARD | {"dealer": 0, "vulnerable": "none", "calls": ["4S", "P", "P", "P"], "score_ns": 510}
    boards = [BOARD, other_board, BOARD | {"cards": ["AH", "2C"]}, BOARD | {"claim": 12}]
    script = [sys.executable, EXAMPLE / "scripts/boards_to_imports.py"]
    lines = subprocess.run(script, input="\n".join(map(json.dumps, boards)).encode(), capture_output=True, check=True)
    first, _, wrong_card, wrong_score = ok(app.post("/v1/imports", lines.stdout))["games"]
    assert (wrong_card["code"], wrong_card["index"]) == ("card_not_held", 4 + 6 + 1)
    assert wrong_score["code"] == "result_differs"
    assert ok(app.get(f"/v1/games/{first['id']}"))["scores"] == [2470, -2470, 2470, -2470]

    (tmp_path / "board.jsonl").write_bytes(app.get(f"/v1/games/{first['id']}/record").content)
    verified = tablelog("verify", tmp_path / "board.jsonl", site=site)
    assert verified.returncode == 0, verified.stdout + verified.stderr

    review = ok(app.get(f"/v1/games/{first['id']}/review"))
    assert review["start"] == [0.5] * 4
    assert all(abs(event["play"][0]) < 0.02 for event in review["events"][:5])  # the deal is luck
    assert review["notes"][-1] == "The model could judge no move of this game, so none is counted as a mistake."

    rows = ok(app.get("/v1/stats/bridge/card-impact", by="suit", fresh="true"))["rows"]
    assert sorted(row["suit"] for row in rows) == ["clubs", "diamonds", "hearts", "spades"]  # whatever the dealer


def test_the_dealers_side_wins_about_half_of_an_experiments_deals(site):
    arguments = "experiment bridge --a-option vulnerable=both --games 100 --seed 1 --format json"
    wins = json.loads(tablelog(*arguments.split(), site=site).stdout)["rows"][0]
    assert (wins["measure"], wins["a"]) == ("first_mover_wins", pytest.approx(0.5, abs=0.15))  # three standard errors


def test_the_rules_page_is_served(server, app):
    assert "Harold Vanderbilt" in text_of(Forms(server, app).http.get("/rules/bridge").text)


def test_declarer_bids_and_plays_both_hands_on_a_phone(visit, app):  # noqa: F811
    game = app.new_game(
        "bridge", ["Ana", *({"id": name, "name": name, "bot": "greedy"} for name in ("Bo", "Cy", "Di"))]
    )
    page = visit(game.seats[0], PHONE)
    reaches(page, 1)
    for key in ("level:7", "strain:N"):
        assert min(piece(page, key).bounding_box()[side] for side in ("width", "height")) >= 44
    wanted = {"type": "call", "call": "7N"}
    play(page, lambda moves: next(each for each in moves if each["move"] == wanted), 1)
    made = play(page, lambda moves: moves[0], 4)
    facts = [fact for event in game.events() for fact in event["facts"] if fact["type"] == "card_played"]
    played_from = {fact["card"]: fact["seat"] for fact in facts}
    assert sorted(played_from[move["card"]] for move in made) == [0, 0, 2, 2]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
