"""A program written against a release keeps working. If one of these fails, mend the product, not the files."""

import copy
import gzip
import json
from pathlib import Path

import httpx
import pytest

from service.cli.serve import serve
from tests.compatibility.interface.promises import broken_in_document, of_command_line, routes_never_served
from tests.compatibility.interface.tour import of_answer
from tests.compatibility.interface.tour_0_3 import SETTINGS, ThirdTour
from tests.support.postgres import fresh_database
from tests.support.server import ok, running_server

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/openapi.json.gz"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def frozen(release, name):
    return json.loads(gzip.decompress((release / f"{name}.json.gz").read_bytes()))


@each_release
def test_its_openapi_document_is_still_offered(release, server):
    broken = broken_in_document(frozen(release, "openapi"), ok(server.http.get("/openapi.json")))
    assert not broken, "No longer true:\n" + "\n".join(broken)


@each_release
def test_its_commands_flags_and_settings_are_still_offered(release):
    assert sorted(set(frozen(release, "command_line")) - of_command_line()) == []


@pytest.fixture(scope="module")
def answers(cluster, tmp_path_factory):
    """One tour serves every release, since each only adds calls."""
    statistics = {name for release in RELEASES for name in frozen(release, "answers") if name.startswith("/v1/stats/")}
    with running_server(fresh_database(cluster), tmp_path_factory.mktemp("toured"), **SETTINGS) as server:
        return ThirdTour(server, sorted(statistics)).answers


@each_release
def test_its_answers_and_refusals_are_still_given(release, answers):
    then, now = frozen(release, "answers"), answers
    broken = [
        f"{name}: lost {lost[:8]}, has {sorted(now.get(name, set()) - set(promises))[:8]}"
        for name, promises in then.items()
        if (lost := sorted(set(promises) - now.get(name, set()), reverse=True))
    ]
    assert not broken, "\n".join(broken)


@each_release
def test_the_tour_succeeded_on_every_route(release):
    assert routes_never_served(frozen(release, "openapi"), frozen(release, "answers")) == []


def test_a_route_that_the_tour_leaves_out_is_caught():
    assert RELEASES[0].name == "0.1.0"
    document = {"paths": {"/v1/games": {"get": {}, "delete": {}}}}
    assert routes_never_served(document, frozen(RELEASES[0], "answers")) == ["DELETE /v1/games"]


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ('"make_move"', '"play_move"', "make_move is POST /v1/games/{id}/moves under Playing"),
        ("ImmunityView", "ImmunityGameView", "schema ImmunityView"),
        ('"legal_moves"', '"moves"', "ImmunityView.legal_moves"),
        ('"at_version"', '"version"', "get_game takes at_version in query"),
        ('"202"', '"203"', "undo answers 202"),
        ('"greedy"', '"eager"', "NewPlayer.bot can be 'greedy'"),
        ('["game", "players"]', '["game", "players", "tags"]', "NewGame.tags is optional"),
        ('"required": false', '"required": true', "list_games's limit is optional"),
        ('"status", "code", "detail"]', '"status", "detail"]', "ProblemDetails.code is always sent"),
    ],
)
def test_a_changed_document_is_caught(old, new, broken):
    then = frozen(RELEASES[0], "openapi")
    assert broken in broken_in_document(then, json.loads(json.dumps(then).replace(old, new)))


def test_additions_to_the_document_pass():
    then = frozen(RELEASES[0], "openapi")
    now = copy.deepcopy(then)
    now["paths"]["/v1/new/{id}"] = {"get": then["paths"]["/v1/games/{id}"]["get"] | {"operationId": "new"}}
    now["components"]["schemas"]["NewGame"]["properties"]["colour"] = {"type": "string"}
    now["components"]["schemas"]["ImmunityView"]["required"].append("colour")
    assert broken_in_document(then, now) == []


def test_a_removed_flag_is_caught(monkeypatch):
    monkeypatch.setattr(serve, "params", [each for each in serve.params if "--port" not in each.opts])
    assert set(frozen(RELEASES[0], "command_line")) - of_command_line() == {"tablelog serve --port VALUE"}


def test_a_changed_refusal_is_caught_but_not_a_reworded_one():
    def lost(status=404, **fields):
        problem = {"title": "Not Found", "status": status, "code": "game_not_found", "detail": "Other words."} | fields
        headers = {"content-type": "application/problem+json", "x-content-type-options": "nosniff", "x-request-id": "1"}
        now = of_answer(httpx.Response(status, headers=headers, json=problem))
        return set(frozen(RELEASES[0], "answers")["an unknown game"]) - now

    assert lost(hint="A new field.") == set()
    assert lost(code="no_such_game") == {"$.code = game_not_found"}
    assert lost(status=400) == {"status 404", "$.status = 404"}
