"""What a card offers, as a few numbers that follow from its effects. So they exist for the cards of any set."""

from collections.abc import Iterable
from typing import NamedTuple

from domain.cardsets.effects import Damage, Discard, Draw, Effect, Heal
from domain.immunowars import effects
from domain.immunowars.cards import INFECTIONS, SPRUNG, Cards, ImmunoWarsAbility, ImmunoWarsCard
from domain.match.moves import UNNAMED

CHRONIC_TURNS = 4
_CEILING = 12  # more than a seat starts with: a larger figure adds nothing that the model has seen


class Worth(NamedTuple):
    harm: float = 0  # in HP, by its strongest ability
    price: float = 0  # of that ability
    direct_damage: float = 0
    healing: float = 0
    atp: float = 0  # that it gives, or takes from a rival
    cures: float = 0
    armour: float = 0
    income: float = 0
    vaccine_cover: float = 0  # the share of the set's infections that it stops, in tenths
    cards: float = 0  # that it draws, or makes a rival discard
    sale: float = 0
    bacteria_cured: float = 0  # the highest severity
    virus_cured: float = 0


def damage(listed: Iterable[Effect]) -> int:
    return min(_CEILING, sum(effect.amount for effect in listed if isinstance(effect, Damage)))


def worths(cards: Cards) -> dict[str, Worth]:
    """By card. `?` is the mean of the cards that can be held, but cures nothing for sure."""
    infections = {card.id: card.copies for card in cards.values() if card.type in INFECTIONS}
    table = {card.id: _worth(card, infections) for card in cards.values()}
    held = [table[card.id] for card in cards.values() if card.type not in SPRUNG for _ in range(card.copies)]
    mean = Worth(*(sum(column) / len(held) for column in zip(*held, strict=True)))
    return table | {UNNAMED: mean._replace(bacteria_cured=0, virus_cured=0)}


def total(cards: list[Worth]) -> Worth:
    if not cards:
        return Worth()
    *figures, bacteria, virus = zip(*cards, strict=True)
    return Worth._make([*map(sum, figures), max(bacteria), max(virus)])


def _harm(ability: ImmunoWarsAbility) -> float:
    turns = CHRONIC_TURNS if ability.chronic else ability.timers
    mild, heavy = (damage(ability.once(each)) + turns * damage(ability.each_turn(each)) for each in (False, True))
    return min(_CEILING, mild + (heavy - mild) * ability.heavy_up_to / 6)


def _worth(card: ImmunoWarsCard, infections: dict[str, int]) -> Worth:
    sale = min(card.sale_atp, _CEILING)
    if card.type in INFECTIONS:
        strongest = max(card.abilities, key=_harm)
        return Worth(_harm(strongest), min(strongest.atp, _CEILING), sale=sale)
    every = [*card.passive, *(e for each in card.abilities for e in (*each.effects, *each.own_effects, *each.per_turn))]

    def most(*kinds: type[Effect]) -> int:
        sizes = (getattr(each, "amount", 0) or getattr(each, "count", 1) for each in every if isinstance(each, kinds))
        return min(_CEILING, max(sizes, default=0))

    cures = [effect for effect in every if isinstance(effect, effects.Cure)]
    aimed = [each for number, each in enumerate(card.abilities) if card.aim(number) != "self"]
    stopped = sum(copies for infection, copies in infections.items() if card.stops(infection))
    return Worth(
        direct_damage=max(map(_harm, aimed), default=0) + most(effects.Prolong),
        healing=most(Heal) + most(effects.Shorten, effects.Cancel, effects.Redirect) / 2,
        atp=most(effects.GainAtp, effects.LoseAtp),
        cures=max(((cure.bacteria + cure.virus) / 6 for cure in cures), default=0),
        armour=min(card.armour, _CEILING),
        income=most(effects.AwakeningAtp),
        vaccine_cover=10 * stopped / max(1, sum(infections.values())),
        cards=most(Draw, Discard),
        sale=sale,
        bacteria_cured=max((cure.bacteria for cure in cures), default=0),
        virus_cured=max((cure.virus for cure in cures), default=0),
    )
