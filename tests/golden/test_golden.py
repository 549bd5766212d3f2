"""A change of rules, dealing, wording or the record's format shows here as a diff."""

import re

import pytest

from domain.record.verify import verify_record
from tests.conformance.playthroughs import every_game
from tests.golden.regenerate import FOLDER, golden_files

# The stored files stay as they were written. These are the sentences that have since been dropped on purpose.
_NO_ROUNDS = re.compile(rb" Round 1 was scored: [^.]*\.")
DROPPED = dict.fromkeys(("immunomon", "immunowars"), _NO_ROUNDS)


def stored_lines(game, path):
    content = path.read_bytes()
    if path.suffix == ".txt" and game.name in DROPPED:
        content = DROPPED[game.name].sub(b"", content)
    return content.splitlines()


@every_game
def test_playing_again_gives_the_stored_playthrough(game):
    for path, content in golden_files(game).items():
        advice = f"{path.name} differs. If that is meant, run `python -m tests.golden.regenerate` and read the diff."
        stored = stored_lines(game, path)
        for now, before in zip(content.splitlines(), stored, strict=False):
            assert now.decode() == before.decode(), advice
        assert len(content.splitlines()) == len(stored), advice


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.jsonl")), ids=lambda path: path.stem)
def test_a_stored_record_opens_and_verifies(path):
    match = verify_record(path.read_bytes().splitlines()).checked.match
    assert match.status == "finished"
    assert f"{match.rules.name}-v{match.rules.setup.rules_version}" == path.stem
