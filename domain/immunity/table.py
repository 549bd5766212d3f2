from msgspec import Struct

from domain.immunity.state import Camp, ImmunityState, well_of


class ImmunitySeat(Struct):
    camps: list[Camp]
    water: list[str]
    waste: list[str]  # bottom to top
    well: int
    immune: bool
    round_score: int  # what the seat would score if the round ended now


class ImmunityTable(Struct):
    round: int
    seats: list[ImmunitySeat]


def table(state: ImmunityState) -> ImmunityTable:
    seats = []
    for seat, area in enumerate(state.areas):
        well = state.piles.get(well_of(seat))
        size = len(well.instances) if well else 0
        seats.append(ImmunitySeat(area.camps[:], area.water[:], area.waste[:], size, area.immune, area.round_score))
    return ImmunityTable(state.round, seats)
