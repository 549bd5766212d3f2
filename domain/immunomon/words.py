"""Facts as a player reads them."""

from collections.abc import Iterable, Sequence

from msgspec.structs import asdict

from domain.cardsets.description import unslugged
from domain.immunomon import facts
from domain.immunomon.card_words import describe, effect_title, word_for
from domain.immunomon.play import ImmunomonPlay
from domain.immunomon.state import PATHOGENS, Cards, ImmunomonState
from domain.match.chance import pile_owner
from domain.match.facts import Drawn, Fact, RoundScored, Shuffled, Taken
from domain.match.narration import counted, listed
from domain.match.option_words import options_in_words
from domain.match.parts.wording import ScorePart, WordingPart

_MAX_NAMED = 4


def title(cards: Cards, unit: str) -> str:
    card, mark, copy = unit.partition("#")
    return (cards[card].name if card in cards else card) + (f" #{copy}" if mark else "")


def _titles(cards: Cards, units: Sequence[str]) -> str:
    return listed([title(cards, unit) for unit in units]) if len(units) <= _MAX_NAMED else f"{len(units)} cards"


def phrase(cards: Cards, fact: Fact, names: Sequence[str]) -> str | None:
    said = _of_a_seat(cards, fact, names)
    return _of_the_battlefield(cards, fact, names) if said is None else said


def _of_a_seat(cards: Cards, fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case facts.DeckChosen():
            return f"{names[fact.seat]} chose the {fact.deck} deck"
        case facts.NumberPicked():
            return f"{names[fact.seat]} picked the number {fact.number}"
        case facts.HouseRulesAdopted():
            return f"The rules are now: {options_in_words(asdict(fact))}"
        case facts.PhaseBegan(phase="shuffle"):
            return "The main phase ended"
        case facts.PhaseBegan(phase="defence"):
            return "Defenders may step in"
        case facts.Owed(cause="roll"):
            return ", a pathogen number"
        case facts.Owed(cause="own_number"):
            return f"The roll was {names[fact.seat]}'s own number"
        case facts.Owed(what="discard"):
            return f"{names[fact.seat]} must discard {counted(fact.count, 'card')}"
        case facts.Owed(what="effects"):
            return f"{title(cards, fact.card)} is a manual card, so {names[fact.seat]} enters what it does"
        case RoundScored():
            return ""  # the game has no rounds to speak of
        case facts.PhaseBegan() | facts.Owed() | facts.ShuffleDue(cards=()) | Drawn(to="battlefield"):
            return ""
        case facts.Played():
            precursor = f" in place of {title(cards, fact.precursor)}" if fact.precursor else ""
            paid = f", paying {_titles(cards, fact.paid)}" if fact.paid else ""
            return f"{names[fact.seat]} played {title(cards, fact.card)}{precursor}{_on(cards, fact.target)}{paid}"
        case facts.Used():
            what = f"{unslugged(fact.ability)} of " if fact.ability else ""
            return f"{names[fact.seat]} used {what}{title(cards, fact.unit)}{_on(cards, fact.target)}"
        case facts.Discarded():
            return f"{names[fact.seat]} discarded {title(cards, fact.card)}"
        case Taken():
            return f"{names[fact.seat]} took {title(cards, fact.card)} from the deck"
        case facts.ShuffleDue():
            return f"{names[fact.seat]} set {_titles(cards, fact.cards)} aside to go back into the deck"
        case Shuffled():
            owner = pile_owner(fact.pile)
            whose = "The pathogen" if fact.pile == PATHOGENS or owner is None else f"{names[owner]}'s"
            return f"{whose} deck was shuffled"
        case facts.WentOnOffensive():
            return f"{names[fact.seat]} went on the offensive"
        case facts.Hurt():
            return f"{title(cards, fact.by)} took {fact.amount} HP from {names[fact.seat]}, leaving {fact.hp}"
        case facts.Healed():
            return f"{title(cards, fact.by)} gave {names[fact.seat]} {fact.amount} HP, making {fact.hp}"
        case facts.SeatDefeated():
            return f"{names[fact.seat]} is defeated"
        case facts.EffectEntered():
            details = ", ".join(str(part) for part in (fact.amount, word_for(cards, fact.trait)) if part)
            effect = effect_title(fact.effect) + (f" ({details})" if details else "")
            card = title(cards, fact.card)
            return f"{names[fact.seat]} entered by hand, for {card}: {effect}{_on(cards, fact.target)}"
        case facts.EffectsEnded():
            return f"{names[fact.seat]} entered nothing more for {title(cards, fact.card)}"
    return None


def _on(cards: Cards, target: str) -> str:
    return f" on {title(cards, target)}" if target else ""


def _of_the_battlefield(cards: Cards, fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case facts.Deployed():
            return "" if fact.tapped else ", and it is ready at once"
        case facts.PathogenEntered():
            return f"{title(cards, fact.unit)} came off the pathogen deck{'' if fact.tapped else ', ready to attack'}"
        case facts.Attacked():
            return f"{names[fact.seat]}'s {title(cards, fact.unit)} attacked {title(cards, fact.target)}"
        case facts.Defended():
            return f"{names[fact.seat]}'s {title(cards, fact.unit)} stepped in against {title(cards, fact.target)}"
        case facts.PathogenAttacked():
            return f"{title(cards, fact.unit)} attacked {title(cards, fact.target)}" if fact.target else ""
        case facts.Wounded():
            return f"{_titles(cards, fact.units)} took {fact.amount} damage from {title(cards, fact.by)}"
        case facts.Mended():
            return f"{title(cards, fact.unit)} recovered {fact.amount} HP"
        case facts.CardDefeated():
            return f"{title(cards, fact.unit)} was defeated"
        case facts.Strengthened():
            return f"{_titles(cards, fact.units)} gained {fact.amount} attack{'' if fact.lasting else ' for this turn'}"
        case facts.Tapped():
            return f"{_titles(cards, fact.units)} {'was' if len(fact.units) == 1 else 'were'} tapped"
        case facts.Untapped():
            return f"{title(cards, fact.unit)} was untapped"
        case facts.Repelled():
            return f"{title(cards, fact.unit)} was driven off the battlefield"
        case facts.NumberAdded():
            return f"{title(cards, fact.by)} made {fact.number} a pathogen number"
        case facts.NumberRemoved():
            return f"{title(cards, fact.by)} took back the pathogen number {fact.number}"
        case facts.Infected():
            return f"{title(cards, fact.by)} infected {names[fact.seat]}'s {title(cards, fact.unit)}"
        case facts.Captured():
            return f"{title(cards, fact.by)} captured {names[fact.seat]}'s {title(cards, fact.unit)}"
    return None


class ImmunomonWording(ImmunomonPlay, WordingPart[ImmunomonState]):
    describe_card = staticmethod(describe)

    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        return phrase(self.cards, fact, names)

    def card_title(self, card: str) -> str:
        return title(self.cards, card)

    def score_parts(self, state: ImmunomonState, fact: Fact) -> Iterable[ScorePart]:
        if not isinstance(fact, RoundScored):
            return ()
        return [ScorePart(seat, hp, "HP left at the end") for seat, hp in enumerate(fact.scores) if hp]
