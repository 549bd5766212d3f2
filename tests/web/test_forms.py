"""The console's forms, sent as a browser sends them."""

import json
import re

import psycopg
import pytest

from tests.support.server import ok
from tests.web.console import Forms, text_of


def test_a_double_tap_counts_once_and_a_stale_page_moves_nothing(server, app):
    game = app.new_game()
    ana = Forms(server, game.seats[0])
    first, *_, other = game.view(game.seats[0])["legal_moves"]
    assert [ana.do("move", seen=1, move=json.dumps(first)).status_code for _ in range(2)] == [200, 200]
    assert ana.do("move", seen=1, move=json.dumps(other)).json()["code"] == "version_conflict"
    assert game.view()["version"] == 2


def test_sending_the_new_game_form_again_shows_the_same_game(server, app):
    form = {"game": "immunity", "nonce": "n", "plays-0": "person", "plays-3": "person", "name-3": "Bo", "tags": "a, b"}
    browser = Forms(server, app)
    links = [
        re.findall(
            r'id="link-(.*?)" readonly value="(.*?)"',
            browser.http.post("/games/new", data=form, follow_redirects=True).text,
        )
        for _ in range(2)
    ]
    assert links[0] == links[1]
    assert [holder for holder, _ in links[0]] == ["seat-0", "seat-1", "referee", "spectator"]
    [game] = ok(app.get("/v1/games"))["games"]
    assert ([player["name"] for player in game["players"]], game["tags"]) == (["Player 1", "Bo"], ["a", "b"])


def test_a_refused_new_game_is_explained(server, app):
    form = {"game": "domination", "nonce": "n", "plays-0": "person", "name-0": "Ana"}
    response = Forms(server, app).http.post("/games/new", data=form)
    assert response.status_code == 422
    assert "Domination takes 3 to 5 players, not 1." in response.text


def test_the_list_is_filtered_and_holds_only_the_keys_own_games(server, app):
    immunity, domination = app.new_game(), app.new_game("domination", 3)
    foreign = server.admin.new_game()
    browser = Forms(server, app)

    def listed(**query):
        return re.findall(r'href="/games/([0-9a-f-]{36})', browser.http.get("/", params=query).text)

    assert listed() == [domination.id, immunity.id]
    assert listed(game="immunity", status="") == [immunity.id]
    assert browser.http.get(f"/games/{foreign.id}").status_code == 404


def test_the_referees_commands(server, app):
    game = app.new_game(players=3)
    game.play(2)
    referee = Forms(server, game.referee)
    for action, fields in [
        ("pause", {}),
        ("resume", {}),
        ("ruling", {"version": 2, "reason": "it stands"}),
        ("adjustment", {"seat": 1, "points": "+3", "reason": "a slip"}),
        ("undo", {"to_version": 2, "reason": "again"}),
        ("removal", {"seat": 2, "reason": "gone home"}),
        ("abandon", {"reason": "closing time"}),
    ]:
        assert f"/do/{action}?" in referee.page("/manage") + referee.page("/disputes")
        assert referee.do(action, seen=game.view()["version"], **fields).status_code == 200
    types = [event["type"] for event in game.events()[3:]]
    assert types == ["pause", "resume", "ruling", "adjustment", "undo", "propose_removal", "abandon"]
    assert "Ruling it stands" in text_of(referee.page("/disputes", v=2))


def test_a_seat_proposes_only_the_house_rules_that_it_changed_and_resigns(server, app):
    game = app.new_game("immunomon")
    ana = Forms(server, game.seats[0])
    fields = {
        "option-difficulty": "easy",
        "option-hp": "2000",
        "option-pathogen_numbers": "20",
        "option-flexible": "no",
    }
    assert ana.do("house-rules", seen=1, **fields).status_code == 200
    assert game.view()["proposals"][0]["motion"]["changes"] == {"difficulty": "easy"}
    assert Forms(server, game.seats[1]).do("vote", seen=2, proposal=2, accept="true").status_code == 200
    assert game.view()["options"]["hp"] == 10_000
    assert ana.do("resign", seen=3).status_code == 200
    assert game.view()["left"] == [0]


def test_a_replaced_link_stops_working_and_the_new_one_works(server, app):
    game = app.new_game()
    ana, referee = Forms(server, game.seats[0]), Forms(server, game.referee)
    [token] = set(re.findall(r"/open#(tlt_[\w-]+)", referee.do("token", seen=1, holder="seat:0").text))
    assert ana.http.get(ana.home).status_code == 401
    assert ana.http.post("/open", data={"credential": game.seats[0].credential}).status_code == 401
    assert "Your turn" in Forms(server, server.client(token)).page()
    assert referee.do("token", seen=2, holder="referee").status_code == 403
    assert 'value="referee"' not in referee.page("/manage").partition('name="holder"')[2].partition("</select>")[0]


def test_the_permissions_are_the_apis(server, app):
    game = app.new_game()
    move = json.dumps(game.view(game.seats[0])["legal_moves"][0])
    assert Forms(server, game.spectator).do("move", seen=1, seat=0, move=move).status_code == 403
    assert Forms(server, game.referee).do("move", seen=1, seat=0, move=move).status_code == 403
    bo = Forms(server, game.seats[1])
    assert bo.do("move", seen=1, seat=0, move=move).status_code == 403
    assert bo.do("move", seen=1, move=move).json()["detail"] == "It is Ana's turn."
    assert bo.do("pause", seen=1).status_code == 403
    assert bo.http.post(f"/games/{game.id}/do/pause?as=referee", data={"seen": 1}).status_code == 401
    analyst = Forms(server, server.admin.new_key("analyst"))
    assert analyst.http.get("/").headers["location"] == "/stats"
    assert analyst.http.get(f"/games/{game.id}").status_code == 403
    assert game.view()["version"] == 1


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("move", {}),
        ("move", {"seen": "x", "move": "{}"}),
        ("move", {"seen": 1, "move": "[1"}),
        ("move", {"seen": 1, "move": "[]"}),
        ("move", {"seen": 1, "move": '{"type": []}'}),
        ("move", {"seen": 1, "cards": ","}),
        ("ruling", {"seen": 1, "version": 1, "reason": "a\0b"}),
        ("ruling", {"seen": 1, "version": 1, "reason": "x" * 5000}),
        ("adjustment", {"seen": 1, "seat": 0, "points": "1e3", "reason": "r"}),
        ("vote", {"seen": 1, "seat": 0, "accept": "true"}),
        ("correction", {"seen": 1, "edit": "drop", "reason": "r"}),
        ("token", {"seen": 1, "holder": "nobody"}),
        ("house-rules", {"seen": 0}),
    ],
)
def test_a_malformed_form_is_explained(server, app, action, fields):
    game = app.new_game(dealing="table")
    response = Forms(server, game.referee).do(action, **fields)
    assert response.status_code == 400
    assert response.json()["detail"]
    assert game.view()["version"] == 1


def test_signing_in_goes_back_only_to_the_consoles_own_pages(server, app):
    browser = Forms(server)
    assert 'name="back" value="/stats?game=domination"' in browser.http.get("/stats?game=domination").text
    for back, location in [("/stats?game=domination",) * 2, ("//example.org/games", "/"), ("/games/\r\nx: y", "/")]:
        assert (
            browser.http.post("/open", data={"credential": app.credential, "back": back}).headers["location"]
            == location
        )
    browser.http.post("/sign-out")
    assert browser.http.get("/games/new").status_code == 401


def test_the_console_counts_against_the_same_rate_limit(start_server, server, app):
    game = app.new_game()
    limited = start_server(database_url=server.database_url, token_rate_per_s=1)
    browser = Forms(limited, game.spectator)
    assert any(browser.http.get(browser.home).status_code == 429 for _ in range(100))


def test_pages_and_error_pages_are_never_stored_or_framed_and_static_files_are_kept(server, app):
    browser = Forms(server, app)
    for path, status in [("/", 200), ("/games/nonsense", 404), ("/?limit=0", 400)]:
        response = browser.http.get(path)
        assert (response.status_code, response.headers["cache-control"]) == (status, "no-store")
        assert response.headers["content-type"] == "text/html; charset=utf-8"
        assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
    [styles] = re.findall(r'"(/static/\w+/tables/immunity.css)"', Forms(server, app.new_game().spectator).page())
    headers = browser.http.get(styles).headers
    assert (headers["content-type"].partition(";")[0], "immutable" in headers["cache-control"]) == ("text/css", True)
    assert [
        browser.http.get(styles.replace("tables/immunity.css", name)).status_code
        for name in ("tables", "none.css", "a%00")
    ] == [404] * 3


def test_a_stored_refusal_holds_no_name_but_is_shown_with_it_and_an_older_one_still_reads(server, app):
    game = app.new_game(players=["Zenobia", "Yusuf"])
    game.move(1, {"type": "end_turn"})
    referee = Forms(server, game.referee)
    assert "It is Zenobia's turn." in text_of(referee.page("/manage"))
    with psycopg.connect(server.database_url, autocommit=True) as database:
        [(row,)] = database.execute("SELECT refusals::text FROM refusals WHERE game = %s", [game.id])
        assert "Zenobia" not in row
        database.execute("UPDATE refusals SET message = NULL WHERE game = %s", [game.id])
    assert "It is seat 0's turn." in text_of(referee.page("/manage"))
    [older] = ok(game.referee.get(f"{game.path}/refusals"))["refusals"]
    assert (older["detail"], older["values"]) == ("It is seat 0's turn.", {})
