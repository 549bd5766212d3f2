"""Which copy of a game counts, on which day, and on which board."""

from datetime import UTC, datetime, timedelta

from domain.match import commands

LATER = "2999-01-0{}T00:00:00.000Z".format


def test_a_game_entered_twice_counts_as_the_copy_that_a_referee_last_dealt_with(log):
    def counted():
        log.catch_up()
        answer = log.ask("immunity/leaderboard")
        assert (answer.games, answer.excluded["duplicate_games"]) == (1, 1)
        return dict(answer.rows.select("player", "wins").iter_rows())

    first, second = log.short_game(["Ana", "Bo"], seed=1), log.short_game(["Anna", "Bo"], seed=1)
    assert set(counted()) == {"Ana", "Bo"}
    second.do(None, commands.Adjust(0, 500), recorded_at=LATER(1)).save()
    assert counted() == {"Anna": 1, "Bo": 0}
    first.do(None, commands.Adjust(1, 500), recorded_at=LATER(2)).save()
    assert counted() == {"Ana": 0, "Bo": 1}
    second.do(None, commands.Rule(2), recorded_at=LATER(3)).save()
    assert counted() == {"Anna": 1, "Bo": 0}


def test_played_at_dates_a_game_only_at_a_real_table_and_never_in_the_future(log):
    long_ago = "2001-01-01T00:00:00.000Z"
    for tag, dealing, at in (("dealt", "server", long_ago), ("past", "table", long_ago), ("future", "table", LATER(1))):
        log.start(dealing=dealing, tags=[tag]).do(0, commands.Resign(), played_at=at).save()
    log.catch_up()
    today = datetime.now(UTC).date()
    recent = f"from={today - timedelta(1)}&to={today + timedelta(1)}"
    assert log.ask(f"immunity/game-length?by=tag&{recent}").rows["tag"].to_list() == ["dealt", "future"]
    assert log.ask("immunity/game-length?by=tag&to=2001-01-01").rows["tag"].to_list() == ["past"]


def test_ratings_go_on_through_a_new_version_of_the_rules(log):
    def boards(question):
        log.catch_up()
        return log.ask(f"domination/{question}").rows.select("ruleset", "games").unique().sort("ruleset").rows()

    log.start("domination", 3, options={"rounds": 1}, rules_version=1).play().save()
    assert boards("leaderboard") == [("v1", 1)]
    log.start("domination", 3, options={"rounds": 1}).play().save()
    for question in ("leaderboard", "strength", "leaderboard?ruleset=v1", "leaderboard?ruleset=v2"):
        assert boards(question) == [("v2", 2)], question
    assert boards("game-length") == [("v1", 1), ("v2", 1)]
