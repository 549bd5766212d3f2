"""Whatever happened at the table, start + luck + play is the result."""

import pytest

from domain.match.breaches import breaches
from domain.match.commands import Abandon, Adjust, Correct, EnterResult, Finish, Forfeit, Pause, Resume, Undo
from domain.match.review import game as reviewing
from domain.match.review.chances import NO_MODEL, model_version
from domain.match.review.game import review_game
from domain.match.review.report import ReviewedEventOf, ReviewOf, TurningPoint, turning_points
from domain.match.views import to_act
from domain.registry import GAMES
from tests.compatibility.game_interface.guess import Guess
from tests.conformance.bluff import Bluff
from tests.conformance.playthroughs import Playthrough, every_game_and_way
from tests.support.tables import Table

newest = pytest.mark.parametrize("game", GAMES.values(), ids=list(GAMES))


def begun(game, way="server", seats=None, moves=6):
    table = Playthrough(game, seats or max(2, game.min_seats), way)
    while not table.state.turn:
        table.play_on("greedy", 1)
    return table.play_on("greedy", moves)


def adding_up(table, result=None):
    review, state = review_game(table.rules, table.events), table.state
    share = 1 if table.rules.cooperative else 1 / max(1, len(state.winners))
    result = result or [share * (seat in state.winners) for seat in range(table.rules.seats)]
    assert [event.version for event in review.events] == list(range(1, len(table.events) + 1))
    before = review.start
    for event in review.events:
        assert event.win_chance == pytest.approx(list(map(sum, zip(before, event.luck, event.play, strict=True))))
        assert table.rules.cooperative or sum(event.win_chance) == pytest.approx(1)
        assert (event.best is None) == (event.loss == 0)
        before = event.win_chance
    totals = [start + seat.luck + seat.play for start, seat in zip(review.start, review.seats, strict=True)]
    assert totals == pytest.approx(result, abs=1e-9)
    return review


@every_game_and_way
def test_an_untidy_game_adds_up(game, way):
    table = begun(game, way)
    back_to = table.match.version - 2
    table.do(None, Undo(back_to) if way == "server" else Correct(back_to))
    for command in (Pause(), Resume(), Adjust(0, 3)):
        table.do(None, command)
    table.play_on("random", 4).do(None, Finish())
    review = adding_up(table)
    undone = [event for event in review.events if event.undone]
    assert [event.version for event in undone] == [back_to + 1, back_to + 2]
    assert all(not any(event.luck + event.play) and event.judgement is None for event in undone)
    assert any(seat.luck for seat in review.seats)
    assert "learnt from simulated play between bots" in review.notes[0]
    assert (way == "unnamed") == any(not event.luck_known for event in review.events) == ("?" in "".join(review.notes))


@newest
def test_a_waived_move_counts_as_play_and_is_not_judged(game):
    table = begun(game, "table", moves=0)
    while not (offered := breaches(table.match, seat := to_act(table.match)[0])):
        table.play_on("greedy", 1)
    table.do(seat, next(iter(offered)), waiver=True)
    version = table.match.version
    table.play_on("greedy", 3).do(None, Finish())
    assert adding_up(table).events[version - 1].judgement == "unknown"


def test_a_forfeit_and_a_late_adjustment_are_told_apart_from_the_moves():
    table = begun(GAMES["immunity"], seats=3, moves=0)
    table.do(None, Forfeit(2))
    table.do(None, Finish())
    table.do(None, Adjust(1, 20))
    review = adding_up(table, [0, 1, 0])
    assert review.events[1].win_chance[2] == 0
    dealt = review.events[0].win_chance
    assert [seat.off_table for seat in review.seats] == pytest.approx([-dealt[0], 1 - dealt[1], -dealt[2]])


def test_an_abandoned_game_keeps_its_last_chances():
    table = begun(GAMES["immunity"], moves=2)
    last = review_game(table.rules, table.events).events[-1].win_chance
    table.do(None, Abandon())
    assert "no result" in adding_up(table, last).notes[1]


@newest
def test_a_game_known_only_by_its_result_says_so(game):
    table = Playthrough(game, 3, "table")
    table.do(None, EnterResult((), (), (0, 1, 2) if game.cooperative else (1,)))
    assert "Only the result" in adding_up(table).notes[1]


def test_a_very_long_game_is_weighed_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(reviewing, "MAX_WEIGHED", 20)
    review = adding_up(Table("immunity", 2, options={"rounds": 1}).play_out("greedy"))
    assert "too long" in review.notes[-1]
    assert {event.judgement for event in review.events[20:]} == {"unknown"}


@pytest.mark.parametrize(("game", "seats"), [(Guess, 2), (Bluff, 3)])
def test_a_game_with_no_model_follows_the_standings_and_its_expert_is_greedy(game, seats):
    table = Table(game, seats).play_out("expert")
    assert table.events == Table(game, seats).play_out("greedy").events
    review = adding_up(table)
    assert review.start == pytest.approx([1 / seats] * seats)
    assert (review.notes, {seat.mean_loss for seat in review.seats}) == ([NO_MODEL], {None})


def test_the_models_version_follows_its_weights(monkeypatch):
    game = GAMES["immunity"]
    before = model_version(game)
    monkeypatch.setitem(game.packaged_model.weights["two"], "points", 9.0)
    assert model_version(game) != before


def test_turning_points_are_the_largest_changes_in_the_order_of_play():
    steps = [(0.55, 0.05), (0.4, -0.15), (0.52, 0), (0.9, 0.1)]
    events = [ReviewedEventOf(n, 0, [p, 1 - p], [luck, -luck], []) for n, (p, luck) in enumerate(steps, 1)]
    found = turning_points(ReviewOf([0.5, 0.5], events, [], "", []), at_most=2)
    assert found == [TurningPoint(2, 1, 1 - 0.55, 0.6, True), TurningPoint(4, 0, 0.52, 0.9, False)]
