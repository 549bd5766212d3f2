"""Calls, contracts and facts as a player reads them."""

from collections.abc import Sequence

from tablelog.game import Fact, HandShown, RoundScored, TurnBegan, counted, standard_cards
from tablelog_bridge import facts
from tablelog_bridge.auction import NO_TRUMP, Contract

STRAINS = {**standard_cards.SIGNS, NO_TRUMP: "NT"}
_NOT_BIDS = {"P": "passed", "X": "doubled", "XX": "redoubled"}


def bid_title(bid: str) -> str:
    return bid[0] + STRAINS[bid[1]]


def contract_title(contract: Contract) -> str:
    bid = f"{contract.level}{STRAINS[contract.strain]}"
    return f"{bid} {_NOT_BIDS[contract.doubled]}" if contract.doubled else bid


def phrase(fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case facts.Called():
            return f"{names[fact.seat]} {_NOT_BIDS.get(fact.call) or 'bid ' + bid_title(fact.call)}"
        case facts.PassedOut():
            return "The board was passed out"
        case facts.ContractReached():
            return f"The contract is {contract_title(fact.contract)} by {names[fact.declarer]}"
        case HandShown():
            return f"{names[fact.seat]} laid down dummy"
        case facts.TrickWon():
            return f"{names[fact.seat]} won trick {fact.trick}"
        case facts.Claimed():
            return f"{names[fact.seat]} claimed that declarer takes {counted(fact.tricks, 'trick')} in all"
        case facts.ClaimAnswered():
            return f"{names[fact.seat]} {'accepted' if fact.accepted else 'rejected'} the claim"
        case facts.PlayEnded():
            return f"{names[fact.declarer]} took {counted(fact.tricks, 'trick')} and {_outcome(fact.over)}"
        case RoundScored():
            return f"North and South score {fact.scores[0]}, and East and West {fact.scores[1]}"
        case TurnBegan() if fact.turn > 1:
            return ""
    return None


def _outcome(over: int) -> str:
    if over < 0:
        return f"went {-over} down"
    return "made the contract" + (f" with {counted(over, 'overtrick')}" if over else "")
