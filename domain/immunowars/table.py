"""The table as one viewer may see it. A card that the viewer may not see is `?`."""

from typing import Literal, cast

from msgspec import Struct

from domain.immunowars.agenda import chance, decider
from domain.immunowars.awaited import ANSWERS, decision, wanted
from domain.immunowars.cards import Cards
from domain.immunowars.checks import consumables_blocked
from domain.immunowars.state import Condition, ImmunoWarsState, Phase
from domain.match.chance import DieRequest
from domain.match.moves import UNNAMED
from domain.match.viewer import Viewer

Decision = Literal[
    "opening_draw",
    "draw",
    "peek",
    "discard",
    "damage",
    "cure",
    "prolong",
    "shorten",
    "break_equipment",
    "vaccine",
    "offer",
    "manual",
    "respond",
]


class ImmunoWarsDeck(Struct):
    size: int
    top: str | None  # only for a viewer who has peeked at it
    peeked_by: list[int]


class ImmunoWarsEquipped(Struct):
    card: str
    armour: int  # 0 on an Immunocard


class ImmunoWarsVaccine(Struct):
    card: str
    face_up: bool


class ImmunoWarsInfection(Struct):
    infection: int  # seats that share a card show the same number
    card: str
    ability: int
    by: int
    timers: int | None  # None for chronic
    heavy: bool
    mutated: bool


class ImmunoWarsLasting(Struct):
    lasting: int  # seats that share a card show the same number
    card: str
    ability: int
    by: int
    timers: int | None  # None for chronic
    heavy: bool


class ImmunoWarsSeat(Struct):
    condition: Condition
    hp: int
    atp: int
    hand: list[str]
    equipped: list[ImmunoWarsEquipped]
    vaccines: list[ImmunoWarsVaccine]
    infections: list[ImmunoWarsInfection]
    consumables_blocked: bool
    lasting: list[ImmunoWarsLasting]  # its timers on cards that are no infections


class ImmunoWarsAwaited(Struct):
    decision: Decision
    seat: int  # who decides
    prompt: str  # what that seat must do, such as "divide 3 damage between armour and health"
    target: int  # whom it falls on
    card: str | None  # the card that caused it, or is on offer
    by: int | None
    amount: int  # damage to divide or answer, cards to draw or discard, timers, the price, or entries left


class ImmunoWarsTable(Struct, omit_defaults=True):
    phase: Phase
    turn: int
    active: int | None  # None during the opening
    actions_left: int
    mass_mutation: bool
    awaited: ImmunoWarsAwaited | None
    decks: list[ImmunoWarsDeck]
    discard_pile: list[str]  # bottom to top
    resolving: list[str]
    seats: list[ImmunoWarsSeat]
    rolling_for: str | None = None  # only while a roll for a card is awaited


def table(state: ImmunoWarsState, cards: Cards, viewer: Viewer) -> ImmunoWarsTable:
    pending = chance(state) if state.status == "playing" else None
    return ImmunoWarsTable(
        state.phase,
        state.turn,
        None if state.phase == "opening" else state.active,
        state.actions_left,
        state.mass_mutation,
        _awaited(state, cards),
        [
            ImmunoWarsDeck(deck.size, deck.top if any(map(viewer.sees, deck.peeked_by)) else None, deck.peeked_by[:])
            for deck in state.decks
        ],
        state.discards[:],
        state.resolving[:],
        [_seat(state, cards, seat, viewer.sees(seat)) for seat in range(len(state.boards))],
        state.agenda[-1].card or None if isinstance(pending, DieRequest) else None,
    )


def _awaited(state: ImmunoWarsState, cards: Cards) -> ImmunoWarsAwaited | None:
    if state.status != "playing" or not state.agenda:
        return None
    task = state.agenda[-1]
    asked = cast("Decision", decision(state, task))
    if asked not in ANSWERS:
        return None
    seat, amount = decider(state, cards, task), 0 if task.do == "expose" else task.amount
    return ImmunoWarsAwaited(asked, seat, wanted(state, task), task.seat, task.card or None, task.by, amount)


def _seat(state: ImmunoWarsState, cards: Cards, seat: int, seen: bool) -> ImmunoWarsSeat:
    board = state.boards[seat]
    if board.condition != "alive":
        return ImmunoWarsSeat(board.condition, 0, 0, [], [], [], [], False, [])
    infections = []
    for each in state.infections_on(seat):
        case = each.cases[seat]
        infections.append(
            ImmunoWarsInfection(each.number, each.card, each.ability, each.by, case.timers, case.heavy, each.mutated)
        )
    return ImmunoWarsSeat(
        board.condition,
        board.hp,
        board.atp,
        board.hand[:] if seen else [UNNAMED] * len(board.hand),
        [ImmunoWarsEquipped(worn.card, worn.armour) for worn in board.equipped],
        [ImmunoWarsVaccine(card, True) for card in board.face_up]
        + [ImmunoWarsVaccine(card if seen else UNNAMED, False) for card in board.face_down],
        infections,
        consumables_blocked(state, cards, seat),
        [
            ImmunoWarsLasting(
                each.number, each.card, each.ability, each.by, each.cases[seat].timers, each.cases[seat].heavy
            )
            for each in state.lasting_on(seat)
        ],
    )
