"""Clients generated from the server's document, with no patch or cast, run the examples of docs/guides/clients.md."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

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

    def run(command):
        ran = subprocess.run(command.split(), cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=300)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    return run


def test_the_python_client(run, tmp_path):
    (tmp_path / "config.yml").write_text("post_hooks: []")  # they only format the code
    printed = run(
        "openapi-python-client generate --path openapi.json --meta none --output-path tablelog_client "
        "--config config.yml"
    )
    # It may skip a file's media type, but no route and no schema.
    warnings = re.findall(r"(?m)^(?:WARNING|Unable).*\s+(.*)", printed)
    assert [each for each in warnings if not re.search("Unsupported content.type", each)] == []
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
