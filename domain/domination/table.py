from msgspec import Struct

from domain.domination.cards import Suit
from domain.domination.rounds import round_scores
from domain.domination.state import THE_PACK, Area, DominationState, Gain, Phase


class SuitPile(Struct):
    suit: Suit
    cards: list[str]  # bottom to top
    protected: int  # how many of them, from the bottom, a Jack protects


class DominationSeat(Struct):
    piles: list[SuitPile]
    round_score: int  # what the seat would score if the round ended now


class PendingPower(Struct):
    seat: int
    card: str
    compulsory: bool
    gained: int


class DominationTable(Struct):
    round: int
    phase: Phase
    pack: int
    discard: str | None
    gains: list[Gain]
    powers: list[PendingPower]
    out: list[str]
    seats: list[DominationSeat]


def table(state: DominationState) -> DominationTable:
    scores = round_scores(state.areas)
    return DominationTable(
        state.round,
        state.phase,
        state.piles[THE_PACK].size,
        state.discard,
        state.gains[:],
        [PendingPower(power.seat, power.card, power.dealt, power.gained) for power in state.powers],
        state.out[:],
        [DominationSeat(_piles(area), score) for area, score in zip(state.areas, scores, strict=True)],
    )


def _piles(area: Area) -> list[SuitPile]:
    return [SuitPile(suit, area.piles[suit][:], area.protected(suit)) for suit in area.suits()]
