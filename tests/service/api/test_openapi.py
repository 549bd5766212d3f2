import json
import re

import pytest

from domain.registry import GAMES
from tests.support.server import ROOT, ok


def test_every_games_moves_and_table_are_typed_and_every_reference_resolves(server):
    document = ok(server.http.get("/openapi.json"))
    schemas = document["components"]["schemas"]
    assert set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(document))) <= schemas.keys()
    for game in GAMES.values():
        moves = schemas[f"{game.title}MoveBody"]["properties"]["move"]["discriminator"]["mapping"]
        assert moves.keys() == {move.__struct_config__.tag for move in game.move_types} | {"reveal", "roll"}
        table = schemas[f"{game.title}View"]["properties"]["table"]["$ref"].rpartition("/")[2]
        assert "seats" in schemas[table]["properties"]
    assert schemas["ImmunityPlay"]["required"] == ["type", "card", "from", "target", "camp"]
    assert all(operation["summary"] for path in document["paths"].values() for operation in path.values())


@pytest.fixture(scope="module")
def document(server):
    return ok(server.http.get("/openapi.json"))


def test_every_parameter_that_a_statistic_takes_is_declared(app, document):
    declared = {each["name"] for each in document["paths"]["/v1/stats/{game}/{statistic}"]["get"]["parameters"]}
    for statistic in ok(app.get("/v1/stats"))["statistics"]:
        taken = app.get(statistic["path"], colour="red").json()["detail"].partition("takes ")[2]
        assert {"by", "tag"} < set(re.findall(r"\w+", taken)) <= declared


def test_every_code_that_a_test_or_the_manual_names_is_listed(document):
    named = set()
    for path in (ROOT / "tests").rglob("test_*.py"):
        named.update(re.findall(r'refused\(.*== \([45]\d\d, "(\w+)"\)', path.read_text()))
    for row in re.findall(r"(?m)^\| [45]\d\d.*", (ROOT / "docs/reference/api.md").read_text()):
        named.update(re.findall(r"`([a-z_]+)`", row))
    assert len(named) > 50
    assert named - set(document["components"]["schemas"]["ErrorCode"]["enum"]) == set()


def test_a_new_code_breaks_no_generated_client(document):
    assert "/ErrorCode" not in json.dumps(document)
    assert "enum" not in document["components"]["schemas"]["ProblemDetails"]["properties"]["code"]
