"""Each card in words, from its data."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from domain.cardsets.description import CardDescription, CardRule, sentence, unslugged
from domain.cardsets.effects import Damage, Discard, Draw, Effect, Heal
from domain.immunomon import effects
from domain.immunomon.cards import ImmunomonCard
from domain.match.narration import counted, listed

_Cards = Mapping[str, ImmunomonCard]

_EFFECT_TITLES = {
    "damage_all": "damage to all",
    "damage_army": "damage to the army",
    "heal_all": "heal every player",
    "fortify": "raise full HP",
    "mend": "heal a card",
    "boost": "more attack this turn",
    "grow": "more attack for good",
    "suppress": "tap the army",
    "repel": "send an enemy back",
    "search": "search the deck",
    "recycle": "shuffle discards back",
    "add_number": "add a pathogen number",
    "remove_number": "take back a pathogen number",
    "release": "bring out pathogens",
}


def effect_title(name: str) -> str:
    """An effect without its amount or target, for one that is entered by hand."""
    return _EFFECT_TITLES.get(name, unslugged(name))


def describe(cards: _Cards, card: ImmunomonCard) -> CardDescription:
    rules = [CardRule(sentence(text), to_play=True) for text in _conditions(cards, card)]
    rules += [CardRule(sentence(text)) for text in _rules(cards, card)]
    for number, ability in enumerate(card.abilities):
        text = sentence(f"tap this card to {_effects(cards, card, ability.effects)}")
        rules.append(CardRule(text, unslugged(ability.name).capitalize(), number))
    if card.manual:
        rules.append(CardRule("The player enters the rest of what it does by hand."))
    properties = [f"{card.attack} attack"] * bool(card.attack or card.hp) + [f"{card.hp} HP"] * bool(card.hp)
    properties += [unslugged(trait).capitalize() for trait in card.traits]
    kind = unslugged(card.type).capitalize()
    return CardDescription(card.id, card.name, kind, properties, rules, card.text)


def word_for(cards: _Cards, given: str) -> str:
    """A card's id, type or trait, as a player reads it."""
    return cards[given].name if given in cards else unslugged(given)


def _all_of(cards: _Cards, words: Sequence[str]) -> str:
    return listed(
        [f"{n} × {word_for(cards, each)}" if n > 1 else word_for(cards, each) for each, n in Counter(words).items()]
    )


def _any_of(cards: _Cards, words: Sequence[str]) -> str:
    return " or ".join(word_for(cards, each) for each in words)


def _conditions(cards: _Cards, card: ImmunomonCard) -> Iterator[str]:
    if card.cost:
        yield f"costs {_all_of(cards, card.cost)} from your hand"
    if card.precursors:
        yield f"takes the place of your {_any_of(cards, card.precursors)}"
    if card.needs:
        yield f"needs {_all_of(cards, card.needs)} in your army"


def _rules(cards: _Cards, card: ImmunomonCard) -> Iterator[str]:
    hostile = card.type == "pathogen"
    if card.effects:
        when = "when it comes out: " if hostile else "when played: " if card.is_permanent else ""
        yield when + _effects(cards, card, card.effects)
    elif not card.is_permanent and not card.manual:
        yield "it only pays for other cards"
    if card.each_turn:
        yield f"{'after each attack' if hostile else 'each turn'}: {_effects(cards, card, card.each_turn)}"
    if card.stays:
        yield "it stays in your army"
    if card.attacks_without_tapping:
        yield "attacks once a turn without tapping"
    if card.enters_untapped:
        yield "it can act in the turn that it comes out"
    if card.only:
        yield f"harms only {_any_of(cards, card.only)}"
    if card.strong_against:
        yield f"double attack against {_any_of(cards, card.strong_against)}"
    if card.defends:
        yield "while untapped, it must be attacked first" if hostile else "can block an enemy's attack"
    if card.strikes_back:
        yield "strikes back when attacked"
    if card.attacks_army:
        yield "attacks the army's weakest card before the player"


def _effects(cards: _Cards, card: ImmunomonCard, given: Sequence[Effect]) -> str:
    words = _pathogens_effect if card.type == "pathogen" else _players_effect
    return listed([words(cards, each) for each in given])


def _cards(cards: _Cards, trait: str | None, noun: str = "cards") -> str:
    return f"{word_for(cards, trait)} {noun}" if trait else noun


def _players_effect(cards: _Cards, effect: Effect) -> str:
    match effect:
        case Damage(amount):
            return f"deal {amount} damage to an enemy"
        case effects.DamageAll(amount):
            return f"deal {amount} damage to every enemy"
        case Heal(amount):
            return f"regain up to {amount} HP"
        case effects.HealAll(amount):
            return f"give every player back up to {amount} HP"
        case effects.Fortify(amount):
            return f"raise your HP and your full HP by {amount}"
        case effects.Mend(amount):
            return f"give a card of your army back up to {amount} HP"
        case Draw(count):
            return f"draw {counted(count, 'card')}"
        case Discard(count):
            return f"discard {counted(count, 'card')}"
        case effects.Boost(amount, trait):
            return f"give your attacking {_cards(cards, trait)} +{amount} attack this turn"
        case effects.Tap():
            return "tap an enemy, so that it does not attack this turn"
        case effects.Untap():
            return "untap a card of your army"
        case effects.Repel():
            return "send an enemy back into the pathogen deck"
        case effects.Search(trait):
            return f"take one {_cards(cards, trait, 'card')} from your deck"
        case effects.Recycle(trait):
            return f"shuffle your discarded {_cards(cards, trait)} into your deck"
        case effects.RemoveNumber():
            return "take back the pathogen number that a card added last"
    return _either_sides_effect(effect)


def _pathogens_effect(cards: _Cards, effect: Effect) -> str:
    match effect:
        case Damage(amount):
            return f"deal {amount} damage to the player"
        case effects.DamageAll(amount):
            return f"deal {amount} damage to every player"
        case effects.DamageArmy(amount):
            return f"deal {amount} damage to each card of the player's army"
        case Heal(amount):
            return f"regain up to {amount} HP"
        case Discard(count):
            return f"make the player discard {counted(count, 'card')}"
        case effects.Suppress(trait):
            return f"tap the {_cards(cards, trait)} of the player's army"
        case effects.Infect(amount):
            return f"infect a cell or lab mouse of a defeated player, gaining {amount} attack"
        case effects.Capture():
            return "capture the strongest card of a defeated player"
    return _either_sides_effect(effect)


def _either_sides_effect(effect: Effect) -> str:
    match effect:
        case effects.Grow(amount):
            return f"gain {amount} attack for good"
        case effects.AddNumber(number):
            return f"make a roll of {number} bring out a pathogen from now on"
        case effects.Release(count):
            return f"bring out {counted(count, 'more pathogen')}"
    raise NotImplementedError(f"no words for {effect}")
