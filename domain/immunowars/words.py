"""Facts as a player reads them."""

from collections.abc import Iterable, Sequence

from domain.immunowars import facts
from domain.immunowars.agenda import DECK_NAMES
from domain.immunowars.card_words import describe
from domain.immunowars.cards import INFECTIONS, Cards
from domain.immunowars.play import ImmunoWarsPlay
from domain.immunowars.state import ImmunoWarsState
from domain.match.facts import Drawn, Fact, Rolled, RoundScored
from domain.match.moves import UNNAMED
from domain.match.narration import counted, listed
from domain.match.parts.wording import ScorePart, WordingPart

_ENTERED = {
    "damage": "takes {n} damage",
    "heal": "gains {n} HP",
    "draw": "draws {n}",
    "discard": "discards {n}",
    "gain_atp": "gains {n} ATP",
    "lose_atp": "loses {n} ATP",
    "cure": "is cured of an infection of severity {n} or less",
    "prolong": "has an infection prolonged by {n}",
    "shorten": "has an infection shortened by {n}",
    "break_equipment": "loses {n} Equipment",
    "peek": "peeks at a deck ({n}×)",
    "extra_actions": "gains extra actions ({n})",
}


def title(cards: Cards, card: str) -> str:
    return "a hidden card" if card == UNNAMED else cards[card].name


def phrase(cards: Cards, fact: Fact, names: Sequence[str]) -> str | None:
    if isinstance(fact, Drawn):
        return "" if fact.to == "peek" else None
    if isinstance(fact, Rolled):
        return None if fact.why == "opening" else ""  # the fact that follows tells the roll with its meaning
    if isinstance(fact, facts.Bookkeeping | facts.Equipped | RoundScored):  # the game has no rounds to speak of
        return ""
    who = names[fact.seat] if hasattr(fact, "seat") else ""
    card = title(cards, fact.card) if hasattr(fact, "card") else ""
    for topic in (_decks, _plays, _infections, _answers, _lasting, _health):
        said = topic(cards, fact, names, who, card)
        if said is not None:
            return said
    return None


def _decks(cards: Cards, fact: Fact, names: Sequence[str], who: str, card: str) -> str | None:
    match fact:
        case facts.Prepared():
            return f"Everyone has {fact.hp} HP and {fact.atp} ATP"
        case facts.DecksSplit():
            what = "The discard pile was reshuffled" if fact.reshuffle else "The cards were split"
            return f"{what} into decks of {fact.sizes[0]} and {fact.sizes[1]}"
        case facts.MassMutationBegan():
            return "Both decks ran out, so mass mutation began: new infections do 1 more damage a turn"
        case facts.OpeningTied():
            return f"{listed([names[seat] for seat in fact.seats])} must roll again"
        case facts.StarterChosen():
            return f"{who} starts"
        case facts.DeckChosen():
            return f"{who} chose the {DECK_NAMES[fact.deck]}"
        case facts.SetAside():
            return f"{who} set {card} aside"
        case facts.PutBack():
            return f"{who} shuffled {counted(fact.count, 'card')} back"
        case facts.Peeked():
            return f"{who} peeked at the {DECK_NAMES[fact.deck]}" + ("" if fact.card == UNNAMED else f" and saw {card}")
        case facts.TopDrawn():
            return f"{who} drew {card}"
        case facts.Unnamed():
            return f"{who} had reported {card}, but it has turned up elsewhere, so that card is unnamed again"
        case facts.Sprung():
            return f"{who} turned up the {'Trapcard' if fact.kind == 'trap' else 'Random Event'} {card}"
    return None


def _plays(cards: Cards, fact: Fact, names: Sequence[str], who: str, card: str) -> str | None:
    match fact:
        case facts.Awakened():
            return f": {fact.atp} more ATP and {counted(fact.actions, 'action')}"
        case facts.TurnEnded():
            return f"{who} ended the turn"
        case facts.Played(kind="vaccine"):
            return f"{who} equipped {'a vaccine' if fact.card == UNNAMED else card} face down"
        case facts.Played(ability=None):
            return f"{who} equipped {card}"
        case facts.Played() | facts.Activated():
            return _use(cards, fact, names)
        case facts.Discarded(why="chosen" | "forced"):
            return f"{who} {'discarded' if fact.why == 'chosen' else 'had to discard'} {card}"
        case facts.Discarded(why="broken"):
            return f"{who}'s {card} broke"
        case facts.Discarded():
            return ""
        case facts.Sold():
            buyer = "the discard pile" if fact.buyer is None else names[fact.buyer]
            return f"{who} sold {card} to {buyer} for {fact.price} ATP"
        case facts.Offered():
            return f"{who} offered {card} to {names[fact.target]} for {fact.price} ATP"
        case facts.OfferClosed(outcome="declined"):
            return f"{names[fact.target]} declined {who}'s offer of {card}"
        case facts.OfferClosed():
            return f"{who}'s offer of {card} lapsed"
        case facts.EffectEntered():
            result = _ENTERED[fact.effect].format(n=fact.amount)
            return f"{who} entered by hand, for {card}, that {names[fact.target]} {result}"
        case facts.EntryFinished():
            return f"{who} finished entering the result of {card} by hand"
    return None


def _use(cards: Cards, fact: facts.Played | facts.Activated, names: Sequence[str]) -> str:
    card = cards[fact.card]
    ability = card.abilities[fact.ability or 0].name
    what = card.name if ability == card.name else f"{card.name} ({ability})"
    price = f" for {fact.atp} ATP" if fact.atp else ""
    target = "" if fact.target is None else "themselves" if fact.target == fact.seat else names[fact.target]
    if card.type in INFECTIONS:
        return f"{names[fact.seat]} attacked {target} with {what}{price}"
    verb = "played" if isinstance(fact, facts.Played) else "activated"
    return f"{names[fact.seat]} {verb} {what}{target and ' on '}{target}{price}"


def _infections(cards: Cards, fact: Fact, names: Sequence[str], who: str, card: str) -> str | None:
    match fact:
        case facts.VaccineBlocked():
            return f"{who} showed {title(cards, fact.vaccine)}, which stopped {card}"
        case facts.Passed():
            return f"{who} showed no vaccine"
        case facts.Infected():
            how = "infected" if fact.cause == "attack" else "co-infected"
            return f"{who} is {how} with {card}: {_timers(fact.timers)}" + (", mutated" if fact.mutated else "")
        case facts.SymptomsRolled():
            outcome = "heavy" if fact.heavy else "mild"
            if fact.infection is None:
                return f"{who} rolled {_roll(fact)} for {card}: the {'low' if fact.heavy else 'high'} result"
            return f"{who} rolled {_roll(fact)} for {card}: {outcome} symptoms"
        case facts.CoInfectionRolled():
            outcome = "too low" if fact.caught else "safe"
            return f"{who} rolled {_roll(fact)} against {card} (biohazard {fact.biohazard}): {outcome}"
        case facts.CountedDown():
            return f"{who} suffered {card}: {_timers(fact.timers)}" + ("" if fact.timers is None else " left")
        case facts.TimersChanged():
            return f"{who} now has {_timers(fact.timers)} on {card}"
        case facts.Recovered():
            return f"{who} recovered from {card}"
        case facts.Cured():
            return f"{who} was cured of {card}"
    return None


def _answers(cards: Cards, fact: Fact, names: Sequence[str], who: str, card: str) -> str | None:
    match fact:
        case facts.NotAnswered():
            return f"{who} let {card} through"
        case facts.Cancelled():
            return f"{who} cancelled {card}"
        case facts.Redirected():
            return f"{who} redirected {card} to {names[fact.target]}"
    return None


def _lasting(cards: Cards, fact: Fact, names: Sequence[str], who: str, card: str) -> str | None:
    match fact:
        case facts.EffectBegan():
            return f"{who} is under the effect of {card}: {_timers(fact.timers)}"
        case facts.LeftOnTable():
            return ""
        case facts.EffectCountedDown():
            return f"{card} acted on {who}: {_timers(fact.timers)}" + ("" if fact.timers is None else " left")
        case facts.EffectEnded():
            return f"The effect of {card} on {who} {'ended' if fact.ended_by else 'wore off'}"
    return None


def _timers(timers: int | None) -> str:
    return "chronic" if timers is None else counted(timers, "timer")


def _roll(fact: facts.SymptomsRolled | facts.CoInfectionRolled) -> str:
    return f"{fact.roll}{fact.modifier:+}" if fact.modifier else str(fact.roll)


def _health(cards: Cards, fact: Fact, names: Sequence[str], who: str, card: str) -> str | None:
    match fact:
        case facts.Damaged():
            return f"{who} lost {fact.amount} HP and has {fact.hp}"
        case facts.ArmourDamaged():
            return f"{who}'s {title(cards, fact.equipment)} took {fact.amount} damage and has {fact.armour} armour"
        case facts.Healed():
            return f"{who} gained {fact.amount} HP and has {fact.hp}"
        case facts.AtpChanged():
            return f"{who} {'gained' if fact.amount > 0 else 'lost'} {abs(fact.amount)} ATP"
        case facts.ActionsGained():
            return f"{who} gained {counted(fact.amount, 'action')}"
        case facts.Died():
            return f"{who} died of {card}"
    return None


class ImmunoWarsWording(ImmunoWarsPlay, WordingPart[ImmunoWarsState]):
    describe_card = staticmethod(describe)

    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        return phrase(self.cards, fact, names)

    def card_title(self, card: str) -> str:
        return title(self.cards, card)

    def score_parts(self, state: ImmunoWarsState, fact: Fact) -> Iterable[ScorePart]:
        scores = fact.scores if isinstance(fact, RoundScored) else ()
        return [ScorePart(seat, hp, "HP left at the end") for seat, hp in enumerate(scores) if hp]
