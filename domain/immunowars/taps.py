from typing import Any

from domain.extras.taps import TableContext, Tap, TapSequence, default_sequence, use
from domain.extras.words import heading, words
from domain.immunowars import moves
from domain.immunowars.agenda import DECK_NAMES
from domain.immunowars.cards import EQUIPPED, INFECTIONS
from domain.immunowars.prompts import death_warning, waste_warning
from domain.immunowars.prompts import prompt as prompt
from domain.match.moves import UNNAMED, Move

_ENTERED = {"prolong": "a longer infection", "shorten": "a shorter infection", "break_equipment": "broken Equipment"}


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    own = f"on:{context.seat}"
    match move:
        case moves.DrawCard():
            return TapSequence(f"Draw {move.count} from the {DECK_NAMES[move.deck]}", [_deck(move.deck)], at_once=True)
        case moves.PeekAt():
            return TapSequence(f"Peek at the {DECK_NAMES[move.deck]}", [_deck(move.deck)], at_once=True)
        case moves.Infect():
            return _ability(move, context)
        case moves.PlayCard() | moves.Activate():
            sequence = _ability(move, context)
            sequence.warning = waste_warning(context.cards[move.card], move.ability, move.target, context)
            return sequence
        case moves.Equip():
            return TapSequence(f"Equip {context.title(move.card)}", [context.card("hand", move.card)])
        case moves.DiscardCard():
            label, taps = f"Discard {context.title(move.card)}", [context.card("hand", move.card)]
            if context.table.awaited:  # a card has ordered it
                return TapSequence(label, taps)
            return TapSequence(label, taps, gives_up=True, instead_of=_usual_move(move.card, context))
        case moves.Unequip():
            label, taps = f"Take off and discard {context.title(move.card)}", [context.card(own, move.card)]
            usual = _aimed("activate", move.card, context) if context.cards[move.card].abilities else None
            return TapSequence(label, taps, gives_up=True, instead_of=usual)
        case moves.Sell():
            label = f"Sell {context.title(move.card)} for {context.cards[move.card].sale_atp} ATP"
            return TapSequence(label, [context.card("hand", move.card)], gives_up=True)
        case moves.Offer():
            label = f"Offer {context.title(move.card)} to {context.names[move.target]}"
            return TapSequence(label, [context.card("hand", move.card), use("offer", "Offer it…")], gives_up=True)
        case moves.AssignDamage(card=str(card)):
            return TapSequence(f"Put damage on {context.title(card)}", [context.card(own, card)], free=("amount",))
        case moves.AssignDamage():
            return TapSequence("Take the rest on health", warning=death_warning(context))
        case moves.Choose():
            label = f"Choose {context.title(move.card)}" + (f" (copy {move.copy})" if move.copy > 1 else "")
            return TapSequence(label, [context.card(f"on:{context.table.awaited.target}", move.card)])
        case moves.Pass():
            label = "Show no vaccine" if context.table.awaited.decision == "vaccine" else "Pass"
            return TapSequence(label, warning=death_warning(context))
        case moves.EnterEffect():
            effect = _ENTERED.get(move.effect) or words(move.effect)
            taps = [(f"effect:{move.effect}", heading(effect)), context.player(move.target)]
            return TapSequence(f"Enter {effect} for {context.names[move.target]}", taps, hint="Tap whom it falls on")
    return default_sequence(move, context)


def _deck(deck: int) -> Tap:
    return f"deck:{deck}", heading(DECK_NAMES[deck])


def _ability(move: moves.Infect | moves.PlayCard | moves.Activate, context: TableContext) -> TapSequence:
    card = context.cards[move.card]
    ability, several = card.abilities[move.ability], len(card.abilities) > 1
    price = f" ({ability.atp} ATP)" if ability.atp else ""
    what = (f"{card.name}: {ability.name}" if several else card.name) + price
    verb, place = ("Use", f"on:{context.seat}") if isinstance(move, moves.Activate) else ("Play", "hand")
    taps = [context.card(place, move.card)]
    if move.target is None:
        return TapSequence(f"{verb} {what}", taps)
    taps += [use(move.ability, ability.name + price)] * several + [context.player(move.target)]
    whom = context.names[move.target]
    if isinstance(move, moves.Infect):
        return TapSequence(f"Infect {whom} with {what}", taps, hint=f"Tap a player to infect with {what}")
    return TapSequence(f"{verb} {what} on {whom}", taps, hint=f"Tap a player to {verb.lower()} {what} on")


def _usual_move(card: str, context: TableContext) -> dict[str, Any] | None:
    if card == UNNAMED:
        return None
    kind = context.cards[card].type
    if kind in EQUIPPED:
        return {"type": "equip", "card": card}
    return _aimed("infect" if kind in INFECTIONS else "play", card, context)


def _aimed(move_type: str, name: str, context: TableContext) -> dict[str, Any]:
    """The card's cheapest ability, at the first opponent if it needs a target."""
    card = context.cards[name]
    ability = min(range(len(card.abilities)), key=lambda each: card.abilities[each].atp, default=0)
    move: dict[str, Any] = {"type": move_type, "card": name, "ability": ability}
    if card.abilities and card.aim(ability) in ("opponent", "anyone"):
        boards = enumerate(context.table.seats)
        move["target"] = next(seat for seat, board in boards if board.condition == "alive" and seat != context.seat)
    return move
