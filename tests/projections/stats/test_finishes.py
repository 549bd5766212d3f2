"""When standings may go by what their process has kept."""

import pytest

from domain.match import commands
from projections.lake.caps import Caps
from projections.standings import League, LeagueGames
from projections.stats import finishes
from projections.stats.standings import standings


def counted(log, **how):
    league = League(LeagueGames(None, None, [], [], None, None), [1.0])
    table = standings(log.connection, log.folder, league, Caps(threads=1), **how)
    return table and table.games


def test_a_few_new_games_come_from_the_log_and_many_wait_for_the_lake(log, monkeypatch):
    monkeypatch.setattr(finishes, "MAX_CHANGED_GAMES", 2)
    log.catch_up()
    for expected in (1, 2, 3):
        log.start().command(commands.Resign(), seat=0)
        assert counted(log) == expected
    for _ in range(3):
        log.start().command(commands.Resign(), seat=0)
    assert counted(log) is None
    log.catch_up()
    assert counted(log, lake_is_fresh=True) == counted(log) == 6


def test_what_was_kept_goes_when_history_may_have_been_lost(log, monkeypatch):
    log.catch_up()
    assert counted(log) == 0
    monkeypatch.setattr(finishes, "_from_lake", lambda *arguments: pytest.fail("read the lake"))
    assert counted(log) == 0
    log.connection.execute("INSERT INTO position_gaps (last_kept, skipped_to) VALUES (5e17, 6e17)")
    with pytest.raises(pytest.fail.Exception, match="read the lake"):
        counted(log)
