"""A new game edits the registry alone. Its files, in `fifth_game/`, are dropped into a copy of the source."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.server import ROOT, ok
from tests.web.console import offered, play, reaches

FILES = Path(__file__).with_name("fifth_game")
LAYERS = ("domain", "projections", "service", "sql")


def add_dare(tree, layers):
    """Copy the source to `tree`, with the game's files for these layers and its entry in the registry."""
    no_bytecode = shutil.ignore_patterns("__pycache__")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, tree / layer, ignore=no_bytecode)

    def add(source, target):
        assert not Path(target).exists(), f"{target} is a shared file"
        shutil.copy(source, target)

    for layer in layers:
        shutil.copytree(FILES / layer, tree / layer, ignore=no_bytecode, copy_function=add, dirs_exist_ok=True)
    registry = tree / "domain" / "registry.py"
    text = registry.read_text().replace("from domain.", "from domain.dare.game import Dare\nfrom domain.", 1)
    registry.write_text(text.replace("\n]\n", "\n    Dare,\n]\n"))


@pytest.fixture
def serve_with_dare(start_server, tmp_path):
    def serve(layers):
        add_dare(tmp_path, layers)
        return start_server(checkout=tmp_path, bot_pace_s=0)

    return serve


def start_in_console(visit, server):
    page = visit()
    page.goto(f"{server.url}/open#{server.admin.credential}", wait_until="commit")
    page.click("text=Start a game")
    page.click("text=Dare")
    page.click("text=Start Dare")
    page.click("#go")
    reaches(page, 1)
    return page


def test_a_fifth_game_has_its_own_statistics_die_places_taps_table_and_style(visit, serve_with_dare):
    server = serve_with_dare(LAYERS)
    app = server.admin.new_key("app")
    game = app.new_game("dare", [{"id": name, "name": name} for name in ("ana", "bo", "cy")], "table")
    for seat, hand in enumerate(("AH 2H 3H", "4S 5S 6S", "7C 8C 9C")):
        ok(game.move(seat, {"type": "reveal", "cards": hand.split()}))
    stakes = [(0, "AH", 6), (1, "4S", 2), (2, "7C", 3), (0, "2H", 1), (1, "5S", 2), (2, "8C", 3), (1, "6S", 2)]
    for seat, card, face in [*stakes, (2, "9C", 3)]:
        ok(game.move(seat, {"type": "stake", "card": card}))
        ok(game.move(seat, {"type": "roll", "value": face}))
    assert (game.view()["scores"], game.view()["winners"]) == ([12, 6, 9], [2])

    def rows(statistic, **parameters):
        return ok(app.get(f"/v1/stats/dare/{statistic}", fresh="true", **parameters))["rows"]

    assert [(row["stakes"], row["points"], row["mean_points"]) for row in rows("stakes")] == [(8, 27, 27 / 8)]
    assert {row["face"]: row["times"] for row in rows("dice-fairness")} == {1: 1, 2: 3, 3: 3, 4: 0, 5: 0, 6: 1}
    # Ana has the most points, but went out, so she is last.
    ahead = {(row["player"], row["opponent"]) for row in rows("head-to-head") if row["ahead"]}
    assert ahead == {("cy", "bo"), ("cy", "ana"), ("bo", "ana")}
    listed = ok(app.get("/v1/stats"))["statistics"]
    assert [each["game"] for each in listed if each["name"] == "stakes"] == ["dare"]

    page = start_in_console(visit, server)
    expect(page.locator("#board .die-tray")).to_have_css("border-top-style", "dotted")
    moves = offered(page)
    assert moves
    assert [move["taps"] for move in moves] == [[f"hand:{move['move']['card']}", "die"] for move in moves]
    assert play(page, lambda moves: moves[0])
    expect(page.locator(".badge.finished")).to_be_visible()
    page.close()


def test_a_fifth_game_needs_no_file_outside_its_folder(visit, serve_with_dare):
    server = serve_with_dare(["domain"])
    page = start_in_console(visit, server)
    assert play(page, lambda moves: moves[0])
    expect(page.locator("#board")).to_contain_text("Points")
    page.close()
    assert ok(server.admin.get("/v1/stats/dare/game-length", fresh="true"))["games"] == 1
