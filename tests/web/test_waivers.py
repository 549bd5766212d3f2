"""Plays that stood and early endings, as a referee enters them on a phone."""

import html
import json
import random
import re

import pytest
from playwright.sync_api import expect

from tests.support.server import ok
from tests.web.console import PHONE, Forms, confirm, piece, reaches, text_of

WHY = "Noticed three turns later"
FIVE_ON_NINE = {"type": "play", "card": "5H", "from": "water", "target": 1, "camp": 1}


def enter(game, move):
    return ok(game.referee.post(f"{game.path}/moves", {"move": move}))


@pytest.fixture
def game(app):
    game = app.new_game(dealing="table")
    for cards in ("6S KS 4H JS 8D 6C 3C 5H", "7S 9H JD 2H 7H JS KC 8D"):
        enter(game, {"type": "reveal", "cards": cards.split()})
    return game


def test_a_five_goes_on_a_nine_by_taps(visit, game):
    page = visit(game.referee, PHONE)
    reaches(page, 3)
    piece(page, "water:5H").tap()
    piece(page, "camp:1:1").tap()
    expect(page.locator("#refusal")).to_contain_text("Enter a play that broke a rule")
    page.tap("#waive")
    page.wait_for_url("**/waiver*")
    reaches(page, 3)
    piece(page, "water:5H").tap()
    piece(page, "camp:1:1").tap()
    page.fill("dialog[open] [name=reason]", WHY)
    assert game.view()["version"] == 3
    assert "The referee allowed a card that is not one rank" in confirm(page)
    page.wait_for_url(lambda url: "/waiver" not in url)
    reaches(page, 4)
    assert (game.events()[3]["move"], game.events()[3]["reason"]) == (FIVE_ON_NINE, WHY)
    page.goto(f"/games/{game.id}/check")
    expect(page.locator("#audit")).to_contain_text(WHY)


def plays_on_offer(page):
    """Each form's hidden fields."""
    forms = re.findall(r'<form id="move-.*?</form>', page, re.DOTALL)
    inputs = (re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form) for form in forms)
    return [{name: html.unescape(value) for name, value in fields} for fields in inputs]


def test_a_legal_play_or_no_reason_is_refused(server, game):
    referee = Forms(server, game.referee)
    legal = referee.do("waiver", seen=3, seat=0, move=json.dumps({"type": "waste", "card": "5H"}), reason=WHY)
    assert "within the rules" in legal.json()["detail"]
    no_reason = referee.do("waiver", seen=3, seat=0, move=json.dumps(FIVE_ON_NINE), reason=" ")
    assert no_reason.json()["detail"] == "Reason must be filled in."
    assert game.view()["version"] == 3
    assert Forms(server, game.seats[0]).http.get(f"/games/{game.id}/waiver").status_code == 403


def test_an_earlier_entry_is_replaced_by_a_play_that_stood(server, game):
    enter(game, {"type": "waste", "card": "5H"})
    enter(game, {"type": "waste", "card": "6C"})
    referee = Forms(server, game.referee)
    assert "edit=replace" in referee.page("/disputes", v=4)
    offers = plays_on_offer(referee.page("/waiver", v=4, edit="replace"))
    fields = next(each for each in offers if json.loads(each["move"]) == FIVE_ON_NINE)
    assert "Why it stands" in referee.preview("correction", **fields).text
    ok(referee.do("correction", **fields, reason=WHY))
    assert game.view()["table"]["seats"][0]["waste"] == ["6C"]
    assert [each["reason"] for each in ok(game.referee.get(f"{game.path}/audit"))["waivers"]] == [WHY]


@pytest.mark.parametrize("name", ["domination", "immunowars", "immunomon"])
def test_every_game_offers_plays_that_can_stand(server, app, name):
    game = app.new_game(name, 3, dealing="table")
    referee = Forms(server, game.referee)
    referee.http.headers["Sec-Fetch-Site"] = "same-origin"  # a link from elsewhere causes no look
    luck, offers = random.Random(0), []
    for _ in range(100):
        view = game.view(game.referee)
        if not view["chance"] and (offers := plays_on_offer(referee.page("/waiver", seat="next"))):
            break
        enter(game, luck.choice(view["legal_moves"]))
    assert "The referee allowed" in referee.preview("waiver", **offers[0]).text
    assert "The referee allowed" in ok(referee.do("waiver", **offers[0], reason=WHY))["notice"]


def test_a_void_game_is_listed_apart_and_can_be_taken_back(server, app, game):
    referee, organiser = Forms(server, game.referee), Forms(server, app)
    ok(referee.do("finish", seen=3, reason="The hall closes"))
    assert "Time called" in text_of(organiser.http.get("/").text.partition("game-list")[2])
    assert "Time called" in referee.page()
    ok(referee.do("void", seen=4, reason="Wrong pack"))
    assert game.id not in organiser.http.get("/").text
    assert game.id in organiser.http.get("/", params={"voided": "true"}).text
    assert 'name="to_version" value="4"' in referee.page("/manage")
    assert "will be finished again" in referee.preview("undo", seen=5, to_version=4, reason="Right pack").text
    ok(referee.do("undo", seen=5, to_version=4, reason="Right pack"))
    assert 'name="to_version" value="3"' in referee.page("/manage")
