"""Whether a move is allowed. Every answer rests on what the mover can see, so no refusal gives a card away."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Any

from domain.immunowars import moves, objections
from domain.immunowars.agenda import DECK_NAMES, decider
from domain.immunowars.awaited import ANSWERS, choices, decision, wanted
from domain.immunowars.cards import EQUIPPED, INFECTIONS, PLAYED, SPRUNG, Cards, ImmunoWarsAbility, ImmunoWarsCard, Use
from domain.immunowars.effects import BlockConsumables, Cure
from domain.immunowars.naming import unseen_cards
from domain.immunowars.objections import Objection
from domain.immunowars.responses import can_be_answered
from domain.immunowars.state import HAND_LIMIT, PILE, ImmunoWarsState, Worn, lasting_effects
from domain.immunowars.tasks import Task
from domain.match.moves import UNNAMED, Move
from domain.match.step import find_in_pile
from domain.message import message
from domain.refusal import Refusal

WAIVABLE = {
    "not_enough_atp": "an ability to be used with too little ATP",
    "no_actions_left": "an action beyond the turn's last",
    "hand_full": "a draw into a full hand",
    "body_part_taken": "a second piece of Equipment on one part of the body",
    "consumables_blocked": "a Consumable to be used while they were blocked",
    "nothing_to_cure": "a cure to be spent with nothing to treat",
    "vaccine_does_not_match": "a vaccine to stop an infection that it is not for",
}
_FREE_MOVES = (moves.DiscardCard, moves.Unequip, moves.Sell, moves.Offer, moves.EndTurn)
_TURN_MOVES = (
    moves.DrawCard,
    moves.Infect,
    moves.PlayCard,
    moves.Equip,
    moves.Activate,
    moves.DiscardCard,
    moves.Unequip,
    moves.Sell,
    moves.Offer,
    moves.EndTurn,
)


def _refuse(refusal: Refusal) -> None:
    raise refusal


def _named(card: ImmunoWarsCard) -> dict[str, str]:
    return {"card": card.id, "title": card.name}


class MoveChecker:
    """Checks one seat's moves against one state."""

    def __init__(
        self, state: ImmunoWarsState, cards: Cards, seat: int, refuse_unless_waived: Callable[[Refusal], None] = _refuse
    ) -> None:
        self.state, self.cards, self.seat = state, cards, seat
        self._refuse_unless_waived = refuse_unless_waived
        self.board = state.boards[seat]
        self.task = state.agenda[-1] if state.agenda else None
        self.awaited = decider(state, cards, self.task) if self.task else state.active

    @cached_property
    def unseen(self) -> set[str]:
        return unseen_cards(self.state, self.seat)

    def accepts(self, move: Move) -> bool:
        try:
            self.check(move)
        except Refusal:
            return False
        return True

    def check(self, move: Move) -> None:
        if self.board.condition != "alive":
            raise Refusal("seat_dead", "{Seat} is dead.", seat=self.seat)
        if self.state.phase != "opening" and isinstance(move, moves.PlayCard) and self._kind(move.card) == "action":
            self._use(self._held(move.card, PLAYED), move.ability, move.target)
        elif self.task is not None:
            if self.awaited != self.seat or not isinstance(move, ANSWERS[decision(self.state, self.task)]):
                code = "decision_pending" if self.seat in (self.awaited, self.state.active) else "not_your_turn"
                what = message(wanted(self.state, self.task))
                raise Refusal(code, "First {seat} must {what}.", seat=self.awaited, what=what)
            self._answer(self.task, move)
        elif not isinstance(move, _TURN_MOVES):
            raise Refusal("nothing_to_decide", "The game is not waiting for that decision.")
        elif self.awaited != self.seat:
            why = "It is {seat}'s turn; other seats can only play Action Cards."
            raise Refusal("not_your_turn", why, seat=self.awaited)
        else:
            self._turn(move)

    def _turn(self, move: Move) -> None:
        if not self.state.actions_left and not isinstance(move, _FREE_MOVES):
            self._refuse_unless_waived(Refusal("no_actions_left", "You have used all of this turn's actions."))
        match move:
            case moves.DiscardCard():
                self._discard(move.card)
            case moves.Unequip():
                self._equipped(move.card)
                if move.copy > 1:
                    self._piece(move.card, move.copy)
            case moves.Sell():
                self._for_sale(move.card)
            case moves.Offer():
                self._offer(move)
            case moves.DrawCard():
                self._draw(move, most=1)
            case moves.Infect():
                self._use(self._held(move.card, INFECTIONS), move.ability, move.target)
            case moves.PlayCard():
                card = self._held(move.card, PLAYED)
                if self.is_blocked(card):
                    why = "You cannot consume {title} in your condition."
                    self._refuse_unless_waived(Refusal("consumables_blocked", why, **_named(card)))
                self._use(card, move.ability, move.target)
            case moves.Equip():
                self._equip(move.card)
            case moves.Activate():
                self._use(self._equipped(move.card), move.ability, move.target)

    def _answer(self, task: Task, move: Move) -> None:
        match move:
            case moves.DrawCard():
                self._draw(move, most=task.amount if task.do == "opening_draw" else 1)
            case moves.PeekAt():
                self._peek(move.deck)
            case moves.DiscardCard():
                self._discard(move.card)
            case moves.AssignDamage():
                self._division(task, move)
            case moves.Choose() if move not in choices(self.state, self.cards, task):
                options = [each.card for each in choices(self.state, self.cards, task)]
                why = "The choice is between these cards of {seat}: {cards:card}."
                raise Refusal("invalid_choice", why, seat=task.seat, cards=options)
            case moves.ShowVaccine():
                if move.card == UNNAMED or not self.cards[move.card].stops(task.card):
                    why = "{card} is no vaccine against {infection:card}."
                    refusal = Refusal("vaccine_does_not_match", why, card=move.card, infection=task.card)
                    if self._kind(move.card) != "vaccine":
                        raise refusal
                    self._refuse_unless_waived(refusal)
                self._could_be(move.card)
            case moves.EnterEffect():
                self._living(move.target)

    def is_blocked(self, card: ImmunoWarsCard) -> bool:
        return card.type == "consumable" and consumables_blocked(self.state, self.cards, self.seat)

    def _kind(self, card: str) -> str | None:
        return None if card == UNNAMED else self.cards[card].type

    def _held(self, name: str, kinds: Collection[str] | None = None) -> ImmunoWarsCard:
        if name == UNNAMED:
            raise Refusal("card_must_be_named", "This move shows the card, so it cannot be given as ?.")
        card = self.cards[name]
        if name not in self.board.hand:
            if UNNAMED not in self.board.hand or card.type in SPRUNG:
                raise Refusal("card_not_held", "{title} is not in your hand.", **_named(card))
            self._could_be(name)
        if kinds is not None and card.type not in kinds:
            verb = "infect" if card.type in INFECTIONS else "equip" if card.type in EQUIPPED else "play"
            hint = message(": its move is `{move}`", move=verb)
            raise Refusal(
                "wrong_card_type", "{title} is of type {type}{hint}.", **_named(card), type=card.type, hint=hint
            )
        return card

    def _could_be(self, card: str) -> None:
        if card in self.unseen:
            return
        if self.board.could_hold is not None and card not in self.board.could_hold:
            why = "Your unnamed cards were drawn before a reshuffle, at which every copy of {card} was elsewhere."
            raise Refusal("card_not_in_pile", why, card=card)
        find_in_pile(self.state, PILE, card)

    def _holds_unnamed(self) -> None:
        if UNNAMED not in self.board.hand:
            raise Refusal("card_not_held", "You hold no unnamed card.")

    def _discard(self, card: str) -> None:
        if card == UNNAMED:
            self._holds_unnamed()
        else:
            self._held(card)

    def _equipped(self, card: str) -> ImmunoWarsCard:
        if self.board.worn(card) is None:
            raise Refusal(
                "card_not_equipped", "{card} is not among your equipped Immunocards and Equipment.", card=card
            )
        return self.cards[card]

    def _piece(self, card: str, copy: int) -> Worn:
        worn = self.board.worn(card, copy)
        if worn is None or not worn.armour:
            which = "{card}" if copy == 1 else "Copy {copy} of {card}"
            raise Refusal("card_not_equipped", which + " is not among your Equipment.", card=card, copy=copy)
        return worn

    def _refuse_any(self, found: Iterable[Objection], **values: Any) -> None:
        for objection in found:
            (self._refuse_unless_waived if objection.waivable else _refuse)(objection.refusal(values))

    def _peek(self, deck: int) -> None:
        if not self.state.decks[deck].size:
            raise objections.DECK_EMPTY.refusal({"deck": DECK_NAMES[deck]})

    def _draw(self, move: moves.DrawCard, most: int) -> None:
        if move.count > most:
            raise Refusal("too_many_cards", "You can draw {max} now, not {count}.", max=most, count=move.count)
        self._refuse_any(self.against_draw(move.deck), deck=DECK_NAMES[move.deck])

    def against_draw(self, deck: int) -> list[Objection]:
        found = [objections.HAND_FULL] if len(self.board.hand) >= HAND_LIMIT else []
        return found if self.state.decks[deck].size else [*found, objections.DECK_EMPTY]

    def _equip(self, name: str) -> None:
        if name == UNNAMED:
            self._holds_unnamed()
            if not any(self.cards[card].type == "vaccine" for card in self.unseen):
                raise Refusal("card_not_in_pile", "Only a vaccine is equipped as ?, and none is unaccounted for.")
            return
        card = self._held(name, EQUIPPED)
        if other := self.worn_in_place_of(card):
            why = "You already wear {title} there ({body_part})."
            self._refuse_unless_waived(Refusal("body_part_taken", why, **_named(other), body_part=card.body_part))

    def worn_in_place_of(self, card: ImmunoWarsCard) -> ImmunoWarsCard | None:
        for worn in self.board.armoured() if card.type == "equipment" else ():
            if self.clash(card, self.cards[worn.card]):
                return self.cards[worn.card]
        return None

    @staticmethod
    def clash(piece: ImmunoWarsCard, other: ImmunoWarsCard) -> bool:
        """Whether two pieces of Equipment cannot be worn together."""
        return piece.body_part == other.body_part and not (piece.stacks or other.stacks)

    def _living(self, target: int) -> None:
        if target >= len(self.state.boards):
            raise Refusal("no_such_seat", "There is no {seat}.", seat=target)
        if not self.state.alive(target):
            raise Refusal("target_out", "{Seat} is out of the game.", seat=target)

    def _use(self, card: ImmunoWarsCard, number: int, target: int | None) -> None:
        if number >= len(card.abilities):
            why = "{title} has no ability {number}; abilities count from 0."
            raise Refusal("no_such_ability", why, **_named(card), number=number)
        ability, use = card.abilities[number], card.uses[number]
        if use.takes_target and target is not None:
            self._living(target)
        if found := self.against_use(use, target):
            whom, seat = "its own player" if use.aim == "self" else use.aim, self.seat if target is None else target
            self._refuse_any(found, ability=ability.name, whom=whom, seat=seat, cost=ability.atp, atp=self.board.atp)

    def against_use(self, use: Use, target: int | None) -> list[Objection]:
        if use.takes_target == (target is None):
            return [objections.TARGET_NEEDED if use.takes_target else objections.TAKES_NO_TARGET]
        if target == self.seat and use.aim == "opponent":
            return [objections.NOT_AN_OPPONENT]
        found = [objections.TOO_DEAR] if use.ability.atp > self.board.atp else []
        if use.need == "a_card_to_answer" and not (self.task and can_be_answered(self.task, self.seat)):
            found.append(objections.NOTHING_TO_ANSWER)
        if use.need == "an_infection" and not self._can_cure(use.ability, self.seat if target is None else target):
            found.append(objections.NOTHING_TO_CURE)
        return found

    def _can_cure(self, ability: ImmunoWarsAbility, patient: int) -> bool:
        for infection in self.state.infections:
            for effect in ability.effects if patient in infection.cases else ():
                if isinstance(effect, Cure) and self.cards[infection.card].is_cured_by(effect.bacteria, effect.virus):
                    return True
        return False

    def _for_sale(self, name: str) -> None:
        card = self._held(name)
        if not card.sale_atp:
            raise Refusal("no_sale_value", "{title} has no sale value.", **_named(card))

    def _offer(self, move: moves.Offer) -> None:
        self._for_sale(move.card)
        self._living(move.target)
        title, atp = self.cards[move.card].name, self.state.boards[move.target].atp
        self._refuse_any(self.against_offer(move), title=title, seat=move.target, atp=atp, price=move.price)

    def against_offer(self, move: moves.Offer) -> list[Objection]:
        buyer = self.state.boards[move.target]
        if move.target == self.seat:
            return [objections.OFFER_TO_SELF]
        if move.card in self.state.offered:
            return [objections.ALREADY_OFFERED]
        if len(buyer.hand) >= HAND_LIMIT:
            return [objections.BUYERS_HAND_FULL]
        return [objections.BUYER_CANNOT_PAY] if move.price > buyer.atp else []

    def _division(self, task: Task, move: moves.AssignDamage) -> None:
        if move == moves.AssignDamage():
            return
        if move.card is None or move.amount is None:
            raise Refusal("invalid_division", "Give both `card` and `amount`, or neither to take the rest on health.")
        worn = self._piece(move.card, move.copy)
        if move.amount > min(worn.armour, task.amount):
            why = "{damage} damage is left and {card} has {armour} armour, so it cannot take {amount}."
            raise Refusal(
                "invalid_division", why, damage=task.amount, card=move.card, armour=worn.armour, amount=move.amount
            )


def consumables_blocked(state: ImmunoWarsState, cards: Cards, seat: int) -> bool:
    return BlockConsumables in map(type, lasting_effects(state, cards, seat))
