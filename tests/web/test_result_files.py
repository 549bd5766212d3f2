"""A file of results in the console, by taps on a phone."""

from playwright.sync_api import expect

from tests.support.results import send
from tests.support.server import ok
from tests.web.console import PHONE

RACES = "Course,Finish,Driver,Crew\nHarbour,1,Ida,Red\nHarbour,2,<i>Jon,Blue\nForest,1,Kai,Red\nForest,NC,Ida,Red\n"


def tap(page, selector):
    page.wait_for_selector("#tap-shield", state="hidden")
    page.tap(selector)


def preview(page, text):
    page.goto("/results")
    page.set_input_files("[name=file]", {"name": "results.csv", "mimeType": "text/csv", "buffer": text.encode()})
    tap(page, "#results-file button")


def choose(page, label, option):
    shown = page.wait_for_selector("#confirm")
    page.locator("#confirm .choice", has=page.locator("b", has_text=label)).locator("select").select_option(
        label=option
    )
    shown.wait_for_element_state("hidden")  # a new preview has taken its place
    page.wait_for_selector("body:not([aria-busy])")


def games(app):
    listed = ok(app.get("/v1/games"))["games"][::-1]
    return [(each["game"], [p["name"] for p in each["players"]], each["scores"], each["winners"]) for each in listed]


def test_columns_are_chosen_beside_the_preview(visit, app):
    page = visit(app, PHONE)
    preview(page, RACES)
    expect(page.locator("#confirm")).to_contain_text("none is known to hold the player")
    for label, option in {
        "Driver": "Player",
        "Finish": "Place",
        "Course": "Table or match",
        "Game": "Immunity",
    }.items():
        expect(page.locator("#confirm button")).to_have_count(0)
        choose(page, label, option)
    expect(page.locator("#confirm .played")).to_contain_text("<i>Jon (place 2)")
    assert page.evaluate("document.getElementById('dialog').scrollWidth <= innerWidth")
    assert games(app) == []
    tap(page, "#confirm button")
    expect(page.locator("#notice")).to_have_text("Entered 2 results.")
    assert [(names, winners) for _, names, _, winners in games(app)] == [
        (["Ida", "<i>Jon"], [0]),
        (["Kai", "Ida"], [0]),
    ]


def test_the_preview_offers_to_amend_a_changed_result_and_to_add_a_title(visit, app):
    header = "Date,Game,Player 1,Score 1,Player 2,Score 2\n"
    ok(send(app, header + "2025-03-07,Immunity,Ida,10,Jon,7"))
    page = visit(app, PHONE)
    preview(page, header + "2025-03-07,Immunity,Jon,17,Ida,10\n2025-03-07,Ebb,Ida,3,Jon,5")
    expect(page.locator("#confirm button")).to_have_text("Enter 1 result, leave out 1")
    choose(page, "not known here", "Add: low wins")
    expect(page.locator("#confirm .changed")).to_contain_text("another outcome: Jon 7, Ida 10")
    tap(page, "#confirm [value=yes][type=radio]")
    tap(page, "#confirm button")
    expect(page.locator("#notice")).to_have_text("Entered 1 result. Amended 1 result.")
    assert games(app) == [("immunity", ["Ida", "Jon"], [10, 17], [1]), ("ebb", ["Ida", "Jon"], [3, 5], [0])]
