"""Tables of results as people keep them: each gives its right result, or a refusal that names the cause."""

import pytest

from tests.support.results import outcomes, send
from tests.support.server import ok, refused
from tests.support.workbooks import xlsx

RACES = """Course,Finish,Driver,Crew
Harbour,1,Ida,Red
Harbour,2,Jon,Blue
Harbour,NC,Kai,Red
Forest,1,Kai,Red
Forest,2,Ida,Red
Forest,3,Jon,Blue
"""
TWO_TABLES = "Match ID,Player,Score\n1,Ida,10\n1,Jon,7\n2,Kai,4\n2,Lea,9\n"
TURN_ORDER = "Player,Rank,Winner,Score\nIda,1,Jon,7\nJon,2,Jon,10\n"
SHORT_YEAR = "Date,Player,Score\n25-03-07,Ida,10\n25-03-07,Jon,7\n"
MIXED = """Game,Table,Player,Score
Immunity,1,Ida,12
Immunity,1,Jon,-3
Pear Tree,2,Kai,10.5
Pear Tree,2,Lea,10
"""
TITLE = {"game": "Pear Tree", "new_titles": "true"}


def case(name, file, expected, note=None, **query):
    return pytest.param(file, {"game": "immunity"} | query, expected, note, id=name)


@pytest.mark.parametrize(
    ("file", "query", "expected", "note"),
    [
        case("a chosen table", TWO_TABLES, ["Ida* 10, Jon 7", "Kai 4, Lea* 9"], columns="table:match id"),
        case("ignored on purpose", TWO_TABLES, ["Ida* 10, Jon 7, Kai 4, Lea 9"], ignore="Match ID"),
        case("partners", TWO_TABLES, ["Ida* 10, Jon* 7, Kai 4, Lea 9"], columns="side:Match ID", **TITLE),
        case("a total", "Table,Player,Score\n1,Ida,10\n1,Jon,7\n,Total,17", ["Ida* 10, Jon 7"], "Row 4: Skipped as a"),
        case("a sum", "Player,Score\nIda,10\nJon,7\nSumme,17", ["Ida* 10, Jon 7"], "Row 4: Skipped as a total"),
        case("a person called Sum", "Player,Score\nIda,10\nJon,7\nSum,11", ["Ida 10, Jon 7, Sum* 11"]),
        case("a person called Win", "Player,Result\nJon,Win\nWin,Loss", ["Jon*, Win"]),
        case("a draw", "Player 1,Player 2,Result\nIda,Jon,draw\nIda,Kai,0-1", ["Ida*, Jon*", "Ida, Kai*"]),
        case("nobody marked", "Player,Score,Won\nIda,29,0\nJon,21,0", ["Ida* 29, Jon 21"], "Nobody is marked"),
        case("no ranks", "Player,Score,Rank,Winner\nIda,29,0,true\nJon,21,0,false", ["Ida* 29, Jon 21"]),
        case("a turn order", TURN_ORDER, ["Ida 7, Jon* 10"], ignore="Rank"),
        case("thousands", 'Player,Score\nIda,"1,200"\nJon,950', ["Ida* 1200, Jon 950"]),
        case("German", "Player;Score\nIda;1.234\nJon;10,5", ["Ida* 1234, Jon 10.5"], **TITLE),
        case("a mark given", "Player;Score\nIda;1,234\nJon;2", ["Ida 1.234, Jon* 2"], decimal="comma", **TITLE),
        case("a workbook", xlsx(["Player", "Score"], ["Ida", 1.234], ["Jon", 2]), ["Ida 1.234, Jon* 2"], **TITLE),
        case("a sum of scores", "Player,Score\nIda,40+24\nJon,63", ["Ida* 64, Jon 63"]),
        case("low wins", "Player,Score\nIda,3\nJon,6", ["Ida* 3, Jon 6"], "lowest score", wins="low", **TITLE),
        case("a new title", MIXED, ["Ida* 12, Jon -3", "Kai* 10.5, Lea 10"], "Pear Tree", new_titles="true"),
        case("in order", "1st,2nd,3rd,Notes\nIda,Jon,Kai,\nJon,Ida,,Kai left", ["Ida*, Jon, Kai", "Jon*, Ida"]),
        case("winner and loser", "Loser,Winner\nIda,Jon", ["Jon*, Ida"]),
        case("in one cell", "Date,Finishing order\n2025-03-07,Kai > Ida > Jon", ["Kai*, Ida, Jon"]),
        case("chosen finishers", "Silver;Gold\nIda;Jon", ["Jon*, Ida"], columns="finisher:Gold,finisher:Silver"),
        case(
            "chosen seats",
            "Home,Away,For,Against\nIda,Jon,1,3",
            ["Ida 1, Jon* 3"],
            columns="player:Home,player:Away,score:For,score:Against",
        ),
        case(
            "names as headings",
            "Date,Ida,Jon,Kai\n2025-03-07,4,,9",
            ["Ida 4, Kai* 9"],
            columns="player_score:Ida,player_score:Jon,player_score:Kai",
        ),
    ],
)
def test_a_table_gives_its_right_result(app, file, query, expected, note):
    answer = ok(send(app, file, **query))
    assert (outcomes(answer), answer["added"]) == (expected, len(expected))
    assert note is None or note in " ".join(answer["notes"])
    assert ok(send(app, file, **query))["ids"] == answer["ids"]


@pytest.mark.parametrize(
    ("file", "query", "code", "says"),
    [
        case("a match id", TWO_TABLES, "ambiguous_column", "columns=table:Match ID"),
        case("any name", TWO_TABLES.replace("Match ID", "Partie"), "ambiguous_column", "Partie"),
        case("merged cells", "Heat,Player,Score\n1,Ida,1\n,Jon,2\n2,Kai,3\n,Lea,4", "ambiguous_column", "Heat"),
        case("twice", "gameNum,player,points\n1,Ida,1\n1,Jon,2\n2,Ida,3\n2,Jon,4", "ambiguous_column", "gameNum"),
        case("numbered games", TWO_TABLES.replace("Match ID", "Game"), "ambiguous_column", "holds numbers", **TITLE),
        case("two scores", "Player,Score,Total\nIda,5,20\nJon,6,15", "ambiguous_column", "Total"),
        case("somebody won", "Player 1,Player 2,Result\nIda,Jon,won", "invalid_field", "won, but not who"),
        case("a turn order", TURN_ORDER, "result_differs", "?ignore=Rank"),
        case("a short year", SHORT_YEAR, "invalid_field", "date_order=ymd"),
        case("a half", "Player,Score\nIda,10.5\nJon,10", "invalid_field", "only a title's scores"),
        case("either number", 'Player,Score\nIda,"1,234"\nJon,2', "invalid_field", "?decimal=", **TITLE),
        case("a match's score", "Player,Score\nIda,3-1\nJon,1-3", "invalid_field", "'3-1' is not a number"),
        case("own headings", RACES, "no_header", "Course, Finish, Driver, Crew"),
        case("a wrong heading", RACES, "invalid_field", "no column 'Racer'", columns="player:Racer,place:Finish"),
        case("a wrong meaning", RACES, "invalid_field", "'driver:Driver' is not like", columns="driver:Driver"),
        case("no such game", MIXED, "unknown_game", "'Pear Tree'"),
        case("a slip", MIXED.replace("Pear Tree", "Imunity"), "unknown_game", "slip for Immunity"),
        case("a failed formula", "Player,Score\n#N/A,3\nJon,1", "invalid_field", "spreadsheet's error"),
        case("two in a place", "1st,2nd\nIda & Jon,Kai", "invalid_field", "one name or several"),
        case("no opponent", "Player 1,Score 1,Player 2,Score 2\nIda,4,,", "invalid_player_count", "write BYE"),
    ],
)
def test_what_could_mean_two_things_is_refused_with_its_cause(app, file, query, code, says):
    response = send(app, file, **query)
    assert (refused(response)[1], says in response.json()["detail"]) == (code, True), response.text
    assert (ok(app.get("/v1/games"))["games"], ok(app.get("/v1/titles"))["titles"]) == ([], [])


def test_chosen_columns_are_read_and_who_did_not_finish_is_last(app):
    answer = ok(send(app, RACES, game="immunity", columns="table:Course,place:Finish,player:Driver"))
    assert (outcomes(answer), answer["ignored_columns"]) == (["Ida*, Jon, Kai", "Kai*, Ida, Jon"], ["crew"])
    first = answer["results"][0]["result"]
    assert (first["places"], first["unfinished"]) == ([1, 2, 3], [2])


def test_the_year_can_come_first(app):
    [result] = ok(send(app, SHORT_YEAR, game="immunity", date_order="ymd"))["results"]
    assert result["played_at"] == "2025-03-07T12:00:00Z"


@pytest.mark.parametrize("opponent", ["BYE", ""])
def test_a_bye_is_a_win_in_the_standings_and_no_player(app, opponent):
    file = f"Round,Player 1,Player 2,Winner\n1,Ida,Jon,Ida\n1,Kai,{opponent},Kai\n"
    answer = ok(send(app, file, game="immunity"))
    assert ([each["result"]["bye"] for each in answer["results"]], answer["new_players"]) == (
        [False, True],
        ["Ida", "Jon", "Kai"],
    )
    assert ok(send(app, file, game="immunity"))["added"] == 0


def test_rounds_are_stored_in_their_order_whatever_that_of_the_rows(app):
    rows = [f"2025-03-07,{number},Ida,Jon,Ida" for number in range(12, 0, -1)]
    answer = ok(send(app, "\n".join(["Date,Round,Player 1,Player 2,Winner", *rows]), game="immunity"))
    assert [each["tags"] for each in answer["results"]] == [[f"round-{number}"] for number in range(12, 0, -1)]
    assert [game["id"] for game in ok(app.get("/v1/games"))["games"]] == answer["ids"]


def test_with_skip_faulty_the_good_games_are_stored_but_not_what_a_slip_left_of_one(app):
    file = (
        MIXED.replace("Pear Tree", "Domination")
        + "Domination,3,Max,1\nDomination,3,Ned,2\nDomination,3,Oda,3\nDominaton,3,Pia,9\n"
    )
    answer = ok(send(app, file, skip_faulty="true"))
    assert outcomes(answer) == ["Ida* 12, Jon -3"]
    assert [(each["row"], each["rows"], each["code"]) for each in answer["faulty"]] == [
        (4, [4, 5], "invalid_player_count"),
        (6, [6, 7, 8], "invalid_row"),
        (9, [9], "unknown_game"),
    ]
    assert len(ok(app.get("/v1/games"))["games"]) == 1


def test_a_changed_score_is_added_with_like_until_the_stored_result_is_amended(app):
    file = "Date,Player 1,Score 1,Player 2,Score 2\n2025-03-07,Ida,10,Jon,7\n"
    [stored] = ok(send(app, file, game="immunity"))["ids"]
    [changed] = ok(send(app, file.replace(",7", ",17"), game="immunity", dry_run="true"))["results"]
    assert (changed["created"], changed["like"]) == (True, stored)
    [other] = ok(send(app, file.replace("10,Jon,7", "1,Jon,2"), game="immunity", dry_run="true"))["results"]
    assert (other["created"], other["like"]) == (True, None)
    ok(app.post(f"/v1/games/{stored}/result", {"scores": [10, 17], "reason": "misread"}))
    assert [ok(send(app, each, game="immunity"))["ids"] for each in (file, file.replace(",7", ",17"))] == [[stored]] * 2


def test_a_file_names_its_card_set(app):
    file = "Game,Card set,Player 1,Player 2,Winner\nImmunoWars,{},Ida,Jon,Ida\nImmunity,,Ida,Jon,Ida\n"
    sets = {each["name"]: each for each in ok(app.get("/v1/card-sets", game="immunowars"))["card_sets"]}
    name = next(name for name in sets if "balanced" in name)
    for text, query in ((file.format(name), {"tags": "a"}), (file.format(""), {"card_set": name, "tags": "b"})):
        game = ok(send(app, text, **query))["ids"][0]
        assert ok(app.get(f"/v1/games/{game}"))["card_set"]["hash"] == sets[name]["hash"]
    assert refused(send(app, file.format("no-such-set")))[1] == "unknown_card_set"
