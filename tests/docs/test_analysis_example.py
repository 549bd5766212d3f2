import re
import shlex
import shutil
import subprocess
import sys

import polars as pl
import pytest

from tests.support.server import ROOT, TABLELOG, environment, ok

GAMES = 8


@pytest.mark.skipif(not shutil.which("curl"), reason="the page uses curl")
def test_the_example_runs_with_fewer_games_and_charts_what_the_statistics_count(start_server, tmp_path):
    server = start_server()
    blocks = re.findall(
        r"^```sh\n(.*?)^```", (ROOT / "docs/guides/analysis-example.md").read_text(), re.DOTALL | re.MULTILINE
    )
    programs = f'tablelog() {{ {shlex.join(TABLELOG)} "$@"; }}\npython() {{ {shlex.quote(sys.executable)} "$@"; }}\n'
    given = {"URL": server.url, "KEY": server.admin.credential, "NO_PROXY": "*"}
    ran = subprocess.run(
        ["sh", "-ec", programs + re.sub(r"--games \d+", f"--games {GAMES} --cores 1", "".join(blocks))],
        env=environment(database_url=server.database_url, data_dir=server.data_dir) | given,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert ran.returncode == 0, ran.stderr

    assert "Impact of Gas Mask" in ran.stdout
    assert all("Gas Mask" in (tmp_path / report).read_text() for report in ("worth.html", "mask.html"))
    assert "salmonella" in pl.read_csv(tmp_path / "infections.csv")["card"]

    served = ok(server.admin.get("/v1/stats/immunowars/infections", by="card_set"))["rows"]
    charted = pl.read_csv(tmp_path / "salmonella.csv")
    assert charted["games"].to_list() == [GAMES, GAMES]
    totals = {row["card_set"]: row["damage"] for row in served if row["card"] == "salmonella"}
    assert dict(zip(charted["card_set"], charted["mean"] * GAMES, strict=True)) == pytest.approx(totals)
    assert "immunowars-balanced@1" in (tmp_path / "salmonella.svg").read_text()
