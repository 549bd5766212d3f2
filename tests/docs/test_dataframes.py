"""The recipes of docs/guides/dataframes.md give what the statistic gives."""

import csv
import re
import subprocess
import sys

import pytest

from tests.support.scorekeeper import script
from tests.support.server import ROOT, environment, ok

PAGE = (ROOT / "docs/guides/dataframes.md").read_text()
# pandas is kept apart, since DuckDB imports it wherever it is installed, which would slow every worker.
PYTHONS = {"polars": sys.executable, "pandas": ROOT / ".tools/clients/python/bin/python", "DuckDB": sys.executable}


@pytest.fixture(scope="module")
def club(server):
    """Four games that count, a no-show, a result and a copy."""
    app = server.admin.new_key("app")
    for loser in (0, 0, 1):
        game = app.new_game()
        game.play(1)
        ok(game.command(game.seats[loser], "resign"))
    no_show = app.new_game()
    ok(no_show.command(no_show.referee, "forfeits", seat=1, reason="Never came"))
    ok(app.post("/v1/results", {"game": "immunity", "players": ["A", "B"], "winners": [0]}))
    for _ in range(2):
        copy = script().entered(app, 8)
        ok(copy.command(copy.referee, "finish", reason="Time"))
    return app


@pytest.mark.parametrize("library", PYTHONS)
def test_a_recipe_gives_the_statistics_win_rates(server, club, library, tmp_path):
    answer = ok(club.get("/v1/stats/immunity/seat-advantage", fresh=True))
    left_out = [answer["excluded"][name] for name in ("duplicate_games", "games_with_no_move", "result_only_games")]
    assert (answer["games"], left_out) == (4, [1, 1, 1])
    code = re.search(rf"(?ms)^## {library}$.*?^```python\n(.*?)^```", PAGE)[1]
    variables = environment() | {"URL": server.url, "KEY": club.credential, "NO_PROXY": "*", "PYTHONPATH": ""}
    ran = subprocess.run([PYTHONS[library], "-c", code], env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    rows = csv.DictReader(ran.stdout.splitlines())
    found = {(int(row["player_count"]), int(row["seat"])): float(row["win_rate"]) for row in rows}
    assert found == pytest.approx({(row["player_count"], row["seat"]): row["win_rate"] for row in answer["rows"]})
