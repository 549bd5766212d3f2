"""Legal moves are exactly the accepted ones, and a refusal explains itself and changes nothing."""

import re

import msgspec

from domain.match.chance import CardRequest
from domain.match.events import Event
from domain.match.facts import Drawn, Named, Rolled
from domain.match.moves import Move, Reveal
from domain.match.views import to_act
from domain.refusal import Refusal
from tablelog.checks.candidates import Candidates
from tablelog.checks.failure import as_json
from tablelog.checks.playthrough import Playthrough, check_cards
from tablelog.checks.subject import Check, Subject, Tried


def legal_moves(subject: Subject) -> Tried:
    """Exactly the legal moves are accepted, and a refusal changes nothing."""
    candidates = subject.candidates()
    moments = (whole.at(version) for whole in subject.both_bots for version in whole.moments(12))
    refused = sum(check_legal_moves(then, candidates) for then in moments)
    subject.played().require(refused, "No move was ever refused, not even one out of turn.")
    return Tried(refused, "refusals")


def check_legal_moves(game: Playthrough, candidates: Candidates) -> int:
    """Try moves for every seat at this moment, and return how many were refused."""
    refused, before, version = 0, game.match.snapshot(), game.match.version
    trial = game.at(version)
    for seat in range(game.rules.seats):
        legal = game.legal(seat)
        listed = [_choice(move) for move in legal]
        game.require(len(set(map(msgspec.json.encode, legal))) == len(legal), f"Seat {seat} has a move listed twice.")
        if seat in to_act(game.match):
            game.require(legal or game.request, f"The game waits for seat {seat}, which has no legal move.")
        elif not game.rules.out_of_turn:
            game.require(not legal, f"Seat {seat} has legal moves, but is not in `to_act`, and `out_of_turn` is False.")
        for move in candidates.some(legal, 20) + candidates.for_seat(game, seat):
            what = f"{as_json(move)} by seat {seat}"
            try:
                trial.do(seat, move)
            except Refusal as refusal:
                game.require(move not in legal, f"{what} is listed in `legal_moves` but refused: {refusal.detail}")
                _check_wording(game, what, refusal)
                game.require(trial.match.snapshot() == before, f"{what} was refused, but changed the state.")
                refused += 1
                continue
            event = trial.events[-1]
            assert isinstance(event.move, Move)
            known = _goes_unlisted(game, event) or _choice(event.move) in listed
            game.require(known, f"{what} is accepted but not listed in `legal_moves`.")
            check_cards(trial)
            trial = game.at(version)
    return refused


def _check_wording(game: Playthrough, what: str, refusal: Refusal) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", refusal.code):
        game.fail(f"{what} is refused with the code {refusal.code!r}. Write a code like `not_your_turn`.")
    if not re.fullmatch(r"\S.* .*[.?]", refusal.detail):
        game.fail(f"{what} is refused with {refusal.detail!r}, which is not a sentence with a full stop.")


def _choice(move: Move) -> object:
    """What a move chooses: without its free amounts, and with no order in its lists."""
    values = (value for name, value in msgspec.structs.asdict(move).items() if name not in move.free_fields)
    return type(move), [sorted(map(repr, each)) if isinstance(each, list | tuple) else each for each in values]


def _goes_unlisted(game: Playthrough, event: Event) -> bool:
    """A report of several cards, or a card that only the pile's secrets could have suggested."""
    if isinstance(event.move, Reveal) and isinstance(request := game.request, CardRequest):
        return len(event.move.cards) > 1 or game.rules.pile_has_secrets(game.state, request.pile)
    return any(isinstance(fact, Named) for fact in event.facts)


def game_over(subject: Subject) -> None:
    """A finished game refuses every move."""
    whole = subject.played()
    for event in whole.events[1:][-20:]:
        code = whole.refusal(event.seat, event.move)
        whole.require(code == "game_over", f"After the end, {as_json(event.move)} gets {code}, not game_over.")


def dry_runs(subject: Subject) -> None:
    """A dry run gives the first of a move's facts, and stops before chance."""
    whole = subject.played()
    for version in whole.moments(40):
        then, event = whole.at(version), whole.events[version]
        facts, what = then.dry_run(event.seat, event.move), f"The dry run of {as_json(event.move)}"
        then.require_same(facts, event.facts[: len(facts)], f"{what} has other facts than the move")
        then.require(not any(isinstance(fact, Drawn | Rolled) for fact in facts), f"{what} shows a card or a die.")


CHECKS = (Check(legal_moves), Check(game_over, ("server",)), Check(dry_runs, ("server",)))
