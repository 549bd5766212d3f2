"""The exports of BG Stats and BoardGameGeek. The files are made up, in the forms that real ones have."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.results import history, outcomes, send
from tests.support.server import ok, refused
from tests.support.watching import eventually

NAMES = {1: "Ida", 2: "Jon ", 3: "Kai", 4: "Anonymous player", 5: "kai"}
GAMES = [
    {"id": 1, "name": "Pear Tree", "cooperative": False, "highestWins": True, "noPoints": False, "isBaseGame": 1},
    {"id": 2, "name": "Ebb", "cooperative": False, "highestWins": False, "noPoints": False},
    {"id": 3, "name": "Night Watch", "cooperative": True, "highestWins": False, "noPoints": True},
    {"id": 4, "name": "Never Played", "cooperative": False, "highestWins": True, "noPoints": False},
]


def play(number, game, *seats, **more):
    """A seat is a player, a score, whether they won, and a team."""
    keys = ("playerRefId", "score", "winner", "team")
    scores = [{"rank": 0, "team": "", "metaData": ""} | dict(zip(keys, seat, strict=False)) for seat in seats]
    fields = {"uuid": f"U-{number}", "playDate": "2025-01-03 10:00:00", "entryDate": f"2025-01-03 20:00:{number:02}"}
    return fields | {"gameRefId": game, "usesTeams": False, "scoringSetting": 0, "playerScores": scores} | more


def bg_stats(*plays, names=NAMES):
    players = [{"uuid": f"p{n}", "id": n, "name": name, "isAnonymous": n == 4} for n, name in names.items()]
    return json.dumps({"players": players, "games": GAMES, "plays": plays, "userInfo": {"meRefId": 1}})


def bgg(*plays, total=None):
    return f'<?xml version="1.0" encoding="utf-8"?><plays total="{total or len(plays)}">{"".join(plays)}</plays>'


def logged(number, game, *seats, subtype="boardgame", **more):
    given = {"id": number, "date": "2025-01-03", "quantity": 1, "incomplete": 0, "nowinstats": 0} | more
    players = "".join(f'<player username="" name="{name}" score="{score}" win="{win}"/>' for name, score, win in seats)
    item = f'<item name="{game}"><subtypes><subtype value="{subtype}"/></subtypes></item>'
    attributes = " ".join(f'{name}="{value}"' for name, value in given.items())
    return f"<play {attributes}>{item}<players>{players}</players></play>"


def titles(app):
    return {each["title"]: each["wins"] for each in ok(app.get("/v1/titles"))["titles"]}


def test_bg_stats_is_read_with_its_guests_teams_and_ways_to_win(app):
    file = bg_stats(
        play(1, 1, (1, "54", False, "0"), (2, "40+24", True, "0"), (4, "51-6", False, "1"), (4, None, False, "1")),
        play(2, 2, (1, "17", True), (3, "61", False), (5, "20", False)),
        play(3, 3, (1, None, False), (2, "", True)),
        play(4, 3, (1, None, False), (2, "", False)),
        play(5, 1, (1, "10", True, "0"), (2, "7", False, "1"), (3, "10", True, "0"), usesTeams=True),
        play(6, 1, (1, "30", False)),
        play(7, 1, (1, "3", True), (2, "1", False), ignored=True),
        play(8, 1, (1, "", False), (2, "", False)),
    )
    assert refused(send(app, file))[1] == "unknown_game"
    answer = ok(send(app, file, new_titles="true"))
    assert outcomes(answer) == [
        "Ida 54, Jon* 64, Guest 1 45, Guest 2",
        "Ida* 17, Kai 61, kai (2) 20",
        "Ida, Jon*",
        "Ida, Jon",
        "Ida* 10, Jon 7, Kai* 10",
        "Ida 30",
    ]
    assert [each["result"]["sides"] for each in answer["results"]] == [[], [], [], [], [[0, 2]], []]
    assert titles(app) == {"Pear Tree": "high", "Ebb": "low", "Night Watch": "together"}
    assert answer["new_players"] == ["Ida", "Jon", "Kai", "kai (2)"]
    assert "Play 7 (Pear Tree, 2025-01-03): Left out, as BG Stats is told to ignore it." in answer["notes"]
    assert any(note.startswith("Play 8 (") for note in answer["notes"])
    assert all(ok(app.get(f"/v1/games/{game}/audit"))["ok"] for game in answer["ids"])


def test_an_export_that_has_grown_adds_only_its_new_plays(app):
    first, alike = (play(number, 1, (1, "5", True), (2, "3", False), bggId=100 + number) for number in (1, 2))
    [stored] = ok(send(app, bg_stats(first), new_titles="true"))["ids"]
    assert ok(send(app, bg_stats(alike)))["added"] == 1
    third = play(3, 1, (1, "1", False), (2, "2", True))
    grown = ok(send(app, bg_stats(first, alike, third, names=NAMES | {1: "Ida Berg"}), tz="Asia/Tokyo"))
    assert [(each["created"], each["like"]) for each in grown["results"]] == [(False, None)] * 2 + [(True, None)]
    assert ok(send(app, bgg(logged(101, "Pear Tree", ("Ida", 5, 1), ("Jon", 3, 0)))))["ids"] == [stored]
    changed = ok(send(app, bg_stats(play(1, 1, (1, "6", True), (2, "3", False)))))
    assert (changed["added"], changed["results"][0]["like"], "Amend" in changed["notes"][-1]) == (0, stored, True)


def test_boardgamegeek_is_read_and_what_is_left_out_has_a_note(app):
    seats = ("Ida", "31  ", 0), ("Zoë", 38, 1), ("Anonymous player", "", 0)
    file = bgg(
        logged(1, "Miller&#039;s Dice", *seats),
        logged(2, "Miller&#039;s Dice: Rye", *seats, subtype="boardgameexpansion"),
        logged(3, "Ebb", ("Ida", 3, 1), ("Zoë", 9, 0), quantity=2),
        logged(4, "Night Watch", ("Ida", "", 1), ("Zoë", "", 1)),
        logged(5, "Night Watch", ("Ida", "", 0), ("Zoë", "", 0)),
        logged(6, "Ebb", ("Ida", "", 0), incomplete=1),
        logged(7, "Ebb"),
        logged(8, "Ebb", ("Ida", "lots", 1)),
        total=230,
    )
    assert "Play 8 (Ebb, 2025-01-03): `score`: 'lots'" in send(app, file, new_titles="true").json()["detail"]
    answer = ok(send(app, file.encode("utf-16"), new_titles="true", skip_faulty="true"))
    assert outcomes(answer) == ["Ida 31, Zoë* 38, Guest 1", "Ida* 3, Zoë 9", "Ida*, Zoë*", "Ida, Zoë"]
    assert titles(app) == {"Miller's Dice": "high", "Ebb": "low", "Night Watch": "together"}
    assert [note[:6] for note in answer["notes"] if note.startswith("Play")] == ["Play 2", "Play 3", "Play 6", "Play 7"]
    assert ("8 of 230 plays" in answer["notes"][0], [each["row"] for each in answer["faulty"]]) == (True, [8])


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ('<!DOCTYPE plays [<!ENTITY a "Ida">]><plays>&a;</plays>', "unreadable_file"),
        ("<plays><play>", "unreadable_file"),
        ('<?xml version="1.0"?><items/>', "unreadable_file"),
        ("<plays>" + "<a>" * 50, "too_deep"),
        ('{"plays": [{"gameRefId": "x"}], "games": [], "players": []}', "invalid_field"),
        (bg_stats(play(1, 9, (1, "1", True))), "invalid_row"),
        (bg_stats(play(1, 1, (1, "2**9", True))), "invalid_field"),
    ],
    ids=["entity", "cut", "other XML", "deep", "wrong type", "no such game", "code"],
)
def test_a_faulty_export_is_refused(app, file, code):
    assert refused(send(app, file, new_titles="true")) == (400, code)


def count(server, table, app):
    with psycopg.connect(server.database_url) as connection:
        return connection.execute(f"SELECT count(*) FROM {table} WHERE app = %s", [app.app]).fetchone()[0]


def test_copies_of_a_long_file_that_arrive_together_are_stored_once(server, app):
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda size: ok(send(app, history(size), new_titles="true")), (150, 150, 200)))
    assert (sum(each["added"] for each in answers), count(server, "summaries", app)) == (200, 200)


def test_a_file_that_was_accepted_is_stored_whole_though_its_server_is_killed(start_server):
    server = start_server()
    app = server.admin.new_key("app")
    with psycopg.connect(server.database_url) as holder, ThreadPoolExecutor(1) as pool:
        holder.execute("SELECT take_append_lock()")
        pool.submit(send, app, history(35), new_titles="true")
        eventually(lambda: count(server, "pending_results", app), "the file to be accepted")
        server.process.kill()
        server.process.wait()
    assert count(server, "summaries", app) < 35
    start_server(database_url=server.database_url)
    eventually(lambda: count(server, "summaries", app) == 35, "the rest to be stored")
    assert count(server, "pending_results", app) == 0
