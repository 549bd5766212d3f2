"""A new referee's command needs three source files, as docs/architecture.md says."""

import json
from shutil import copytree, ignore_patterns

from tests.support.postgres import fresh_database
from tests.support.server import ROOT, ok, refused, running_server
from tests.web.console import Forms, text_of

# By file: the line that the addition goes before, and the addition.
WARNING = {
    "domain/match/facts.py": (
        "# Every fact above.",
        """
class Warned(Procedure, tag="warned", frozen=True):
    seat: int
    level: int
""",
    ),
    "domain/match/commands.py": (
        "COMMANDS: ",
        """
class Warn(ControlCommand, tag="warning", frozen=True):
    target: SeatNumber
    level: int

    def decide(self, control):
        control.check_can_leave(self.target)
        control.emit(facts.Warned(self.target, self.level))

    def sentence(self, seat, names, title):
        return f"The referee gave {names[self.target]} a warning of level {self.level}"
""",
    ),
    "service/http/control_bodies.py": (
        "CONTROL_BODIES = ",
        """
class WarningBody(ControlBody, kw_only=True):
    route = Route("/warnings", "warn", "Warn a player")
    action = ConsoleAction("warning", "Give the warning", Panel("Warn a player", "It changes no score.", "Warn"))
    seat: SeatNumber
    level: int
    reason: Reason

    def command(self, caller):
        return commands.Warn(self.seat, self.level)
""",
    ),
}


def test_three_additions_give_a_route_a_form_and_a_log_that_is_checked(cluster, tmp_path):
    checkout = tmp_path / "checkout"
    for folder in ("domain", "projections", "service", "sql", "tablelog"):
        copytree(ROOT / folder, checkout / folder, ignore=ignore_patterns("__pycache__"))
    for path, (before, addition) in WARNING.items():
        head, tail = (checkout / path).read_text().split(f"\n{before}")
        (checkout / path).write_text(f"{head}{addition}\n{before}{tail}")

    with running_server(fresh_database(cluster), tmp_path / "data", checkout=checkout) as server:
        game = server.admin.new_key("app").new_game()
        warning = {"seat": 1, "level": 1, "reason": "Slow play"}
        assert refused(game.command(game.seats[0], "warnings", **warning)) == (403, "forbidden")
        assert refused(game.command(game.referee, "warnings", **warning | {"seat": 5})) == (422, "no_such_seat")
        answer = ok(game.command(game.referee, "warnings", key="once", **warning))
        assert answer["facts"] == [{"type": "warned", "seat": 1, "level": 1}]
        assert ok(game.command(game.referee, "warnings", key="once", **warning)) == answer

        console = Forms(server, game.referee)
        form = console.page("/manage").partition('<form id="warning"')[2].partition("</form>")[0]
        assert all(f'name="{name}"' in form for name in warning)
        typed = {"seen": 2, "seat": 0, "level": 2, "reason": "Again"}
        assert "Give the warning" in text_of(console.preview("warning", **typed).text)
        ok(console.do("warning", **typed))
        assert [(event["sentence"], event["reason"]) for event in game.events()[1:]] == [
            ("The referee gave Bo a warning of level 1.", "Slow play"),
            ("The referee gave Ana a warning of level 2.", "Again"),
        ]

        assert ok(game.owner.get(f"{game.path}/audit"))["ok"]
        assert json.loads(game.record().splitlines()[0])["record"]["format_version"] == 3
        document = ok(server.client(None).get("/openapi.json"))
        assert document["paths"]["/v1/games/{id}/warnings"]["post"]["operationId"] == "warn"
        assert {"WarningBody", "Warn", "Warned"} <= document["components"]["schemas"].keys()
