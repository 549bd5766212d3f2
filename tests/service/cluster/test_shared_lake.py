"""One lake in a real S3 server, shared by servers that each have a data folder of their own."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from functools import partial

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from domain.match import commands
from projections.lake import bucket, projector, tables
from projections.lake import manifest as manifests
from projections.lake.folder import Folder, LakeUnavailable, Shared
from projections.lake.source import connect
from projections.lake.storage import storage_of
from projections.rebuild import rebuild
from service.cluster import Cluster
from service.settings import BadSetting, load_settings
from tests.support import tasks
from tests.support.dask_cluster import dask_cluster
from tests.support.logs import Log
from tests.support.postgres import fresh_database
from tests.support.s3 import s3_server
from tests.support.server import ok
from tests.support.sums import forget_sums, sums_on_disk
from tests.support.watching import eventually, scrape


@pytest.fixture(scope="module")
def s3():
    with s3_server() as server:
        yield server


@pytest.fixture
def log(s3, cluster, tmp_path):
    s3.start()
    with closing(Log(fresh_database(cluster), tmp_path)) as opened:
        opened.folder = Folder(tmp_path / "first" / "lake", Shared(s3.new_url(), opened.url, 100))
        yield opened


@pytest.fixture
def other(log, tmp_path):
    """The same log and lake, as another server has them."""
    with connect(log.url) as connection:
        second = copy(log)
        second.connection, second.folder = connection, Folder(tmp_path / "second" / "lake", log.folder.shared)
        yield second


def resigned(log, **more):
    return log.start(**more).play(3).command(commands.Resign(), seat=0)


def ids(log):
    return sorted(game.id for game in log.games)


def held(log):
    return [game for (game,) in log.select("games", "id")]


def stored(s3, log):
    """The games in every file in the store, live or not."""
    files = [data for key, data in s3.files(log.folder.url).items() if key.endswith("/games.parquet")]
    return sorted(game for data in files for game in pl.read_parquet(io.BytesIO(data))["id"])


def text_of(files):
    return "".join(pl.read_parquet(io.BytesIO(data)).write_ndjson() for data in files)


def on_disk(folder):
    return text_of(file.read_bytes() for file in folder.rglob("*.parquet"))


def test_servers_take_turns_at_one_lake_that_holds_what_a_local_one_does(s3, log, other, tmp_path, monkeypatch):
    local = copy(log)
    local.folder = Folder(log.folder.path)
    resigned(log)
    local.catch_up()
    read, real = [], projector.read_games
    monkeypatch.setattr(projector, "read_games", lambda c, wanted: read.extend(wanted) or real(c, wanted))
    monkeypatch.setattr(projector, "MERGE_AT_SEGMENTS", 2)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            resigned(log)
            assert all(pool.map(Log.catch_up, (log, other)))
    assert sorted(game.game for game in read) == stored(s3, log) == ids(log)
    assert log.folder.lakes() == [], "the lake from before the setting would be beyond an erasure's reach"
    local.folder = Folder(tmp_path / "local")
    local.catch_up()
    for table in tables.PUBLIC:
        assert other.select(table, "COLUMNS(*)::VARCHAR") == local.select(table, "COLUMNS(*)::VARCHAR")


def test_a_store_that_goes_away_and_comes_back_loses_no_game_and_counts_none_twice(s3, log, other, monkeypatch):
    first = resigned(log)
    log.catch_up()
    resigned(log)
    first.retag("late")
    upload = bucket.Bucket.upload

    def dies_half_way(self, key, file):
        upload(self, key, file)
        if file.stem == "games":
            s3.kill()
            upload(self, key, file)

    with monkeypatch.context() as patch:
        patch.setattr(bucket.Bucket, "upload", dies_half_way)
        with pytest.raises(LakeUnavailable, match="store did not answer"):
            log.catch_up()
    resigned(log)
    assert held(log) == [first.id], "from its cache"
    with pytest.raises(LakeUnavailable, match="store did not answer"):
        held(other)
    lake = storage_of(log.connection, log.folder).current().lake
    s3.start()
    assert other.catch_up(purge=True)
    assert held(log) == held(other) == stored(s3, log) == ids(log)
    assert storage_of(log.connection, log.folder).current().lake == lake, "it went on, and did not start again"


def test_a_writer_that_has_lost_its_lock_cannot_commit_files_that_were_swept(s3, log, other, monkeypatch):
    other.catch_up()
    resigned(log)
    commit = manifests.commit

    def swept_first(connection, *arguments, **named):
        if connection is log.connection:
            storage = storage_of(other.connection, other.folder)
            storage.sweep(storage.current())
        return commit(connection, *arguments, **named)

    with monkeypatch.context() as patch:
        patch.setattr(manifests, "commit", swept_first)
        with pytest.raises(LakeUnavailable, match="Another process has changed"):
            log.catch_up()
    assert held(other) == stored(s3, log) == []
    log.catch_up()
    assert held(other) == ids(log)


def test_a_lost_file_is_made_again_and_foreign_files_are_left_alone(s3, log, other):
    resigned(log)
    log.catch_up()
    store, foreign = s3.at(log.folder.url), f"{log.games[0].id}/photos/games.jpg"
    store.put(foreign, b"not ours")
    store.delete([key for key in s3.files(log.folder.url) if key.endswith("/games.parquet")])
    with pytest.raises(LakeUnavailable, match="Try again"):
        held(other)
    assert other.catch_up()
    assert held(log) == stored(s3, log) == ids(log)
    assert s3.files(log.folder.url)[foreign] == b"not ours"


def test_the_cache_keeps_to_its_bound_and_only_needed_tables_are_fetched(log, other, monkeypatch):
    log.short_game()
    log.catch_up()
    fetched, download = [], bucket.Bucket.download
    monkeypatch.setattr(bucket.Bucket, "download", lambda *given: fetched.append(given[2].stem) or download(*given))
    assert held(other) == held(other) == ids(log)
    assert fetched == ["games"]
    sizes = storage_of(log.connection, log.folder).current().segments[0].sizes
    limit = max(sizes.values())
    other.folder = Folder(other.folder.path, other.folder.shared._replace(cache_mb=limit / 10**6))
    for table in tables.PUBLIC:
        assert other.select(table, "count(*)") == log.select(table, "count(*)")
        assert 0 < sum(file.stat().st_size for file in other.folder.path.rglob("*.parquet")) <= limit


def test_wrong_settings_are_explained(s3, log, monkeypatch):
    for url in ("bucket/lake", "gs://bucket/lake", "s3://key:secret@bucket/lake", "s3://bucket/../lake"):
        with pytest.raises(BadSetting, match="must be like s3://bucket/prefix") as refusal:
            load_settings(lake_url=url)
        assert "secret" not in str(refusal.value)
    with pytest.raises(LakeUnavailable, match="does not exist"):
        bucket.Bucket("s3://no-such-bucket/lake").sizes()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-one")
    with pytest.raises(LakeUnavailable, match="refused access"):
        log.catch_up()


@pytest.fixture(scope="module")
def dask(s3):
    with dask_cluster() as running:
        yield running


def test_workers_rebuild_and_read_it_though_one_is_killed_and_keep_no_copy(s3, dask, log, other, tmp_path, monkeypatch):
    for _ in range(3):
        log.short_game()
    log.catch_up()
    forget_sums(monkeypatch)
    before = log.ask("immunity/card-impact?by=type").rows
    monkeypatch.setattr(projector, "FULL_SEGMENT_EVENTS", 200)
    with Cluster(dask.address, partial(tasks.die_once_after, tmp_path / "died")) as executor:
        # Another server's pass comes in the middle of it.
        rebuild(log.url, log.folder, executor=executor, progress=lambda _: other.catch_up())
        assert [worker.poll() for worker in dask.workers].count(-9) == 1
        assert held(other) == stored(s3, log) == ids(log)
        done = dask.tasks_done()
        assert_frame_equal(other.ask("immunity/card-impact?by=type", executor=executor).rows, before)
        assert dask.tasks_done() > done
    assert before.height
    assert list(dask.folder.rglob("*.parquet")) == []


def test_an_erasure_on_one_server_reaches_the_store_and_the_others_cache(s3, log, start_server, tmp_path):
    settings = {"database_url": log.url, "lake_url": f"{log.folder.url}/"}
    one, two = start_server(**settings, lake_interval_s=3600), start_server(**settings, lake_interval_s=0.2)
    app = one.admin.new_key("app")
    game = app.new_game(players=[{"id": "zoe", "name": "Zoë"}, {"id": "bo", "name": "Bo"}], tags=["Zoë's kitchen"])
    ok(game.command(game.seats[0], "resign"))
    asked = {"sql": "SELECT tags FROM games"}
    assert ok(two.admin.post("/v1/sql", asked, fresh=True))["rows"] == [{"tags": ["Zoë's kitchen"]}]
    assert scrape(one.admin)("tablelog_projection_lag_games") == 0
    assert "kitchen" in text_of(s3.files(log.folder.url).values())
    assert "kitchen" in on_disk(two.data_dir)
    for server in (one, two):
        ok(server.admin.get("/v1/stats/immunity/endings", by="tag"))
        assert b"kitchen" in sums_on_disk(server.data_dir / "lake")

    assert ok(app.request("DELETE", "/v1/players/zoe"))["lake_purged"]
    assert "kitchen" not in text_of(s3.files(log.folder.url).values())
    assert "kitchen" not in on_disk(one.data_dir)
    assert b"kitchen" not in sums_on_disk(one.data_dir / "lake")
    eventually(lambda: not list(two.data_dir.glob("lake/sums/*")), "its sums")
    live = storage_of(log.connection, log.folder).current().names()
    cache = two.data_dir / "lake" / "cache"
    eventually(lambda: all(any(name in str(file) for name in live) for file in cache.glob("*.parquet")), "its cache")
    assert ok(two.admin.post("/v1/sql", asked))["rows"] == [{"tags": []}]
    assert "kitchen" not in text_of(file.read_bytes() for file in cache.glob("*.parquet"))


def test_an_erasure_does_not_say_purged_on_a_bucket_that_keeps_old_versions(s3, log, start_server):
    url = "s3://versioned/lake"
    s3.at(url).put("ready", b"")
    s3.set_versioning("versioned", "Enabled")
    server = start_server(database_url=log.url, lake_url=url, lake_interval_s=3600)
    app = server.admin.new_key("app")
    game = app.new_game(players=["Zoë", "Bo"])
    ok(game.command(game.seats[0], "resign"))
    assert ok(app.get("/v1/stats/immunity/endings", fresh=True))["games"] == 1
    assert ok(app.request("DELETE", "/v1/players/Zoë"))["lake_purged"] is False
    assert "bucket is versioned" in server.log()
    s3.set_versioning("versioned", "Suspended")  # the old versions stay
    assert ok(app.request("DELETE", "/v1/players/Bo"))["lake_purged"] is False


def test_a_delete_that_fails_holds_up_no_new_game_and_is_tried_again(s3, log, monkeypatch):
    first = resigned(log)
    log.catch_up()
    first.retag("late")

    def denied(self, keys):
        if keys:
            raise LakeUnavailable("The lake's store refused access.")

    with monkeypatch.context() as patch:
        patch.setattr(bucket.Bucket, "delete", denied)
        assert not log.catch_up(purge=True)
        resigned(log)
        assert not log.catch_up(purge=True)
        assert held(log) == ids(log) != stored(s3, log)
    assert log.catch_up(purge=True)
    assert stored(s3, log) == ids(log)
