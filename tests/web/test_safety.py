"""Markup stays text, other sites' forms do nothing, and no token or hidden card gets out."""

import html
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from domain.registry import GAMES
from projections.shipped_sets import starter_set
from tests.support.server import ok
from tests.web.console import Forms, reaches, text_of

MARKUP = "<img src=x onerror=alert(1)>\"'{{7*7}}"
PAGES = ("", "/log", "/disputes", "/manage")


def test_a_name_or_a_reason_full_of_markup_stays_text(visit, app):
    game = app.new_game(players=[MARKUP, "</script><b id=x>"])
    game.play(1)
    ok(game.command(game.referee, "rulings", version=2, reason=MARKUP))
    ok(game.command(game.seats[0], "undo", to_version=1, reason=MARKUP))
    page = visit(app)
    for path in ("/", *(f"/games/{game.id}{name}" for name in PAGES)):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, #x").count() == 0


def test_the_policy_stops_a_script_that_did_get_in(visit, app):
    page = visit(app)
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None
    assert len(page.visitor.faults) == 1
    page.visitor.faults.clear()


def test_a_form_on_another_port_of_this_host_does_nothing(visit, app, server):
    game = app.new_game()
    action = f"{server.url}/games/{game.id}/do/pause?as=referee"

    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<form method=post action="{action}"><button name=seen value=1>Go</button>'.encode())

    page = visit(game.referee)
    with HTTPServer(("127.0.0.1", 0), OtherSite) as other:
        serving = threading.Thread(target=other.serve_forever, args=(0.05,))
        serving.start()
        try:
            page.goto(f"http://127.0.0.1:{other.server_port}/")
            with page.expect_request(action) as sent:
                page.click("button")
            assert "tablelog_referee" in sent.value.all_headers()["cookie"]  # so SameSite would not have helped
            expect(page.locator("main")).to_contain_text("not sent from one of the console")
        finally:
            page.close()
            other.shutdown()
            serving.join()
    assert game.view()["status"] == "playing"


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Origin": ""}, {"Sec-Fetch-Site": "same-site"}]
)
def test_a_form_must_show_where_it_came_from(server, app, headers):
    game = app.new_game()
    referee = Forms(server, game.referee)
    referee.http.headers.update(headers)
    assert referee.do("pause", seen=1).json()["code"] == "cross_site_form"
    assert referee.http.post("/open", data={"credential": app.credential}).status_code == 403
    assert game.view()["version"] == 1


def test_a_token_reaches_no_log_address_referrer_page_or_script(visit, app, server):
    game = app.new_game()
    token = game.seats[0].credential
    page = visit(game.seats[0])
    for tab in ("Disputes", "Manage", "Table"):
        page.click(f"nav >> text={tab}")
        reaches(page, 1)
        assert token not in page.url + page.content() + page.evaluate("document.cookie + document.referrer")
    for request in page.visitor.requests:
        assert token not in request.url.partition("#")[0] + request.headers.get("referer", "")
    assert '"/games/{id}/manage"' in server.log()
    assert token not in server.log()
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Lax", f"/games/{game.id}")
    assert page.visitor.open(token).url.endswith(f"/games/{game.id}?as=seat-0")  # it opens a second time too


def test_the_api_takes_no_cookie(server, app):
    browser = Forms(server, app)
    assert browser.http.get("/").status_code == 200
    assert browser.http.get("/v1/games").status_code == 401


@pytest.mark.parametrize("kind", ["immunowars", "immunomon"])
def test_no_page_holds_a_card_that_its_viewer_may_not_see(server, app, kind):
    game = app.new_game(kind, 2, options={"opening_hand": 8} if kind == "immunomon" else {})
    while not all(seat["hand"] for seat in game.view()["table"]["seats"]):
        game.play(1)
    ids = {word: card.id for card in starter_set(GAMES[kind]).cards for word in (card.id, card.name)}
    any_card = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, sorted(ids, key=len, reverse=True)))})(?![\w-])")

    def named(text):
        return {ids[word] for word in any_card.findall(html.unescape(text))}

    def on_pages(client):
        browser, versions = Forms(server, client), range(1, game.view()["version"] + 1)
        source = "".join(browser.page(name, v=version) for name in PAGES for version in versions)
        # A card that is shown may speak of others.
        return named(re.sub(r'<span class="text">.*?(<span class="foot">|</button>)', "", source, flags=re.DOTALL))

    def told(client):
        return named(" ".join(event["sentence"] for event in game.events(client)))

    assert on_pages(game.spectator) | on_pages(game.referee) <= told(game.spectator)
    for seat, client in enumerate(game.seats):
        hand = set(game.view(client)["table"]["seats"][seat]["hand"])
        assert hand - told(game.spectator)
        assert hand <= on_pages(client) <= told(client)
    assert ok(game.spectator.get(f"{game.path}/looks"))["looks"] == []


def test_a_referees_look_is_deliberate_and_logged(visit, app):
    game = app.new_game("immunomon", 2)
    game.play(1)
    page = visit(game.referee)

    def looks():
        return [(look["seat"], look["actor"]) for look in ok(game.spectator.get(f"{game.path}/looks"))["looks"]]

    page.goto("data:text/html," + f'<a href="{page.url}&seat=0">a link from elsewhere</a>')
    page.click("a")
    reaches(page, 2)
    game.play(1)
    reaches(page, 3)  # nor does following the game from there make it a look
    assert (page.locator(".tile").count(), looks()) == (0, [])
    page.click("#sight >> text=Ana")
    expect(page.locator("#looking")).to_contain_text("looking at Ana's hidden cards")
    assert page.locator(".tile").count() > 0
    assert looks() == [(0, "referee")]


def test_a_scorekeeper_sees_no_hand_until_asking_to_keep_score(server, app):
    game = app.new_game("immunomon", 1, "table", options={"opening_hand": 1})
    ok(game.move(0, {"type": "choose_deck", "deck": "innate"}))
    ok(game.move(0, {"type": "reveal", "cards": ["lab-mouse"]}))
    referee = Forms(server, game.referee)
    assert "Lab Mouse" not in "".join(referee.page(name) for name in PAGES)
    assert "No referee has looked" in text_of(referee.page("/manage"))
    referee.http.headers["Sec-Fetch-Site"] = "same-origin"
    assert "Lab Mouse" in referee.page(seat="next")
    assert "The referee saw Ana's cards at version 3" in text_of(referee.page("/manage"))


def test_the_api_reference_renders_with_no_outside_request(visit):
    page = visit()
    page.goto("/docs")
    expect(page.get_by_text("Make a move", exact=True)).to_be_visible()
    assert page.get_by_text("/sign-out").count() == 0
