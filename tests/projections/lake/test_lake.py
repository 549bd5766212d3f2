"""The lake holds each finished game exactly once, whatever happens to the games, the files or the projector."""

import errno
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import polars as pl
import pytest

from domain.match import commands
from projections.lake import manifest as manifests
from projections.lake import projector, segments, tables
from projections.lake.caps import Caps
from projections.lake.folder import Folder, LakeUnavailable
from projections.lake.reading import reading
from projections.lake.source import connect


def held(log):
    """Each game's id, once for each time that the lake holds its first event."""
    with reading(log.connection, log.folder, Caps(threads=1)) as reader:
        games, events = reader.rows("games"), reader.rows("events")
        query = f"SELECT id FROM ({games}) JOIN ({events}) e USING (game) WHERE e.version = 1"
        return sorted(game for (game,) in reader.duck.execute(query).fetchall())


def finished(log):
    return sorted(game.id for game in log.games if game.match.status == "finished")


def resigned(log, **more):
    """A finished game that costs little."""
    return log.start(**more).play(3).command(commands.Resign(), seat=0)


def manifest_of(log):
    return manifests.load(log.connection, log.folder.current())


def on_disk(log):
    """The text of every Parquet file in the folder, live or not."""
    files = log.folder.path.rglob("*.parquet")
    return "".join(pl.read_parquet(file.read_bytes()).write_ndjson() for file in files)


def test_only_finished_games_come_in_and_no_name_with_them(log):
    done = log.short_game()
    done.save().do(None, commands.Rule(2), texts={"reason": "Ana looked"}).save()
    log.start().play(10).save()
    log.start().play(10).command(commands.Abandon())
    log.catch_up()
    assert held(log) == [done.id]
    assert log.select("events", "count(*)") == [(done.match.version,)]
    assert not re.search("Ana|Smith|looked", on_disk(log))


def test_a_reopened_game_leaves_at_once_and_comes_back_once(log):
    game, _ = log.short_game(), log.short_game()
    log.catch_up()
    game.undo(50)
    log.catch_up()
    assert held(log) == finished(log) == [log.games[1].id]
    game.play().save()
    log.catch_up()
    assert held(log) == finished(log)
    assert log.select("events", "count(*)", "WHERE undone") == [(len(game.match.proceedings.void),)]


def test_what_an_erasure_removes_leaves_the_files(log):
    game, _ = resigned(log, players=["Cy", "Di"], tags=["cup", "Cy's birthday"]), resigned(log)
    log.catch_up()
    [(key,)] = log.connection.execute("SELECT id::text FROM players WHERE external_id = 'Cy'")
    game.erase(0, tags=["Cy's birthday"])
    assert not log.catch_up()
    assert log.select("games", "tags") == [([],), (["cup"],)]
    assert "birthday" in on_disk(log)
    assert log.catch_up(purge=True)
    assert not re.search(f"birthday|{key}", on_disk(log))
    assert held(log) == finished(log)


def test_superseded_rows_go_by_themselves_after_a_while(log, monkeypatch):
    game = resigned(log, tags=["old-tag"])
    log.catch_up()
    game.retag("new-tag")
    log.catch_up()
    monkeypatch.setattr(projector, "PURGE_AFTER_S", 0)
    assert log.catch_up()
    assert "old-tag" not in on_disk(log)


def test_only_new_games_are_read_and_small_files_are_merged(log, monkeypatch):
    read, real = [], projector.read_games
    monkeypatch.setattr(projector, "read_games", lambda c, wanted: read.append(len(wanted)) or real(c, wanted))
    monkeypatch.setattr(projector, "MERGE_AT_SEGMENTS", 3)
    for _ in range(4):
        resigned(log)
        log.catch_up()
    log.catch_up()
    assert read == [1] * 4
    assert [segment.events for segment in manifest_of(log).segments] == [15, 5]
    assert len(list(log.folder.path.rglob("games.parquet"))) == 2
    log.games[0].undo(2)  # it has moved to the merged segment
    log.catch_up()
    assert held(log) == finished(log)


def test_a_running_query_keeps_its_files(log):
    game = resigned(log, tags=["before"])
    log.catch_up()
    with reading(log.connection, log.folder, Caps()) as reader:
        game.retag("after")
        assert not log.catch_up(purge=True)
        assert reader.duck.execute(f"SELECT tags FROM ({reader.rows('games')})").fetchall() == [(["before"],)]
        assert log.select("games", "tags") == [(["after"],)]
    assert log.catch_up()
    assert "before" not in on_disk(log)


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_loses_no_game_and_counts_none_twice(log, monkeypatch):
    """The projector cleans nothing up on the way out, so an exception leaves what a kill would."""
    steps_left = [-1]

    def step():
        steps_left[0] -= 1
        if steps_left[0] == -1:
            raise Killed

    def fatal(function):
        def run(*arguments, **more):
            step()
            result = function(*arguments, **more)
            step()
            return result

        return run

    monkeypatch.setattr(manifests, "commit", fatal(manifests.commit))
    monkeypatch.setattr(segments, "_convert", fatal(segments._convert))
    monkeypatch.setattr(shutil, "rmtree", fatal(shutil.rmtree))
    game, _ = resigned(log), resigned(log)
    log.catch_up()
    for steps in count():
        game.retag(f"kill {steps}")
        resigned(log)
        steps_left[0] = steps
        try:
            log.catch_up(purge=True)
            break
        except Killed:
            assert len(set(now := held(log))) == len(now) >= len(log.games) - 1
        assert log.catch_up(purge=True)
        assert held(log) == finished(log)
    steps_left[0] = -1
    assert steps >= 8
    assert {each.parent.name for each in log.folder.path.rglob("*.parquet")} == {
        s.name for s in manifest_of(log).segments
    }


@pytest.mark.parametrize(
    "mishap",
    [
        lambda log: shutil.rmtree(log.folder.path),
        lambda log: next(log.folder.path.rglob("draws.parquet")).write_bytes(b"cut short"),
        lambda log: (log.folder.path / "current").write_bytes(b"\xff../.."),
        lambda log: log.connection.execute("DELETE FROM lakes"),
        lambda log: log.connection.execute("UPDATE lakes SET format = 'older'"),
        lambda log: log.connection.execute("UPDATE lakes SET checkpoint = 1000000"),
    ],
    ids=["no folder", "short file", "bad pointer", "restored database", "other format", "other log"],
)
def test_a_lake_that_cannot_be_trusted_gives_no_answer_and_builds_itself_again(log, mishap):
    resigned(log)
    log.catch_up()
    mishap(log)
    with pytest.raises(LakeUnavailable):
        held(log)
    assert log.catch_up()
    assert held(log) == finished(log)
    assert log.folder.lakes() == [log.folder.current()]


def test_a_file_that_has_rotted_does_not_stop_a_purge_for_good(log):
    game, _ = resigned(log), resigned(log)
    log.catch_up()
    file = next(log.folder.path.rglob("facts.parquet"))
    file.write_bytes(bytes(file.stat().st_size))
    game.erase(0)
    with pytest.raises(LakeUnavailable, match="damaged"):
        log.catch_up(purge=True)
    assert log.catch_up(purge=True)
    assert held(log) == finished(log)


def test_passes_that_fail_do_not_pile_up_files(log, monkeypatch):
    def disk_is_full(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    resigned(log)
    monkeypatch.setattr(segments, "sync", disk_is_full)
    for _ in range(2):
        with pytest.raises(OSError, match="No space"):
            log.catch_up()
    assert len(list(log.folder.path.rglob("games.parquet"))) == 1


def test_servers_can_share_a_folder_or_have_one_each(log, tmp_path):
    def catch_up(folder):
        with connect(log.url) as connection:
            projector.catch_up(connection, folder, purge=True)

    folders = [log.folder, log.folder, Folder(tmp_path / "second")]
    for _ in range(2):
        resigned(log)
        log.games[0].retag(f"{len(log.games)} games")
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(catch_up, folders))
    assert log.connection.execute("SELECT count(*) FROM lakes").fetchone() == (2,)
    for log.folder in folders[1:]:
        assert held(log) == finished(log)


def test_a_writer_that_the_lock_missed_cannot_commit_over_another(log):
    log.catch_up()
    stale = manifest_of(log)
    resigned(log)
    log.catch_up()
    with pytest.raises(LakeUnavailable):
        manifests.commit(log.connection, stale)


@pytest.mark.parametrize(("old", "new"), [('"facts"', '"fax"'), ('"recorded_at":"', '"recorded_at":"x')])
def test_a_game_that_cannot_be_read_holds_up_no_other(log, old, new):
    before, broken, after = resigned(log), resigned(log), resigned(log)
    log.connection.execute("ALTER TABLE events DISABLE TRIGGER append_only")
    log.connection.execute("UPDATE events SET body = replace(body, %s, %s) WHERE game = %s", (old, new, broken.id))
    log.catch_up()
    assert held(log) == sorted([before.id, after.id])
    assert log.ask("immunity/disputes").excluded["unreadable_games"] == 1


def test_the_docs_list_every_column_with_its_type():
    page = (Path(__file__).parents[3] / "docs/reference/parquet.md").read_text()
    apart = {table: stored for table, (stored, _) in tables.BY_ENDING.items()}
    for table in tables.PUBLIC:
        assert table in page
        section = page.split(f"### {apart.get(table, table)}\n")[1].split("\n#")[0]
        assert re.findall(r"^\| `(\w+)` \| (\S+) \|", section, re.MULTILINE) == list(tables.columns(table).items())
