"""A simulated game that would never end. The limit is lowered, since 100,000 events take too long for a test."""

from domain.match import decide
from service.games.commands import simulation


def test_a_simulated_game_that_fills_its_log_is_abandoned(monkeypatch):
    for module in (decide, simulation):
        monkeypatch.setattr(module, "MAX_EVENTS", 50)
    match = simulation.simulate_game(simulation.Simulation("immunity", 2, ["greedy"], 1), None, 0).match
    assert (match.status, match.version) == ("abandoned", 51)
