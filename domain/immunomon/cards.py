"""Immunomon's cards as data. The limits here are what keeps every move of every set bounded."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta

from domain.cardsets.base import Card, CardSet, Data, Slug, card_problem
from domain.cardsets.effects import Effect
from domain.immunomon.effects import AIMS, PATHOGENS_EFFECTS, PLAYERS_EFFECTS, AnyEffect, Grow, Search, name_of
from domain.refusal import Refusal

MAX_DECKS = 12
MAX_DECK_SIZE = 100  # of each player deck, and of the pathogen deck

Kind = Literal["cell", "organ", "lab_mouse", "resource", "basic_resource", "cytokine", "pathogen"]
Figure = Annotated[int, Meta(ge=0, le=100_000)]
Words = Annotated[tuple[Slug, ...], Meta(max_length=12)]
Effects = Annotated[tuple[AnyEffect, ...], Meta(max_length=4)]

_USED_UP = ("resource", "basic_resource", "cytokine")
_ONLY_ON_THE_BATTLEFIELD = (
    *("attack", "hp", "enters_untapped", "defends", "strikes_back", "attacks_without_tapping"),
    *("strong_against", "precursors", "each_turn", "abilities"),
)
_ONLY_FOR_PLAYERS = ("decks", "cost", "precursors", "needs", "abilities", "attacks_without_tapping")


class Ability(Data, frozen=True, kw_only=True):
    """Something that a card of an army does instead of attacking, by tapping."""

    name: Slug
    effects: Annotated[tuple[AnyEffect, ...], Meta(min_length=1, max_length=4)]


class ImmunomonCard(Card, frozen=True, kw_only=True, dict=True):
    """A word in `precursors`, `needs`, `only` or `strong_against` is a card's id, a type or a trait."""

    type: Kind
    decks: Words = ()  # the player decks that hold `copies` of it
    traits: Words = ()
    attack: Figure = 0
    hp: Figure = 0
    cost: Words = ()  # ids of the cards that are discarded from the hand to play it
    precursors: Words = ()  # it takes the place of one card of the army that is any of these
    needs: Words = ()  # the army must hold each of these
    only: Words = ()  # it can harm nothing but these
    strong_against: Words = ()  # its attack counts double against these
    enters_untapped: bool = False
    stays: bool = False  # a resource or a cytokine joins the army, and is not discarded on use
    attacks_without_tapping: bool = False  # once a turn
    defends: bool = False
    strikes_back: bool = False
    attacks_army: bool = False
    effects: Effects = ()  # when it is played
    each_turn: Effects = ()  # in its owner's draw phase; for a pathogen, after each attack
    abilities: Annotated[tuple[Ability, ...], Meta(max_length=3)] = ()

    @cached_property
    def is_permanent(self) -> bool:
        """Whether it goes onto the battlefield, rather than being discarded on use."""
        return self.stays or self.type not in _USED_UP

    @cached_property
    def does_something(self) -> bool:
        return self.is_permanent or self.manual or bool(self.effects)

    @cached_property
    def enters_tapped(self) -> bool:
        return not self.enters_untapped and self.type not in _USED_UP

    @cached_property
    def uses(self) -> dict[str | None, tuple[Effect, ...]]:
        """The effects of each ability, by its name. A manual card has one more, with neither."""
        listed: dict[str | None, tuple[Effect, ...]] = {ability.name: ability.effects for ability in self.abilities}
        return {**listed, None: ()} if self.manual else listed

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset((self.id, self.type, *self.traits))

    def is_a(self, word: str | None) -> bool:
        return word is None or word in self.words

    def is_any(self, words: tuple[str, ...]) -> bool:
        return not self.words.isdisjoint(words)


class ImmunomonCardSet(CardSet, frozen=True, kw_only=True, dict=True):
    cards: Annotated[tuple[ImmunomonCard, ...], Meta(min_length=1, max_length=600)]

    @cached_property
    def by_id(self) -> dict[str, ImmunomonCard]:
        return {card.id: card for card in self.cards}

    @cached_property
    def decks(self) -> dict[str, list[str]]:
        decks: dict[str, list[str]] = {}
        for card in self.cards:
            for deck in card.decks:
                decks.setdefault(deck, []).extend([card.id] * card.copies)
        return decks

    @cached_property
    def pathogens(self) -> list[str]:
        return [card.id for card in self.cards if card.type == "pathogen" for _ in range(card.copies)]

    def check(self) -> None:
        if self.game != "immunomon":
            raise Refusal("invalid_card_set", "Field `game`: these are cards of immunomon.")
        by_id: dict[str, ImmunomonCard] = {}
        for card in self.cards:
            if by_id.setdefault(card.id, card) is not card:
                raise card_problem(card, "id", "another card has this id")
        words = {word for card in self.cards for word in card.words}
        for card in self.cards:
            for field, cause in (*_misplaced(card), *_bad_effects(card, words), *_bad_words(card, by_id, words)):
                raise card_problem(card, field, cause)
        self._check_decks()

    def _check_decks(self) -> None:
        sizes: Counter[str | None] = Counter()
        for card in self.cards:
            for deck in card.decks or (None,):
                sizes[deck] += card.copies
                if sizes[deck] > MAX_DECK_SIZE:
                    which = f"deck `{deck}`" if deck else "the pathogen deck"
                    raise card_problem(card, "copies", f"this takes {which} past {MAX_DECK_SIZE} cards")
            if len(sizes.keys() - {None}) > MAX_DECKS:
                raise card_problem(card, "decks", f"a set has at most {MAX_DECKS} player decks")
        if None not in sizes or len(sizes) == 1:
            missing = "pathogen" if None not in sizes else "card for a player deck"
            raise Refusal("invalid_card_set", f"Field `cards`: the set has no {missing}.")


def _misplaced(card: ImmunomonCard) -> Iterator[tuple[str, str]]:
    if card.type == "pathogen":
        yield from ((field, "a pathogen cannot have this") for field in _ONLY_FOR_PLAYERS if getattr(card, field))
    elif not card.decks:
        yield "decks", "name at least one player deck that holds it"
    elif card.attacks_army:
        yield "attacks_army", "only a pathogen can have this"
    if len(set(card.decks)) < len(card.decks):
        yield "decks", "a deck is named twice; use `copies` for more of a card"
    if not card.is_permanent:
        cause = f"a {card.type} is discarded on use, so it cannot have this unless it `stays`"
        yield from ((field, cause) for field in _ONLY_ON_THE_BATTLEFIELD if getattr(card, field))
    elif card.stays and card.type not in _USED_UP:
        yield "stays", f"a {card.type} always stays, so leave this out"
    elif not card.hp and not card.stays:
        yield "hp", f"a {card.type} needs at least 1 HP"
    elif not card.hp and (card.defends or card.strikes_back):
        yield "hp", "a card that defends or strikes back needs at least 1 HP"
    if len({ability.name for ability in card.abilities}) < len(card.abilities):
        yield "abilities", "two abilities have the same name"


def _bad_effects(card: ImmunomonCard, words: set[str]) -> Iterator[tuple[str, str]]:
    hostile = card.type == "pathogen"
    lists = [("effects", card.effects), ("each_turn", card.each_turn)]
    for field, effects in lists + [("abilities", ability.effects) for ability in card.abilities]:
        for effect in effects:
            name, trait = name_of(type(effect)), getattr(effect, "trait", None)
            if type(effect) not in (PATHOGENS_EFFECTS if hostile else PLAYERS_EFFECTS):
                yield field, f"`{name}` is not an effect for a {card.type}"
            if isinstance(effect, Grow) and not card.is_permanent:
                yield field, f"a {card.type} is discarded on use, so it cannot `grow`"
            if trait is not None and trait not in words:
                yield field, f"`{name}` names `{trait}`, which is no card's id, type or trait"
        aims = set() if hostile else {AIMS[type(effect)] for effect in effects if type(effect) in AIMS}
        if len(aims) > 1 or sum(isinstance(effect, Search) for effect in effects) > 1:
            yield field, "these effects would need two targets, and a move has one"
        if aims and field == "each_turn":
            yield field, "nobody chooses a target for these effects; make it an ability"
        if aims and field == "effects" and card.precursors:
            yield field, "a card with precursors cannot also take a target when played; make it an ability"


def _bad_words(card: ImmunomonCard, by_id: dict[str, ImmunomonCard], words: set[str]) -> Iterator[tuple[str, str]]:
    for field in ("precursors", "needs", "only", "strong_against"):
        for word in getattr(card, field):
            if word not in words:
                yield field, f"`{word}` is no card's id, type or trait"
    for paid in card.cost:
        if paid not in by_id:
            yield "cost", f"`{paid}` is no card's id"
        elif lacking := [deck for deck in card.decks if deck not in by_id[paid].decks]:
            yield "cost", f"deck `{lacking[0]}` holds no `{paid}` to pay with"
