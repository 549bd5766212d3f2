"""The console on a phone, by touch: no move that nobody chose, and nothing that matters out of view."""

import re

from playwright.sync_api import expect

from tests.support.server import ok
from tests.support.sheets import walkover
from tests.web.console import PHONE, piece, reaches, text_of, version
from tests.web.tables import at_deaths_door, domination, immunity, immunowars, reveal, waste

DOUBLE_TAP_MS = 250


def phone(visit, client):
    page = visit(client, PHONE)
    reaches(page, 1)
    return page


def uncovered(locator):
    """Whether all of it is on the screen, with nothing lying over it."""
    return locator.evaluate("""element => {
        document.getElementById("tap-shield").hidden = true;
        const {left, top, width, bottom} = element.getBoundingClientRect();
        return [top + 3, bottom - 3].every(y => element.contains(document.elementFromPoint(left + width / 2, y)));
    }""")


def tap_to_confirm(page):
    text = text_of(page.inner_html("dialog[open] #confirm"))
    page.tap("#confirm button")
    return text


def test_a_double_tap_makes_one_move_whatever_appears_under_the_finger(visit, app):
    game = domination(app)
    page = phone(visit, game.referee)
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # so that 250 ms are 250 ms on a busy machine too
    box = page.locator(".move button:visible").bounding_box()
    spot, before = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), version(page)

    page.touchscreen.tap(*spot)
    reaches(page, before + 1)
    # Where the picker's cards lie depends on the layout, so put one right under the finger.
    page.locator("[data-pick]:enabled").first.evaluate(
        """(card, [x, y]) => {
            const box = card.getBoundingClientRect();
            card.style.zIndex = 1;
            card.style.translate = `${x - box.left - box.width / 2}px ${y - box.top - box.height / 2}px`;
        }""",
        list(spot),
    )
    page.clock.run_for(DOUBLE_TAP_MS)
    page.touchscreen.tap(*spot)
    expect(page.locator("[name=cards]")).to_have_value("")

    page.clock.run_for(1000)
    page.touchscreen.tap(*spot)  # a card of the picker did lie there
    expect(page.locator("[name=cards]")).not_to_have_value("")
    assert game.view()["version"] == before + 1


def test_the_picker_takes_a_card_once_takes_it_back_and_sends_only_on_enter(visit, app):
    game = domination(app, deal=[])
    page = phone(visit, game.referee)
    for card in ("2S", "3S", "9H"):
        page.tap(f"[data-pick='{card}']")
        expect(page.locator(f"[data-pick='{card}']")).to_be_disabled()
    page.tap("#unpick")
    page.tap("[data-pick='4S']")
    assert game.view()["version"] == 1
    page.tap(".reveal .primary")
    reaches(page, 2)
    assert game.events()[-1]["move"]["cards"] == ["2S", "3S", "4S"]

    page.fill("[name=cards]", "5h 5h 6h")
    page.tap(".reveal .primary")
    expect(page.locator("#refusal")).to_have_text("The 5♥ is listed 2 times, and the pack has only 1.")
    assert uncovered(page.locator("#refusal"))

    page.tap("text=Undo last entry")
    assert "takes back 1 move. Ana drew the 2♠, the 3♠ and the 4♠." in tap_to_confirm(page)
    reaches(page, 3)
    assert game.view()["table"] == game.view(at_version=1)["table"]


def test_a_card_names_its_uses_sets_discarding_apart_and_opens_in_full(visit, app):
    game = immunowars(app, ["adrenaline", "scalpel", "gas-mask", "plague"], {"type": "equip", "card": "gas-mask"})
    page = phone(visit, game.seats[0])
    before = version(page)
    assert uncovered(piece(page, "hand:adrenaline"))

    piece(page, "hand:adrenaline").tap()
    expect(page.locator("#moves > .move:visible")).to_have_text(["Play Adrenaline"])
    expect(page.locator("#given-up .move:visible").first).to_have_text("Discard Adrenaline")
    expect(page.locator(".target")).to_have_count(0)

    piece(page, "hand:scalpel").tap()
    expect(page.locator("#moves button:visible").first).to_contain_text("Slash (2 ATP)")
    expect(page.locator(".target")).to_have_count(0)  # so a tap on oneself fires nothing

    piece(page, "hand:plague").tap()
    expect(page.locator("#refusal")).to_have_text("Buboes costs 4 ATP, and you have 2.")
    page.tap("#read")
    expect(page.locator("dialog[open]")).to_contain_text(re.compile(r"4 ATP, \d turns.*Severity \d · Biohazard", re.S))
    page.tap("dialog [data-close]")
    assert game.view()["version"] == before

    page.tap("text=The rules of ImmunoWars")
    expect(page.locator("article")).to_contain_text("The last player alive wins.")


def test_a_scorekeeper_finds_a_card_of_a_hidden_hand_and_enters_it_out_of_turn(visit, app):
    game = immunowars(app, ["?"] * 4)
    page = phone(visit, game.referee)
    page.tap("text=Keep score")
    page.tap("#out-of-turn >> text=Bo")
    expect(page.locator(".prompt")).to_contain_text("Bo plays out of turn")
    page.tap("[data-chip='hand:adrenaline']")
    page.tap("text=Play Adrenaline")
    expect(page.locator(".prompt")).to_contain_text("Enter for Ana")
    assert game.events()[-1]["sentence"].startswith("Bo played Adrenaline.")

    reaches(page, game.view()["version"])
    names = page.locator("#chips button").all_inner_texts()
    assert len(names) > 30
    assert names == sorted(names, key=str.casefold)
    page.fill("#find", "SCAL")
    expect(page.locator("#chips button")).to_have_text(["Scalpel"])


def test_dominations_targets_take_a_finger_and_a_stolen_card_is_named_first(visit, app):
    game = domination(app, {"type": "draw"}, reveal("KD"))
    page = phone(visit, game.referee)
    assert uncovered(page.locator(".seat.active"))
    piece(page, "power:KD").tap()
    boxes = [each.bounding_box() for each in page.locator("#board .piece:enabled").all()]
    assert len(boxes) > 2
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    piece(page, "pile:1:hearts").locator(".card").last.tap()
    page.tap("text=Steal the 3♥ from Bo")
    reaches(page, 7)
    assert game.events()[-1]["move"] == {"type": "steal", "card": "3H", "target": 1}


def test_a_correction_is_shown_first_and_then_as_it_stands(visit, app):
    game = immunity(app, {"type": "play", "card": "6H", "from": "water", "target": 1, "camp": 0}, waste("AH"))
    page = phone(visit, game.referee)
    page.goto(f"/games/{game.id}/disputes?v=4")
    page.fill("#correction-4 [name=reason]", "a slip")
    page.keyboard.press("Enter")
    expect(page.locator("#correction-4 .refusal")).to_contain_text("nothing to correct")
    assert uncovered(page.locator("#correction-4 .refusal"))

    page.select_option("#correction-4 [name=move]", label="Waste the 6♥")
    page.tap("button:text('Replace')")
    page.wait_for_selector("#confirm")
    assert game.view()["version"] == 5
    # 1 for the camp less 2 for the ace, and then less 2 for each of two wasted cards
    assert re.search("Ana -1 -4 Bo 0 0 .*Ana wasted the 6♥. 1 later move stays", tap_to_confirm(page))
    expect(page.locator("#notice")).to_have_text("Corrected. Ana wasted the 6♥.")
    expect(page.locator("#dispute .lead")).to_have_text("Ana wasted the 6♥.")


def test_a_referees_decisions_say_what_they_did_and_a_wrong_removal_is_withdrawn(visit, app):
    game = domination(app)
    page = phone(visit, game.referee)
    page.tap("nav >> text=Manage")
    page.select_option("#adjustment [name=seat]", label="Bo")
    page.fill("#adjustment [name=points]", "500000")
    page.fill("#adjustment [name=reason]", "a bonus")
    page.tap("#adjustment button")
    expect(page.locator("#adjustment .refusal")).to_have_text("Points must be between −100,000 and 100,000.")
    assert uncovered(page.locator("#adjustment .refusal"))
    page.fill("#adjustment [name=points]", "5")
    page.tap("#adjustment button")
    assert "Bo 3 8" in tap_to_confirm(page)  # three hearts lead that suit
    expect(page.locator("#notice")).to_have_text("The referee adjusted Bo's score by +5.")
    expect(page.locator("#adjustments")).to_contain_text("a bonus")

    page.select_option("#removal [name=seat]", label="Cy")
    page.fill("#removal [name=reason]", "gone home")
    page.tap("#removal button")
    expect(page.locator(".proposal")).to_contain_text("removing Cy")
    assert uncovered(page.locator(".proposal"))
    page.tap(".proposal >> text=Withdraw")
    expect(page.locator(".proposal")).to_have_count(0)
    assert game.view()["proposals"] == []


def test_a_rejection_and_a_lost_connection_are_in_view_far_down_the_page(visit, app):
    game = immunity(app, waste("AH"))
    page = phone(visit, game.seats[0])
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    ok(game.command(game.seats[0], "undo", to_version=3, reason="a slip"))
    ok(game.command(game.seats[1], "proposals/5/votes", accept=False))
    reaches(page, 6)
    expect(page.locator(".news")).to_contain_text("Bo rejected the proposal of going back to version 3.")
    assert uncovered(page.locator(".news"))

    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    assert uncovered(page.locator("#offline"))
    piece(page, "water:QH").tap()
    piece(page, "waste").tap()
    expect(page.locator("#refusal")).to_contain_text("did not answer")
    page.context.set_offline(False)
    expect(page.locator("#refusal")).to_be_empty()
    expect(page.locator("#offline")).to_be_hidden()


def test_a_shared_move_opens_for_a_stranger_and_the_record_is_checked_with_its_receipt(visit, app):
    game = immunity(app, waste("AH"), waste("QH"))
    page = phone(visit, game.seats[0])
    page.tap("[aria-label='Previous version']")
    page.wait_for_url(re.compile("v=4"))
    page.tap("#share button")
    expect(page.locator("#local-address")).to_be_visible()
    stranger = visit(None, PHONE)
    stranger.goto(page.input_value("#shared-link"), wait_until="commit")
    reaches(stranger, 4)
    assert (version(stranger), stranger.inner_text("#last")) == (4, "Ana wasted the A♥.")
    expect(stranger.locator(".menu summary")).to_contain_text("Spectator")

    stranger.tap(".tabs >> text=Check")
    expect(stranger.locator("#audit")).to_contain_text("nothing can show that what was entered is what was dealt")
    receipt = stranger.input_value("#receipt")
    assert receipt == f"5:{game.events()[-1]['hash']}"
    ok(game.move(0, waste("6H")))
    expect(stranger.locator("#out-of-date")).to_contain_text("covers versions 1 to 5")
    stranger.set_input_files("[name=file]", {"name": "a.jsonl", "mimeType": "text/plain", "buffer": game.record()})
    stranger.fill("#check-record [name=receipt]", f" {receipt} ")
    stranger.tap("#check-record button")
    expect(stranger.locator("#result")).to_contain_text("Your receipt matches")


def test_a_set_is_made_from_the_template_previewed_and_played_with_a_named_person(visit, app):
    page = visit(app, PHONE)
    page.tap("text=Menu")
    page.tap("#site-menu >> text=Card sets")
    with page.expect_download() as download:
        page.tap("text=ImmunoWars template")
    edited = download.value.path().read_bytes().replace(b"Adrenaline", b"Espresso")
    page.set_input_files("[name=file]", {"name": "mine.csv", "mimeType": "text/csv", "buffer": edited})
    page.fill("#upload [name=name]", "touch-test")
    page.select_option("[name=private]", "yes")
    page.tap("text=Preview the cards")
    page.wait_for_selector("#confirm")
    assert app.get("/v1/card-sets/touch-test").status_code == 404
    assert "Espresso For you: gain 1 HP, gain 1 ATP." in tap_to_confirm(page)

    page.tap("text=Start a game with it")
    page.fill("[name=name-1]", "Hal")
    page.tap("button:text('Start')")
    page.tap("#go")
    expect(page.locator(".about")).to_contain_text("touch-test, version 1")
    [game] = ok(app.get("/v1/games"))["games"]
    assert (game["players"][1]["name"], game["players"][1]["bot"]) == ("Hal", None)
    assert ok(app.get(f"/v1/games/{game['id']}"))["options"]["responses"] == "lethal"
    page.go_back()
    expect(page.locator("#link-referee")).to_be_visible()


def test_a_score_sheet_is_previewed_and_then_imported(visit, app):
    page = visit(app, PHONE)
    page.goto("/import")
    page.set_input_files("[name=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": walkover()})
    page.tap("text=Preview the game")
    page.wait_for_selector("#confirm")
    assert ok(app.get("/v1/games"))["games"] == []
    assert "Immunity, finished , after 1 move. Player Score Ana ★ 0 Bo 0" in tap_to_confirm(page)
    expect(page.locator("#result")).to_contain_text("The game was imported")
    assert [game["winners"] for game in ok(app.get("/v1/games"))["games"]] == [[0]]


def test_a_scorekeeper_enters_a_turn_of_immunity_in_nine_taps(visit, app):
    game = immunity(app)
    page = phone(visit, game.referee)
    for made, label in enumerate(
        ["Play the 6♥ on Bo's 7♣", "Waste the 10♥", "Play the Q♥ on Ana's K♠", "Waste the A♥"]
    ):
        page.locator("#shortcuts").get_by_label(label, exact=True).tap()
        reaches(page, 4 + made)
    for card in ("2C", "3S", "4S", "6S"):
        page.tap(f"[data-pick='{card}']")
    page.tap(".reveal >> text=End turn")
    expect(page.locator(".prompt")).to_contain_text("Enter for Bo")
    ana, bo = game.view()["table"]["seats"]
    assert (ana["water"], ana["waste"]) == (["2C", "3S", "4S", "6S"], ["10H", "AH"])
    assert (ana["camps"][2]["top"], bo["camps"][0]["top"]) == ("QH", "6H")


def test_a_fatal_window_rings_only_what_saves_and_stays_in_view(visit, app):
    game = at_deaths_door(app)
    page, before = phone(visit, game.seats[1]), game.view()["version"]
    assert [each.get_attribute("data-key") for each in page.locator(".ready").all()] == ["hand:adrenaline"]
    assert uncovered(page.locator(".warning:visible"))
    piece(page, "hand:budget-cut").tap()
    expect(page.locator(".warning:visible")).to_have_text("Budget Cut would be wasted: Ana has no ATP.")
    piece(page, "seat:0").tap()  # which would play a card that had no warning
    expect(page.locator(".warning:visible")).to_have_count(1)

    page.locator("#log .card-name").first.tap()
    expect(page.locator("dialog[open]")).to_contain_text("Breakbone Fever")
    page.tap("dialog [data-close]")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.locator("#awaited")).to_be_visible()
    assert uncovered(page.locator("#awaited"))
    assert game.view()["version"] == version(page) == before


def test_a_deck_says_why_a_full_hand_cannot_draw_and_a_dead_card_has_no_ring(visit, app):
    draw, end = [{"type": "draw", "deck": 0}, reveal("?")], {"type": "end_turn"}
    page = phone(visit, immunowars(app, ["dengue", "adrenaline", "?", "?"], *draw, *draw, *draw, end, end).seats[0])
    piece(page, "deck:0").tap()
    expect(page.locator("#refusal")).to_have_text("You hold 7 cards; discard or sell one first.")

    page = phone(visit, immunowars(app, ["plague", "adrenaline", "mrsa", "dengue"]).seats[0])  # with 2 ATP
    assert [each.get_attribute("data-key") for each in page.locator(".hand .ready").all()] == ["hand:adrenaline"]


def test_a_move_that_hangs_shows_a_sign_is_sent_again_and_counts_once(visit, app):
    game = immunity(app)
    page, held = phone(visit, game.seats[0]), []
    page.clock.install()
    page.route("**/do/move*", lambda route: held.append(route))
    piece(page, "water:QH").tap()
    with page.expect_request("**/do/move*"):
        piece(page, "waste").tap()
    page.wait_for_function(
        "() => getComputedStyle(document.body, '::after').visibility === 'visible' && document.body.ariaBusy"
    )
    for _ in range(2):  # the first attempt's timeout, and the second's
        page.clock.run_for(24_000)
    expect(page.locator("#refusal")).to_contain_text("did not answer")
    assert [route.request.post_data for route in held] == [held[0].request.post_data] * 2
    page.unroute("**/do/move*")
    page.tap("#refusal >> text=Try again")
    reaches(page, 4)
    expect(page.locator("#refusal")).to_be_empty()
    assert [event["move"] for event in game.events()[3:]] == [waste("QH")]
