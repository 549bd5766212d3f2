"""Legal moves are exactly the accepted ones, and a refusal explains itself and changes nothing."""

import re

import msgspec

from domain.match.decide import decide
from domain.match.facts import Drawn, Named, Rolled
from domain.match.moves import Move, Reveal
from domain.match.views import to_act
from domain.refusal import Refusal
from tests.conformance.candidates import Candidates
from tests.conformance.playthroughs import both_bots, check_cards, every_game, every_game_and_way, played


def _choice(move):
    """What a move chooses: without its free amounts, and with no order in its lists."""
    fields = {name: value for name, value in msgspec.structs.asdict(move).items() if name not in move.free_fields}
    return type(move), [sorted(map(repr, v)) if isinstance(v, list | tuple) else v for v in fields.values()]


def _goes_unlisted(game, move, facts):
    """A report of several cards, or a card that only the pile's secrets could have suggested."""
    if isinstance(move, Reveal):
        return len(move.cards) > 1 or game.rules.pile_has_secrets(game.state, game.request.pile)
    return any(isinstance(fact, Named) for fact in facts)


def check_legal_moves(game, candidates):
    """Try moves for every seat at this moment, and return how many were refused."""
    refused, before, version = 0, game.match.snapshot(), game.match.version
    trial = game.at(version)
    for seat in range(game.rules.seats):
        legal = game.legal(seat)
        listed = [_choice(move) for move in legal]
        assert len(set(map(msgspec.json.encode, legal))) == len(legal), f"a move is listed twice at {version}"
        if seat in to_act(game.match):
            assert legal or game.request, f"version {version} waits for seat {seat}, which has no move"
        else:
            assert not legal or game.rules.out_of_turn
        for move in candidates.some(legal, 20) + candidates.for_seat(game, seat):
            where = f"{move} by seat {seat} after version {version}"
            refusal = _refusal(trial, seat, move)
            if refusal:
                assert move not in legal, f"{where} is listed but refused: {refusal.detail}"
                assert re.fullmatch(r"[a-z]+(_[a-z]+)*", refusal.code), where
                assert re.fullmatch(r"\S.* .*[.?]", refusal.detail), f"{where}: {refusal.detail!r} is no sentence"
                assert trial.match.snapshot() == before, f"{where} was refused, but changed the game"
                refused += 1
                continue
            event = trial.events[-1]
            unlisted = _goes_unlisted(game, event.move, event.facts)
            assert unlisted or _choice(event.move) in listed, f"{where} is accepted but not listed"
            check_cards(trial)
            trial = game.at(version)
    return refused


def _refusal(game, seat, move):
    try:
        game.do(seat, move)
    except Refusal as refusal:
        return refusal
    return None


@every_game_and_way
def test_legal_moves_are_exactly_the_accepted_ones(game, way):
    games = both_bots(game, way)
    candidates = Candidates(*games)
    refused = sum(check_legal_moves(whole.at(version), candidates) for whole in games for version in whole.moments(12))
    assert refused > 100


@every_game
def test_a_finished_game_refuses_every_move(game):
    whole = played(game, "server")
    moves = [event for event in whole.events if isinstance(event.move, Move)]
    assert {whole.refusal(event.seat, event.move) for event in moves[-20:]} == {"game_over"}


@every_game
def test_a_dry_run_gives_the_moves_first_facts_and_stops_before_chance(game):
    whole = played(game, "server")
    for version in whole.moments(40):
        event = whole.events[version]
        _, facts = decide(whole.at(version).match, event.seat, event.move, None, dry_run=True)
        assert facts == event.facts[: len(facts)]
        assert not any(isinstance(fact, Drawn | Rolled) for fact in facts)
