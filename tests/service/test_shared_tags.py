"""An installed game whose move and facts have the kernel's tags, through every reader of its log."""

from tests.support.packages import register
from tests.support.server import ok, tablelog
from tests.web.console import Forms, text_of

GAME = """
from tablelog.game import Fact, Move
from tests.conformance.bluff import Bluff


class Void(Move, tag="void", frozen=True):
    pass


class Voided(Fact, tag="voided", frozen=True):
    pass


class Rolled(Fact, tag="rolled", frozen=True):
    seat: int


class Waived(Fact, tag="waived", frozen=True):
    code: str


class Namesakes(Bluff):
    name, title = "namesakes", "Namesakes"
    gaining_draws = ("hand",)
    move_types, fact_types = (*Bluff.move_types, Void), (*Bluff.fact_types, Voided, Rolled, Waived)

    def play(self, state, seat, move, step):
        if not isinstance(move, Void):
            return super().play(state, seat, move, step)
        for fact in (Voided(), Rolled(seat), Waived("nothing")):
            step.emit(fact)

    def phrase(self, fact, names):
        return "A suit was void" if isinstance(fact, Voided) else None
"""
SHEET = b"""seat,type,cards,reason
0,reveal,2S 3S 4S 5S,
1,reveal,2H 3H 4H 5H,
2,reveal,2D 3D 4D 5D,
0,void,,
,tablelog_void,,Wrong pack
"""


def test_the_games_own_and_the_kernels_are_told_apart_everywhere(start_server, tmp_path):
    site = register(tmp_path / "site", "namesakes", {"namesakes": "namesakes:Namesakes"})
    (site / "namesakes").mkdir()
    (site / "namesakes/__init__.py").write_text(GAME)
    server = start_server(site=site)
    app = server.admin.new_key("app")

    game = app.new_game("namesakes", 3, "table")
    moves = [{"type": "reveal", "cards": [rank + suit for rank in "2345"]} for suit in "SHD"] + [{"type": "void"}] * 2
    ok(game.command(game.referee, "moves/batch", moves=[{"move": move} for move in moves]))
    assert (game.view()["status"], game.view()["voided"]) == ("playing", False)
    assert ok(game.command(game.referee, "void", reason="r"))["view"]["voided"]
    assert [(event["type"], event["sentence"]) for event in game.events()[-2:]] == [
        ("move", "A suit was void."),
        ("void", "The referee declared the game void."),
    ]
    corrected = ok(game.command(game.referee, "corrections", edits=[{"version": 5, "drop": True}], reason="r"))
    assert (corrected["replayed"], corrected["view"]["voided"]) == (1, True)
    assert not game.undo(corrected["version"] - 1)["view"]["voided"]
    assert "A suit was void" in text_of(Forms(server, game.referee).page("/log"))
    ok(game.command(game.referee, "finish", reason="r"))
    assert ok(app.get(f"{game.path}/audit"))["ok"]
    (tmp_path / "record.jsonl").write_bytes(game.record())
    verified = tablelog("verify", tmp_path / "record.jsonl", site=site)
    assert verified.returncode == 0, verified.stdout + verified.stderr

    counted = {"sql": "SELECT ended, moves, waivers FROM games", "fresh": True}
    assert ok(server.admin.post("/v1/sql", counted))["rows"] == [{"ended": "time", "moves": 4, "waivers": 0}]

    imported = ok(app.post("/v1/records", SHEET, game="namesakes", players="Ana,Bo,Cy"))
    events = ok(app.get(f"/v1/games/{imported['id']}/events"))["events"]
    assert [(event["type"], event["move"]) for event in events[-2:]] == [
        ("move", {"type": "void"}),
        ("void", {"type": "void"}),
    ]

    schemas = ok(app.get("/openapi.json"))["components"]["schemas"]
    voids = {each["$ref"].rpartition("/")[2] for each in schemas["NamesakesCommand"]["anyOf"] if "Void" in each["$ref"]}
    assert voids == {"Void", "NamesakesVoid"}
    assert "sides" in schemas["Rolled"]["properties"]
