"""Turn recorded boards into lines for `tablelog import` or POST /v1/imports.

    python boards_to_imports.py boards.jsonl > imports.jsonl

docs/guides/bridge.md describes a board's fields.
"""

import fileinput
import json
from typing import Any


def import_line(board: dict[str, Any]) -> dict[str, Any]:
    """No move names its seat, so each is made by the seat to act."""
    moves: list[dict[str, Any]] = [{"type": "reveal", "cards": hand} for hand in board["hands"]]
    moves += [{"type": "call", "call": call} for call in board["calls"]]
    moves += [{"type": "play", "card": card} for card in board["cards"]]
    if board["claim"] is not None:
        moves += [{"type": "claim", "tricks": board["claim"]}, {"type": "accept"}]
    return {
        "game": "bridge",
        "players": [{"id": player, "name": player} for player in board["players"]],
        "options": {"dealer": board["dealer"], "vulnerable": board["vulnerable"]},
        "moves": [{"move": move} for move in moves],
        "scores": [board["score_ns"], -board["score_ns"]] * 2,
    }


if __name__ == "__main__":
    with fileinput.input(encoding="utf-8-sig") as lines:
        for line in filter(str.strip, lines):
            print(json.dumps(import_line(json.loads(line))))
