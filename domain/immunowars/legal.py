"""Lists legal moves. The common ones are made only if they are legal; `MoveChecker` judges the rest.

The conformance suite holds the list to exactly the moves that are accepted.
"""

from collections.abc import Callable, Iterator
from typing import get_args

from domain.immunowars import moves
from domain.immunowars.awaited import choices, decision
from domain.immunowars.cards import INFECTIONS, SPRUNG, ImmunoWarsCard
from domain.immunowars.checks import MoveChecker, consumables_blocked
from domain.immunowars.effects import Instant
from domain.immunowars.state import HAND_LIMIT
from domain.immunowars.tasks import Task
from domain.match.moves import UNNAMED, Move

_DRAWS = (moves.DrawCard(0), moves.DrawCard(1))
_END_TURN = moves.EndTurn()
_CURES = "an_infection"


def legal_moves(checker: MoveChecker) -> list[Move]:
    if checker.board.condition != "alive":
        return []
    cards, task, names = checker.cards, checker.task, dict.fromkeys(checker.board.hand)
    if UNNAMED in names:
        names |= dict.fromkeys(sorted(card for card in checker.unseen if cards[card].type not in SPRUNG))
    hand = [cards[name] for name in names if name != UNNAMED]
    legal: list[Move] = []
    if checker.awaited == checker.seat:
        legal = list(filter(checker.accepts, _answers(checker, task))) if task else _turn(checker, hand)
        if task is None or task.do == "discard":
            legal += map(moves.DiscardCard, names)
    if checker.state.phase != "opening":
        for card in hand:
            if card.type == "action":
                _add_uses(legal, checker, moves.PlayCard, card)
    return legal


def _add_uses(legal: list[Move], checker: MoveChecker, kind: Callable[..., Move], card: ImmunoWarsCard) -> None:
    seat = checker.seat
    for number, atp, aim, need in card.uses:
        if atp > checker.board.atp or (need == "a_card_to_answer" and not checker.can_answer()):
            continue
        if aim == "opponent" or aim == "anyone":
            for target, board in enumerate(checker.state.boards):
                if board.condition != "alive" or (target == seat and aim == "opponent"):
                    continue
                if need != _CURES or checker.can_cure(card, number, target):
                    legal.append(kind(card.id, target, number))
        elif need != _CURES or checker.can_cure(card, number, seat):
            legal.append(kind(card.id, None, number))


def _turn(checker: MoveChecker, hand: list[ImmunoWarsCard]) -> list[Move]:
    state, board = checker.state, checker.board
    equipped = dict.fromkeys([worn.card for worn in board.equipped]) if board.equipped else {}
    legal = _actions(checker, hand) if state.actions_left else []
    for name in equipped if state.actions_left else ():
        _add_uses(legal, checker, moves.Activate, checker.cards[name])
    legal.append(_END_TURN)
    buyers = None
    for card in hand:
        if card.sale_atp:
            legal.append(moves.Sell(card.id))
            if buyers is None:
                buyers = state.living(checker.seat)[1:]
            for seat in buyers if card.id not in state.offered else ():
                if len((buyer := state.boards[seat]).hand) < HAND_LIMIT:
                    legal.append(moves.Offer(card.id, seat, min(card.sale_atp + 1, buyer.atp)))
    legal += map(moves.Unequip, equipped)
    if len(equipped) < len(board.equipped):
        legal += [moves.Unequip(worn.card, copy) for worn in board.armoured() if (copy := board.copy_of(worn)) > 1]
    return legal


def _actions(checker: MoveChecker, hand: list[ImmunoWarsCard]) -> list[Move]:
    state, held = checker.state, checker.board.hand
    legal: list[Move] = []
    for draw in _DRAWS if len(held) < HAND_LIMIT else ():
        if state.decks[draw.deck].size:
            legal.append(draw)
    if UNNAMED in held and checker.accepts(moves.Equip(UNNAMED)):
        legal.append(moves.Equip(UNNAMED))
    for card in hand:
        kind = card.type
        if kind in INFECTIONS:
            _add_uses(legal, checker, moves.Infect, card)
        elif kind == "usable" or (kind == "consumable" and not consumables_blocked(state, checker.cards, checker.seat)):
            _add_uses(legal, checker, moves.PlayCard, card)
        elif kind in ("vaccine", "immunocard") or (kind == "equipment" and checker.accepts(moves.Equip(card.id))):
            legal.append(moves.Equip(card.id))
    return legal


def _answers(checker: MoveChecker, task: Task) -> Iterator[Move]:
    match decision(checker.state, task):
        case "opening_draw":
            yield from (moves.DrawCard(deck, count) for count in range(task.amount, 0, -1) for deck in (0, 1))
        case "draw":
            yield from _DRAWS
        case "peek":
            yield from (moves.PeekAt(0), moves.PeekAt(1))
        case "damage":
            for worn in checker.board.armoured():
                copy, most = checker.board.copy_of(worn), min(worn.armour, task.amount)
                yield from (moves.AssignDamage(worn.card, amount, copy) for amount in range(most, 0, -1))
            yield moves.AssignDamage()
        case "cure" | "prolong" | "shorten" | "break_equipment":
            yield from choices(checker.state, checker.cards, task)
        case "respond":
            yield moves.Pass()
        case "vaccine":
            yield from (
                moves.ShowVaccine(card) for card in sorted(checker.unseen) if checker.cards[card].stops(task.card)
            )
            yield moves.Pass()
        case "offer":
            yield from (moves.AcceptOffer(), moves.DeclineOffer())
        case "manual":
            yield from (moves.EnterEffect(do, target) for do in get_args(Instant) for target in checker.state.living())
            yield moves.FinishEntry()
