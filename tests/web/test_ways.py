"""Finding the way, and no grave step by default or by one tap. None of it needs a script."""

import html
import json
import re
from uuid import uuid4

import pytest

from domain.registry import GAMES
from service.web.review_summary import how_they_left
from tests.support.server import ok
from tests.web.console import Forms, text_of

BY_SCRIPT = {"X-Console": "1"}


def invited(host, seats=2, **more):
    """The path of an invitation that is made in the console."""
    form = {"game": "immunity", "nonce": uuid4().hex, "joining": "invite", **more}
    form |= {f"plays-{seat}": "person" for seat in range(seats)}
    return host.post("/games/new", data=form).headers["location"]


def guest(server, path, name):
    http = Forms(server).http
    assert http.post(path, data={"nonce": uuid4().hex, "name": name}).status_code == 303
    return http


def seated(app, path):
    return [each["name"] for each in ok(app.get(path.replace("/join", "/v1/invitations")))["players"]]


def only_game(app):
    [game] = ok(app.get("/v1/games"))["games"]
    return f"/games/{game['id']}"


@pytest.fixture
def host(server, app):
    return Forms(server, app).http


def test_a_bot_with_a_persons_name_is_marked(app, host):
    form = {"game": "immunity", "nonce": "n", "plays-0": "person", "plays-1": "greedy", "name-1": "Bo"}
    host.post("/games/new", data=form)
    assert [each["name"] for each in ok(app.get("/v1/games"))["games"][0]["players"]] == ["Player 1", "Bo (bot)"]


def test_a_name_is_taken_once_and_a_seat_can_be_left_or_freed(server, app, host):
    path = invited(host, 3)
    sam, stranger = guest(server, path, "Sam"), Forms(server).http
    twin = stranger.post(path, data={"nonce": uuid4().hex, "name": " SAM "})
    assert (twin.status_code, "somebody at this table has it" in twin.text) == (400, True)
    bo = guest(server, path, "Bo")
    sams_seat = {"seat": 0, "name": "Sam", "confirmed": "yes"}
    assert [each.post(f"{path}/leave", data=sams_seat).status_code for each in (bo, stranger)] == [403, 403]
    assert "Remove Bo?" in host.post(f"{path}/leave", data={"seat": 1, "name": "Bo"}).text
    assert seated(app, path) == ["Sam", "Bo"]
    host.post(f"{path}/leave", data={"seat": 1, "name": "Bo", "confirmed": "yes"})
    sam.post(f"{path}/leave", data=sams_seat)
    guest(server, path, "Cy")
    host.post(f"{path}/leave", data=sams_seat)  # from a page that is out of date
    assert seated(app, path) == ["Cy"]


def test_an_open_invitation_is_found_again_by_its_host_and_guests_alone(server, app, host):
    path = invited(host)
    code, stranger = path.removeprefix("/join/"), Forms(server).http
    for typed in (code.lower().replace("-", " "), f"{server.url}{path}/?utm_source=chat"):
        assert stranger.post("/open", data={"credential": typed}).headers["location"] == path
    ana = guest(server, path, "Ana")
    [by_id] = re.findall(r'href="(/join/.*?)"', host.get("/").text)
    assert by_id in ana.get("/my-games").text
    assert code in host.get(by_id).text
    assert "Ana (you)" in ana.get(by_id).text
    assert stranger.get(by_id).status_code == 404
    assert Forms(server, server.admin.new_key("app")).http.get(by_id).status_code == 404


def test_an_invited_games_links_open_no_seat(server, app, host):
    path = invited(host)
    for name in ("Ana", "Bo"):
        guest(server, path, name)
    tokens = dict.fromkeys(re.findall(r"/open#(tl[\w-]+)", host.get(f"{only_game(app)}/links").text))
    assert [Forms(server, server.client(each)).home.partition("?as=")[2] for each in tokens] == ["referee", "spectator"]


def test_a_host_comes_back_to_their_own_seat(server, app, host):
    game = app.new_game()
    [listed] = re.findall(rf'href="(/games/{game.id}.*?)"', host.get("/").text)
    assert "You are here as the referee. To play: open your seat's link" in text_of(host.get(listed).text)
    assert "Your turn" in Forms(server, app, game.referee, game.seats[0]).http.get(listed).text


def test_a_new_link_is_confirmed_and_takes_the_rematch_with_it(server, app, host):
    path = invited(host, tags="league")
    lost, bo = guest(server, path, "Ana"), guest(server, path, "Bo")
    game, form = only_game(app), {"seen": 1, "holder": "seat:0"}
    assert "Ana's link stops working" in text_of(host.post(f"{game}/do/token?as=key", data=form).text)
    assert lost.get(game).status_code == 200
    made = host.post(f"{game}/do/token?as=key", data=form | {"confirmed": "yes"}).text
    new = Forms(server, server.client(re.search(r"/open#(tlt_[\w-]+)", made)[1])).http
    ok(app.post(f"/v1{game}/forfeits", {"seat": 1, "reason": "Gone"}))
    assert "You forfeited" in text_of(bo.get("/my-games").text)

    assert "It counts under #league." in text_of(host.post(f"{game}/rematch").text)
    for _ in range(2):
        host.post(f"{game}/rematch", data={"confirmed": "yes", "tags": "keep"})
    rematch, _ = ok(app.get("/v1/games"))["games"]
    assert rematch["tags"] == ["league"]
    assert [each.get(f"/games/{rematch['id']}").status_code for each in (lost, bo)] == [401, 200]
    [token] = set(re.findall(r"/open#(tlt_[\w-]+)", new.get(f"{game}/rematch").text))
    assert Forms(server, server.client(token)).home == f"/games/{rematch['id']}?as=seat-1"
    assert "/open#" not in bo.get(f"{game}/rematch").text


@pytest.mark.parametrize("role", ["app", "referee", "analyst"])
def test_every_page_in_the_menu_opens(server, role):
    http = Forms(server, server.admin.new_key(role)).http
    menu = re.findall(r'href="(.*?)"', re.search(r'id="site-menu".*?</nav>', http.get("/check").text, re.S)[0])
    assert ("/stats" in menu, "/import" in menu) == (True, role != "analyst")
    assert {path: http.get(path).status_code for path in menu} == dict.fromkeys(menu, 200)


@pytest.mark.parametrize("game", ["immunity", "domination", "immunowars", "immunomon"])
def test_players_rules_lay_out_a_turn_and_each_option_says_its_default(host, game):
    rules, form = (text_of(host.get(path).text) for path in (f"/rules/{game}", f"/games/new?game={game}"))
    assert "Your turn" in rules
    assert not re.search(r"(?i)\bseat|\w_\w", rules)
    assert rules.count("Default: ") == form.count("Default: ") == len(GAMES[game].options_type.__struct_fields__)


def preview(http, path, file, **fields):
    return http.post(path, data={"nonce": "n", **fields}, files={"file": ("a.csv", file)}, headers=BY_SCRIPT)


def attack(ability):
    moves = ["Ana,roll,,,6", "Bo,roll,,,1"]
    for name in ("Ana", "Bo"):
        moves += [f"{name},draw,,0,,,,4", f"{name},reveal,? ? ? ?"]
    rows = ["game,immunowars", "players,Ana,Bo", "seat,type,card,deck,value,target,ability,count", *moves]
    return "\n".join([*rows, f"Ana,infect,Salmonella,,,Bo,{ability}"]).encode()


def test_a_sheet_names_abilities_and_the_console_names_its_set(app, host):
    by_name, by_number = (text_of(preview(host, "/import", attack(each)).text) for each in ("cramps ", 1))
    assert "The cards are immunowars-balanced, version" in by_name
    assert "count from 0" not in by_name
    assert "in row 10, 1 is Salmonella's Cramps, not Food Poisoning" in by_number
    assert "which has Food Poisoning (0), Cramps (1)" in preview(host, "/import", attack("Cramp")).json()["detail"]
    preview(host, "/import", attack("cramps"), confirmed="yes")
    assert ok(app.get(f"/v1{only_game(app)}/events"))["events"][-1]["move"]["ability"] == 1


@pytest.mark.parametrize("game", GAMES)
def test_an_empty_sheets_help_gives_no_notice(host, game):
    sheet = host.get(f"/import/{game}").content
    notices = re.findall(r'class="notice">(.*?)<', preview(host, "/import", sheet + b"# Mine\r\n").text)
    assert [html.unescape(each).partition(": ")[2] for each in notices if "skipped" in each] == ["'# Mine'."]


def test_an_edited_template_shows_its_changes_and_needs_a_name_of_its_own(server, app, host):
    cards = host.get("/card-sets/immunowars-starter@1/file", params={"format": "json"}).json()
    mask = next(card for card in cards["cards"] if card["id"] == "gas-mask")
    mask["passive"][0]["amount"] = 3
    file, name = json.dumps(cards).encode(), f"class-{uuid4().hex[:8]}"
    kept = preview(Forms(server, server.admin).http, "/card-sets", file, version="2", confirmed="yes")
    assert "give your set a name of its own" in kept.json()["detail"]
    shown = text_of(preview(host, "/card-sets", file, name=name).text.partition("<details")[0])
    assert "1 changed, 0 new, 0 left out" in shown
    assert "The effect has changed, but not the text, of Gas Mask." in shown
    assert "Salmonella" not in shown
    for version, texts, text in ((1, "drop", ""), (2, "keep", mask["text"])):
        preview(host, "/card-sets", file, name=name, version=version, texts=texts, confirmed="yes", private="yes")
        stored = ok(app.get(f"/v1/card-sets/{name}@{version}/descriptions"))["cards"]
        assert [card["text"] for card in stored if card["id"] == "gas-mask"] == [text]


def test_only_the_leaving_that_ended_a_game_is_called_a_forfeit():
    assert how_they_left([2, 0], "forfeit") == {2: "left before the end", 0: "forfeited"}
    assert how_they_left([1], "played_out") == {1: "left before the end"}
