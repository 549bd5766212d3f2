"""`experiment`, `worth` and `simulate --bot`, as an analyst runs them."""

import json
import re
import sys

import pytest
from click.testing import CliRunner

from service.cli.main import main
from tests.support.server import ok, tablelog

QUICK = ("immunowars", "--players", 2, "--option", "mode=blitzkrieg", "--seed", 1)
BOTS = """
import json, random

def any_move(view):
    print("thinking")
    return random.choice(view["legal_moves"]) if view["seat"] in view["to_act"] else None

def spy(view):
    with open(__file__ + ".views", "a") as file:
        print(json.dumps(view), file=file)
    return view["legal_moves"][0]

def crash(view):
    return view["no such field"]

def cheat(view):
    return {"type": "end_turn"}

def nothing(view):
    return None
"""


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    file = tmp_path_factory.mktemp("bots") / "analysts_bots.py"
    file.write_text(BOTS)
    yield file
    if str(file.parent) in sys.path:
        sys.path.remove(str(file.parent))


def run(*arguments):
    """In this process, and with a database that cannot be reached."""
    return CliRunner(env={"TABLELOG_DATABASE_URL": "not a database"}).invoke(main, list(map(str, arguments)))


def answer(*arguments):
    ran = run(*arguments, "--format", "json", "--cores", 1)
    assert ran.exit_code == 0, (ran.stderr, ran.exception)
    return json.loads(ran.stdout)


def changed(path, game, card_id, **fields):
    cards = json.loads(run("cards", "starter", game, "--format", "json").stdout)
    next(card for card in cards["cards"] if card["id"] == card_id).update(fields)
    path.write_text(json.dumps(cards))
    return path


@pytest.mark.parametrize(
    "game",
    [QUICK, ("immunity", "--players", 2, "--option", "rounds=1"), ("domination", "--option", "rounds=1")],
    ids=lambda game: game[0],
)
def test_a_game_against_itself_is_exactly_zero_and_stops_at_once(game):
    found = answer("experiment", *game)
    assert (found["games"], found["abandoned"], found["precision_reached"]) == (40, {"a": 0, "b": 0}, True)
    assert {(row["difference"], row["low"], row["high"]) for row in found["rows"]} == {(0, 0, 0)}
    assert [row["measure"] for row in found["rows"][:4]] == ["first_mover_wins", "length", "stalls", "impact"]


def test_an_option_is_compared_and_the_difference_is_a_less_b():
    found = answer("experiment", *QUICK, "--b-option", "Mode = Normal", "--games", 20)
    [length] = [row for row in found["rows"] if row["measure"] == "length"]
    assert length["low"] < length["difference"] == pytest.approx(length["a"] - length["b"])
    assert length["high"] < 0  # 6 HP run out sooner than 10


def test_a_planted_card_is_found_and_its_name_stays_text_in_the_report(tmp_path):
    name = "<script>[/b]Doom"
    doom = [{"name": "Doom", "aim": "opponents", "effects": [{"do": "damage", "amount": 50}]}]
    file = changed(tmp_path / "doom.json", "immunowars", "sneeze", name=name, abilities=doom, copies=6)
    report = tmp_path / "report.html"
    ran = run("worth", *QUICK, "--card-set", file, "--card", name, "--games", 40, "--report", report, "--cores", 1)
    assert f"Worth most: {name} +0." in ran.stdout
    page = report.read_text()
    assert "&lt;script&gt;[/b]Doom" in page
    assert not re.search(r"<script|src=|href=|url\(", page)

    found = answer("experiment", *QUICK, "--a", file, "--games", 100, "--report", report)
    [row] = [row for row in found["rows"] if row["changed"]]
    assert (row["card"], row["significant"]) == ("sneeze", True)
    assert f"{row['difference']:+.3f} *" in report.read_text()


def test_a_sheet_with_no_name_or_version_is_read(tmp_path):
    rows = run("cards", "starter", "immunowars", "--format", "csv").stdout.splitlines()
    file = tmp_path / "cards.csv"
    file.write_text("\n".join(rows[next(at for at, row in enumerate(rows) if row.startswith("id,")) :]))
    found = answer("experiment", *QUICK, "--a", file, "--b", "immunowars-starter@1", "--games", 2)
    assert {row["difference"] for row in found["rows"]} == {0}


def test_the_answer_is_the_same_on_any_number_of_cores_even_from_a_bot_that_uses_random(bots):
    flags = ("immunity", "--players", 2, "--option", "rounds=1", "--a-option", "waste_play=after_water_gone")
    flags += ("--games", 12, "--seed", 5, "--bot", f"greedy,{bots}:any_move", "--format", "json")
    here, there = run("experiment", *flags, "--cores", 1), tablelog("experiment", *flags, "--cores", 2, process=True)
    assert here.stdout == there.stdout
    found = json.loads(here.stdout)
    assert [each["bot"] for each in found["by_bot"]] == ["greedy", "analysts_bots:any_move"]
    assert found["rows"] == found["by_bot"][0]["rows"] != found["by_bot"][1]["rows"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--a", "missing.toml"), "there is no file 'missing.toml'"),
        (("--games", 5, "--precision", 0.1), "not both"),
        (("--precision", "nan"), "must be a number"),
        (("--a-option", "speed=2"), "The options of ImmunoWars are"),
        (("--players", 9), "takes 2 to 6 players"),
        (("--report", "no/such/folder/report.html"), "no folder that can be written"),
        (("--bot", "clever"), "module:function"),
        (("--bot", "no_such_module:play"), "No module named 'no_such_module'"),
        (("--bot", "{bots}:absent"), "has no such function"),
        (("--bot", "{bots}:crash"), "KeyError: 'no such field'"),
        (("--bot", "{bots}:cheat"), 'made a move that was refused: {"type":"end_turn"}'),
        (("--bot", "{bots}:nothing"), "returned None, which is no move"),
    ],
)
def test_bad_input_is_explained(bots, arguments, said):
    ran = run("experiment", *QUICK, "--cores", 1, *(str(each).replace("{bots}", str(bots)) for each in arguments))
    assert (isinstance(ran.exception, SystemExit), ran.stdout) == (True, "")
    assert said in ran.stderr


def test_worth_needs_a_card_set_and_one_of_its_cards():
    assert "card-impact" in run("worth", "immunity").stderr
    assert "no card with the id or name 'typo'" in run("worth", "immunowars", "--card", "typo").stderr


def test_an_own_bot_sees_what_the_api_gives_its_seat_and_its_games_verify(server, bots, tmp_path):
    flags = ("--games", 1, "--players", 2, "--option", "hp=1", "--bot", f"{bots}:spy")
    ran = server.run("simulate", "immunomon", *flags, process=True)
    assert ran.returncode == 0, ran.stderr
    views = [json.loads(line) for line in bots.with_suffix(".py.views").read_text().splitlines()]
    seen = next(view for view in views if view["seat"] == 1 and view["version"] > 3)
    path = f"/v1/games/{seen['id']}"
    record = tmp_path / "record.json"
    record.write_bytes(server.admin.get(f"{path}/record").content)
    assert run("verify", record).exit_code == 0

    ok(server.admin.post(f"{path}/undo", {"to_version": seen["version"], "reason": "To hide the hands again"}))
    served = ok(server.admin.get(path, seat=1))
    assert served["players"][1]["bot"] == "analysts_bots:spy"
    differs_after_undo = {"version": None, "commitment": None}
    assert served | differs_after_undo == seen | differs_after_undo
