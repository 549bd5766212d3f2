"""Lines for a bulk import."""

import json

from tests.support.scorekeeper import script


def game_line(seed=0, players=("Ana", "Bo"), **fields):
    played = script(seed=seed)
    return {"game": "immunity", "players": players, "options": played.options, "moves": played.bodies} | fields


def walkover_line(players=("Ana", "Bo"), **fields):
    return {"game": "immunity", "players": players, "moves": [{"seat": 1, "move": {"type": "resign"}}]} | fields


def as_file(*lines):
    return "".join(
        (line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)) + "\n" for line in lines
    ).encode()
