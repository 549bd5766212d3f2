"""Whatever a game refuses or narrates reaches a person with no field name, card code, id or seat number."""

import re

import pytest

from domain.match.decide import decide
from domain.match.rules import read_options
from domain.refusal import Refusal
from domain.registry import GAMES
from service.web.messages import in_words
from tablelog.checks.candidates import Candidates
from tests.conformance.playthroughs import Playthrough

FOR_PROGRAMS = re.compile(r"`|\w_\w|\b(?:10|[2-9AJQK])[SHDC]\b|\bJOKER\b|\b[Ss]eat [0-2]\b|Expected |'s the ")


def refusals(game):
    candidates = Candidates(game)
    for version in game.moments(12):
        then = game.at(version)
        for seat in range(game.rules.seats):
            for move in candidates.for_seat(then, seat):
                try:
                    decide(then.match.copy(), seat, move, then.dealer)
                except Refusal as refusal:
                    if refusal.code != "unknown_card":  # that one quotes what was typed
                        yield refusal.message


@pytest.mark.parametrize("kind", GAMES)
def test_refusals_and_sentences_are_in_peoples_words(kind):
    game = Playthrough(GAMES[kind], 3, seed=1).play_on("random", moves=80)
    said = {in_words(detail, game.names, game.rules) for detail in refusals(game)}
    assert len(said) > 20
    said |= {game.sentence(event.version) for event in game.events}
    ids = [card for card in game.rules.stock() if "-" in card]
    assert [text for text in said if FOR_PROGRAMS.search(text) or any(card in text for card in ids)] == []


def test_a_games_options_are_named_in_words_before_there_is_a_game():
    with pytest.raises(Refusal) as refused:
        read_options(GAMES["domination"], {"rounds": 1, "target_points": 50}, 2, None)
    assert refused.value.detail == "Give `options.rounds` or `options.target_points`, not both."
    assert in_words(refused.value.message) == "Give rounds or target points, not both."
