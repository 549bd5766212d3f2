"""What a page says of the move that is awaited: its stakes, its warnings, its clock and an open proposal."""

import json
import re
from html import unescape

import pytest

from tests.support.apps import player_token
from tests.support.server import ok
from tests.web.console import Forms, text_of
from tests.web.tables import at_deaths_door, domination, immunity, immunowars, reveal, waste

TABS = ("", "/log", "/disputes", "/manage", "/check")
FATAL = "Dengue deals 3 damage, and Bo has 3 HP: it is fatal."


def part(page, id_, tag):
    return text_of(re.search(rf'<{tag} id="{id_}".*?>(.*?)</{tag}>', page, re.S)[1])


def awaited(page):
    return part(page, "awaited", "a")


def hint(page):
    return unescape(re.search(r'id="hint" data-default="(.*?)"', page)[1])


def keeping_score(server, game):
    referee = Forms(server, game.referee)
    referee.http.headers["Referer"] = server.url  # a look is granted only from the console's own pages
    return referee.page(seat="next")


def warnings(page):
    found = re.findall(r'<button class="danger".*?>(.*?)</button><span class="warning".*?>(.*?)</span>', page)
    return {unescape(label): unescape(warning) for label, warning in found}


def test_a_fatal_window_names_its_damage_on_every_tab_and_at_every_version(server, app):
    game = at_deaths_door(app)
    bo = Forms(server, game.seats[1])
    assert warnings(bo.page()) == {
        "Pass": "You will die, and the game ends.",
        "Play House Call (1 ATP) on Ana": "House Call would be wasted: Ana has no infection with timers on it.",
        "Play House Call (1 ATP) on Bo": "House Call would be wasted: Bo has no infection with timers on it.",
        "Play Budget Cut on Ana": "Budget Cut would be wasted: Ana has no ATP.",
    }
    assert "Play Adrenaline" in bo.page()  # 4 HP outlast 3 damage, so it has no warning
    for page in (*map(bo.page, TABS), bo.page(v=2)):
        assert awaited(page).startswith(f"Your turn: answer with an Action Card, or pass. {FATAL}")
    for client in (game.seats[0], game.spectator, game.referee):
        other = Forms(server, client)
        for page in (*map(other.page, TABS), other.page(v=2)):
            assert awaited(page).startswith(f"Waiting for Bo to answer with an Action Card, or pass. {FATAL}")


def test_house_call_is_warned_of_before_the_infection_has_landed(server, app):
    infect = {"type": "infect", "card": "influenza", "target": 1}
    game = immunowars(app, ["?"] * 4, infect, bos_hand="house-call ? ? ?", mode="blitzkrieg", responses="all")
    page = Forms(server, game.seats[1]).page()
    assert part(page, "stakes", "b") == "Influenza is aimed at Bo, and has not landed yet."
    assert "Pass" not in warnings(page)
    assert warnings(page)["Play House Call (1 ATP) on Bo"].endswith("Bo has no infection with timers on it.")


def test_what_the_others_are_told_does_not_depend_on_the_awaited_hand(server, app):
    def told(bos_hand, client_of):
        game = at_deaths_door(app, bos_hand)
        looks = ok(game.referee.get(f"{game.path}/looks"))
        page = Forms(server, client_of(game)).page()
        assert ok(game.referee.get(f"{game.path}/looks")) == looks
        return text_of(page.partition('<div id="notices"')[2].partition("<aside")[0]), warnings(page)

    for client_of in (lambda game: game.seats[0], lambda game: game.spectator, lambda game: game.referee):
        saving, useless = "adrenaline house-call peer-review plague", "plague scalpel gas-mask budget-cut"
        assert told(saving, client_of) == told(useless, client_of)


def test_a_player_who_has_stepped_back_sees_the_turn_and_the_clock(server, app):
    game = app.new_game(turn_s=600)
    game.play(1)
    page = Forms(server, game.seats[0]).page(v=1)
    assert awaited(page).startswith("Your turn: play or waste the water. Due by")
    assert 0 < int(re.search(r'data-left-ms="(\d+)"', page)[1]) <= 600_000


def test_an_earlier_version_has_the_games_status_now(server, app):
    game = immunity(app, waste("AH"))
    ok(game.command(game.seats[1], "resign"))
    page = Forms(server, game.seats[0]).page(v=3)
    assert ("Finished" in part(page, "game", "div"), "Playing" in page, 'id="awaited"' in page) == (True, False, False)


def test_a_claim_says_if_the_late_player_has_never_moved(server, app):
    game, never = app.new_game(turn_s=600), "Ana has made no move, and may not have seen this game."
    bo = Forms(server, game.seats[1])
    assert never in bo.page()
    game.play(1)
    assert ('id="claim-0"' in bo.page(), never in bo.page()) == (True, False)


def test_an_early_claim_says_how_long_is_left(server, app):
    game = app.new_game(turn_s=9000)
    assert Forms(server, game.seats[1]).preview("claim", seen=1, seat=0).json()["detail"] == "Ana still has 2 hours."


def test_a_rematch_shows_its_turn_and_clock_to_a_player_of_the_last_game(server, app):
    game = app.new_game(turn_s=600)
    ok(game.command(game.seats[1], "resign"))
    bo = Forms(server, player_token(app, "Bo")).http
    assert 'id="rematch-notice" data-poll' in bo.get(f"/games/{game.id}/log").text
    assert part(bo.get(f"/games/{game.id}/rematch").text, "rematch-notice", "div") == ""
    assert Forms(server, app).http.post(f"/games/{game.id}/rematch").status_code == 303
    notice = part(bo.get(f"/games/{game.id}/rematch").text, "rematch-notice", "div")
    assert notice.startswith("Go to the rematch. It is your turn there. Due by")
    by_link = Forms(server, game.seats[0]).page("/rematch")
    assert "A rematch has started, and its clock is running." in by_link


def test_a_full_hand_is_not_told_to_draw(server, app):
    draw, end = [{"type": "draw", "deck": 0}, reveal("?")], {"type": "end_turn"}
    game = immunowars(app, ["?"] * 4, *draw, *draw, end, end, *draw)
    assert "The hand is full: use, sell or discard a card before drawing." in hint(Forms(server, game.seats[0]).page())


def test_a_scorekeeper_is_told_to_tap_armour_and_what_a_roll_is_for(server, app):
    stab = {"type": "play", "card": "syringe", "target": 0, "ability": 1}
    game = immunowars(app, ["?"] * 4, {"type": "equip", "card": "gas-mask"}, {"type": "end_turn"}, stab)
    assert hint(keeping_score(server, game)).startswith("Tap a ringed piece of armour")

    game = immunowars(app, ["?"] * 4, {"type": "infect", "card": "influenza", "target": 1})
    assert "The roll is for Influenza" in part(keeping_score(server, game), "stakes", "b")


def test_a_drawn_ace_says_its_power(server, app):
    page = Forms(server, domination(app, {"type": "draw"}, reveal("AD")).referee).page()
    assert part(page, "stakes", "b") == "The A♦ has a power: steal two cards."


def test_a_voter_sees_what_an_undo_takes_back_but_no_hidden_card(server, app):
    game = immunowars(app, ["?"] * 4, {"type": "draw", "deck": 0}, reveal("scalpel"))
    ok(game.command(game.seats[0], "undo", to_version=7, reason="the other deck"))

    def preview(seat, **query):
        page = Forms(server, game.seats[seat]).page(**query)
        return text_of(re.search(r'<div class="undo-preview.*?>(.*?)</div>', page, re.S)[1])

    assert preview(1) == preview(1, v=2)
    assert ["This takes back 2 moves." in preview(seat) for seat in (0, 1)] == [True, True]
    assert ["Scalpel" in preview(seat) for seat in (0, 1)] == [True, False]


@pytest.mark.parametrize("corrections", [1, 2])
def test_undoing_a_correction_shows_only_the_move_that_changes(server, app, corrections):
    game = immunity(app, waste("AH"), waste("QH"), waste("10H"))
    referee, version = Forms(server, game.referee), 4
    play = {"type": "play", "card": "AH", "from": "water", "target": 0, "camp": 2}
    for move in [waste("6H"), play][-corrections:]:
        seen = game.view()["version"]
        ok(
            referee.do(
                "correction", seen=seen, version=version, edit="replace", move=json.dumps(move), seat=0, reason="x"
            )
        )
        version = next(each["version"] for each in game.events() if each["replays"] == version)
    shown = text_of(referee.preview("undo", seen=game.view()["version"], to_version=6, reason="right at first").text)
    assert "takes back" not in shown
    assert "Ana wasted the A♥. 2 later moves stay as they were." in shown


def test_a_cards_name_opens_it_but_not_inside_a_players_name(server, app):
    discard = {"type": "discard", "card": "scalpel"}
    game = immunowars(app, ["plague", "scalpel", "?", "?"], discard, players=["Plague <Doctor>", "Bo"])
    bo = Forms(server, game.seats[1])
    link = f'href="/games/{game.id}/cards/scalpel" data-opens="card">Scalpel</a>'
    assert link in re.search(r'<details class="pile-list".*?</details>', bo.page(), re.S)[0]
    log = bo.page("/log")
    assert (link in log, "cards/plague" in log, "Plague &lt;Doctor&gt;" in log) == (True, False, True)
    assert "Slash" in bo.page("/cards/scalpel")
    assert bo.http.get(f"/games/{game.id}/cards/nothing").status_code == 404


def test_a_score_is_set_apart_from_a_name_that_ends_in_a_number(server, app):
    game = app.new_game(players=["Greedy bot 1", "Bo"])
    ok(game.command(game.referee, "finish", reason="closing time"))
    assert re.search(r"Greedy bot 1 scored -?\d+, Bo -?\d+\.", text_of(Forms(server, game.spectator).page()))
