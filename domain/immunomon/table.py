from msgspec import Struct

from domain.immunomon.facts import Due, Phase
from domain.immunomon.fold import payable
from domain.immunomon.state import PATHOGENS, Cards, ImmunomonState, Unit, deck_of
from domain.match.moves import UNNAMED
from domain.match.viewer import Viewer


class ImmunomonUnit(Struct):
    """A card on the battlefield. Moves call it by `unit`."""

    unit: str
    card: str
    owner: int | None  # None for a pathogen; an enemy with an owner is a captured card
    tapped: bool
    attack: int
    hp: int
    full_hp: int
    infected: bool
    defender: str | None  # the card that will take this enemy's attack
    attacked: bool  # this turn, without tapping


class ImmunomonSeat(Struct):
    deck_name: str | None
    number: int | None
    hp: int
    full_hp: int
    defeated: bool
    hand: list[str]  # `?` for each card that the viewer may not see, or that nobody has named
    deck: int
    discards: list[str]
    to_shuffle: list[str]  # set aside, to go into the deck in the shuffle phase
    army: list[ImmunomonUnit]


class ImmunomonDue(Struct):
    """What must be settled before the phase goes on. For `effects`, `count` is how many more may be entered."""

    seat: int
    what: Due
    count: int
    card: str | None


class ImmunomonTable(Struct):
    turn: int
    active: int | None
    phase: Phase
    roll: int | None
    due: ImmunomonDue | None
    pathogen_numbers: list[int]
    pathogen_deck: int
    enemies: list[ImmunomonUnit]
    repelled: list[str]
    beaten: list[str]
    offensive_turn: int | None
    seats: list[ImmunomonSeat]


def table(cards: Cards, state: ImmunomonState, viewer: Viewer) -> ImmunomonTable:
    debt = state.debts[0] if state.debts and state.status == "playing" else None
    return ImmunomonTable(
        state.turn,
        state.active if state.turn else None,
        state.phase,
        state.roll,
        ImmunomonDue(debt.seat, debt.what, payable(state, debt), debt.card or None) if debt else None,
        state.pathogen_numbers(),
        state.piles[PATHOGENS].size,
        [_unit(cards, unit) for unit in state.enemies()],
        state.to_shuffle.get(PATHOGENS, [])[:],
        state.beaten[:],
        state.offensive_turn,
        [_seat(cards, state, seat, viewer) for seat in range(len(state.areas))],
    )


def _unit(cards: Cards, unit: Unit) -> ImmunomonUnit:
    full_hp, defender = cards[unit.card].hp, unit.defender or None
    return ImmunomonUnit(
        unit.name,
        unit.card,
        unit.owner,
        unit.tapped,
        unit.power,
        unit.hp,
        full_hp,
        unit.infected,
        defender,
        unit.attacked,
    )


def _seat(cards: Cards, state: ImmunomonState, seat: int, viewer: Viewer) -> ImmunomonSeat:
    area = state.areas[seat]
    shown = ImmunomonSeat(area.deck, area.number, area.hp, area.full_hp, not area.hp, [], 0, [], [], [])
    if area.deck is not None and seat not in state.left:
        shown.hand = area.hand[:] if viewer.sees(seat) else [UNNAMED] * len(area.hand)
        shown.deck = state.piles[deck_of(seat)].size
        shown.discards = area.discards[:]
        shown.to_shuffle = state.to_shuffle.get(deck_of(seat), [])[:]
        shown.army = [_unit(cards, unit) for unit in state.army(seat)]
    return shown
