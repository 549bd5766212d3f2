"""A simulated game that would never end. The limit is lowered, since 100,000 events take too long for a test."""

import pytest

from domain.match import decide
from service.games.commands import simulation
from service.store.appends import APPEND, payload
from service.store.parts import in_parts
from tests.support.server import ok


def test_a_simulated_game_that_fills_its_log_is_abandoned(monkeypatch):
    for module in (decide, simulation):
        monkeypatch.setattr(module, "MAX_EVENTS", 50)
    match = simulation.simulate_game(simulation.Simulation("immunity", 2, ["greedy"], 1), None, 0).match
    assert (match.status, match.version) == ("abandoned", 51)


@pytest.mark.parametrize("size", ["all", "all but one", "a third"])
def test_a_game_that_is_stored_in_parts_is_whole_and_listed_only_then(size, server, database):
    wanted = simulation.Simulation("immunity", 2, ["greedy"], 1, {"rounds": 1}, [f"in parts: {size}"])
    draft = simulation.simulate_game(wanted, None, 0)
    version, scores = draft.match.version, draft.match.state.totals(2)
    events, count = {"all": (version, 1), "all but one": (version - 1, 2), "a third": (version // 3 + 1, 3)}[size]
    parts = in_parts(draft.to_append(), events)
    assert len(parts) == count
    for part in parts:
        assert ok(server.admin.get("/v1/games", tag=wanted.tags))["games"] == []
        assert database.execute(APPEND, payload([part])).fetchone() == ([],)
    [listed] = ok(server.admin.get("/v1/games", tag=wanted.tags))["games"]
    view = ok(server.admin.get(f"/v1/games/{listed['id']}"))
    assert (view["version"], view["status"], view["scores"], listed["scores"]) == (version, "finished", scores, scores)
    assert ok(server.admin.get(f"/v1/games/{listed['id']}/audit"))["problems"] == []
