"""The pages whose `sh` blocks run in order, and print their `text` blocks."""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.server import ROOT, TABLELOG, environment


@pytest.mark.skipif(not shutil.which("curl"), reason="the pages use curl")
@pytest.mark.parametrize(
    "page",
    [
        "README.md#A first game",
        "docs/tutorial.md",
        "docs/guides/disputes.md",
        "docs/guides/score-sheets.md",
        "docs/guides/club-night.md",
        "docs/guides/importing.md",
    ],
)
def test_the_commands_print_what_the_page_shows(server, app, tmp_path, page):
    path, _, section = page.partition("#")
    text = (ROOT / path).read_text()
    if section:
        text = text.split(f"## {section}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    commands = "".join(block for kind, block in blocks if kind == "sh")
    ran = subprocess.run(
        ["sh", "-ec", f'tablelog() {{ {shlex.join(TABLELOG)} "$@"; }}\n{commands}'],
        env=environment() | {"URL": server.url, "KEY": app.credential, "NO_PROXY": "*", "PYTHONUTF8": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout == "".join(block for kind, block in blocks if kind == "text")
