"""A rebuild gives what play gave, from the log alone."""

import pytest

from domain.match import commands
from domain.match.match import Match
from projections import rebuild as rebuilding
from projections.lake import projector, tables
from projections.rebuild import rebuild
from service.workers.executors import open_executor

SUMMARIES = "SELECT to_jsonb(s) - 'changed' FROM summaries s ORDER BY created"


@pytest.fixture
def played(log):
    log.short_game(tags=["cup"])
    log.start("immunity", 2, options={"rounds": 2}).play(150).save().undo(140).play(5).save()
    log.start("immunowars", 2).play(bot="greedy").save().erase(1)
    log.start("domination", 3).play(10).command(commands.Abandon())
    log.start("immunity", 2).save().play(4).save()
    log.catch_up()
    return log


def everything(log):
    lake = {table: log.select(table, "COLUMNS(*)::VARCHAR") for table in (*tables.PUBLIC, "card_odds")}
    return log.connection.execute(SUMMARIES).fetchall(), lake


def check_snapshots(log):
    games = {game.id: game for game in log.games}
    snapshots = log.connection.execute("SELECT game::text, version, state FROM snapshots").fetchall()
    assert snapshots
    for game_id, version, state in snapshots:
        game = games[game_id]
        match = Match.from_snapshot(game.rules, state)
        for event in game.events[version:]:
            match.apply(event)
        assert (match.state, match.proceedings) == (game.match.state, game.match.proceedings)


def test_a_rebuild_changes_nothing_that_is_right_and_reads_each_game_once(played, monkeypatch):
    before, old_lake = everything(played), played.folder.current()
    positions = played.connection.execute("SELECT game, changed FROM summaries ORDER BY 1").fetchall()
    monkeypatch.setattr(projector, "read_games", None)
    done = rebuild(played.url, played.folder)
    assert (done.games, done.events, done.unreadable) == (5, sum(len(game.events) for game in played.games), [])
    assert everything(played) == before
    assert played.connection.execute("SELECT game, changed FROM summaries ORDER BY 1").fetchall() == positions
    assert played.folder.lakes() == [played.folder.current()] != [old_lake]
    check_snapshots(played)


def test_emptied_and_damaged_projections_come_back(played, monkeypatch):
    before = everything(played)
    monkeypatch.setattr(projector, "read_games", None)
    for damage in [
        "TRUNCATE summaries, snapshots, lakes, lake_games",
        "UPDATE summaries SET status = 'finished', scores = '{9}'; UPDATE snapshots SET state = 'junk'",
        "UPDATE summaries SET version = 9999, changed = changed + 1000000; UPDATE snapshots SET version = 9999",
        "UPDATE summaries SET created = -created;"
        "UPDATE summaries SET game = gen_random_uuid() WHERE kind = 'domination';"
        "INSERT INTO snapshots SELECT id, 1, 'any', 'junk' FROM games ON CONFLICT DO NOTHING",
    ]:
        played.connection.execute(damage)
        rebuild(played.url, played.folder)
        assert everything(played) == before, damage
        check_snapshots(played)


def test_play_goes_on_during_a_rebuild(played, monkeypatch):
    finished, long, erased, _, young = played.games
    store = rebuilding._store

    def play_first(connection, made):
        """Between the reading of the games and the writing of what was made of them."""
        finished.undo(30)
        long.undo(20).play(3).save()
        erased.retag("late")
        young.command(commands.Resign(), seat=1)
        played.short_game()
        played.catch_up()
        assert played.select("games", "count(*)") == [(3,)]
        live.append(everything(played))
        return store(connection, made)

    live = []
    monkeypatch.setattr(rebuilding, "_store", play_first)
    rebuild(played.url, played.folder)
    assert [everything(played)] == live
    check_snapshots(played)


def test_several_processes_give_the_same(played, monkeypatch):
    before = everything(played)
    monkeypatch.setattr(projector, "FULL_SEGMENT_EVENTS", 200)
    monkeypatch.setattr(rebuilding, "_GAMES_PER_PAGE", 2)
    with open_executor(2) as executor:
        rebuild(played.url, played.folder, executor=executor)
    assert everything(played) == before
