import re
import shlex
import shutil
import subprocess
import sys

import polars as pl
import pytest

from tests.support.server import ROOT, TABLELOG, environment, ok


@pytest.mark.skipif(not shutil.which("curl"), reason="the page uses curl")
def test_the_example_finds_the_changed_card_and_charts_it(start_server, tmp_path):
    server = start_server()
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/analysis-example.md").read_text(), re.DOTALL | re.MULTILINE)
    programs = f'tablelog() {{ {shlex.join(TABLELOG)} "$@"; }}\npython() {{ {shlex.quote(sys.executable)} "$@"; }}\n'
    given = {"URL": server.url, "KEY": server.admin.credential, "NO_PROXY": "*"}
    ran = subprocess.run(
        ["sh", "-ec", programs + "".join(blocks)],
        env=environment(database_url=server.database_url, data_dir=server.data_dir) | given,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert ran.returncode == 0, ran.stderr

    def cholera(statistic):
        return pl.read_parquet(tmp_path / f"{statistic}.parquet").row(
            by_predicate=pl.col("card") == "cholera", named=True
        )

    damage, impact = cholera("infections"), cholera("card-impact")
    assert 0 < damage["low"] < damage["difference"] < damage["high"]
    assert f"{damage['difference']:+.2f} ({damage['low']:+.2f} to" in ran.stdout
    assert impact["high"] - impact["low"] > 0.2

    served = ok(server.admin.get("/v1/stats/immunowars/infections", by="card_set"))["rows"]
    charted = pl.read_csv(tmp_path / "cholera.csv")
    assert charted["games"].to_list() == [120, 120]
    totals = [row["damage"] for row in served if row["card"] == "cholera"]
    assert (charted["mean"] * 120).to_list() == pytest.approx(totals)
    assert "playtest@2" in (tmp_path / "cholera.svg").read_text()
