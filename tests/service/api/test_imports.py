"""POST /v1/imports."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.importing.bulk import MAX_LINES
from service.importing.lines import MAX_LINE_BYTES
from tests.support.imports import as_file, game_line, walkover_line
from tests.support.packages import install
from tests.support.scorekeeper import enter, script
from tests.support.server import ROOT, ok, refused
from tests.support.sheets import csv_sheet


def send(app, *lines, **query):
    return ok(app.post("/v1/imports", as_file(*lines), **query))


def ids(answer):
    return [each["id"] for each in answer["games"]]


def listed(app):
    return ok(app.get("/v1/games", limit=200))["games"]


def test_a_line_becomes_a_whole_game_that_passes_its_audit(app):
    line = game_line(tags=["spring"], played_at="2025-03-04T19:00:00+01:00", scores=script().scores)
    response = app.post("/v1/imports", as_file(line))
    [game_id] = ids(response.json())
    assert (response.status_code, response.json()) == (
        200,
        {"added": 1, "games": [{"line": 1, "id": game_id, "created": True}]},
    )
    [row] = listed(app)
    assert (row["id"], row["status"], row["scores"], row["tags"]) == (game_id, "finished", script().scores, ["spring"])
    events = ok(app.get(f"/v1/games/{game_id}/events", after=len(script().bodies)))["events"]
    assert events[-1]["played_at"] == "2025-03-04T18:00:00.000Z"
    assert ok(app.get(f"/v1/games/{game_id}/audit"))["ok"]


def test_each_bad_line_gets_its_reason_and_the_good_ones_are_stored(app):
    moves = script().bodies
    faults = [
        ("{not json", "malformed_json", None),
        ("[" * 40 + "]" * 40, "too_deep", None),
        ("7", "invalid_field", None),
        (game_line(colour="red"), "invalid_field", None),
        (game_line(game="chess"), "unknown_game", None),
        (game_line(card_set="none@1"), "invalid_card_set", None),
        (game_line(players=["Ana", "Ana"]), "duplicate_player", None),
        (game_line(players=["Ana", "B\0"]), "invalid_text", None),
        (game_line(played_at="2999-01-01"), "invalid_field", None),
        (game_line(scores=[1, 2, 3]), "result_differs", None),
        (game_line(moves=moves[:-1]), "game_not_over", None),
        (game_line(moves=[*moves, moves[-1]]), "game_over", len(moves)),
        (game_line(moves=[moves[0], {"move": {}}]), "invalid_field", 1),
        (game_line(moves=[moves[0], {"move": {"type": []}}]), "invalid_field", 1),
        (game_line(moves=[moves[0], {"move": moves[1]["move"], "seat": "one"}]), "invalid_field", 1),
        (game_line(tags=["x" * MAX_LINE_BYTES]), "body_too_large", None),
    ]
    answer = send(app, game_line(0), *(line for line, _, _ in faults), game_line(1))
    first, *bad, last = answer["games"]
    assert [(each["code"], each.get("index")) for each in bad] == [(code, index) for _, code, index in faults]
    assert [each["line"] for each in answer["games"]] == list(range(1, len(faults) + 3))
    assert (answer["added"], [row["id"] for row in listed(app)]) == (2, [last["id"], first["id"]])


def test_a_file_sent_again_adds_nothing_whichever_key_of_the_app_sends_it(server, app):
    lines = [game_line(0), game_line(1), walkover_line()]
    first = send(app, *lines)
    again = send(server.admin.new_key("referee", app=app.app), *reversed(lines))
    assert (first["added"], again["added"], ids(again)) == (3, 0, ids(first)[::-1])
    assert send(server.admin.new_key("app"), *lines)["added"] == 3


def test_identical_lines_are_one_game_however_far_apart(app):
    between = [walkover_line(tags=[f"week-{n}"]) for n in range(40)]
    games = send(app, game_line(), game_line(), *between, game_line())["games"]
    assert [(games[n]["id"], games[n]["created"]) for n in (0, 1, -1)] == [
        (games[0]["id"], new) for new in (True, False, False)
    ]
    assert len(listed(app)) == 41


def test_other_players_or_another_date_make_another_game_and_other_tags_do_not(app):
    lines = [
        game_line(),
        game_line(players=["Cy", "Di"]),
        game_line(players=["Bo", "Ana"]),
        game_line(played_at="2025-03-04"),
    ]
    assert [send(app, line)["added"] for line in (*lines, game_line(tags=["late"]))] == [1, 1, 1, 1, 0]


def test_a_file_sent_again_brings_back_no_erased_player(app):
    first = send(app, game_line())
    ok(app.request("DELETE", "/v1/players/Bo"))
    assert ids(send(app, game_line())) == ids(first)
    assert [each["id"] for each in ok(app.get("/v1/players"))["players"]] == ["Ana"]


def test_two_sends_at_once_store_each_game_once(app):
    lines = [walkover_line([f"A{n}", f"B{n}"]) for n in range(100)]
    with ThreadPoolExecutor() as threads:
        one, other = threads.map(lambda _: send(app, *lines), range(2))
    assert (one["added"] + other["added"], ids(one), len(listed(app))) == (100, ids(other), 100)


def test_a_line_may_name_its_card_set_and_its_zone(app):
    line = walkover_line(game="immunowars", card_set="immunowars-balanced", played_at="4/3/2025 19:00")
    good, bad = send(app, line, line | {"card_set": "none"}, tz="Europe/Berlin", date_order="dmy")["games"]
    assert bad["code"] == "unknown_card_set"
    assert ok(app.get(f"/v1/games/{good['id']}/events"))["events"][-1]["played_at"] == "2025-03-04T18:00:00.000Z"


TWO = [walkover_line(["Zoë", "Bo"]), walkover_line(["Iñaki", "Bo"])]
TEXT = as_file(*TWO).decode()


@pytest.mark.parametrize(
    ("saved", "query", "numbers"),
    [
        (TEXT.replace("\n", "\r\n").encode("utf-8-sig"), {}, [1, 2]),
        (TEXT.replace("\n", "\r").encode(), {}, [1, 2]),
        (TEXT.strip().encode("utf-16"), {}, [1, 2]),
        (TEXT.encode("cp850"), {"encoding": "cp850"}, [1, 2]),
        (("# spring\n" + TEXT.replace("\n", "\n \n")).encode(), {}, [2, 4]),
        (json.dumps(TWO, indent=2).encode(), {}, [1, 2]),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(app, saved, query, numbers):
    clean, answer = send(app, *TWO), ok(app.post("/v1/imports", saved, **query))
    assert (ids(answer), [each["line"] for each in answer["games"]]) == (ids(clean), numbers)


def test_a_line_in_a_code_page_is_not_guessed_at(app):
    answer = ok(app.post("/v1/imports", TEXT.encode("cp1252") + as_file(walkover_line())))
    assert [each.get("code") for each in answer["games"]] == ["unreadable_file", "unreadable_file", None]


def test_what_is_wrong_with_the_whole_request_stores_nothing(server, app):
    file = as_file(game_line())
    assert refused(app.post("/v1/imports", b" \n")) == (400, "unreadable_file")
    assert refused(app.post("/v1/imports", file + b"\n" * MAX_LINES)) == (400, "too_many_rows")
    assert refused(app.post("/v1/imports", file, tz="Mars")) == (400, "invalid_field")
    assert refused(server.admin.new_key("analyst").post("/v1/imports", file)) == (403, "forbidden")
    assert listed(app) == []


def test_a_sheet_finds_its_copy_among_lines_and_among_games_with_an_undo(server, app):
    [line] = ids(send(app, game_line()))
    assert ok(app.post("/v1/records", csv_sheet().encode()))["duplicate_of"] == line
    other = server.admin.new_key("app")
    live = script().start(other)
    enter(live, script(seed=1).bodies[:1])
    live.undo(1)
    enter(live, script().bodies)
    assert ok(other.post("/v1/records", csv_sheet().encode()))["duplicate_of"] == live.id


def test_where_deals_are_shared_a_deal_played_alike_by_other_players_is_another_game(start_server, tmp_path):
    app = start_server(site=install(ROOT / "docs/examples/bridge", tmp_path)).admin
    hands = [[rank + suit for rank in (*"AKQJ", "10", *"98765432")] for suit in "SHDC"]
    moves = [{"move": {"type": "reveal", "cards": hand}} for hand in hands] + [
        {"move": {"type": "call", "call": "P"}}
    ] * 4
    tables = [{"game": "bridge", "players": list(players)} for players in ("ABCD", "EFGH", "ABCD", "IJKL")]
    lines = send(app, *(table | {"moves": moves} for table in tables[:3]))["games"]
    assert [each["created"] for each in lines] == [True, True, False]
    sheets = [ok(app.post("/v1/records", as_file(tables[n], *moves))) for n in (1, 3)]
    assert [each["duplicate_of"] for each in sheets] == [lines[1]["id"], None]
