import json
import re

import pytest
from click.testing import CliRunner

from domain.match.commands import Finish
from service.cli.main import main
from tablelog.checks.records import record_of
from tests.domain.immunity.given import dealt


def run(record, *flags):
    return CliRunner().invoke(main, ["review", "-", *flags], input=record)


@pytest.fixture
def game():
    game = dealt(rounds=1)
    game.names[0] = "Ana\x1b[2J"
    game.waste("6S")
    return game


def test_a_record_is_reviewed_in_words_and_as_json(game):
    game.do(None, Finish())
    record = b"".join(record_of(game))
    text = run(record).output
    assert "Ana [2J's worst mistakes\n  Version 4, lost" in text
    assert "Better: play, card 6S, from water, target 1, camp 3" in text
    assert "\n      then play, card 7S, from water, target 1, camp 3\n" in text
    assert re.search(r"Player +Skill .*\nAna \[2J +0 ", text)
    assert "learnt from simulated play" in text
    review = json.loads(run(b"\xef\xbb\xbf" + record.replace(b"\n", b"\r\n"), "--format", "json").output)
    assert review["events"][3]["best"] == {"type": "play", "card": "6S", "from": "water", "target": 1, "camp": 3}
    ends = [start + seat["luck"] + seat["play"] for start, seat in zip(review["start"], review["seats"], strict=True)]
    assert ends == pytest.approx([0, 1])


def test_a_game_in_play_and_a_changed_record_are_refused(game):
    record = b"".join(record_of(game))
    for given, cause in (
        (record, "still in play"),
        (record.replace(b'"6S"', b'"6H"'), "hash does not match"),
        (b"", "empty"),
    ):
        answer = run(given)
        assert answer.exit_code == 1
        assert cause in answer.output
