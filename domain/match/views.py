"""A game and its events as one viewer may see them. Views are built from an allow-list."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSetPin
from domain.match.chance import CardRequest, ChanceRequest, pile_name
from domain.match.commands import Dealing, Motion
from domain.match.events import Event
from domain.match.facts import Drawn, Fact
from domain.match.match import Match, Status
from domain.match.moves import UNNAMED, Move, Reveal
from domain.match.play import pending_chance, reports
from domain.match.results import ResultView, result_view
from domain.match.rules import Rules
from domain.match.state import Ended
from domain.match.viewer import Viewer

M = TypeVar("M")
T = TypeVar("T")


class Player(Struct, frozen=True):
    """`id` is the app's own. An erased player has none, and a stand-in for a name."""

    id: str | None
    name: str
    bot: str | None = None


class CardChance(Struct, tag_field="kind", tag="card"):
    pile: str
    seat: int
    at_least: int
    hidden: bool  # so it may be reported as `?`


class DieChance(Struct, tag_field="kind", tag="die"):
    sides: int
    seat: int
    why: str


class ProposalView(Struct):
    id: int
    seat: int | None
    motion: Motion
    reason: str | None
    accepted: list[int]
    waiting: list[int]


class ViewOf(Struct, Generic[M, T]):
    id: str
    game: str
    version: int
    status: Status
    dealing: Dealing
    options: dict[str, Any]
    card_set: CardSetPin | None
    commitment: str
    players: Sequence[Player]
    seat: int | None  # whose hidden cards and legal moves these are
    left: list[int]
    to_act: list[int]
    chance: CardChance | DieChance | None
    legal_moves: list[M]
    proposals: list[ProposalView]
    scores: list[int]
    round_scores: list[tuple[int, ...]]
    winners: tuple[int, ...]
    table: T
    ended: Ended | None
    voided: bool
    rules_version: int
    turn_s: int | None
    deadline: str | None  # for the seats in `to_act`, while the clock runs
    result: ResultView | None  # if the game is known only by its result


View = ViewOf[Move, Struct]


def to_act(match: Match) -> list[int]:
    return match.awaited()


def legal_moves(match: Match, seat: int | None) -> list[Move]:
    if seat is None or match.status != "playing" or seat in match.state.left:
        return []
    request = match.rules.chance(match.state)
    if request is None:
        return match.rules.legal_moves(match.state, seat)
    reporting = request.seat == seat and match.rules.setup.dealing == "table"
    return reports(match.rules, match.state, request) if reporting else []


def view(match: Match, viewer: Viewer, players: Sequence[Player], reasons: Mapping[int, str]) -> View:
    """`reasons` holds the texts of the open proposals."""
    rules, state, setup = match.rules, match.state, match.rules.setup
    return ViewOf(
        setup.id,
        setup.game,
        match.version,
        match.status,
        setup.dealing,
        rules.options_now(state),
        setup.card_set,
        match.proceedings.commitments[-1] if match.proceedings.commitments else setup.commitment,
        players,
        viewer.seat,
        state.left.copy(),
        to_act(match),
        _chance(pending_chance(rules, state)),
        legal_moves(match, viewer.seat),
        [
            ProposalView(number, each.seat, each.motion, reasons.get(number), [*each.accepted], [*each.waiting])
            for number, each in match.proceedings.proposals.items()
        ],
        state.totals(setup.seats),
        state.round_scores.copy(),
        state.winners,
        rules.table(state, viewer),
        state.ended,
        state.voided,
        setup.rules_version,
        setup.turn_s,
        match.deadline,
        result_view(rules, state) if state.entered_result else None,
    )


def _chance(request: ChanceRequest | None) -> CardChance | DieChance | None:
    if request is None:
        return None
    if isinstance(request, CardRequest):
        return CardChance(request.label or pile_name(request.pile), request.seat, request.at_least, request.secret)
    return DieChance(request.sides, request.seat, request.why)


def seen_facts(rules: Rules[Any], facts: list[Fact], viewer: Viewer) -> list[Fact]:
    if viewer.everything or not rules.hidden_cards:
        return facts
    return [seen for fact in facts if (seen := fact.seen_by(viewer)) is not None]


def seen_event(rules: Rules[Any], event: Event, viewer: Viewer) -> Event:
    """The event with all that the viewer may not know taken out. It equals `event` if that is nothing."""
    if viewer.everything or not rules.hidden_cards:
        return event
    move = event.move
    if isinstance(move, Move) and event.seat != viewer.seat:
        if isinstance(move, Reveal):
            draws = (fact for fact in event.facts if isinstance(fact, Drawn))
            move = Reveal(tuple(UNNAMED if draw.secret else draw.card for draw in draws))
        else:
            move = rules.public_move(move, event.facts)
    return replace(event, move=move, facts=seen_facts(rules, event.facts, viewer))
