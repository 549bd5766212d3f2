"""Clients generated from the server's document, with no patch or cast, run the examples of docs/guides/clients.md."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.packages import DARE, install
from tests.support.server import ROOT, environment

HERE = Path(__file__).parent
TOOLS = ROOT / ".tools" / "clients"
PAGE = (ROOT / "docs/guides/clients.md").read_text()


def block(language):
    [code] = re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)
    assert not re.search(r"\bas [A-Za-z{]|: any\b|@ts-|\w!\.|cast\(", re.sub(r"//.*", "", code))
    return code


@pytest.fixture
def run(server, app, tmp_path):
    assert (TOOLS / "installed").exists(), "`./run test` installs the client generators."
    (tmp_path / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    path = os.pathsep.join([str(TOOLS / "python" / "bin"), str(TOOLS / "node_modules" / ".bin"), os.environ["PATH"]])
    variables = environment() | {"URL": server.url, "KEY": app.credential, "NO_PROXY": "*", "PATH": path}
    del variables["PYTHONPATH"]

    def run(command, **changed):
        ran = subprocess.run(
            command.split(), cwd=tmp_path, env=variables | changed, capture_output=True, text=True, timeout=300
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    return run


ANY_GAME = """
import os

from tablelog_client import AuthenticatedClient, models
from tablelog_client.api.apps import get_feed
from tablelog_client.api.playing import create_game, get_events, get_game, list_games, make_move

client = AuthenticatedClient(os.environ["URL"], token=os.environ["KEY"])
for name in ("dare", "immunity"):
    game = create_game.sync(client=client, body=models.NewGame(name, ["Ana", "Bo"]))
    seat = game.view.to_act[0]
    view = get_game.sync(game.id, client=client, seat=seat)
    moved = make_move.sync(game.id, client=client, body=models.MoveBody(view.legal_moves[0], seat=seat))
    last = get_events.sync(game.id, client=client).events[-1]
    print(type(view).__name__, moved.view.version, last.move.type_ == view.legal_moves[0].type_, type(last).__name__)
print(len(list_games.sync(client=client).games), len(get_feed.sync(client=client).events))
"""


def test_the_python_client(run, server, start_server, tmp_path):
    (tmp_path / "config.yml").write_text("post_hooks: []")  # they only format the code
    (tmp_path / "open.json").write_bytes(server.http.get("/openapi-open.json").content)
    run(
        "openapi-python-client generate --path open.json --meta none --output-path tablelog_client "
        "--config config.yml --fail-on-warning"
    )
    with_dare = start_server(site=install(DARE, tmp_path / "site"))  # a game that the client has never heard of
    (tmp_path / "any_game.py").write_text(ANY_GAME)
    assert run("python any_game.py", URL=with_dare.url, KEY=with_dare.admin.credential).splitlines() == [
        "OtherView 2 True OtherEventView",
        "ImmunityView 2 True ImmunityEventView",
        "2 4",
    ]
    (tmp_path / "play.py").write_text(block("python"))
    assert run("python play.py").splitlines() == [
        "Undone: 4 camps, version 3",
        "Counted: 1 game",
        "Sent its record: finished, new: False",
    ]


def test_the_typescript_client(run, tmp_path):
    (tmp_path / "node_modules").symlink_to(TOOLS / "node_modules")
    shutil.copy(HERE / "package.json", tmp_path)
    shutil.copy(HERE / "types.ts", tmp_path)
    (tmp_path / "play.ts").write_text(block("ts"))
    run("openapi-typescript openapi.json -o tablelog.ts")
    run("tsc --strict --skipLibCheck --target es2022 --module nodenext play.ts types.ts")
    assert run("node play.js").splitlines() == ["Undone: 4 camps, version 3", "Counted: 1 game"]
