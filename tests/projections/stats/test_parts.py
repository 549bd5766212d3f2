"""Sums over parts of the lake, kept and merged, give what one query over all of it gives."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from polars.testing import assert_frame_equal

from domain.match import commands
from projections import code_digest, sql
from projections.lake import parts, sum_files
from projections.lake.folder import Folder
from projections.lake.manifest import Segment
from projections.stats import census, sums
from tests.support.logs import Log
from tests.support.sums import forget_sums, sums_on_disk

QUESTIONS = (
    "immunity/card-impact?by=type",
    "immunity/card-impact?by=seat,type&compare=0,1",
    "immunity/game-length",
    "immunity/head-to-head",
)


@pytest.fixture(scope="module")
def league(empty_log_url, tmp_path_factory):
    """Three files of games. The last has a copy of a game in the first."""
    with closing(Log(empty_log_url(), tmp_path_factory.mktemp("parts"))) as log:
        for file in range(3):
            for _ in range(5):
                log.short_game(["Ana", "Bo" if file else "Cy"], tags=["Zoë's kitchen"] if not log.games else [])
            if file == 2:
                log.short_game(["Di", "Ed"], seed=1)
            log.catch_up()
        yield log


@pytest.fixture
def by_file(monkeypatch):
    """Makes each file a part. `read` lists the parts that are then added up, and `at_once` asks with no parts."""
    read, kept, scope = [], parts.PartialSumCache(), sums.Scope

    def in_files():
        monkeypatch.setattr(census, "split", lambda segments, _: [(segment,) for segment in segments])
        monkeypatch.setattr(parts, "PARTIAL_SUMS", kept)
        monkeypatch.setattr(sums, "Scope", lambda reader, asked: read.append(reader.segments) or scope(reader, asked))

    def at_once(log, path):
        monkeypatch.undo()
        forget_sums(monkeypatch)
        found = log.ask(path)
        in_files()
        return found

    in_files()
    return SimpleNamespace(read=read, at_once=at_once, kept=kept)


def assert_same(found, expected):
    assert (found.games, found.excluded, found.mixed) == (expected.games, expected.excluded, expected.mixed)
    assert_frame_equal(found.rows, expected.rows, abs_tol=1e-8)
    assert found.rows.height


def merge(log, name, into):
    keys = dict(log.connection.execute("SELECT external_id, id::text FROM players"))
    log.connection.execute(sql.read("players/merge"), {"player": keys[name], "into": keys[into]})
    log.connection.execute(sql.read("players/reseat"), {"player": keys[name]})


def test_an_executor_gives_the_same(league, by_file):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for path in QUESTIONS[:1]:
            found = league.ask(path, executor=pool)
            assert not by_file.read  # none was added up here
            assert found.rows["low"].null_count() == 0
            assert_same(found, by_file.at_once(league, path))


def test_kept_sums_follow_an_undo_a_void_a_merge_and_an_erasure(league, by_file):
    games = league.games
    for path in QUESTIONS[1:]:
        assert league.ask(path).games == 15
    for change, counted, copies in [
        (lambda: games[6].undo(20), 14, 1),
        (lambda: games[1].command(commands.Void()), 14, 0),  # its copy, in another file, now counts
        (lambda: merge(league, "Cy", "Bo"), 14, 0),
        (lambda: games[7].erase(0), 14, 0),
    ]:
        change()
        league.catch_up()
        for path in QUESTIONS[1:]:
            found = league.ask(path)
            assert (found.games, found.excluded["duplicate_games"]) == (counted, copies)
            assert_same(found, by_file.at_once(league, path))
    pairs = {(row["player"], row["opponent"]): row["games"] for row in league.rows("immunity/head-to-head")}
    assert pairs == {("Ana", "Bo"): 12, ("Bo", "Ana"): 12, ("Di", "Ed"): 1, ("Ed", "Di"): 1}


def test_a_question_asked_again_reads_only_the_new_file(log, by_file):
    for games in (1, 2, 3):
        log.short_game()
        log.catch_up()
        assert log.ask("immunity/waste").games == log.ask("immunity/waste?format=csv").games == games
        assert len(by_file.read) == len({file.name for [file] in by_file.read}) == games


def test_no_kept_sum_outlives_the_file_that_held_an_erased_tag(log, by_file):
    def held():
        return any(
            "kitchen" in str(frames["totals"]["tag"]) for frames in by_file.kept._entries.values() if "totals" in frames
        )

    game = log.short_game(tags=["kitchen"])
    log.catch_up()
    log.ask("immunity/waste?by=tag")
    assert held()
    assert b"kitchen" in sums_on_disk(log.folder.path)
    game.erase(0, ["kitchen"])
    assert log.catch_up(purge=True)
    assert b"kitchen" not in sums_on_disk(log.folder.path)
    log.ask("domination/player-history")
    assert not held()


def test_a_question_that_an_erasure_overtakes_leaves_nothing_on_disk(log, monkeypatch):
    game, scope = log.short_game(tags=["kitchen"]), sums.Scope
    log.catch_up()

    def erased_meanwhile(reader, question):
        game.erase(0, ["kitchen"])
        log.catch_up(purge=True)
        return scope(reader, question)

    monkeypatch.setattr(sums, "Scope", erased_meanwhile)
    assert {row["tag"] for row in log.rows("immunity/endings?by=tag")} == {"kitchen"}
    assert sums_on_disk(log.folder.path) == b""


def test_sums_outlive_their_process_but_not_their_code_or_damage(log, by_file, monkeypatch):
    def parts_read_after_a_restart():
        monkeypatch.setattr(parts, "PARTIAL_SUMS", parts.PartialSumCache())
        by_file.read.clear()
        assert_same(log.ask("immunity/game-length?by=player"), first)
        return len(by_file.read)

    for _ in range(2):
        log.short_game()
        log.catch_up()
    first = log.ask("immunity/game-length?by=player")
    assert parts_read_after_a_restart() == 0
    for file in log.folder.path.glob("sums/*/*.sums"):
        file.write_bytes(file.read_bytes()[:-9])
    assert [parts_read_after_a_restart() for _ in range(2)] == [2, 0]
    monkeypatch.setattr(parts, "code_digest", lambda: "of the next release")
    assert [parts_read_after_a_restart() for _ in range(2)] == [2, 0]
    monkeypatch.setattr(code_digest, "_IMPORTED_AT_S", 0)  # every source is then newer than the process
    assert [parts_read_after_a_restart() for _ in range(2)] == [2, 2]


def test_the_digest_of_the_code_covers_a_games_package(tmp_path, monkeypatch):
    file, digests = tmp_path / "analysis.sql", set()
    monkeypatch.setattr(code_digest, "_sources", code_digest._sources.__wrapped__)
    for version, text in (("1.0", "SELECT 1"), ("1.0", "SELECT 2"), ("1.1", "SELECT 2")):
        file.write_text(text)
        monkeypatch.setattr(code_digest, "game_sources", {f"whist {version}": [file]}.copy)
        digests.add(code_digest.code_digest.__wrapped__())
    assert len(digests) == 3


def test_the_sums_used_longest_ago_leave_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(sum_files, "MAX_BYTES", 250_000)
    files, result, names = sum_files.SumFiles(Folder(tmp_path)), bytes(100_000), {"a", "b", "c"}
    for name in "ab":
        files.write([name], name, result, names.copy)
        os.utime(*tmp_path.glob(f"sums/*/{name}.sums"), (time.time() - 60,) * 2)
    assert files.read(["a"], "a") == result
    files.write(["c"], "c", result, names.copy)
    assert [name for name in "abc" if files.read([name], name)] == ["a", "c"]
    assert len(list(tmp_path.glob("sums/*"))) == 2


def test_each_case_is_set_against_the_cures_of_other_files(log, by_file):
    for _ in range(3):
        log.start("immunowars", 2).play(bot="greedy").save()
        log.catch_up()
    found = log.ask("immunowars/cures?by=cure")
    assert_same(found, by_file.at_once(log, "immunowars/cures?by=cure"))
    assert (found.rows["cases"].n_unique(), found.rows.height > 1) == (1, True)


def test_a_file_that_goes_changes_at_most_two_parts():
    files = [Segment(f"immunity-{number}", "immunity", 200_000, {}) for number in range(200)]
    before = parts.split(files)
    assert [file for part in before for file in part] == files
    assert 10 < len(before) < 50
    assert max(map(len, before)) <= 20
    assert sum(part not in before for part in parts.split(files[:3] + files[4:])) in (1, 2)
