"""What 0.2.0 decided otherwise than today's code still verifies, and what it left wrong is mended."""

import gzip
import json
from pathlib import Path

import pytest

from domain.record.format import Fault
from domain.record.verify import verify_record
from tests.support.postgres import fresh_database
from tests.support.records import parsed, rehashed, written
from tests.support.server import Game, ok, refused, running_server, tablelog

HERE = Path(__file__).parent
FROZEN = json.loads(gzip.decompress((HERE / "0.2.0.json.gz").read_bytes()))


@pytest.fixture(scope="module")
def old_app(cluster, tmp_path_factory):
    url, data = fresh_database(cluster), tmp_path_factory.mktemp("data")
    restored = tablelog("restore", HERE / "0.2.0.backup", database_url=url, data_dir=data)
    assert restored.returncode == 0, restored.stderr
    with running_server(url, data) as server:
        yield server.client(FROZEN["key"])


@pytest.mark.parametrize("name", FROZEN["records"])
def test_its_records_verify_and_its_logs_audit(old_app, name):
    record = FROZEN["records"][name]
    assert tablelog("verify", "-", input=record).returncode == 0
    assert ok(old_app.get(f"{FROZEN['paths'][name]}/audit"))["problems"] == []


def test_its_tie_stays_as_it_left_it_until_the_next_adjustment(old_app):
    assert verify_record(FROZEN["records"]["tie"].encode().splitlines()).checked.match.state.winners == (0, 1)
    path, winners = FROZEN["paths"]["tie"], []
    for points in (1, -1):
        adjusted = ok(old_app.post(f"{path}/adjustments", {"seat": 1, "points": points, "reason": "Again"}))
        winners.append(adjusted["view"]["winners"])
    assert winners == [[1], [0]]
    assert ok(old_app.get(f"{path}/audit"))["ok"]


@pytest.mark.parametrize("winners", [[1], []])
def test_a_forger_has_only_its_outcome_and_todays_to_choose_from(winners):
    lines = parsed(FROZEN["records"]["tie"].encode())
    lines[-1]["facts"][-1]["winners"] = winners
    with pytest.raises(Fault, match="Version 4: The facts do not follow"):
        verify_record(written(rehashed(lines)).splitlines())


def test_its_offline_game_gets_the_date_of_its_last_move(old_app):
    [listed] = ok(old_app.get("/v1/games", to="2026-03-02"))["games"]
    assert (f"/v1/games/{listed['id']}", listed["dated_at"]) == (FROZEN["paths"]["offline"], "2026-03-01T20:00:00Z")


def test_a_player_whom_it_erased_is_shut_out_as_the_manual_says(old_app):
    game = Game(old_app, FROZEN["erased"])
    ok(game.command(old_app, "tokens", holder="seat:0"))
    ok(game.command(old_app, "forfeits", seat=0, reason="Erased"))
    assert refused(game.seats[0].get(game.path)) == (401, "unauthorized")
    assert game.view(game.seats[1])["winners"] == [1]


def test_its_idempotency_keys_still_match_also_after_a_rotation(old_app):
    heir = old_app.server.client(ok(old_app.post("/v1/keys/rotate"))["key"])
    for key in (old_app, heir):
        for sent in FROZEN["retries"]:
            answer, first = ok(key.post(sent["path"], sent["body"], sent["key"])), sent["answer"]
            assert {name: answer[name] for name in first if name != "view"} == {
                name: first[name] for name in first if name != "view"
            }
