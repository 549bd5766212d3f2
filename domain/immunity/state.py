from typing import Literal

from msgspec import Struct

from domain.immunity.facts import Played, RoundBegan, TurnEnded, Wasted
from domain.match.facts import Drawn, Fact, SeatLeft, Taken, TurnBegan
from domain.match.state import State
from domain.standard_cards import JOKER, PACK

CAMPS = 4
WATER = 4
WASTE_PENALTY = 2


class Camp(Struct, frozen=True, gc=False):
    top: str
    sideways: bool


class Area(Struct):
    """One seat's cards."""

    camps: list[Camp] = []
    water: list[str] = []
    waste: list[str] = []
    covered: list[str] = []  # the cards beneath the camps' tops
    immune: bool = False
    round_score: int = 0

    def cards(self) -> list[str]:
        return [camp.top for camp in self.camps] + self.covered + self.water + self.waste


class ImmunityState(State, kw_only=True):
    areas: list[Area]
    round: int = 0
    # `refill` is the time between a turn's end and the next one's start.
    phase: Literal["deal", "turn", "refill"] = "deal"
    on_camps: int = 0  # how many water cards went on camps this turn
    out: list[str] = []  # the cards that left play with a seat


def well_of(seat: int) -> str:
    return f"well/{seat}"


def evolve(state: ImmunityState, fact: Fact) -> None:
    if isinstance(fact, Played):
        _played(state, fact)
    elif isinstance(fact, Drawn | Taken):
        _turned_up(state.areas[fact.seat], fact.card, fact.to)
    elif isinstance(fact, Wasted):
        state.areas[fact.seat].water.remove(fact.card)
        _waste(state.areas[fact.seat], fact.card)
    elif isinstance(fact, TurnEnded):
        state.phase = "refill"
    elif isinstance(fact, TurnBegan):
        state.phase, state.on_camps = "turn", 0
    elif isinstance(fact, RoundBegan):
        state.round, state.phase = fact.round, "deal"
        state.areas = [Area() for _ in state.areas]
        state.out = list(PACK * len(state.left))
    elif isinstance(fact, SeatLeft):
        state.out += state.areas[fact.seat].cards() + state.piles.pop(well_of(fact.seat)).cards()
        state.areas[fact.seat] = Area(round_score=state.areas[fact.seat].round_score)
        if state.phase == "turn" and state.active == fact.seat:
            state.phase = "refill"


def _played(state: ImmunityState, fact: Played) -> None:
    mover, owner = state.areas[fact.seat], state.areas[fact.target]
    if fact.source == "water":
        mover.water.remove(fact.card)
        state.on_camps += 1
    else:
        mover.waste.pop()
        mover.round_score += WASTE_PENALTY
    mover.round_score += fact.points
    camps = owner.camps
    owner.covered.append(camps[fact.camp].top)
    camps[fact.camp] = Camp(fact.card, fact.sideways)
    owner.immune = camps[0].sideways and camps[1].sideways and camps[2].sideways and camps[3].sideways


def _turned_up(area: Area, card: str, to: str) -> None:
    if card == JOKER:
        _waste(area, card)
    elif to == "camp":
        area.camps.append(Camp(card, False))
    else:
        area.water.append(card)


def _waste(area: Area, card: str) -> None:
    area.waste.append(card)
    area.round_score -= WASTE_PENALTY
