"""Tags in the console, and the players' page of standings."""

import re

import pytest

from service.club.tags import tidy_tags
from tests.support.server import ok
from tests.web.console import Forms, text_of

BY_SCRIPT = {"X-Console": "1"}


def result(app, *tags):
    return ok(app.post("/v1/results", {"game": "immunity", "players": ["A", "B"], "winners": [0], "tags": tags}))["id"]


def tags_of(app, game):
    return ok(app.get(f"/v1/games/{game}/tags"))["tags"]


@pytest.mark.parametrize(
    ("typed", "known", "tags"),
    [
        (" Night-3 ,, #night-3", [], ["night-3"]),
        ("#night-3 #round-2", [], ["night-3", "round-2"]),
        ("Summer   League, C#", [], ["summer league", "c#"]),
        ("ut-2026", ["UT-2026"], ["UT-2026"]),
        ("Night-3", ["Night-3", "night-3"], ["night-3"]),
    ],
)
def test_typed_tags_are_tidied(typed, known, tags):
    assert tidy_tags(typed, known) == tags


def test_standings_point_out_near_misses_and_mend_them(server, app):
    capital, both = result(app, "Night-3", "Final"), result(app, "#night-3 #round-2")
    result(app, "night-3", "NIGHT 3"), result(app, "night-30"), result(server.admin.new_key("app"), "night_3")
    http = Forms(server, app).http
    page = text_of(http.get("/standings?tag=night-3").text)
    assert sorted(re.findall("1 game tagged “(.*?)”", page)) == ["#night-3 #round-2", "Night-3"]
    for tag in ("Night-3", "#night-3 #round-2"):
        form = {"tag": tag, "meant": "night-3"}
        assert "becomes #night-3" in http.post("/standings/retag?tag=night-3", data=form, headers=BY_SCRIPT).text
        ok(http.post("/standings/retag?tag=night-3", data=form | {"confirmed": "yes"}, headers=BY_SCRIPT))
    assert (tags_of(app, capital), tags_of(app, both)) == (["Final", "night-3"], ["night-3", "round-2"])
    page = text_of(http.get("/standings?tag=night-3").text)
    assert ("3 finished games" in page, "Not counted" in page) == (True, False)
    assert (
        http.get("/standings/file?tag=night-3&format=csv").content
        == app.get("/v1/standings", tag="night-3", format="csv").content
    )


def test_a_games_tags_are_typed_and_edited(server, app):
    result(app, "League")
    http = Forms(server, app).http
    assert '<option value="League">' in http.get("/games/new").text
    seats = {f"{field}-{row}": text for row in (0, 1) for field, text in (("plays", "person"), ("name", f"P{row}"))}
    form = {"game": "immunity", "nonce": "1", "tags": "#league #Night-3", **seats}
    game = ok(http.post("/games/new", data=form, headers=BY_SCRIPT))["location"].split("/")[2]
    assert tags_of(app, game) == ["League", "night-3"]
    page = http.get(f"/games/{game}/manage").text
    assert 'name="tag-1" value="night-3"' in page
    action = re.search('id="tags".* action="(.*?)"', page)[1]
    ok(http.post(action, data={"tag-0": "League", "tag-1": "", "tag-2": "#Night-4"}, headers=BY_SCRIPT))
    assert http.post(action, data={"tag-0": "x" * 65}, headers=BY_SCRIPT).status_code == 400
    assert tags_of(app, game) == ["League", "night-4"]

    typed = {"game": "immunity", "nonce": "2", "name-0": "C", "score-0": "2", "name-1": "D", "score-1": "1"}
    ok(http.post("/results", data=typed | {"tags": "#Night-5 #round-2"}, headers=BY_SCRIPT))
    assert [each["tags"] for each in ok(app.get("/v1/games", tag="night-5"))["games"]] == [["night-5", "round-2"]]

    other = app.new_game(tags=["kept"])
    assert "League" not in Forms(server, other.referee).page("/manage")
    seat = Forms(server, other.seats[0])
    assert seat.http.post(seat.home.replace("?", "/tags?"), headers=BY_SCRIPT).status_code == 403


def test_a_poll_gets_the_page_only_when_its_table_has_changed(server, app):
    result(app, "night")
    guest = Forms(server, server.client(ok(app.post("/v1/standings/shares", {"tag": "night", "per": "day"}))["token"]))

    def poll_of(response):
        assert response.status_code == 200
        return re.search('data-poll="(.*?)"', response.text)[1]

    poll = poll_of(guest.http.get(guest.home, headers={"Accept-Encoding": "identity"}))
    assert guest.http.get(poll).status_code == 204
    result(app, "another night")
    assert guest.http.get(poll).status_code == 204
    ok(app.request("PATCH", "/v1/players/A", json={"name": "Anabel"}))
    renamed = guest.http.get(poll)
    assert "Anabel" in renamed.text
    ok(app.request("DELETE", "/v1/players/A"))
    erased = guest.http.get(poll_of(renamed))
    assert (erased.status_code, "Anabel" in erased.text) == (200, False)
