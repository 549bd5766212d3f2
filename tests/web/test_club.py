"""Results, players and standings in the console."""

import re

from playwright.sync_api import expect

from tests.support.server import ok
from tests.support.sheets import walkover
from tests.web.console import PHONE, Forms, confirm, text_of

SAMS = [{"id": "u1", "name": "Sam"}, {"id": "u2", "name": "Sam"}]
BY_SCRIPT = {"X-Console": "1"}


def tap(page, selector):
    page.wait_for_selector("#tap-shield", state="hidden")
    page.tap(selector)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_organiser_goes_from_results_to_a_shared_table_on_a_phone(visit, app):
    app.new_game(players=SAMS)
    page = visit(app, PHONE)
    page.goto("/results?game=immunity")
    for name, text in {"name-0": "sam", "score-0": "9", "name-1": "<b>Bo</b> Lind", "score-1": "-2"}.items():
        page.fill(f"[name={name}]", text)
    page.fill("#one-result [name=tags]", "#night")
    tap(page, "#one-result button")
    page.check("#confirm [value='Sam [u2]']")
    tap(page, "#confirm button")
    expect(page.locator("#notice")).to_have_text("Entered: Sam won. New here: <b>Bo</b> Lind.")

    file = b"Game;Player 1;Score 1;Player 2;Score 2\nImmunity;Sam;1;<b>Bo</b> L.;5\n"
    page.set_input_files("[name=file]", {"name": "r.csv", "mimeType": "text/csv", "buffer": file})
    tap(page, "#results-file button")  # the night's tag is still filled in
    page.check("#confirm [value=u1]")
    tap(page, "#confirm button")
    expect(page.locator("#confirm")).to_contain_text("check the spelling: <b>Bo</b> L.")
    assert len(ok(app.get("/v1/games", tag="night"))["games"]) == 1
    tap(page, "#confirm button")
    expect(page.locator("#notice")).to_have_text("Entered 1 result.")

    page.goto("/players?q=bo")
    tap(page, "#players a")
    tap(page, "#doubles button:has-text('Lind')")
    page.wait_for_selector("#tap-shield", state="hidden")
    assert "who then has 2 games" in confirm(page)
    expect(page.locator("#form")).to_contain_text("Won 1 of the last 2")
    assert fits(page)

    page.goto("/standings")
    page.fill("#which [name=tag]", "#night")  # typed, and not yet shown
    tap(page, "#share button")
    expect(page.locator("#shared-scope")).to_have_text("It shows: All games tagged #night.")
    guest = visit(size=PHONE)
    guest.goto(page.input_value("#shared-link"), wait_until="commit")
    # Bo won and lost, 4 + 2. One Sam won, and the other lost.
    rows = [r"1\s*<b>Bo</b> Lind\s*6", r"2\s*Sam \[u2\]\s*4", r"3\s*Sam \[u1\]\s*2"]
    expect(guest.locator("#standings tbody tr")).to_have_text([*map(re.compile, rows)])
    assert fits(guest)
    ok(app.post("/v1/results", {"game": "immunity", "players": ["Yan", "Zoe"], "winners": [0], "tags": ["night"]}))
    expect(guest.locator("#standings tbody tr")).to_have_count(5)
    page.reload()
    tap(page, "#shares button")
    expect(page.locator("#notice")).to_have_text("That link no longer works.")
    expect(guest.locator("#live")).to_contain_text("only until it is revoked")
    assert guest.reload().status == 404


def test_the_form_takes_each_sort_of_result_once(server, app):
    browser = Forms(server, server.admin.new_key("referee", app=app.app))

    def enter(game, **fields):
        form = {"game": game, "nonce": "n", "name-0": "A", "name-2": "B"} | fields
        return browser.http.post("/results", data=form, headers=BY_SCRIPT).json()

    for _ in range(2):
        assert enter("immunowars", **{"place-2": "1"})["notice"].startswith("Entered: B won.")
    assert enter("immunomon", team="lost")["notice"] == "Entered: the team lost."
    evening = {"played_at": "2025-03-07", "tz": "Pacific/Auckland", "name-3": "C"}
    assert enter("domination", **evening, **{"place-0": "1", "place-2": "3", "place-3": "2"})["notice"]
    assert "missing for 'B'" in enter("immunity", **{"score-0": "3"})["detail"]
    assert enter("immunity", **{"score-1": "3"})["detail"] == "The name of player 2 must be filled in."
    games = ok(app.get("/v1/games"))["games"]
    assert [(each["game"], each["winners"]) for each in games] == [
        ("domination", [0]),
        ("immunomon", []),
        ("immunowars", [1]),
    ]
    assert games[0]["dated_at"].startswith("2025-03-06T23:00")  # noon in Auckland
    for each in games:
        for tab in ("", "/log", "/disputes", "/manage", "/check"):
            assert browser.http.get(f"/games/{each['id']}{tab}").status_code == 200
    table = text_of(browser.http.get(f"/games/{games[2]['id']}").text)
    assert "Known by its result alone. 1. ★ B 2. A" in table
    assert "Undo last entry" not in table


def test_a_new_game_and_a_sheet_ask_which_namesake_is_meant(server, app):
    app.new_game(players=[*SAMS, {"id": "u3", "name": "Di"}])
    browser = Forms(server, server.admin.new_key("referee", app=app.app))
    form = {"game": "immunity", "nonce": "n", "dealing": "table", "plays-0": "person", "plays-1": "person"}
    form |= {"name-0": "DI", "name-1": "sam"}
    assert "Which sam?" in browser.http.post("/games/new", data=form).text
    links = browser.http.post("/games/new", data=form | {"name-1": "Sam [u2]"}, follow_redirects=True).text
    assert re.findall(r'id="link-(.*?)"', links) == ["referee", "spectator"]
    sheet = {"file": ("s.csv", walkover(players="Sam,Di"))}
    assert "Which Sam?" in browser.http.post("/import", files=sheet).text
    assert "was imported" in browser.http.post("/import", files=sheet, data={"which-0": "u1", "confirmed": "yes"}).text
    seated = [[player["id"] for player in each["players"]] for each in ok(app.get("/v1/games"))["games"]]
    assert seated[:2] == [["u1", "u3"], ["u3", "u2"]]


def test_a_player_is_renamed_merged_by_a_typed_name_and_parted_again(server, app):
    odd = "../a?b#c"
    app.new_game(players=[{"id": odd, "name": "Al"}, "Cy"]), app.new_game(players=["Alan", "Cy"])
    browser = Forms(server, app)

    def do(action, player=odd, **form):
        return browser.http.post(f"/players/{action}", params={"id": player}, data=form, headers=BY_SCRIPT).json()

    assert do("rename", name="Ali")["notice"] == "The name is now Ali."
    assert "sat at one table" in do("merge", **{"name-0": "cy"})["detail"]
    assert "'Zed' is not" in do("merge", **{"name-0": "Zed"})["detail"]
    assert do("merge", confirmed="yes", **{"name-0": "alan"})["notice"] == "Ali was merged into Alan."
    assert "Alan 2 games" in text_of(browser.http.get("/players/show", params={"id": odd}).text)
    assert do("unmerge")["notice"] == "Ali is a player apart again, with 1 game."


def test_the_preview_of_an_adjusted_result_shows_its_scores_and_not_an_unplayed_tables_hp(server, app):
    result = ok(app.post("/v1/results", {"game": "immunowars", "players": ["Ana", "Bo"], "scores": [3, 5]}))
    browser = Forms(server, app)
    browser.home = f"/games/{result['id']}?as=key"
    shown = text_of(browser.preview("adjustment", seen=2, seat=0, points=4, reason="Miscounted").text)
    assert "Ana 3 7 Bo 5 5" in shown
    assert "This changes the winner from Bo to Ana." in shown
