from collections import Counter

import pytest

from domain.immunowars.cards import SPRUNG
from domain.match.chance import CardRequest, DieRequest
from domain.match.facts import Drawn, Rolled
from domain.match.moves import UNNAMED
from domain.match.review.chances import win_chances
from domain.match.review.luck import luck_of
from domain.registry import GAMES
from projections.training.games import card_set
from tests.conformance.playthroughs import Playthrough, every_game
from tests.domain.immunity.given import immunity
from tests.support.tables import Table


def waiting_for(name, kind):
    table = Playthrough(GAMES[name], max(2, GAMES[name].min_seats), "table")
    while not (table.state.turn > 1 and isinstance(table.request, kind)):
        table.play_on("greedy", 1)
    return table


def luck(table, outcome):
    request = table.request
    if isinstance(request, DieRequest):
        return luck_of(table.rules, table.state, request, Rolled(request.seat, request.sides, outcome, ""))[0]
    return luck_of(table.rules, table.state, request, Drawn(request.seat, request.pile, outcome, request.to))[0]


@pytest.mark.parametrize("name", GAMES)
def test_the_luck_of_a_card_averages_zero(name):
    table = waiting_for(name, CardRequest)
    copies = Counter(table.state.piles[table.request.pile].cards())
    lucks = {card: luck(table, card) for card in copies}
    assert max(lucks.values()) > 0
    assert sum(lucks[card] * count for card, count in copies.items()) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("name", ["immunowars", "immunomon"])
def test_the_luck_of_a_die_averages_zero(name):
    table = waiting_for(name, DieRequest)
    lucks = [luck(table, face) for face in range(1, table.request.sides + 1)]
    assert max(lucks) > 0
    assert sum(lucks) == pytest.approx(0, abs=1e-9)


def test_luck_averages_zero_at_a_table_that_names_only_the_traps():
    table = Playthrough(GAMES["immunowars"], 2, "unnamed")
    while not (table.state.turn and table.request):
        table.do(*(table.next_move() if table.request else (table.view().to_act[0], {"type": "draw", "deck": 0})))
    pile = table.state.piles["deck"]
    assert pile.unnamed == 8
    traps = Counter(card for card in pile.cards() if table.rules.cards[card].type in SPRUNG)
    escaped = luck(table, UNNAMED)
    assert escaped != 0
    total = sum(luck(table, trap) * count for trap, count in traps.items()) + escaped * (pile.size - traps.total())
    assert total == pytest.approx(0, abs=1e-9)


def test_water_that_runs_on_a_rivals_camp_is_better_than_water_that_goes_nowhere():
    run, stuck = immunity(water="8H 9H 10H JH"), immunity(water="10H 10C 10D 10S")
    assert win_chances(run.rules, run.state)[0] > win_chances(stuck.rules, stuck.state)[0] + 0.05


@every_game
def test_every_table_size_has_chances_and_a_full_row_of_features(game):
    for seats in range(game.min_seats, game.max_seats + 1):
        table = Playthrough(game, seats, "table")
        for _ in range(4):
            chances, evaluator = win_chances(table.rules, table.state), table.rules.review_evaluator
            assert all(0 < chance < 1 for chance in chances)
            assert len(set(chances)) == 1 if game.cooperative else sum(chances) == pytest.approx(1)
            assert {len(row) for row in evaluator.features(table.state).rows.values()} == {len(evaluator.feature_names)}
            table.play_on("greedy", 5)


@pytest.mark.parametrize("name", ["immunowars", "immunomon"])
def test_an_owners_set_has_chances_that_lean_to_the_result_near_the_end(name):
    table, before_the_end = Table(name, 2, card_set=card_set(GAMES[name], "an owner's")), []
    while not table.match.over:
        before_the_end = win_chances(table.rules, table.state)
        table.bot_move("greedy")
    assert [chance > 0.5 for chance in before_the_end] == [seat in table.state.winners for seat in (0, 1)]
