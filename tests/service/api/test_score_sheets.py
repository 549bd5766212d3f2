import json
import re
from unicodedata import normalize

import pytest

from tests.support.scorekeeper import script
from tests.support.server import Game, ok, refused

SHEET = script()
NAMES = ["Ana", "Zoë"]
COLUMNS = ["seat", "type", "card", "from", "target", "camp", "sideways"]


def json_lines(bodies=SHEET.bodies):
    first = {"game": "immunity", "players": NAMES, "dealing": "table", "options": SHEET.options}
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in [first, *bodies])


def csv_rows():
    rows = [["game", "immunity"], ["players", *NAMES], ["options", "rounds=1"], COLUMNS]
    for body in SHEET.bodies:
        move = body["move"] | {"seat": body["seat"], "card": " ".join(body["move"].get("cards", [])) or None}
        move["card"] = move["card"] or body["move"].get("card", "")
        rows.append([str(move.get(column, "")) for column in COLUMNS])
    return rows


def csv_text(rows=None, delimiter=",", ending="\n"):
    return "".join(delimiter.join(row) + ending for row in rows or csv_rows())


def by_name(rows):
    return rows[:4] + [
        [NAMES[int(cell)] if i in (0, 4) and cell else cell for i, cell in enumerate(r)] for r in rows[4:]
    ]


def typed_loosely():
    text = json_lines().replace('"end_turn"', '"End Turn"').replace('"seat": 1', '"seat": "Zoë"')
    return normalize("NFD", "// Club night\n" + text.replace('"camp": 2', '"camp": 2.0')).encode()


SAVED = {
    "json lines": lambda: json_lines().encode(),
    "json lines from Windows": lambda: json_lines().replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "json typed loosely": typed_loosely,
    "a json array": lambda: json.dumps(list(map(json.loads, json_lines().splitlines())), indent=2).encode(),
    "formatted numbers": lambda: csv_text().replace(",2,", ",2.00E+00,").replace(",3,", ",３,").encode(),
    "csv": lambda: csv_text().encode(),
    "semicolons, Windows-1252": lambda: csv_text(delimiter=";", ending="\r\n").encode("cp1252"),
    "tabs, UTF-16": lambda: csv_text(delimiter="\t").encode("utf-16"),
    "old Mac": lambda: csv_text(ending="\r").encode(),
    "a title, blank rows and padding": lambda: ("sep=,\nClub night,,,\n\n" + csv_text(ending=",,\n,,,\n")).encode(),
    "capitals and spaces": lambda: csv_text(
        [row if row[0] == "players" else [cell.upper().replace("_", " ") for cell in row] for row in csv_rows()], " , "
    ).encode(),
    "suit signs": lambda: re.sub(r"(?<=[\dJQKA])S\b", "♠", csv_text()).encode(),
    "numbered rows": lambda: csv_text(
        [*csv_rows()[:3], *([f"#{n}" if n else "no", *row] for n, row in enumerate(csv_rows()[3:]))]
    ).encode(),
    "names for seats": lambda: csv_text(by_name(csv_rows())).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved_and_makes_one_game(app, how):
    imported = ok(app.post("/v1/records", SAVED[how]()))
    assert (imported["status"], imported["scores"], imported["winners"]) == ("finished", SHEET.scores, SHEET.winners)
    game = Game(app, imported)
    assert [event["move"] for event in game.events()[1:]] == [body["move"] for body in SHEET.bodies]
    assert [player["name"] for player in game.view()["players"]] == NAMES
    again = ok(app.post("/v1/records", json_lines().encode()))
    assert (again["id"], again["created"]) == (game.id, False)


def test_the_query_can_name_the_game_and_other_columns_are_reported(app):
    rows = [[*row, "Notes" if row is COLUMNS else "nice"] for row in csv_rows()[3:]]
    imported = ok(
        app.post("/v1/records", csv_text(rows).encode(), game="Immunity", players="Ana,Bo", options="rounds=1")
    )
    assert (imported["scores"], imported["ignored_columns"]) == (SHEET.scores, ["notes"])
    missing = app.post("/v1/records", csv_text(rows).encode())
    assert (refused(missing)[0], missing.json()["detail"][:6]) == (400, "`game`")


def test_an_unfinished_sheet_can_be_played_on_and_each_is_a_game_of_its_own(app):
    sheet = json_lines(SHEET.bodies[:10]).encode()
    first = ok(app.post("/v1/records", sheet, key="k"))
    assert ok(app.post("/v1/records", sheet, key="k")) == first
    assert ok(app.post("/v1/records", sheet))["id"] != first["id"]
    game = Game(app, first)
    assert ok(game.referee.post(f"{game.path}/moves", SHEET.bodies[10]))["version"] == 12


@pytest.mark.parametrize(
    ("row", "status", "code", "named"),
    [
        (["0", "fly"], 400, "invalid_field", "`type`"),
        (["Eve", "end_turn"], 400, "invalid_field", "'Eve'"),
        (["0", "waste", "8D", "water"], 400, "invalid_field", "`from`"),
        (["0", "play", "8D", "water", "1", "first"], 400, "invalid_field", "`camp`"),
        (["0", "play", "8D", "water", "1", "4"], 400, "invalid_field", "`move.camp`"),
        (["0", "waste", "1X"], 422, "unknown_card", "'1X'"),
        (["1", "end_turn"], 422, "not_your_turn", "seat 0"),
    ],
)
def test_an_error_names_the_row_and_the_cause_and_nothing_is_stored(app, row, status, code, named):
    rows = csv_rows()
    rows[6:6] = [[], row]
    response = app.post("/v1/records", csv_text(rows).encode())
    assert (*refused(response), response.json()["row"]) == (status, code, 8)
    assert response.json()["detail"].startswith("Row 8: ")
    assert named in response.json()["detail"]
    assert ok(app.get("/v1/games"))["games"] == []


def test_a_result_on_the_sheet_is_checked_against_its_moves(app):
    wrong = json_lines([*SHEET.bodies, {"expect": {"scores": [1, 2]}}])
    assert refused(app.post("/v1/records", wrong.encode())) == (422, "result_differs")
    misspelled = json_lines([*SHEET.bodies, {"expect": {"score": [1, 2]}}])
    assert refused(app.post("/v1/records", misspelled.encode())) == (400, "invalid_field")
    ok(app.post("/v1/records", csv_text([["Scores:", *map(str, SHEET.scores)], *csv_rows()]).encode()))


def test_a_sheet_can_end_in_a_resignation(app):
    assert ok(app.post("/v1/records", csv_text([*csv_rows()[:8], ["Ana", "Resign"]]).encode()))["winners"] == [1]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "unreadable_file"),
        (b"PK\x03\x04...", "unreadable_file"),
        (b"a,b\n1,2", "no_header"),
        (b"seat,type\n\0", "invalid_text"),
    ],
)
def test_what_is_no_sheet_is_refused(app, data, code):
    assert refused(app.post("/v1/records", data)) == (400, code)
