"""What each release stored still opens whole. If one of these fails, mend the product, not the files."""

import gzip
import json
from pathlib import Path

import pytest

from domain.record.verify import verify_record
from tests.support.postgres import fresh_database
from tests.support.server import Game, ok, tablelog

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.backup"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def expected_of(release):
    return json.loads(gzip.decompress((release / "expected.json.gz").read_bytes()))


def less_new_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: less_new_fields(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(less_new_fields, now, then))
    return now


def test_the_first_release_is_frozen():
    assert RELEASES[0].name == "0.1.0"
    assert len(list(RELEASES[0].glob("*.jsonl.gz"))) == 4


@each_release
def test_its_database_restores_and_play_goes_on(release, cluster, start_server, tmp_path):
    expected, url = expected_of(release), fresh_database(cluster)
    restored = tablelog("restore", release / "database.backup", database_url=url, data_dir=tmp_path)
    assert restored.returncode == 0, restored.stderr
    app = start_server(database_url=url).client(expected["key"])
    games = [Game(app, frozen["created"]) for frozen in expected["games"]]
    for game, frozen in zip(games, expected["games"], strict=True):
        view = frozen["view"]
        assert less_new_fields(game.view(game.seats[1]), view) == view
        assert ok(app.get(f"{game.path}/audit", receipt=f"{view['version']}:{frozen['hash']}"))["problems"] == []
        if view["status"] == "playing":
            assert game.play(1)[0]["version"] == view["version"] + 1
        else:
            assert ok(app.get(f"/v1/stats/{view['game']}/game-length", fresh=True, tag="frozen"))["games"] == 1
    retried = expected["retried"]
    again = ok(games[0].move(retried["seat"], retried["move"], key="frozen"))
    assert less_new_fields(again, retried["answer"]) == retried["answer"]


@each_release
def test_its_records_verify_and_import(release, app):
    views = {frozen["view"]["id"]: frozen["view"] for frozen in expected_of(release)["games"]}
    for path in release.glob("*.jsonl.gz"):
        record = gzip.decompress(path.read_bytes())
        assert verify_record(record.splitlines()).checked.match.status == "finished"
        game = Game(app, ok(app.post("/v1/records", record)))
        assert less_new_fields(game.view(game.seats[1]), views[game.id]) == views[game.id]
