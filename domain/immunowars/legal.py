"""Lists legal moves by making candidates, and keeping those that `MoveChecker` accepts."""

from collections.abc import Iterator
from typing import get_args

from domain.immunowars import moves
from domain.immunowars.awaited import choices, decision
from domain.immunowars.cards import EQUIPPED, INFECTIONS, SPRUNG, ImmunoWarsCard
from domain.immunowars.checks import MoveChecker
from domain.immunowars.effects import Instant
from domain.immunowars.tasks import Task
from domain.match.moves import UNNAMED, Move
from domain.refusal import Refusal


def legal_moves(checker: MoveChecker) -> list[Move]:
    legal = []
    for move in _plausible(checker):
        try:
            checker.check(move)
        except Refusal:
            continue
        legal.append(move)
    return legal


def _plausible(checker: MoveChecker) -> Iterator[Move]:
    names = dict.fromkeys(checker.board.hand)
    if UNNAMED in names:
        names |= dict.fromkeys(sorted(card for card in checker.unseen if checker.cards[card].type not in SPRUNG))
    hand = [checker.cards[name] for name in names if name != UNNAMED]
    if checker.awaited == checker.seat:
        yield from _answers(checker, checker.task) if checker.task else _turn(checker, hand)
        if checker.task is None or checker.task.do == "discard":
            yield from map(moves.DiscardCard, names)
    for card in hand:
        if card.type == "action":
            yield from (moves.PlayCard(card.id, target, ability) for ability, target in _uses(checker, card))


def _uses(checker: MoveChecker, card: ImmunoWarsCard) -> Iterator[tuple[int, int | None]]:
    for number, ability in enumerate(card.abilities):
        if ability.atp > checker.board.atp:
            continue
        if card.aim(number) in ("opponent", "anyone"):
            yield from ((number, target) for target in checker.state.living())
        else:
            yield number, None


def _turn(checker: MoveChecker, hand: list[ImmunoWarsCard]) -> Iterator[Move]:
    state = checker.state
    equipped = dict.fromkeys(worn.card for worn in checker.board.equipped)
    if state.actions_left:
        yield from _actions(checker, hand)
        for name in equipped:
            yield from (
                moves.Activate(name, target, ability) for ability, target in _uses(checker, checker.cards[name])
            )
    yield moves.EndTurn()
    buyers = state.living(checker.seat)[1:]
    for card in hand:
        if card.sale_atp:
            yield moves.Sell(card.id)
            yield from (moves.Offer(card.id, each, min(card.sale_atp + 1, state.boards[each].atp)) for each in buyers)
    yield from map(moves.Unequip, equipped)
    for worn in checker.board.armoured():
        if (copy := checker.board.copy_of(worn)) > 1:
            yield moves.Unequip(worn.card, copy)


def _actions(checker: MoveChecker, hand: list[ImmunoWarsCard]) -> Iterator[Move]:
    yield from (moves.DrawCard(0), moves.DrawCard(1))
    if UNNAMED in checker.board.hand:
        yield moves.Equip(UNNAMED)
    for card in hand:
        if card.type in EQUIPPED:
            yield moves.Equip(card.id)
        elif card.type in INFECTIONS:
            for ability, target in _uses(checker, card):
                if target is not None and target != checker.seat:
                    yield moves.Infect(card.id, target, ability)
        elif card.type != "action":
            yield from (moves.PlayCard(card.id, target, ability) for ability, target in _uses(checker, card))


def _answers(checker: MoveChecker, task: Task) -> Iterator[Move]:
    match decision(checker.state, task):
        case "opening_draw":
            yield from (moves.DrawCard(deck, count) for count in range(task.amount, 0, -1) for deck in (0, 1))
        case "draw":
            yield from (moves.DrawCard(0), moves.DrawCard(1))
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
