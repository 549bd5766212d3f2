"""Lists legal moves: it proposes those that a seat's cards suggest, and `MoveChecker` judges them.

The commonest are made from cards that the seat holds, so they skip to the objections that are left.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import get_args

from domain.immunowars import moves
from domain.immunowars.awaited import choices, decision
from domain.immunowars.cards import EQUIPPED, INFECTIONS, SPRUNG, ImmunoWarsCard
from domain.immunowars.checks import MoveChecker
from domain.immunowars.effects import Instant
from domain.immunowars.tasks import Task
from domain.match.moves import UNNAMED, Move

_DRAWS = (moves.DrawCard(0), moves.DrawCard(1))
_END_TURN = moves.EndTurn()


def legal_moves(checker: MoveChecker) -> list[Move]:
    if checker.board.condition != "alive":
        return []
    cards, task, names = checker.cards, checker.task, dict.fromkeys(checker.board.hand)
    if UNNAMED in names:
        names |= dict.fromkeys(sorted(card for card in checker.unseen if cards[card].type not in SPRUNG))
    hand = [cards[name] for name in names if name != UNNAMED]
    living = [seat for seat, board in enumerate(checker.state.boards) if board.condition == "alive"]
    legal: list[Move] = []
    if checker.awaited == checker.seat:
        legal = list(filter(checker.accepts, _answers(checker, task))) if task else _turn(checker, hand, living)
        if task is None or task.do == "discard":
            legal += map(moves.DiscardCard, names)
    if checker.state.phase != "opening":
        for card in hand:
            if card.type == "action":
                legal += _uses(checker, moves.PlayCard, card, living)
    return legal


def _uses(checker: MoveChecker, kind: Callable[..., Move], card: ImmunoWarsCard, living: list[int]) -> list[Move]:
    legal = []
    for use in card.uses:
        for target in living if use.takes_target else (None,):
            if not checker.against_use(use, target):
                legal.append(kind(card.id, target, use.number))
    return legal


def _turn(checker: MoveChecker, hand: list[ImmunoWarsCard], living: list[int]) -> list[Move]:
    state, board = checker.state, checker.board
    equipped = dict.fromkeys([worn.card for worn in board.equipped]) if board.equipped else {}
    legal = _actions(checker, hand, equipped, living) if state.actions_left else []
    legal.append(_END_TURN)
    buyers = None
    for card in hand:
        if card.sale_atp:
            legal.append(moves.Sell(card.id))
            for seat in (buyers := buyers or state.living(checker.seat)[1:]):
                offer = moves.Offer(card.id, seat, min(card.sale_atp + 1, state.boards[seat].atp))
                if not checker.against_offer(offer):
                    legal.append(offer)
    legal += map(moves.Unequip, equipped)
    if len(equipped) < len(board.equipped):
        legal += [moves.Unequip(worn.card, copy) for worn in board.armoured() if (copy := board.copy_of(worn)) > 1]
    return legal


def _actions(
    checker: MoveChecker, hand: list[ImmunoWarsCard], equipped: Iterable[str], living: list[int]
) -> list[Move]:
    legal: list[Move] = [draw for draw in _DRAWS if not checker.against_draw(draw.deck)]
    if UNNAMED in checker.board.hand and checker.accepts(moves.Equip(UNNAMED)):
        legal.append(moves.Equip(UNNAMED))
    for card in hand:
        if card.type in INFECTIONS:
            legal += _uses(checker, moves.Infect, card, living)
        elif card.type in EQUIPPED:
            if not checker.worn_in_place_of(card):
                legal.append(moves.Equip(card.id))
        elif card.type != "action" and not checker.is_blocked(card):
            legal += _uses(checker, moves.PlayCard, card, living)
    for name in equipped:
        legal += _uses(checker, moves.Activate, checker.cards[name], living)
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
