"""Facts as a player reads them, and as parts of a score."""

from collections.abc import Iterable, Iterator, Sequence

from domain.domination import facts
from domain.domination.play import DominationPlay
from domain.domination.state import THE_DISCARD, THE_PACK, DominationState
from domain.match.facts import Drawn, Fact
from domain.match.narration import counted, listed
from domain.match.parts.wording import ScorePart, WordingPart
from domain.standard_cards import card_title


def phrase(fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case facts.RoundOpened():
            return f"Round {fact.round} began"
        case facts.Carried():
            return f"{names[fact.seat]} carried over {_titles(fact.cards)}"
        case facts.DrawBegan() if fact.via == THE_PACK:
            return f"{names[fact.seat]} chose the pack"
        case facts.DrawBegan():
            return f"{names[fact.seat]} used {card_title(fact.via)} for {counted(fact.count, 'more card')}"
        case facts.Stolen():
            took = f"take {_titles(fact.cards)} from {names[fact.target]}"
            return f"{names[fact.seat]} used {card_title(fact.via)} to {took}"
        case facts.PowerEnded():
            return _power_ended(fact, names[fact.seat])
        case facts.Kept() if fact.via == THE_DISCARD:
            return f"{names[fact.seat]} took {_titles(fact.cards)} from the middle"
        case facts.Kept():
            return f"{names[fact.seat]} kept {_titles(fact.cards)}"
        case facts.Discarded():
            return f"{names[fact.seat]} discarded {_titles(fact.cards)}{'' if fact.offered else ' out of the round'}"
        case facts.PileGivenUp():
            return f"{names[fact.seat]} gave up {_of_suit(len(fact.cards), fact.suit)}"
        case facts.Protected():
            return f", which protects {_of_suit(fact.count, fact.suit)}"
        case facts.PutUnderJack():
            return f", so the Jack on top protects {_of_suit(fact.count, fact.suit)}"
        case facts.SuitScored():
            return _suit_scored(fact, names)
        case Drawn() if fact.pile != THE_PACK:
            return f"{names[fact.seat]} set {card_title(fact.card)} aside"
        case facts.PowerGained() | facts.CarryEarned():
            return ""
    return None


def _titles(cards: Sequence[str]) -> str:
    return listed([card_title(card) for card in cards])


def _of_suit(count: int, suit: str) -> str:
    return counted(count, suit.removesuffix("s"))


def _power_ended(fact: facts.PowerEnded, name: str) -> str:
    card = card_title(fact.card)
    if fact.outcome == "used":
        return ""
    if fact.outcome == "declined":
        return f"{name} took no second card with {card}" if fact.gained else f"{name} declined the power of {card}"
    return f"{name} had nothing {'more ' if fact.gained else ''}to take with {card}"


def _suit_scored(fact: facts.SuitScored, names: Sequence[str]) -> str:
    leaders = listed([names[seat] for seat in fact.leaders])
    if len(fact.leaders) > 1:
        return f"{leaders} tied in {fact.suit}: {fact.points} points each"
    return f"{leaders} won {fact.suit}: {counted(fact.points, 'point')}" if leaders else f"Nobody held {fact.suit}"


def score_parts(fact: Fact) -> Iterator[ScorePart]:
    if isinstance(fact, facts.SuitScored):
        how = "the most" if len(fact.leaders) == 1 else "a tie for the most"
        for seat in fact.leaders:
            yield ScorePart(seat, fact.points, f"{how} {fact.suit}, with {counted(fact.counts[seat], 'card')}")


class DominationWording(DominationPlay, WordingPart[DominationState]):
    card_title = staticmethod(card_title)
    phrase = staticmethod(phrase)

    def score_parts(self, state: DominationState, fact: Fact) -> Iterable[ScorePart]:
        return score_parts(fact)
