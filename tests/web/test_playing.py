"""Playing and keeping score, in a real browser."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.support.records import parsed
from tests.support.server import ok
from tests.web.console import PHONE, confirm, make, offered, piece, play, reaches, version
from tests.web.tables import IMMUNITY_DEAL, immunity

SHORT = {
    "immunity": {"rounds": "1"},
    "domination": {"rounds": "1"},
    "immunomon": {"hp": "400", "opening_hand": "6", "pathogen_numbers": " ".join(map(str, range(1, 21)))},
}


@pytest.mark.parametrize("kind", SHORT)
def test_one_person_starts_a_game_and_plays_it_to_the_end(visit, app, kind):
    page = visit(app, PHONE)
    page.goto(f"/games/new?game={kind}")
    page.fill("[name=name-0]", "Ana")
    if kind == "immunomon":
        page.select_option("[name=plays-1]", "")  # alone, since a bot that chose its deck first would outdate the page
        page.click("summary:text('Options')")
    for name, value in SHORT[kind].items():
        page.fill(f"[name=option-{name}]", value)
    page.click("button:text('Start')")
    page.click("text=Play as Ana")

    made = play(page, random.Random(1).choice)

    [game] = ok(app.get("/v1/games"))["games"]
    events = ok(app.get(f"/v1/games/{game['id']}/events"))["events"]
    assert game["status"] == "finished"
    assert [event["move"] for event in events if event["actor"] == "seat:0"] == made != []
    expect(page.locator(".prompt")).to_contain_text(re.compile("won|lost"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_game_of_immunowars_is_played_to_the_end_by_clicking(visit, app):
    """Bo is no bot, which could move out of turn between two of Ana's taps."""
    game = app.new_game("immunowars", options={"mode": "blitzkrieg"})
    page, made = visit(game.seats[0]), []

    def first_of(moves, *types):
        return next((move for wanted in types for move in moves if move["type"] == wanted), moves[0])

    while (view := game.view(game.seats[1]))["status"] == "playing":
        if view["to_act"] == [1]:
            ok(game.move(1, first_of(view["legal_moves"], "infect", "draw", "end_turn")))
            continue
        reaches(page, view["version"])
        choices = offered(page)
        made.append(first_of([each["move"] for each in choices], "infect", "end_turn"))
        make(page, next(each for each in choices if each["move"] == made[-1]))

    assert [event["move"] for event in game.events() if event["actor"] == "seat:0"] == made != []
    expect(page.locator(".prompt")).to_contain_text("won")


def test_a_scorekeeper_picks_and_types_cards_enters_a_move_and_mends_a_slip(visit, app):
    game = app.new_game(dealing="table")
    page = visit(game.referee, PHONE)
    reaches(page, 1)
    for card in IMMUNITY_DEAL[0].split():
        page.tap(f"[data-pick='{card}']")
    page.tap(".reveal .primary")
    reaches(page, 2)
    page.fill("[name=cards]", "7c 7c jc jd 3c 3d 4c 4d")
    page.press("[name=cards]", "Enter")
    expect(page.locator("#refusal")).to_contain_text("7♣")
    expect(page.locator("[name=cards]")).to_have_value("7c 7c jc jd 3c 3d 4c 4d")
    page.fill("[name=cards]", "7c, 7♦ jc jd 3c 3d 4c 4d")
    page.press("[name=cards]", "Enter")
    reaches(page, 3)
    piece(page, "water:6H").click()
    piece(page, "camp:1:0").click()
    reaches(page, 4)
    assert [camp["top"] for camp in game.view()["table"]["seats"][1]["camps"]] == ["6H", "7D", "JC", "JD"]

    page.goto(f"/games/{game.id}/disputes?v=2")
    page.fill("#correction-2 [name=cards]", IMMUNITY_DEAL[0].replace("6H", "6D"))
    page.fill("#correction-2 [name=reason]", "a diamond")
    page.click("button:text('Replace')")
    confirm(page)
    expect(page.locator("#log del")).to_have_count(3)
    assert game.view()["table"]["seats"][1]["camps"][0]["top"] == "6D"


def test_a_scorekeeper_keeps_cards_hidden_and_enters_a_roll(visit, app):
    game = app.new_game("immunomon", 1, "table", options={"opening_hand": 5})
    page = visit(game.referee)
    page.click("a:text('Keep score')")
    page.click("text=Take the innate deck")
    page.click("text=Keep hidden")
    page.click(".reveal .primary")
    page.click(".move button:text-is('7')")
    expect(page.locator(".prompt")).to_contain_text("20-sided die")
    page.click(".move button:text-is('3')")
    reaches(page, 5)
    table = game.view(game.seats[0])["table"]
    assert (table["seats"][0]["hand"], table["seats"][0]["number"], table["roll"]) == (["?"] * 5, 7, 3)


def test_a_price_is_typed_in(visit, app):
    game = app.new_game("immunowars", 2, "table")
    while (view := game.view(game.referee))["table"]["phase"] == "opening":
        # The seats roll differently, or they would tie for ever.
        ok(game.move(view["seat"], view["legal_moves"][view["seat"] if "sides" in (view["chance"] or ()) else 0]))
    ok(game.move(view["seat"], {"type": "end_turn"}))  # so that the buyer has ATP
    view = game.view(game.referee)
    page = visit(game.seats[view["seat"]])
    reaches(page, view["version"])
    offer = next(each for each in offered(page) if each["move"]["type"] == "offer")
    page.click(f"[data-chip='{offer['taps'][0]}']")
    page.fill(f"#{offer['id']} [name=free-price]", "0")
    page.click(f"#{offer['id']} button")
    reaches(page, view["version"] + 1)
    assert game.events()[-1]["move"] == offer["move"] | {"price": 0} != offer["move"]


def test_damage_is_divided_by_typing_an_amount(visit, app):
    game = app.new_game("immunowars", 2, "table")
    sheet = [
        {"type": "roll", "value": 6},
        {"type": "roll", "value": 1},
        *({"type": "draw", "deck": 0, "count": 4}, {"type": "reveal", "cards": ["?"] * 4}) * 2,
        {"type": "equip", "card": "gas-mask"},
        {"type": "end_turn"},
        {"type": "play", "card": "syringe", "target": 0, "ability": 1},
    ]
    view = ok(game.referee.post(f"{game.path}/moves/batch", {"moves": [{"move": move} for move in sheet]}))["view"]
    page = visit(game.seats[0])
    reaches(page, view["version"])
    division = next(
        each for each in offered(page) if each["move"].get("card") == "gas-mask" and "amount" in each["move"]
    )
    piece(page, division["taps"][0]).click()
    page.fill(f"#{division['id']} [name$=amount]", "1")
    page.click(f"#{division['id']} button")
    reaches(page, view["version"] + 1)
    assert game.events()[-1]["move"] == {"type": "assign_damage", "card": "gas-mask", "amount": 1}


def test_a_wrong_target_shows_the_rules_reason_in_place_and_stores_nothing(visit, app):
    game = immunity(app)
    page = visit(game.seats[0])
    reaches(page, 3)
    piece(page, "water:6H").click()
    assert {each.get_attribute("data-key") for each in page.locator(".target").all()} == {
        *("camp:0:0", "camp:1:0", "camp:1:1", "waste")
    }
    piece(page, "camp:1:2").click()
    expect(page.locator("#refusal")).to_contain_text("one rank")
    assert game.view()["version"] == 3


def test_it_plays_and_steps_through_versions_by_keyboard_alone(visit, app):
    game = immunity(app)
    page = visit(game.seats[0])
    reaches(page, 3)
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.ariaLabel") == "6 of hearts":
            break
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_attribute("aria-label", re.compile("^7 of clubs"))
    page.keyboard.press("Enter")
    reaches(page, 4)
    assert game.events()[-1]["move"] == {"type": "play", "card": "6H", "from": "water", "target": 1, "camp": 0}
    expect(page.locator("#announcer")).to_contain_text("6♥")

    page.keyboard.press("ArrowLeft")
    page.wait_for_url(re.compile("v=3"))
    expect(piece(page, "camp:1:0")).to_have_attribute("aria-label", re.compile("^7 of clubs"))
    assert offered(page) == []
    page.locator("#slider").fill("1")
    page.wait_for_url(re.compile("v=1"))
    expect(page.locator("#log [aria-current]")).to_contain_text("began")

    spectator = visit(game.spectator)
    spectator.goto(page.url)  # a link that was made for Ana opens as whoever holds it
    assert version(spectator) == 1
    expect(spectator.locator(".menu summary")).to_contain_text("Spectator")
    assert spectator.url.endswith("?as=spectator&v=1")


def test_two_seats_in_two_tabs_of_one_browser_follow_each_other_live(visit, app):
    game = immunity(app)
    ana = visit(game.seats[0])
    bo = ana.visitor.open(game.seats[1].credential)
    reaches(ana, 3)
    make(ana, next(each for each in offered(ana) if each["move"] == {"type": "waste", "card": "AH"}))
    reaches(bo, 4)
    expect(bo.locator(".prompt")).to_contain_text("Waiting for Ana")
    expect(bo.locator("#log [aria-current]")).to_contain_text("Ana wasted the A♥")
    assert game.events()[-1]["actor"] == "seat:0"


def test_a_dispute_is_settled_across_two_browsers(visit, app):
    game = immunity(app)
    ok(game.move(0, {"type": "play", "card": "6H", "from": "water", "target": 1, "camp": 0}))
    ok(game.move(0, {"type": "waste", "card": "AH"}))
    ana, bo = visit(game.seats[0]), visit(game.seats[1], PHONE)
    ana.click("nav >> text=Disputes")
    ana.click("[rel=prev]")
    expect(ana.locator("#after .changed")).to_have_attribute("aria-label", re.compile("^6 of hearts"))
    ana.fill("#go-back [name=reason]", "wrong camp")
    ana.click("text=Propose going back")
    assert "takes back 2 moves" in confirm(ana)

    expect(bo.locator(".proposal")).to_contain_text("wrong camp")
    bo.click("button:text('Accept')")

    for page in (ana, bo):
        expect(page.locator("#log del")).to_have_count(2)
        expect(page.locator(".proposal")).to_have_count(0)
    assert game.view()["table"] == game.view(at_version=3)["table"]
    ana.click("nav >> text=Check >> nth=-1")
    with ana.expect_download() as download:
        ana.click("a:text('Download the record')")
    signed, plain = parsed(download.value.path().read_bytes()), parsed(game.record(game.seats[0]))
    plain[0]["record"] |= {"format_version": 2, "receipt": signed[0]["record"]["receipt"]}
    assert signed == plain


def test_what_a_referee_is_typing_outlives_a_move(visit, app):
    game = immunity(app)
    page = visit(game.referee)
    page.click("nav >> text=Manage")
    page.select_option("#adjustment [name=seat]", label="Ana")
    page.fill("#adjustment [name=points]", "-2")
    page.fill("#adjustment [name=reason]", "slow")
    ok(game.move(0, {"type": "waste", "card": "AH"}))
    reaches(page, 4)
    page.keyboard.type(" play")
    page.keyboard.press("Enter")
    confirm(page)
    reaches(page, 5)
    assert (game.view()["scores"], game.events()[-1]["reason"]) == ([-2, 0], "slow play")


def test_a_manual_cards_effect_is_entered_with_its_amount(visit, app):
    cards = [
        {"id": "wild", "name": "Wild", "type": "resource", "copies": 30, "decks": ["own"], "manual": True},
        {"id": "germ", "name": "Germ", "type": "pathogen", "hp": 100},
    ]
    ok(app.post("/v1/card-sets", {"game": "immunomon", "name": "console-manual", "version": 1, "cards": cards}))
    game = app.new_game("immunomon", 1, card_set="console-manual@1", options={"pathogen_numbers": []})
    game.play(2)
    ok(game.move(0, {"type": "play", "card": "wild"}))
    page = visit(game.seats[0], PHONE)
    expect(page.locator(".prompt")).to_contain_text("enter what Wild does")
    page.click("[data-chip='effect:fortify']")
    page.fill(".move:visible [name=free-amount]", "250")
    page.click("text=Enter: Raise full HP")
    reaches(page, 5)
    assert game.view()["table"]["seats"][0]["hp"] == 2000 + 250
