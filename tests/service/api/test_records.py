import copy
import hmac
from hashlib import sha256

import pytest

from domain.record.format import Fault, Receipt
from domain.record.verify import verify_record
from tests.support.records import parsed, rehashed, written
from tests.support.server import Game, ok, refused, tablelog


@pytest.fixture(scope="module")
def finished(server):
    """Server-dealt, with an undo in it, and reopened once."""
    game = server.admin.new_key("app").new_game(options={"rounds": 1}, tags=["league"])
    game.play(12)
    game.undo(11)
    game.play()
    game.undo(game.view()["version"] - 2)
    game.play()
    return game


@pytest.fixture
def lines(finished):
    return parsed(finished.record())


def fault(lines, receipts=()):
    with pytest.raises(Fault) as caught:
        verify_record(written(lines).splitlines(), receipts)
    return caught.value


def test_the_documented_formulas_give_the_records_hashes_commitments_and_deal(finished, lines):
    assert rehashed(lines) == lines
    first, second = (bytes.fromhex(seed) for seed in lines[0]["record"]["seeds"])
    assert sha256(first).hexdigest() == finished.created["view"]["commitment"]
    assert sha256(second).hexdigest() == finished.view()["commitment"]
    well = next(fact["cards"] for fact in lines[0]["facts"] if fact.get("pile") == "well/0")
    instances = [*dict.fromkeys(well), "JOKER#2"]
    order = sorted(instances, key=lambda card: hmac.digest(first, f"card|well/0|1|{card}".encode(), "sha256"))
    dealt = [fact["card"] for fact in lines[0]["facts"] if fact["type"] == "drawn" and fact["seat"] == 0]
    assert dealt == [instance.partition("#")[0] for instance in order[: len(dealt)]]


TAMPERINGS = {
    "changed": lambda lines: lines[19].update(recorded_at="2020-01-01T00:00:00.000Z"),
    "dropped": lambda lines: lines.pop(19),
    "swapped": lambda lines: lines.insert(19, lines.pop(20)),
    "inserted": lambda lines: lines.insert(19, lines[18] | {"version": 20}),
    "given a field": lambda lines: lines[19].update(note="fine"),
    "marked as undone": lambda lines: lines[19].update(undone=True),
    "sealed": lambda lines: lines[19].update(digest="0" * 64),
    "cut short": lambda lines: lines.__delitem__(slice(19, None)),
}


@pytest.mark.parametrize("how", TAMPERINGS)
def test_a_tampered_record_is_caught_at_the_right_version_and_is_not_imported(app, lines, how):
    TAMPERINGS[how](lines)
    assert fault(lines).version == 20
    response = app.post("/v1/records", written(lines))
    assert (*refused(response), response.json()["version"]) == (422, "invalid_record", 20)
    assert ok(app.get("/v1/games"))["games"] == []


def test_a_changed_or_missing_name_or_reason_is_caught(lines):
    renamed, silent = copy.deepcopy(lines), copy.deepcopy(lines)
    renamed[0]["texts"]["name:1"]["text"] = "Eve"
    del silent[13]["texts"]
    assert (fault(renamed).version, fault(silent).version) == (1, 14)


def test_valid_hashes_do_not_hide_an_illegal_move_a_false_score_or_a_rigged_deal(lines):
    def forged(version, change):
        copied = copy.deepcopy(lines)
        change(copied[version - 1])
        found = fault(rehashed(copied))
        assert found.version == version
        return found.detail

    assert "water_remaining" in forged(2, lambda line: line.update(move={"type": "end_turn"}))
    assert "`actor`" in forged(2, lambda line: line.update(actor="seat:1"))
    scored = next(line for line in lines if any(fact["type"] == "round_scored" for fact in line["facts"]))
    assert "do not follow" in forged(scored["version"], lambda line: line["facts"][-2].update(scores=[99, 0]))

    def swap_two_cards(line):
        draws = [
            index for index, fact in enumerate(line["facts"]) if fact["type"] == "drawn" and fact["card"] != "JOKER"
        ]
        line["facts"][draws[0]], line["facts"][draws[1]] = line["facts"][draws[1]], line["facts"][draws[0]]

    refill = next(line for line in lines if line["move"]["type"] == "end_turn")
    assert "deal is not the one" in forged(refill["version"], swap_two_cards)
    assert "seed" in forged(1, lambda line: line["record"]["seeds"].reverse())


def test_only_a_receipt_exposes_a_log_rewritten_or_cut_with_fresh_hashes(lines):
    receipt = Receipt(30, bytes.fromhex(lines[29]["hash"]))
    verify_record(written(lines).splitlines(), [receipt])
    rewritten = rehashed([*lines[:19], lines[19] | {"recorded_at": "2020-01-01T00:00:00.000Z"}, *lines[20:]])
    abandon = {"type": "abandon", "seat": None, "actor": "referee", "recorded_at": lines[0]["recorded_at"]}
    abandon |= {"move": {"type": "abandon"}, "facts": [{"type": "abandoned", "cause": "referee"}]}
    cut = rehashed(copy.deepcopy([*lines[:24], abandon]))
    del cut[0]["record"]["seeds"][1]
    for forgery, version in ((rewritten, 30), (cut, 26)):
        verify_record(written(forgery).splitlines())
        assert fault(forgery, [receipt]).version == version


def test_verify_needs_no_server_and_reads_a_file_as_editors_save_it(finished, lines, tmp_path):
    path = tmp_path / "game.jsonl"
    path.write_bytes(finished.record().decode().replace("\n", "\r\n\r\n").encode("utf-16"))
    good = tablelog("verify", path, "--receipt", f"5:{lines[4]['hash']}", database_url="postgresql:///none?host=/none")
    assert (good.returncode, good.stdout[:3]) == (0, "OK.")
    path.write_bytes(written(lines[:6] + lines[7:]))
    bad = tablelog("verify", path)
    assert (bad.returncode, bad.stdout[:18]) == (1, "FAILED. Version 7:")


def test_a_record_of_a_later_format_says_so(lines):
    lines[0]["record"] |= {"format_version": 4, "novelty": True}
    assert "format versions 1 to 3, not 4" in fault(lines).detail


def test_a_live_record_keeps_its_seed_verifies_as_far_as_it_can_and_cannot_be_imported(app):
    game = app.new_game()
    game.play(10)
    record = game.record()
    assert "seeds" not in parsed(record)[0]["record"]
    assert verify_record(record.splitlines()).checked.match.version == 11
    assert refused(app.post("/v1/records", record)) == (422, "game_not_over")


def test_an_empty_server_imports_a_record_once_and_gives_the_same_views_events_and_stats(finished, start_server):
    admin = start_server().admin
    record = finished.record()
    first = ok(admin.post("/v1/records", record))
    again = ok(admin.post("/v1/records", written(parsed(record))))
    assert (first["id"], first["created"], again) == (finished.id, True, first | {"created": False})
    assert len(ok(admin.get("/v1/games", tag="league", player="Ana"))["games"]) == 1
    imported = Game(admin, first)
    for version in (1, 12, 14, 60, first["version"]):
        assert imported.view(imported.seats[0], at_version=version) == finished.view(
            finished.seats[0], at_version=version
        )
    assert imported.events()[1:] == finished.events()[1:]
    assert imported.record() == record
    for statistic in ("immunity-rate", "card-impact"):
        here, there = (ok(c.get(f"/v1/stats/immunity/{statistic}", fresh=True)) for c in (finished.owner, admin))
        assert (there["games"], there["rows"]) == (1, here["rows"])
    imported.undo(50)
    imported.play(12)
    assert ok(admin.get(f"{imported.path}/audit"))["ok"]
    assert not ok(admin.post("/v1/records", record))["created"]


def test_a_record_cannot_replace_a_game_or_reach_into_another_app(app, finished, lines):
    assert refused(app.post("/v1/records", finished.record())) == (409, "game_exists")
    lines[19]["recorded_at"] = "2020-01-01T00:00:00.000Z"
    assert refused(finished.owner.post("/v1/records", written(rehashed(lines)))) == (409, "game_exists")


def test_a_live_record_seals_all_play_so_that_the_seals_tell_nothing(app):
    game = app.new_game("immunomon")
    game.play(10)
    ok(game.command(game.referee, "pause"))
    assert ["digest" in line for line in parsed(game.record(game.seats[0]))] == [True] * 11 + [False]


def test_a_record_keeps_to_the_limits_on_players(app, lines):
    for text, code in (("語" * 1000, "invalid_record"), ("Bo", "duplicate_player")):
        salt = lines[0]["texts"]["id:0"]["salt"]
        lines[0]["texts"]["id:0"]["text"] = text
        lines[0]["text_digests"]["id:0"] = sha256(bytes.fromhex(salt) + text.encode()).hexdigest()
        assert refused(app.post("/v1/records", written(rehashed(lines)))) == (422, code)
