import json
import re

from domain.registry import GAMES
from tests.support.server import ok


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
