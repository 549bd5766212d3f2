"""One QR code to join by, My games, the clock and a rematch, as people use them on their phones."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.apps import invite, player_token
from tests.support.records import parsed, rehashed, written
from tests.support.server import ok
from tests.web.console import PHONE, Forms, confirm, play, reaches, text_of


def join(page, link, name):
    page.goto(link)
    page.fill("#join [name=name]", name)
    page.press("#join [name=name]", "Enter")


def test_friends_join_by_one_code_play_and_find_the_rematch(visit, app):
    host, ana, bo = visit(app, PHONE), visit(size=PHONE), visit(size=PHONE)
    host.goto("/games/new?game=immunity")
    host.check("[name=joining][value=invite]")
    host.select_option("[name=turn_s]", label="10 minutes")
    host.click("#new-game button.primary")
    link = host.input_value("#invitation-link")
    join(ana, link, " Ana <b> ")
    for page in (host, ana):
        expect(page.locator("#lobby")).to_contain_text("1 of 2 have joined Ana <b>", use_inner_text=True)
    bo.goto("/my-games")
    bo.fill("[name=code]", host.inner_text("#code").lower().replace("-", " "))
    bo.press("[name=code]", "Enter")
    bo.wait_for_url(link)
    join(bo, link, "Bo")
    for page in (host, ana, bo):
        reaches(page, 1)
    expect(bo.locator("#clock")).to_have_text(re.compile(r"^\s*(10:00|9:\d\d) left"))
    expect(bo.locator("#claim-0")).to_be_hidden()
    play(ana, lambda offered: offered[0], 1)
    reaches(bo, 2)

    [first] = ok(app.get("/v1/games"))["games"]
    ok(app.post(f"/v1/games/{first['id']}/resign", {"seat": 1}))
    host.click("#start-rematch button")
    host.wait_for_url("**/links")
    ana.click("text=Go to the rematch")
    expect(ana.locator(".prompt")).to_contain_text("Waiting for Bo")
    bo.goto("/")
    expect(bo.locator("#my-games .badges")).to_have_text(["Your turn", re.compile(r"You resigned\s*✓ Finished")])
    bo.click("#my-games li a")
    expect(bo.locator(".prompt")).to_contain_text("Your turn")


def test_a_claim_is_offered_once_the_time_is_up(visit, app):
    game = app.new_game(turn_s=2)
    bo = visit(player_token(app, "Bo"), PHONE)
    bo.click("#my-games li a")
    bo.click("#claim-0 button")
    assert "Bo claimed that Ana had run out of time" in confirm(bo)
    expect(bo.locator(".prompt")).to_contain_text("Bo won")
    assert game.view()["ended"] == "forfeit"


@pytest.fixture
def anyone(server):
    return Forms(server).http


def join_form(http, path, **fields):
    return http.post(path.replace("/v1/invitations", "/join"), data={"nonce": "n" * 32, **fields})


def test_a_browser_joins_once_and_again_as_the_same_player(server, app, anyone):
    first, second = invite(app), invite(app, bots=["random"])
    assert [join_form(anyone, first, name="Ana").status_code for _ in range(2)] == [303, 303]
    assert [each["name"] for each in ok(app.get(first))["players"]] == ["Ana"]
    page = anyone.get(second.replace("/v1/invitations", "/join")).text
    [holder] = re.findall(r'name="holder" value="(.*?)"', page)
    assert ("Join as Ana" in page, "Cancel" in page) == (True, False)
    assert join_form(Forms(server).http, second, holder=holder).status_code == 401
    for action in ("bots", "cancel"):
        assert join_form(anyone, f"{first}/{action}", confirmed="yes").status_code == 401
    assert join_form(anyone, second, holder=holder).status_code == 303
    assert join_form(Forms(server, app).http, f"{first}/bots").status_code == 303
    assert len({game["players"][0]["id"] for game in ok(app.get("/v1/games"))["games"]}) == 1
    assert text_of(anyone.get("/my-games").text).count("Your turn") == 2


def test_a_players_cookie_opens_their_seat_and_nothing_else(server, app):
    own, other = app.new_game("immunowars"), app.new_game(players=["Cy", "Di"])
    token = player_token(app, "Ana")
    http = Forms(server, token).http
    assert http.get(f"/games/{own.id}").status_code == 200
    assert http.get(f"/games/{own.id}?as=seat-1", headers={"X-Console": "1"}).status_code == 401
    for path in (f"/games/{other.id}", f"/games/{own.id}/links", "/games/new", "/stats", "/import"):
        assert http.get(path).status_code == 401, path
    assert http.post(f"/games/{own.id}/rematch").status_code == 401
    assert app.request("DELETE", token.token_path).is_success
    assert (http.get(f"/games/{own.id}").status_code, own.id in http.get("/my-games").text) == (401, False)


def test_the_check_takes_signed_receipts_and_records(server, app, anyone):
    game = app.new_game()
    ok(game.command(game.seats[1], "resign"))
    forms = Forms(server, game.seats[0])
    [receipt] = re.findall(r'id="signed-receipt" readonly value="(.*?)"', forms.page("/check"))
    signed = forms.page("/signed-record").encode()

    def check(record, **fields):
        return text_of(anyone.post("/check", data=fields, files={"file": ("record.jsonl", record)}).text)

    assert "This server signed version 2" in check(signed)
    assert (
        "This server signed it" in forms.http.post(f"/games/{game.id}/check?as=seat-0", data={"receipt": receipt}).text
    )
    lines = parsed(game.record())
    lines[1]["recorded_at"] = "2026-01-01T00:00:00.000Z"
    assert "contradicts a receipt that the server signed" in check(written(rehashed(lines)), receipt=receipt)
    assert "does not match its signature" in check(game.record(), receipt=receipt[:-8] + "AAAAAAAA")
