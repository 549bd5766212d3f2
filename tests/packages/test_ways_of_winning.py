"""A partnership game that the lowest score wins, through a server and the command line."""

import json
from shutil import copy

import pytest

from tests.conformance import hearts
from tests.support.packages import register
from tests.support.postgres import fresh_database
from tests.support.reviews import review_of
from tests.support.server import ok, running_server, tablelog
from tests.web.console import Forms, text_of

GAME = "partnership-hearts"
NAMES = ["Ana", "Bo", "Cy", "Di"]


@pytest.fixture(scope="module")
def host(cluster, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    copy(hearts.__file__, site)
    register(site, "tablelog-hearts", {GAME: "hearts:PartnershipHearts"})
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("data"), site=site) as running:
        yield running


@pytest.fixture
def app(host):
    return host.admin.new_key("app")


def test_the_rules_say_how_it_is_won(app):
    rules = ok(app.get(f"/v1/rules/{GAME}"))
    assert (rules["lowest_score_wins"], rules["partnerships"]) == (True, [[0, 2], [1, 3]])


def test_a_side_wins_whole_in_the_review_and_the_console(host, app):
    game = app.new_game(GAME, NAMES)
    game.play()
    ok(game.command(game.referee, "adjustments", seat=0, points=30, reason="a revoke"))
    view, review = game.view(), review_of(game)
    assert view["winners"] == [1, 3]
    assert review["events"][-1]["win_chance"] == [0, 1, 0, 1]
    assert "This game has no model" in review["notes"][0]
    browser = Forms(host, game.spectator)
    table, summary = text_of(browser.page()), text_of(browser.page("/review"))
    assert "The lowest score wins. Ana and Cy are partners. Bo and Di are partners." in table
    assert f"Ana {view['scores'][0]} {round((view['scores'][0] + view['scores'][2]) / 2)} " in table
    assert ("Bo and Di won" in summary, "shared the win" in summary, "has no model" in summary) == (True, False, True)
    assert "Luck was about even" not in summary


def test_a_result_alone_is_a_win_for_both_partners(app):
    ok(app.post("/v1/results", {"game": GAME, "players": NAMES, "scores": [20, 6, 20, 6]}))
    assert ok(app.get("/v1/games"))["games"][0]["winners"] == [1, 3]


def test_a_sheet_may_name_one_partner_as_the_winner(app):
    sheet = f"game,{GAME}\nplayers,{','.join(NAMES)}\nwinners,Di\n\nseat,type\nAna,resign\n"
    assert ok(app.post("/v1/records", sheet.encode()))["winners"] == [1, 3]


def test_an_experiment_gives_each_partner_the_whole_win(host):
    run = tablelog("experiment", GAME, "--games", 40, "--seed", 1, "--cores", 1, "--format", "json", site=host.site)
    first_mover = json.loads(run.stdout)["rows"][0]
    # One of two sides wins about half of the games. Were a win split between partners, this would be a quarter.
    assert first_mover["measure"] == "first_mover_wins"
    assert 0.35 < first_mover["a"] < 0.75
