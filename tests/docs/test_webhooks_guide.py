import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

from tests.support.receiver import SENDING
from tests.support.server import ROOT, Game, environment
from tests.support.watching import eventually

BLOCKS = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/guides/webhooks.md").read_text()))


def test_the_receiver_is_told_of_each_turn_of_a_game_across_a_restart_of_both_sides(start_server, tmp_path):
    server, printed = start_server(**SENDING), tmp_path / "printed"
    app = server.admin.new_key("app")

    def lines():
        return list(dict.fromkeys(printed.read_text().splitlines()))  # a kill can fall between printing and noting

    @contextmanager
    def receiving():
        with printed.open("a") as output:
            command = [sys.executable, "-c", BLOCKS["python"]]
            process = subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=output, stderr=subprocess.DEVNULL)
        with process:
            try:
                path = f"/v1/webhooks/{issued['id']}/test"
                eventually(lambda: app.post(path).json().get("delivered"), "the receiver")
                yield
            finally:
                process.kill()

    with socket.socket() as reserved:  # so that the port is nobody else's while the receiver is down
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = str(reserved.getsockname()[1])
        variables = environment() | {"URL": server.url, "KEY": app.credential, "NO_PROXY": "*", "PORT": port}
        variables["HOOK"] = f"http://127.0.0.1:{port}/"
        issued = json.loads(subprocess.check_output(["sh", "-ec", BLOCKS["sh"]], env=variables))
        variables["SECRET"] = issued["secret"]
        with receiving():
            game = app.new_game(options={"rounds": 1})
            answers = game.play(8)
            eventually(lines, "a turn")
        answers += game.play(8)
        server.stop(signal.SIGKILL)
        server = start_server(database_url=server.database_url, **SENDING)
        app = server.client(app.credential)
        with receiving():
            answers += Game(app, game.created).play()
            eventually(lambda: "Game over" in printed.read_text(), "the end")
        server.stop()
    views = [game.created["view"], *(answer["view"] for answer in answers)]
    turns = [
        now for before, now in zip([{}, *views], views[:-1], strict=False) if now["to_act"] != before.get("to_act")
    ]
    assert len(turns) > 4
    expected = [f"Version {view['version']}: seat {view['to_act'][0]}, your move" for view in turns]
    assert lines() == [*expected, f"Game over: {views[-1]['scores']}"]
