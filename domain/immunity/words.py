"""Facts as a player reads them, and as parts of a score."""

from collections.abc import Iterable, Iterator, Sequence

from domain.immunity.facts import ImmunityGained, ImmunityLost, Played, RoundBegan, TurnEnded, Wasted
from domain.immunity.play import ImmunityPlay
from domain.immunity.state import WASTE_PENALTY, ImmunityState
from domain.match.facts import Drawn, Fact, Taken
from domain.match.parts.wording import ScorePart, WordingPart
from domain.standard_cards import JOKER, card_title

_ORDINALS = ("first", "second", "third", "fourth")


def phrase(fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case Played():
            card = card_title(fact.card) + (" from the waste" if fact.source == "waste" else "")
            if fact.card == JOKER:
                card += " sideways" if fact.sideways else " straight"
            whose = "their own" if fact.target == fact.seat else f"{names[fact.target]}'s"
            points = ": 1 point" if fact.points else ""
            return f"{names[fact.seat]} put {card} on {whose} {_ORDINALS[fact.camp]} camp{points}"
        case ImmunityGained():
            return f", and {names[fact.seat]} is now immune"
        case ImmunityLost():
            return f", and {names[fact.seat]} is no longer immune"
        case Wasted():
            return f"{names[fact.seat]} wasted {card_title(fact.card)}"
        case TurnEnded():
            return f"{names[fact.seat]} ended the turn"
        case Taken():
            return f"A joker left at the bottom of {names[fact.seat]}'s well went onto the waste"
        case RoundBegan():
            return f"Round {fact.round} began"
    return None


def score_parts(fact: Fact) -> Iterator[ScorePart]:
    if isinstance(fact, Played):
        if fact.source == "waste":
            yield ScorePart(fact.seat, WASTE_PENALTY, f"{card_title(fact.card)} left the waste")
        if fact.points:
            yield ScorePart(fact.seat, fact.points, f"{card_title(fact.card)} on a camp of seat {fact.target}")
    elif isinstance(fact, Wasted) or (isinstance(fact, Drawn | Taken) and fact.card == JOKER):
        yield ScorePart(fact.seat, -WASTE_PENALTY, f"{card_title(fact.card)} went onto the waste")


class ImmunityWording(ImmunityPlay, WordingPart[ImmunityState]):
    card_title = staticmethod(card_title)
    phrase = staticmethod(phrase)

    def score_parts(self, state: ImmunityState, fact: Fact) -> Iterable[ScorePart]:
        return score_parts(fact)
