from domain.immunowars import moves
from domain.immunowars.agenda import DECK_NAMES
from domain.match.moves import Move
from service.web.taps.sequence import TableContext, Tap, TapSequence, default_sequence
from service.web.wording import heading, words

_DISCARD = "discard", "The discard pile"


def tap_sequence(move: Move, context: TableContext) -> TapSequence:
    own = f"on:{context.seat}"
    match move:
        case moves.DrawCard():
            return TapSequence(f"Draw {move.count} from the {DECK_NAMES[move.deck]}", [_deck(move.deck)], at_once=True)
        case moves.PeekAt():
            return TapSequence(f"Peek at the {DECK_NAMES[move.deck]}", [_deck(move.deck)], at_once=True)
        case moves.Infect():
            label = f"Infect {context.names[move.target]} with {_ability(move, context)}"
            return TapSequence(label, [context.card("hand", move.card), context.player(move.target)])
        case moves.PlayCard() | moves.Activate():
            verb, place = ("Play", "hand") if isinstance(move, moves.PlayCard) else ("Use", own)
            label, card = f"{verb} {_ability(move, context)}", context.card(place, move.card)
            if move.target is None:
                return TapSequence(label, [card])
            return TapSequence(f"{label} on {context.names[move.target]}", [card, context.player(move.target)])
        case moves.Equip():
            return TapSequence(
                f"Equip {context.title(move.card)}", [context.card("hand", move.card), context.player(context.seat)]
            )
        case moves.DiscardCard():
            return TapSequence(f"Discard {context.title(move.card)}", [context.card("hand", move.card), _DISCARD])
        case moves.Unequip():
            return TapSequence(f"Unequip {context.title(move.card)}", [context.card(own, move.card), _DISCARD])
        case moves.Sell():
            label = f"Sell {context.title(move.card)} for {context.cards[move.card].sale_atp} ATP"
            return TapSequence(label, [context.card("hand", move.card), _DISCARD])
        case moves.Offer():
            label = f"Offer {context.title(move.card)} to {context.names[move.target]}"
            return TapSequence(label, [context.card("hand", move.card), context.player(move.target)])
        case moves.AssignDamage(card=str(card)):
            return TapSequence(f"Put damage on {context.title(card)}", [context.card(own, card)], free=("amount",))
        case moves.AssignDamage():
            return TapSequence("Take the rest on health")
        case moves.Choose():
            label = f"Choose {context.title(move.card)}" + (f" (copy {move.copy})" if move.copy > 1 else "")
            return TapSequence(label, [context.card(f"on:{context.table.awaited.target}", move.card)])
        case moves.EnterEffect():
            effect = f"effect:{move.effect}", heading(move.effect)
            return TapSequence(
                f"Enter {words(move.effect)} for {context.names[move.target]}", [effect, context.player(move.target)]
            )
    return default_sequence(move, context)


def _deck(deck: int) -> Tap:
    return f"deck:{deck}", heading(DECK_NAMES[deck])


def _ability(move: moves.Infect | moves.PlayCard | moves.Activate, context: TableContext) -> str:
    card = context.cards[move.card]
    ability = card.abilities[move.ability]
    name = f"{card.name}: {ability.name}" if len(card.abilities) > 1 else card.name
    return f"{name} ({ability.atp} ATP)" if ability.atp else name
