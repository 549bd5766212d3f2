"""Each game's drawn table and taps, at every version of simulated games."""

import re
from html import unescape
from types import SimpleNamespace

import msgspec
import pytest

from domain.match.match import Match
from domain.match.viewer import Viewer
from domain.match.views import to_act, view
from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.games.commands.simulation import Simulation, simulate_game
from service.web.choices import cards_of, choices, prompt, shortcuts
from service.web.score_chart import score_chart_of
from service.web.templating import ENVIRONMENT

OFF_THE_TABLE = ("effect:", "find:", "use:")  # these taps are buttons


def simulated(kind, seed):
    options = {"rounds": 1} if kind in ("immunity", "domination") else {}
    return simulate_game(Simulation(kind, 3, ["greedy", "random"], seed, options), starter_set(GAMES[kind]), 0)


def drawn(rules, shown):
    session = SimpleNamespace(rules=rules, has_table=True, caller=SimpleNamespace(seat=shown.seat))
    context = {"s": session, "names": [player.name for player in shown.players], "cards": cards_of(rules)}
    return str(ENVIRONMENT.get_template("game_parts.html").make_module(context).felt(shown))


@pytest.mark.parametrize("kind", GAMES)
def test_every_legal_move_is_offered_and_its_taps_are_on_the_table(kind):
    draft = simulated(kind, 1)
    match = Match(draft.match.rules)
    for event in draft.events[:200]:
        match.apply(event)
        shown = view(match, Viewer(next(iter(to_act(match)), None)), draft.game.players, {})
        on_table = {
            key for keys in re.findall('data-key="(.*?)"', drawn(match.rules, shown)) for key in unescape(keys).split()
        }
        offered = choices(match.rules, shown)
        for move in msgspec.to_builtins(shown.legal_moves):
            assert any(
                each.move | {f.name: move[f.name] for f in each.inputs if f.name in move} == move for each in offered
            )
        assert prompt(match.rules, shown).task or match.over
        for row in shortcuts(offered).values():
            assert len({button.label for button in row}) == len(row)
        for each in offered:
            assert all(key in on_table or key.startswith(OFF_THE_TABLE) for key, _ in each.sequence.taps), each


def test_the_score_chart_ends_at_the_final_scores():
    draft = simulated("domination", 2)
    chart = score_chart_of(draft.match.rules, draft.events)
    assert chart.at(chart.latest) == draft.match.state.totals(3)
    assert (chart.x(1), chart.x(chart.latest), chart.y(chart.high), chart.y(chart.low)) == (0, 270, 0, 110)
