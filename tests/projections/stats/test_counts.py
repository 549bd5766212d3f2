"""Every statistic equals a plain count over the same games, whatever has been done to them."""

from statistics import mean

import pytest

from domain.immunity import analysis as immunity
from domain.match import commands
from domain.match.facts import Drawn
from domain.registry import GAMES
from projections.rebuild import rebuild
from projections.stats import general
from tests.projections.stats import plain_counts as plain

GENERAL = {
    "seat-advantage": plain.seat_advantage,
    "turn-order": plain.turn_order,
    "game-length": plain.game_length,
    "score-spread": plain.score_spread,
    "comebacks": plain.comebacks,
    "disputes": plain.disputes,
}
IMMUNITY = {
    "immunity-rate": plain.immunity_rate,
    "immunity-rate?by=player": plain.immunity_rate,
    "immunity-rate?by=turn": plain.immunity_rate_by_turn,
    "immunity-changes": plain.immunity_changes,
    "immunity-duration": plain.immunity_duration,
    "immunity-wins": plain.immunity_wins,
    "waste": plain.waste,
    "jokers": plain.jokers,
    "targets": plain.targets,
    "targets?by=player,opponent": lambda game: plain.targets(game, between_players=True),
}


def test_no_statistic_goes_uncounted():
    counted = {path.partition("?")[0] for path in (*GENERAL, *IMMUNITY, "card-impact", "endings")}
    assert counted == {statistic.name for statistic in (*general.STATISTICS, *immunity.STATISTICS)}


def check(log, kind):
    games = [game for game in log.games if game.rules.name == kind and game.match.status == "finished"]

    def impact(**how):
        def count(game):
            alike = [other for other in games if _table(other) == _table(game)]
            baseline = mean(plain.win(other, seat) for other in alike for seat in range(other.rules.seats))
            return plain.card_impact(game, baseline, **how)

        return count

    counts = GENERAL | {"card-impact": impact(), "card-impact?by=type,timing": impact(trait="type", timed=True)}
    for path, count in (counts | IMMUNITY if kind == "immunity" else counts).items():
        expected = plain.added_up(games, count, by_player="by=player" in path)
        answer = log.ask(f"{kind}/{path}")
        assert answer.games == len(games), path
        names = [name for name, _ in next(iter(expected), ())]
        rows = {tuple((name, row[name]) for name in names): row for row in answer.rows.to_dicts()}
        assert (len(rows), rows.keys()) == (answer.rows.height, expected.keys()), path
        for key, values in expected.items():
            assert {name: rows[key][name] for name in values} == pytest.approx(values, abs=1e-7), (path, key)


def _table(game):
    return game.rules.seats, any(game.rules.setup.bots)


def undo_in_play(game, to_version):
    """The server then deals the same cards again."""
    drawn = {
        (f.pile, f.card, f.copy) for event in game.events[to_version:] for f in event.facts if isinstance(f, Drawn)
    }
    game.undo(to_version).play()
    game.seen_before = set()
    for event in game.events[game.events.index(next(e for e in game.events if e.type == "undo")) :]:
        for fact in event.facts:
            if isinstance(fact, Drawn) and (fact.pile, fact.card, fact.copy) in drawn:
                drawn.remove((fact.pile, fact.card, fact.copy))
                game.seen_before.add((event.version, fact.pile, fact.card))
    assert game.seen_before
    return game.save()


def test_immunity_after_an_undo_a_reopened_game_an_erasure_and_a_rebuild(log):
    first, second, third = log.short_game(2), log.short_game(3), log.short_game(["Bo", "Cy", "Ana"])
    log.short_game(2, bots=["greedy", "random"])
    log.start("immunity", 2).play(bot="greedy").save()
    log.start("immunity", 3, options={"rounds": 2}).play(90).command(commands.Resign(), seat=1).play().save()
    log.start("immunity", 2).play(60).command(commands.Resign(), seat=0)
    log.start("immunity", 2).play(40).command(commands.Abandon())
    unfinished = log.start("immunity", 3, options={"rounds": 1}).play(70).save()
    log.catch_up()
    check(log, "immunity")

    undo_in_play(unfinished, 40)
    second.command(commands.Rule(5)).command(commands.Adjust(2, 60))
    first.undo(80)
    log.catch_up()
    check(log, "immunity")
    foreseen = sum(len(deal) for deal in plain.deals(unfinished) if any(each.seen for each in deal))
    assert log.ask("immunity/card-impact").excluded["foreseen_draws"] == foreseen >= len(unfinished.seen_before)

    first.play().save()
    third.erase(1)
    log.catch_up()
    check(log, "immunity")

    rebuild(log.url, log.folder)
    check(log, "immunity")


@pytest.mark.parametrize("kind", [name for name in GAMES if name != "immunity"])
def test_the_general_statistics_of_the_other_games(log, kind):
    options = {"rounds": 2} if kind == "domination" else {}
    games = [log.start(kind, 3, options=options).play(bot=bot).save() for bot in ("greedy", "random", "greedy")]
    log.catch_up()
    check(log, kind)

    games[0].undo(games[0].match.version // 2).play(bot="greedy").save()
    games[1].erase(0)
    rebuild(log.url, log.folder)
    check(log, kind)
