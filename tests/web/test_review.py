"""A game's review in the console."""

import html
import re

import pytest
from playwright.sync_api import expect

from service.web.chance_words import chance, points
from tests.support.reviews import review_of
from tests.support.server import ok
from tests.web.console import PHONE, Forms, text_of

LEARNT = "learnt from simulated play"


@pytest.fixture(scope="module")
def game(server):
    """Both seats always make their last legal move, which is far from their best."""
    game = server.admin.new_key("app").new_game(players=["Ana", "<b>Bo"], options={"rounds": 1})
    game.play(choose=lambda legal: legal[-1])
    return game


def test_a_phone_goes_from_the_table_to_a_mistake_beside_its_better_move(game, visit):
    page = visit(game.seats[0], PHONE)
    page.tap("#to-review")
    expect(page.locator("#summary")).to_contain_text("mistake")
    expect(page.locator("#review")).to_contain_text(LEARNT)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    worst = max(review_of(game)["events"], key=lambda each: each["loss"])
    page.tap("#mistakes a >> nth=0")
    expect(page.locator("#review h2").first).to_have_text(f"Version {worst['version']}")
    expect(page.locator("#review .mistake")).to_contain_text(f"{worst['loss']:.0%} of a win")
    expect(page.locator("#line")).to_have_count(int(len(worst["line"]) > 1))
    if "card" in worst["best"]:
        expect(page.locator(f"#better .ringed[data-key$=':{worst['best']['card']}']")).to_have_count(1)


def test_the_chart_and_the_log_show_the_review(game, server):
    review, browser = review_of(game), Forms(server, game.spectator)
    table, log = browser.page(v=5), browser.page("/log")
    assert "chance-chart" in table
    assert f"Ana {chance(review['events'][4]['win_chance'][0])}" in text_of(table)
    assert len(re.findall("Mistake: |Blunder: ", log)) == sum(
        each["judgement"] in ("mistake", "blunder") for each in review["events"][:200]
    )
    shown = text_of(browser.page("/review"))
    assert re.search(rf"Skill out of 100: .*Ana {points(review['seats'][0]['skill'])}\b", shown)
    longest = max(review["events"], key=lambda each: len(each["line"]) * (each["loss"] >= 0.04))
    [then] = re.findall('id="line">Then: (.*)</p>', browser.page("/review", v=longest["version"]))
    moves = [move["type"].split("_")[0] for move in longest["line"][1:]]
    begun = [label.split()[0].lower() for label in html.unescape(then).split("; ")]
    assert begun == moves[:5] + ["and"] * (len(moves) > 5)
    for page in (table, log, browser.page("/review")):
        assert (LEARNT in page, "<b>Bo" in page) == (True, False)


@pytest.mark.parametrize(("kind", "players", "named"), [("domination", 3, "Ana"), ("immunomon", 2, "The team")])
def test_a_game_that_was_cut_short_has_every_page(app, server, kind, players, named):
    winners = range(players)
    while len(winners) == players:  # a tie of all moves nobody's chance, and so is no turning point
        game = app.new_game(kind, players)  # a team that does nothing can have lost after 12 moves
        game.play(6 if kind == "immunomon" else 12, choose=lambda legal: legal[-1])
        winners = ok(game.command(game.referee, "finish", reason="Closing time"))["view"]["winners"]
    review, browser = review_of(game), Forms(server, game.seats[0])
    page = text_of(browser.page("/review"))
    assert re.search(rf"Chance of winning .* {named} .*{LEARNT}", page)
    assert re.search(r"The referee called time\.[^◆]*◆ [^◆]* by no move", page)
    for each in review["events"]:
        if each["judgement"] in ("mistake", "blunder"):
            assert "Better:" in browser.page("/review", v=each["version"])
    assert "chance-chart" in browser.page()
    ok(game.command(game.referee, "void", reason="Wrong pack"))
    review_of(game)
    assert "The game has no result." in browser.page("/review")


def test_a_game_in_play_shows_a_chance_only_in_the_referees_preview(app, server):
    game = app.new_game("immunowars")
    game.play(2)
    undo = {"seen": 3, "to_version": 1, "reason": "a slip"}
    seat, referee = Forms(server, game.seats[0]), Forms(server, game.referee)
    for page in (seat.page(), seat.page("/review"), referee.page("/review"), seat.preview("undo", **undo).text):
        assert "Chance of winning" not in page
    assert ok(game.referee.get(f"{game.path}/looks"))["looks"] == []
    shown = text_of(referee.preview("undo", **undo).text)
    assert re.search(rf"Chance of winning Now After Ana \d+% \d+% Bo \d+% \d+% .*{LEARNT}.* logged as a look", shown)


def test_only_a_result_is_called_certain():
    assert list(map(chance, (0, 0.005, 0.006, 0.994, 0.995, 1))) == ["0%", "<1%", "1%", "99%", ">99%", "100%"]
    assert [points(each, signed=True) for each in (-0.001, 0.126, -0.5)] == ["0", "+13", "−50"]
