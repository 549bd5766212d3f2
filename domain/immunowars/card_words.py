"""Each card in words, from its data."""

from collections.abc import Iterator, Mapping, Sequence

from domain.cardsets.description import CardDescription, CardRule, sentence, unslugged
from domain.cardsets.effects import Damage, Discard, Draw, Effect, Heal
from domain.immunowars import effects
from domain.immunowars.cards import INFECTIONS, ImmunoWarsAbility, ImmunoWarsCard
from domain.match.narration import counted, listed

_Cards = Mapping[str, ImmunoWarsCard]

_KINDS = {"action": "Action Card", "trap": "Trapcard", "event": "Random Event"}
_SPREAD = {"std": "sexually transmitted", "mosquito": "mosquito-borne", "zoonosis": "zoonotic"}
_WHOM = {
    "self": "you",
    "opponent": "an opponent",
    "anyone": "any player",
    "opponents": "every opponent",
    "everyone": "every player",
}


def describe(cards: _Cards, card: ImmunoWarsCard) -> CardDescription:
    rules = []
    if card.passive:
        rules.append(CardRule(sentence(f"while equipped: {_effects(cards, card.passive)}")))
    for number, ability in enumerate(card.abilities):
        rules.append(CardRule(" ".join(map(sentence, _ability(cards, card, number))), ability.name, number))
    if card.manual:
        rules.append(CardRule("Its player enters the rest of what it does by hand."))
    kind = _KINDS.get(card.type, card.type.capitalize())
    return CardDescription(card.id, card.name, kind, list(_properties(card)), rules, card.text)


def _properties(card: ImmunoWarsCard) -> Iterator[str]:
    if card.type in INFECTIONS:
        yield f"Severity {card.severity}"
        yield f"Biohazard {card.biohazard}"
    if card.transmission:
        yield _spread(card.transmission).capitalize()
    if card.localisation:
        yield unslugged(card.localisation).capitalize()
    if card.armour:
        yield f"{card.armour} armour"
    if card.body_part:
        yield f"Worn on the {unslugged(card.body_part)}" + (", with other Equipment" if card.stacks else "")
    if card.sale_atp:
        yield f"Sells for {card.sale_atp} ATP"


def _spread(transmission: str) -> str:
    return _SPREAD.get(transmission, transmission)


def _ability(cards: _Cards, card: ImmunoWarsCard, number: int) -> Iterator[str]:
    ability, infects = card.abilities[number], card.type in INFECTIONS
    terms = [f"{ability.atp} ATP"] if ability.atp else []
    if ability.lasts:
        terms.append(("until cured" if infects else "for good") if ability.chronic else counted(ability.timers, "turn"))
    if terms:
        yield ", ".join(terms)
    mild, heavy = (_outcome(cards, ability, heavy, infects) for heavy in (False, True))
    whom = "" if infects else f"for {_WHOM[card.aim(number)]}: "
    if ability.heavy_up_to:
        roll = "1" if ability.heavy_up_to == 1 else f"{ability.heavy_up_to} or less"
        yield f"{whom}{mild or 'nothing'}"
        yield f"on a roll of {roll} instead: {heavy or 'nothing'}"
    elif mild:
        yield whom + mild
    if ability.own_effects:
        yield f"then for its player: {_effects(cards, ability.own_effects)}"
    if ability.discard_after_use:
        yield "discarded after use"


def _outcome(cards: _Cards, ability: ImmunoWarsAbility, heavy: bool, infects: bool) -> str:
    once, repeated = ability.once(heavy), ability.each_turn(heavy)
    parts = [_effect(cards, each) + (" once" if infects else " at once" if ability.lasts else "") for each in once]
    parts += [_effect(cards, each) + ("" if isinstance(each, effects.Lasting) else " a turn") for each in repeated]
    return ", ".join(parts)


def _effects(cards: _Cards, given: Sequence[Effect]) -> str:
    return ", ".join(_effect(cards, each) for each in given)


def _effect(cards: _Cards, effect: Effect) -> str:
    match effect:
        case Damage(amount):
            return f"{amount} damage"
        case Heal(amount):
            return f"gain {amount} HP"
        case Draw(count):
            return f"draw {counted(count, 'card')}"
        case Discard(count):
            return f"discard {counted(count, 'card')}"
        case effects.GainAtp(amount):
            return f"gain {amount} ATP"
        case effects.LoseAtp(amount):
            return f"lose {amount} ATP"
        case effects.Cure(bacteria, virus, count):
            limits = ("Bacteria", bacteria), ("Virus", virus)
            treated = [f"{kind} up to severity {most}" for kind, most in limits if most]
            return f"cure {counted(count, 'infection')} ({' or '.join(treated)})"
        case effects.Prolong(count):
            return f"one infection lasts {counted(count, 'turn')} longer"
        case effects.Shorten(count):
            return f"one infection ends {counted(count, 'turn')} sooner"
        case effects.BreakEquipment(count):
            return f"lose {counted(count, 'piece')} of Equipment"
        case effects.Peek():
            return "look at the top card of a deck"
        case effects.ExtraActions(count):
            return f"gain {counted(count, 'action')} (own turn only)"
        case effects.Dispel():
            return "end every lasting effect that is no infection"
        case effects.Cancel():
            return "cancel what the card being answered does to you"
        case effects.Redirect():
            return "take what the card being answered would do to this card's player"
    return _lasting(cards, effect)


def _lasting(cards: _Cards, effect: Effect) -> str:
    match effect:
        case effects.AwakeningAtp(amount):
            return f"{amount} more ATP at each Awakening"
        case effects.RollModifier(amount, ()):
            return f"{amount:+} on all rolls"
        case effects.RollModifier(amount, ways):
            return f"{amount:+} on rolls for {listed([_spread(way) for way in ways])} infections"
        case effects.BlockConsumables():
            return "no Consumables"
        case effects.FewerActions(count):
            return f"{counted(count, 'action')} fewer each turn"
        case effects.Immunity(infections):
            return f"stops {listed([cards[each].name for each in infections])}"
    raise NotImplementedError(f"no words for {effect}")
