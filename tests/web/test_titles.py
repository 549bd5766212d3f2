"""Titles and amendments in the console."""

from playwright.sync_api import expect

from tests.support.server import ok
from tests.web.console import PHONE, Forms, confirm, text_of
from tests.web.test_club import BY_SCRIPT, fits, tap


def test_a_title_is_named_and_its_result_entered_and_amended_on_a_phone(visit, app):
    page = visit(app, PHONE)
    page.goto("/results")
    tap(page, "#name-a-title summary")
    page.fill("#new-title [name=title]", "Orchard <Run>")
    tap(page, "#new-title button")
    expect(page.locator("#one-result h2")).to_have_text("Orchard <Run>")
    page.check("#show-marks")
    for name, text in {
        "name-0": "Ana",
        "score-0": "2300000.5",
        "name-1": "Bo",
        "score-1": "12",
        "score-2": "7",
    }.items():
        page.fill(f"#one-result [name={name}]", text)
    page.check("[name=guest-2]")
    assert fits(page)
    tap(page, "#one-result button")
    expect(page.locator("#notice")).to_contain_text("Entered: Ana won.")

    [game] = ok(app.get("/v1/games"))["games"]
    page.goto(f"/games/{game['id']}/manage")
    page.check("[name=disqualified-0]")
    page.fill("#result [name=reason]", "Marked cards")
    assert fits(page)
    tap(page, "#result button")
    assert "changes the winner from Ana to Bo" in confirm(page)
    expect(page.locator("#notice")).to_contain_text("Ana 2300000.5 (disqualified)")


def test_every_page_that_shows_a_title_or_a_bye_opens(server, app):
    console = Forms(server, app).http
    ok(console.post("/results/title", data={"title": "Golf & Co", "wins": "low"}, headers=BY_SCRIPT))
    typed = {"name-0": "A", "score-0": "70.5", "side-0": "x", "name-1": "B", "side-1": "X", "name-2": "C"}
    for form in (typed | {"unfinished-2": "yes", "blanks": "yes"}, {"name-0": "D", "bye": "yes"}):
        ok(console.post("/results", data=form | {"game": "golf-co", "nonce": "n"}, headers=BY_SCRIPT))
    bye, game = (f"/games/{each['id']}" for each in ok(app.get("/v1/games"))["games"])
    shown = {
        "/?game=golf-co": "A 70.5",
        "/players/show?id=A": "Head to head in Golf & Co",
        "/standings?game=golf-co": "Golf & Co # Player",
        "/results?game=golf-co&rows=100": "The lowest score wins",
        "/stats?game=golf-co": "Player strength",
        **{f"/stats/golf-co/{each}?fresh=true": "Golf & Co" for each in ("strength", "head-to-head", "player-history")},
        game: "A 70.5 With B",
        bye: "A bye.",
        **{each + page: "Golf & Co" for each in (game, bye) for page in ("?v=1", "/log", "/disputes", "/manage")},
    }
    for path, words in shown.items():
        page = console.get(path)
        assert (page.status_code, words in text_of(page.text)) == (200, True), path
    for each in (game, bye):
        for page in ("review", "links", "cards", "waiver", "rematch", "audit"):
            assert console.get(f"{each}/{page}").status_code < 500, page


def test_a_referee_closes_a_table_game_and_then_amends_its_places(server, app):
    game = app.new_game("immunowars", players=3, dealing="table")
    console, places = Forms(server, game.referee), {"place-0": 2, "place-1": 1, "place-2": 3, "reason": "On paper"}
    assert "Close with the result on paper" in console.page("/manage")
    assert "This ends the game, and Bo will have won" in text_of(console.preview("result", seen=1, **places).text)
    ok(console.do("result", seen=1, **places))
    assert "Take the ending back" in console.page("/manage")
    ok(console.do("result", seen=2, **places | {"place-0": 1, "place-1": 2}))
    assert game.view()["winners"] == [0]
