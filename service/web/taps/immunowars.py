from domain.immunowars import moves
from domain.immunowars.agenda import DECK_NAMES
from domain.match.moves import Move
from service.web.taps.way import Scene, Tap, Way, plain_way
from service.web.wording import heading, words

_DISCARD = "discard", "The discard pile"


def way(move: Move, scene: Scene) -> Way:
    own = f"on:{scene.seat}"
    match move:
        case moves.DrawCard():
            return Way(f"Draw {move.count} from the {DECK_NAMES[move.deck]}", [_deck(move.deck)], at_once=True)
        case moves.PeekAt():
            return Way(f"Peek at the {DECK_NAMES[move.deck]}", [_deck(move.deck)], at_once=True)
        case moves.Infect():
            label = f"Infect {scene.names[move.target]} with {_ability(move, scene)}"
            return Way(label, [scene.card("hand", move.card), scene.player(move.target)])
        case moves.PlayCard() | moves.Activate():
            verb, place = ("Play", "hand") if isinstance(move, moves.PlayCard) else ("Use", own)
            label, card = f"{verb} {_ability(move, scene)}", scene.card(place, move.card)
            if move.target is None:
                return Way(label, [card])
            return Way(f"{label} on {scene.names[move.target]}", [card, scene.player(move.target)])
        case moves.Equip():
            return Way(f"Equip {scene.title(move.card)}", [scene.card("hand", move.card), scene.player(scene.seat)])
        case moves.DiscardCard():
            return Way(f"Discard {scene.title(move.card)}", [scene.card("hand", move.card), _DISCARD])
        case moves.Unequip():
            return Way(f"Unequip {scene.title(move.card)}", [scene.card(own, move.card), _DISCARD])
        case moves.Sell():
            label = f"Sell {scene.title(move.card)} for {scene.cards[move.card].sale_atp} ATP"
            return Way(label, [scene.card("hand", move.card), _DISCARD])
        case moves.Offer():
            label = f"Offer {scene.title(move.card)} to {scene.names[move.target]}"
            return Way(label, [scene.card("hand", move.card), scene.player(move.target)])
        case moves.AssignDamage(card=str(card)):
            return Way(f"Put damage on {scene.title(card)}", [scene.card(own, card)], free=("amount",))
        case moves.AssignDamage():
            return Way("Take the rest on health")
        case moves.Choose():
            label = f"Choose {scene.title(move.card)}" + (f" (copy {move.copy})" if move.copy > 1 else "")
            return Way(label, [scene.card(f"on:{scene.table.awaited.target}", move.card)])
        case moves.EnterEffect():
            effect = f"effect:{move.effect}", heading(move.effect)
            return Way(
                f"Enter {words(move.effect)} for {scene.names[move.target]}", [effect, scene.player(move.target)]
            )
    return plain_way(move, scene)


def _deck(deck: int) -> Tap:
    return f"deck:{deck}", heading(DECK_NAMES[deck])


def _ability(move: moves.Infect | moves.PlayCard | moves.Activate, scene: Scene) -> str:
    card = scene.cards[move.card]
    ability = card.abilities[move.ability]
    name = f"{card.name}: {ability.name}" if len(card.abilities) > 1 else card.name
    return f"{name} ({ability.atp} ATP)" if ability.atp else name
