"""A set of ImmunoWars cards, and what makes one playable."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from domain.cardsets.base import CardSet, card_problem
from domain.immunowars.cards import ACTIVATED, EQUIPPED, INFECTIONS, SPRUNG, ImmunoWarsAbility, ImmunoWarsCard
from domain.immunowars.effects import Cancel, Cure, Effects, Immunity, Lasting, Redirect
from domain.refusal import Refusal

MAX_CARDS = 600  # counting copies
MIN_HELD_CARDS = 24  # an opening hand for each of six seats

_HELD = frozenset({"consumable", "usable", "action"}) | INFECTIONS | EQUIPPED
_WITH_ABILITY = (_HELD | SPRUNG) - {"vaccine"}
# The types on which each optional field means something.
_CARD_FIELDS = {
    "manual": _WITH_ABILITY,
    "sale_atp": _HELD,
    "transmission": INFECTIONS,
    "biohazard": INFECTIONS,
    "severity": INFECTIONS,
    "localisation": INFECTIONS,
    "armour": {"equipment"},
    "body_part": {"equipment"},
    "stacks": {"equipment"},
    "passive": EQUIPPED,
    "abilities": _WITH_ABILITY,
}
_ABILITY_FIELDS = {
    "atp": _HELD,
    "aim": ACTIVATED | {"action"},
    "own_effects": _WITH_ABILITY - INFECTIONS,
    "discard_after_use": ACTIVATED,
}
_REQUIRED = {
    "bacteria": ("transmission", "severity", "abilities"),
    "virus": ("transmission", "severity", "abilities"),
    "equipment": ("armour", "body_part"),
    "vaccine": ("passive",),
    "immunocard": (),
}

Problem = tuple[str, str]  # a field, and what is wrong with it


class ImmunoWarsCardSet(CardSet, frozen=True, kw_only=True, dict=True):
    cards: Annotated[tuple[ImmunoWarsCard, ...], Meta(min_length=1, max_length=MAX_CARDS)]

    @cached_property
    def by_id(self) -> dict[str, ImmunoWarsCard]:
        return {card.id: card for card in self.cards}

    @cached_property
    def action_cards(self) -> frozenset[str]:
        return frozenset(card.id for card in self.cards if card.type == "action")

    def check(self) -> None:
        if self.game != "immunowars":
            raise Refusal("invalid_card_set", "Field `game`: it must be immunowars.")
        infections = {card.id for card in self.cards if card.type in INFECTIONS}
        seen = set()
        for card in self.cards:
            repeated = [("id", "another card has the same id")] if card.id in seen else []
            for field, cause in (*repeated, *_problems(card, infections)):
                raise card_problem(card, field, cause)
            seen.add(card.id)
        total = sum(card.copies for card in self.cards)
        held = sum(card.copies for card in self.cards if card.type not in SPRUNG)
        if total > MAX_CARDS:
            raise Refusal("invalid_card_set", f"Field `cards`: a set holds at most {MAX_CARDS} copies, not {total}.")
        if held < MIN_HELD_CARDS:
            raise Refusal(
                "invalid_card_set",
                f"Field `cards`: six opening hands need {MIN_HELD_CARDS} cards that are neither traps nor events, "
                f"and this set has {held}.",
            )


def _problems(card: ImmunoWarsCard, infections: set[str]) -> Iterator[Problem]:
    for field, kinds in _CARD_FIELDS.items():
        if getattr(card, field) and card.type not in kinds:
            yield field, f"a card of type {card.type} cannot have it"
    for field in _REQUIRED.get(card.type, ("abilities",)):
        if not getattr(card, field):
            yield field, f"a card of type {card.type} needs it"
    if card.type == "immunocard" and not (card.passive or card.abilities or card.manual):
        yield "abilities", "an immunocard needs an ability or a passive effect"
    if card.type in SPRUNG and len(card.abilities) > 1:
        yield "abilities", f"nobody chooses for a card of type {card.type}, so it has exactly one"
    for cause in _passive_problems(card, infections):
        yield "passive", cause
    for index, ability in enumerate(card.abilities):
        for field, cause in _ability_problems(card, ability):
            yield f"abilities[{index}].{field}", cause


def _passive_problems(card: ImmunoWarsCard, infections: set[str]) -> Iterator[str]:
    for effect in card.passive:
        tag = effect.__struct_config__.tag
        if not isinstance(effect, Lasting):
            yield f"{tag} happens once, so it belongs in an ability"
        elif isinstance(effect, Immunity) != (card.type == "vaccine"):
            # Any other effect would give away a face-down card.
            yield "only a vaccine gives immunity, and it gives nothing else"
        elif isinstance(effect, Immunity):
            yield from (f"{each} is no infection of this set" for each in effect.infections if each not in infections)


def _ability_problems(card: ImmunoWarsCard, ability: ImmunoWarsAbility) -> Iterator[Problem]:
    for field, kinds in _ABILITY_FIELDS.items():
        if getattr(ability, field) and card.type not in kinds:
            yield field, f"a card of type {card.type} cannot have it"
    if card.type in INFECTIONS and bool(ability.timers) == ability.chronic:
        yield "timers", "an infection either has timers or is chronic"
    if ability.timers and ability.chronic:
        yield "timers", "an ability either has timers or is chronic"
    if (ability.per_turn or ability.heavy_per_turn) and not ability.lasts:
        yield "timers", "effects at every Countdown need `timers`, or `chronic`"
    heavy = ability.heavy_effects or ability.heavy_per_turn
    if heavy and not ability.heavy_up_to:
        yield "heavy_up_to", "heavy effects need the highest roll that gives them"
    if not (card.manual or heavy or ability.effects or ability.per_turn or ability.own_effects):
        yield "effects", "the ability does nothing; give it an effect, or mark the card manual"
    for field in ("effects", "heavy_effects", "own_effects", "per_turn", "heavy_per_turn"):
        effects = getattr(ability, field)
        on_timers = ability.lasts and card.type not in INFECTIONS and field != "own_effects"
        for cause in _effect_problems(effects, lasts=on_timers or field.endswith("per_turn")):
            yield field, cause
        for cause in _answer_problems(card, ability, field, effects):
            yield field, cause


def _answer_problems(card: ImmunoWarsCard, ability: ImmunoWarsAbility, field: str, effects: Effects) -> Iterator[str]:
    answers = [effect for effect in effects if isinstance(effect, Cancel | Redirect)]
    if not answers:
        return
    tag = answers[0].__struct_config__.tag
    if card.type != "action":
        yield f"{tag} answers another card, which only an Action Card can do"
    elif field not in ("effects", "heavy_effects"):
        yield f"{tag} belongs in `effects` or `heavy_effects`"
    elif len(answers) > 1:
        yield "an ability cancels or redirects once"
    elif isinstance(answers[0], Redirect) and ability.aim != "opponent":
        yield "redirect sends the card to the ability's target, so `aim` must be opponent"
    elif ability.aim in ("opponents", "everyone"):
        yield "cancel protects its player alone, so the ability cannot be aimed at several seats"


def _effect_problems(effects: Effects, *, lasts: bool) -> Iterator[str]:
    for effect in effects:
        if isinstance(effect, Immunity):
            yield "only a vaccine gives immunity"
        elif isinstance(effect, Lasting) and not lasts:
            yield f"{effect.__struct_config__.tag} lasts, so it belongs in `passive`, or in `per_turn` with `timers`"
        elif isinstance(effect, Cure) and not (effect.bacteria or effect.virus):
            yield "a cure needs a severity for bacteria, virus or both"
