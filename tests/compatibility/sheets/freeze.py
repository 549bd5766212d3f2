"""Has a release import these sheets, and keeps its database. Run it as a module, with a checkout and its version."""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.server import TABLELOG, environment, ok, running_server
from tests.support.sheets import csv_sheet, walkover

JSON_WALKOVER = '{"game": "immunity", "players": ["Bo ", "Zoe\\u0308"]}\n{"seat": 1, "move": {"type": "resign"}}'
SHEETS = {
    "whole": csv_sheet().encode(),
    "dated": walkover("tags,week-1", played_at="2026-03-04T19:00:00Z"),
    "undated": walkover("tags,week-2", players="Cy,Di"),
    "singular labels": walkover("option,waste_play=after_water_gone", "tag,a", "date,2020-12-01", players="Ed,Flo"),
    "a date that is a title": walkover("Date,last Friday", players="Gil,Hal"),
    "garbled": walkover(players="Иван,Ольга").decode().encode("cp1251"),
    "numbered players": walkover(players="1,2"),
    "untidy names": JSON_WALKOVER.encode(),
    "two spaces": walkover(players="Ana  Maria,Jo\xa0Li"),
    "immunowars": walkover(players="Kim,Lu", game="immunowars"),
    "immunomon": walkover(players="Mo,Ned", game="immunomon") + b"\n0,resign",
    "domination": walkover(players="Oz,Pia,Quin", game="domination") + b"\n2,resign",
}


def freeze(checkout, name):
    backup = Path(__file__).with_name(f"{name}.backup")
    assert not backup.exists(), "what a release stored is never made again"
    with temporary_cluster() as cluster, tempfile.TemporaryDirectory() as folder:
        url = fresh_database(cluster)
        with running_server(url, Path(folder), checkout=checkout) as server:
            app = server.admin.new_key("app")
            sheets = {
                what: {"latin-1": data.decode("latin-1"), "id": ok(app.post("/v1/records", data))["id"]}
                for what, data in SHEETS.items()
            }
            assert all(game["status"] != "playing" for game in ok(app.get("/v1/games"))["games"])
            app.new_game(players=["Bo", "Cy"])
        settings = environment(database_url=url, data_dir=folder) | {"PYTHONPATH": str(checkout)}
        subprocess.run([*TABLELOG, "backup", str(backup)], env=settings, cwd=checkout, check=True)
    backup.with_suffix(".json.gz").write_bytes(
        gzip.compress(json.dumps({"key": app.credential, "sheets": sheets}).encode())
    )


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve(), sys.argv[2])
