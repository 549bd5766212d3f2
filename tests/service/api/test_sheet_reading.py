"""Nothing on a sheet is dropped or guessed in silence, and no game is lost or counted twice."""

import csv
from datetime import datetime
from typing import Literal

import pytest

from domain.match.moves import Move
from domain.opening import game_named
from service.sheets.heading import Heading
from service.sheets.read import read_sheet
from tests.support.scorekeeper import script
from tests.support.server import Game, ok, refused
from tests.support.sheets import csv_sheet, walkover
from tests.support.workbooks import ods, xlsx


def imported(app, data, **query):
    return ok(app.post("/v1/records", data.encode() if isinstance(data, str) else data, **query))


def last_time(app, answer):
    return Game(app, answer).events()[-1]["played_at"]


def test_a_code_page_is_asked_for_and_a_guess_is_told(app):
    russian = walkover(players="Иван,Ольга", seat="Иван").decode().encode("cp1251")
    assert "?encoding=windows-1251" in app.post("/v1/records", russian).json()["detail"]
    assert Game(app, imported(app, russian, encoding="windows-1251")).view()["players"][0]["name"] == "Иван"
    western = imported(app, walkover(players="Zoë,Bo").decode().encode("cp1252"))
    assert (western["encoding"], "`encoding`" in western["notes"][0]) == ("windows-1252", True)


def test_a_number_that_is_both_a_seat_and_a_player_is_refused_until_the_sheet_says_which(app):
    response = app.post("/v1/records", walkover(players="1,2", seat="1"))
    assert (*refused(response), response.json()["row"]) == (400, "invalid_field", 4)
    assert "`numbers,players`" in response.json()["detail"]
    assert imported(app, walkover("numbers,players", players="1,2", seat="1"))["winners"] == [1]
    assert imported(app, walkover(players="1,2", seat="1"), numbers="seats")["winners"] == [0]
    assert imported(app, walkover(players="17,42", seat="17"))["winners"] == [1]


def test_singular_labels_are_read_and_titles_are_reported(app):
    above = "Club night", "Option:,waste_play=after_water_gone", "option,rounds=2", "tag,a", "tag,b", "date,2025-12-01"
    answer = imported(app, walkover(*above, "Venue,The Crown", "Winner,Ana"))
    game = Game(app, answer)
    assert game.view()["options"].items() >= {"waste_play": "after_water_gone", "rounds": 2}.items()
    assert ok(app.get(f"{game.path}/tags"))["tags"] == ["a", "b"]
    assert last_time(app, answer) == "2025-12-01T12:00:00.000Z"
    assert answer["ignored_rows"] == [3, 9]
    assert "Row 9 was skipped as a title: 'Venue, The Crown'." in answer["notes"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("game,domination", "already given in row 1"),
        ("date,03/04/2025", "date_order"),
        ("tz,Berlin", "`tz`"),
        ("numbers,both", "seats or players"),
        ("winner,Bo", "winners"),
    ],
)
def test_a_label_that_cannot_be_right_is_refused_at_its_row(app, row, cause):
    problem = app.post("/v1/records", walkover(row)).json()
    assert (problem["row"], cause in problem["detail"]) == (3, True)


@pytest.mark.parametrize(
    ("above", "query", "zone", "utc"),
    [
        ((), {}, "UTC", "19:30"),
        ((), {"tz": "Europe/Berlin"}, "Europe/Berlin", "18:30"),
        (("Time zone,Asia/Tokyo",), {"tz": "Europe/Berlin"}, "Asia/Tokyo", "10:30"),
    ],
)
def test_a_local_time_is_read_in_the_given_zone_and_the_answer_says_which(app, above, query, zone, utc):
    answer = imported(app, walkover(*above, played_at="2025-03-04 19:30"), **query)
    assert (answer["tz"], last_time(app, answer)) == (zone, f"2025-03-04T{utc}:00.000Z")
    assert not imported(app, walkover(played_at="2025-03-04 19:30"), tz="America/Lima")["created"]


def test_times_of_day_run_on_from_the_sheets_date_past_midnight(app):
    sheet = walkover("date,2025-03-04", players="Ana,Bo,Cy", played_at="23:50") + b"\nCy,resign,0:10"
    assert last_time(app, imported(app, sheet)) == "2025-03-05T00:10:00.000Z"


@pytest.mark.parametrize("make", [xlsx, ods])
def test_a_workbook_is_the_same_game_as_its_csv(app, make):
    first = imported(app, make(*csv.reader(csv_sheet().splitlines())))
    assert (first["scores"], imported(app, csv_sheet())["id"]) == (script().scores, first["id"])


def test_a_workbooks_own_numbers_and_times_are_read(app):
    at = datetime.fromisoformat("2025-03-04 19:30")
    book = xlsx(["game", "immunity"], ["players", "Ana", "Bo"], ["seat", "type", "played_at"], [1, "resign", at])
    assert last_time(app, imported(app, book, tz="Europe/Berlin")) == "2025-03-04T18:30:00.000Z"


def test_a_formulas_error_is_no_note(app):
    assert refused(app.post("/v1/records", walkover(seat="#REF!"))) == (400, "invalid_field")
    assert imported(app, walkover(players="#1,Bo", seat="#1"))["winners"] == [1]


def test_walkovers_on_other_dates_or_with_nothing_but_other_tags_are_other_games(app):
    sheets = [
        *(walkover(played_at=at) for at in ("2025-03-04T19:00:00Z", "2025-04-01T19:00:00Z")),
        *(walkover(row) for row in ("date,2025-05-06", "date,2025-05-13", "tag,week-1", "tag,week-5")),
    ]
    first = [imported(app, sheet) for sheet in sheets]
    assert [(answer["created"], answer["duplicate_of"]) for answer in first] == [(True, None)] * 6
    assert [imported(app, sheet)["id"] for sheet in sheets] == [answer["id"] for answer in first]


def test_a_sheet_sent_again_answers_with_the_game_as_it_now_stands(app):
    game = Game(app, imported(app, csv_sheet()))
    ok(game.command(game.referee, "adjustments", seat=0, points=500, reason="a bonus"))
    again, view = imported(app, csv_sheet("tags,late")), game.view()
    assert (again["created"], again["version"], again["winners"]) == (False, view["version"], [0])
    assert again["scores"] == [script().scores[0] + 500, script().scores[1]]
    assert again["notes"] == ["The game was already here, and keeps its own tags."]


def test_a_second_copy_names_the_first_however_that_was_entered(server, app):
    live = script().entered(app)
    ok(live.command(live.referee, "adjustments", seat=0, points=5, reason="a bonus"))
    for players in ("Anna,Zoë", "Ana,Zoë"):
        copy = imported(app, csv_sheet(players=players))
        assert (copy["created"], copy["duplicate_of"]) == (True, live.id)
    script(seed=1).entered(other := server.admin.new_key("app"))
    assert imported(other, csv_sheet())["duplicate_of"] is None


def test_a_bare_name_is_one_player_however_it_is_spaced_or_accented(app):
    games = [app.new_game(players=names) for names in (["Bo ", "Zoe\u0308"], ["Bo", "Zoë"])]
    assert games[0].view()["players"] == games[1].view()["players"]
    assert refused(app.post("/v1/games", {"game": "immunity", "players": ["Bo", " Bo"]})) == (422, "duplicate_player")
    assert refused(app.post("/v1/games", {"game": "immunity", "players": ["Bo", "\u200b"]})) == (400, "invalid_field")
    assert ok(app.request("DELETE", "/v1/players/Bo%20"))["games"] == 2


def test_a_void_game_is_no_earlier_copy_and_its_sheet_says_that_it_is_void(app):
    game = Game(app, imported(app, csv_sheet()))
    ok(game.command(game.referee, "void", reason="a name is misspelt"))
    assert imported(app, csv_sheet(players="Anna,Zoë"))["duplicate_of"] is None
    assert "is void" in imported(app, csv_sheet())["notes"][0]


def test_a_word_from_a_moves_own_list_is_read_in_any_case(monkeypatch):
    class Call(Move, tag="call", frozen=True):
        call: Literal["1S", "no_trumps"]

    monkeypatch.setattr(game_named("immunity"), "move_types", (Call,))
    rows = b"game,immunity\nplayers,Ana,Bo\nseat,type,call\nAna,call,1S\nBo,call,1s\nAna,call,No trumps"
    assert [body.move["call"] for _, body in read_sheet(rows, Heading()).moves] == ["1S", "1S", "no_trumps"]
