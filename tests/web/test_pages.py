"""What the console's pages say and find, read without a browser."""

import html
import json
import re

import pytest

from domain.registry import GAMES
from tests.support.server import ok
from tests.web.console import Forms, text_of
from tests.web.tables import domination, immunity, immunowars, reveal


def refusal(response):
    assert response.is_client_error, response.text
    return response.json()["detail"]


def link_to(page, words):
    return html.unescape(re.search(f'href="([^"]*)">{words}<', page)[1])


def test_a_game_is_found_by_part_of_a_name_a_tag_as_shown_or_a_date_and_paged_both_ways(server, app):
    first = app.new_game(players=["Zoë Adams", "Bo"], tags=["League"])
    second, third = app.new_game(), app.new_game()
    browser = Forms(server, app).http

    def listed(address="/", **query):
        page = browser.get(address, params=query or None)
        assert page.status_code == 200
        return re.findall(r'href="/games/([0-9a-f-]{36})', page.text), page.text

    assert listed(q=" ADAM ", utm_source="x")[0] == listed(q="#League")[0] == listed(tag="#League")[0] == [first.id]
    assert (len(listed(**{"from": "2020-01-01"})[0]), listed(to="2020-01-01")[0]) == (3, [])
    page = listed(limit=1)[1]
    for words, game in [("Older", second), ("Older", first), ("Newer", second), ("Newer", third)]:
        found, page = listed(link_to(page, f"{words} games"))
        assert found == [game.id]


def test_a_long_log_is_paged_searched_and_entered_by_round_and_an_early_ruling_shows(server, app):
    game = app.new_game(options={"rounds": 3})
    ana = Forms(server, game.seats[0])
    ended = game.play(2 * 12 * 5)[-1]["view"]  # each seat has 12 turns, of four cards and an end
    while not ended["round_scores"]:  # and any cards played from a waste
        ended = game.play(1)[-1]["view"]
    summary = text_of(ana.page())
    game.play(210 - ended["version"])
    ok(game.command(game.referee, "rulings", version=2, reason="it stands"))

    assert "Round 1 is over: Ana {} and Bo {}.".format(*ended["scores"]) in summary
    log = ana.page("/log")
    assert "Versions 1 to 200 of 211" in text_of(log)
    assert link_to(log, "Later").endswith("start=201")
    assert link_to(log, "Round 2").endswith(f"start={ended['version']}")
    assert "1 found" in text_of(ana.page("/log", q="IT STANDS"))
    assert "Ruling it stands" in text_of(ana.page(v=2))


def test_refusals_name_no_field_code_or_id(server, app):
    ana = Forms(server, immunity(app).seats[0])
    misplayed = {"type": "play", "card": "QH", "from": "water", "target": 1, "camp": 0}
    assert refusal(ana.do("move", seen=3, move=json.dumps(misplayed))) == "The Q♥ is not one rank from the 7♣."

    keeper = Forms(server, domination(app, deal=[]).referee)
    assert refusal(keeper.do("move", seen=1, move='{"type": "draw"}')) == (
        "First Ana must report the next card from the pack."
    )

    game = immunowars(app, ["?"] * 4)
    unequip = json.dumps({"type": "unequip", "card": "gas-mask"})
    assert refusal(Forms(server, game.seats[0]).do("move", seen=7, move=unequip)).startswith("Gas Mask is not among")

    twins = {"game": "immunity", "nonce": "n", "plays-0": "person", "plays-1": "person", "name-0": "A", "name-1": "A"}
    assert "One player is at this table twice" in Forms(server, app).http.post("/games/new", data=twins).text


def test_a_preview_speaks_of_a_new_shuffle_only_where_the_server_deals(server, app):
    for dealing, game in [("table", immunity(app)), ("server", app.new_game())]:
        ended = ok(game.command(game.seats[1], "resign"))["version"]
        referee = Forms(server, game.referee)
        fields = {"seen": ended, "to_version": ended - 1, "reason": "a slip"}
        preview = text_of(referee.preview("undo", **fields).text)
        assert "This reopens the game, which Ana had won." in preview
        notice = referee.do("undo", **fields).json()["notice"]
        assert ("afresh" in preview, "afresh" in notice) == (dealing == "server",) * 2


def test_a_forfeit_that_needs_consent_is_pinned_and_time_is_called(server, app):
    game = app.new_game("immunomon", 3)
    referee = Forms(server, game.referee)
    assert "put to the players' vote" in text_of(referee.preview("forfeit", seen=1, seat=2, reason="gone").text)
    assert referee.do("forfeit", seen=1, seat=2, reason="gone").status_code == 200
    assert "The referee proposes a forfeit by Cy" in text_of(Forms(server, game.seats[0]).page())
    notice = referee.do("finish", seen=2, reason="closing").json()["notice"]
    assert notice.startswith("The referee called time. The game is lost.")  # and no round was scored


@pytest.mark.parametrize("kind", GAMES)
def test_every_game_has_its_rules_and_an_empty_sheet(server, app, kind):
    assert len(text_of(Forms(server).http.get(f"/rules/{kind}").text).split()) > 300
    sheet = Forms(server, app).http.get(f"/import/{kind}").content + b"Player B,resign\r\n"
    assert ok(app.post("/v1/records", sheet))["created"]


def test_cards_are_worded_from_their_data_for_the_api_too(server, app):
    cards = [
        {"id": "flare", "name": "Flare", "type": "cytokine", "copies": 30, "decks": ["own"]},
        {"id": "germ", "name": "Germ", "type": "pathogen", "hp": 100, "attack": 50},
    ]
    cards[0]["effects"] = [{"do": "damage_all", "amount": 400}, {"do": "repel"}]
    cards[1]["effects"] = [{"do": "add_number", "number": 2}]
    ok(app.post("/v1/card-sets", {"game": "immunomon", "name": "no-text", "version": 1, "cards": cards}))
    flare, germ = ok(app.get("/v1/card-sets/no-text@1/descriptions"))["cards"]
    words = [rule["text"] for rule in flare["rules"] + germ["rules"]]
    assert words == [
        "Deal 400 damage to every enemy and send an enemy back into the pathogen deck.",
        "When it comes out: make a roll of 2 bring out a pathogen from now on.",
    ]
    assert germ["properties"] == ["50 attack", "100 HP"]
    page = text_of(Forms(server, app.new_game("immunomon", card_set="no-text@1").spectator).page("/cards"))
    assert all(each in page for each in words)


def test_a_card_entered_twice_is_refused_with_no_version_that_the_game_lacks(app):
    game = domination(app, deal=[])
    batch = {"moves": [{"move": reveal("2S 3S 4S")}, {"move": reveal("2S 3H 4H")}]}
    assert refusal(game.referee.post(f"{game.path}/moves/batch", batch)).endswith("in an earlier one of these moves.")
    assert refusal(game.move(0, reveal("2S 2S 4S"))) == "2S is listed 2 times, and the pack has only 1."

    game = domination(app)
    edits = [
        {"version": 2, "replace": {"move": reveal("2S 3S 5S")}},
        {"version": 4, "replace": {"move": reveal("2C 3C 2H")}},
    ]
    assert refusal(game.command(game.referee, "corrections", edits=edits, reason="r")).endswith("at version 3.")
