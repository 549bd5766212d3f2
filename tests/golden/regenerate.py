"""Writes the golden playthroughs: `python -m tests.golden.regenerate`.

There is one for each version of each game's rules. The record of a released version must never change.
"""

import zlib
from pathlib import Path

import msgspec

from domain.match.commands import Undo
from tablelog.checks.records import record_of
from tests.conformance.playthroughs import EVERY_VERSION, Playthrough
from tests.support.tables import ALL_SEEING

FOLDER = Path(__file__).parent


def playthrough(game):
    """A short simulated game at a small table: some random moves, an undo, then greedy bots to the end."""
    seed = zlib.crc32(f"{game.name} {game.version}".encode())  # it makes the game's id too, which must be its own
    table = Playthrough(game, max(2, game.min_seats), seed=seed).play_on("random", moves=12)
    table.do(None, Undo(table.match.version - 2))
    return table.play_on("greedy")


def as_text(table):
    lines = [f"{table.rules.title}, rules version {table.rules.version}: a simulated game with every card shown.", ""]
    lines += [f"{event.version:4} {table.sentence(event.version, ALL_SEEING)}" for event in table.events]
    lines += ["", "The table at the end:", msgspec.json.encode(table.view_of(ALL_SEEING).table).decode(), ""]
    return "\n".join(lines)


def golden_files(game):
    table, stem = playthrough(game), f"{game.name}-v{game.version}"
    return {FOLDER / f"{stem}.txt": as_text(table).encode(), FOLDER / f"{stem}.jsonl": b"".join(record_of(table))}


if __name__ == "__main__":
    for kind in EVERY_VERSION.values():
        for path, content in golden_files(kind).items():
            path.write_bytes(content)
            print(f"{path.name}: {len(content)} bytes")
