"""Moves, one at a time or as a batch."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, NewType, TypeVar

from msgspec import Meta

from domain import strict_json
from domain.match.commands import Version
from domain.match.decide import check_may_waive
from domain.match.events import codec_for
from domain.match.moves import Command, Move, SeatNumber
from domain.match.views import to_act
from domain.message import message
from domain.refusal import Refusal
from service import clock
from service.access.callers import Caller
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler, check_version
from service.games.commands.refusals import keep_refusal
from service.games.game import Game
from service.games.visibility import keeps_score, table_has_secrets
from service.problems import Problem, as_problem, bad_field, forbidden
from service.shapes import Body, ClientId, Instant, Reason
from service.store.database import Database

MAX_BATCH = 1_000
M = TypeVar("M")
# A move as it was sent. A body is read before its game is known, so `typed_move` checks it later.
PostedMove = NewType("PostedMove", dict[str, Any])


class MoveBody(Body, Generic[M], omit_defaults=True):
    """A seat's token implies `seat`. `client_id` and `played_at` are the client's own, and are kept with the event.

    `waiver` is the referee's reason for letting a play against the rules stand, at a real table.
    """

    move: M
    seat: SeatNumber | None = None
    expected_version: Version | None = None
    client_id: ClientId | None = None
    played_at: Instant | None = None
    waiver: Reason | None = None


class BatchBody(Body, Generic[M], omit_defaults=True):
    """`skip_stored` leaves out the moves whose `client_id` the game already has, so a grown queue can be sent again."""

    moves: Annotated[list[MoveBody[M]], Meta(min_length=1, max_length=MAX_BATCH)]
    expected_version: Version | None = None
    skip_stored: bool = False


def typed_move(game: Game, body: MoveBody[Any]) -> Move:
    move: Move = strict_json.convert({"move": body.move}, codec_for(type(game.match.rules)).posted).move
    return move


def acting_seat(caller: Caller, game: Game, asked: int | None) -> int | None:
    """The seat that the caller acts for. None leaves a scorekeeper's to the seat that the game waits for."""
    if caller.seat is not None:
        if asked is not None and asked != caller.seat:
            raise forbidden(message("This token is for {own:seat}, not {seat}.", own=caller.seat, seat=asked))
        return caller.seat
    if keeps_score(caller, game.match):
        return asked
    if caller.role == "spectator":
        raise forbidden("A spectator cannot act for a seat.")
    if caller.role == "referee":
        raise forbidden("The referee acts for a seat only in a game that is played at a real table.")
    if asked is None:
        raise bad_field("seat", "a key must say which seat it acts for")
    return asked


def shown_from(caller: Caller, seat: int | None) -> int | None:
    """A scorekeeper is shown the seat that is to act next; everyone else the seat that they acted for."""
    return None if caller.role == "referee" else seat


def written_time(body: MoveBody[Any]) -> str | None:
    return as_logged(body.played_at)


def as_logged(played_at: Instant | None) -> str | None:
    try:
        return clock.written(played_at) if played_at else None
    except OverflowError:
        raise bad_field("played_at", "the year is out of range") from None


def add_move(draft: Draft, actor: str, seat: int | None, command: Command, body: MoveBody[Any]) -> None:
    if seat is None:
        seat = next(iter(to_act(draft.match)), 0)
    texts = {"client_id": body.client_id} if body.client_id else {}
    if body.waiver:
        texts["reason"] = body.waiver
    draft.add(seat, command, actor, texts, written_time(body), waiver=bool(body.waiver))


class MakeMove(CommandHandler):
    __slots__ = ("body", "move", "seat")

    def __init__(self, body: MoveBody[Any]) -> None:
        self.body = body

    @property
    def expected_version(self) -> int | None:
        return self.body.expected_version

    def authorize(self, caller: Caller, game: Game) -> int | None:
        if self.body.waiver:
            caller.require_referee("waive a rule")
            check_may_waive(game.match)
        self.seat = acting_seat(caller, game, self.body.seat)
        self.move = typed_move(game, self.body)
        return shown_from(caller, self.seat)

    def write(self, caller: Caller, draft: Draft) -> None:
        add_move(draft, caller.actor, self.seat, self.move, self.body)

    def seats_tried(self, game: Game) -> Sequence[int]:
        seats = to_act(game.match)[:1] if self.seat is None else [self.seat]
        return [seat for seat in seats if seat < len(game.players)]

    async def refused(self, database: Database, caller: Caller, game: Game, problem: Problem) -> None:
        await keep_refusal(database, caller, game, self.seat, self.move, problem)


class MakeMoves(CommandHandler):
    """All or none."""

    def __init__(self, body: BatchBody[Any]) -> None:
        self.body = body
        self.moves: Sequence[MakeMove] = [MakeMove(each) for each in body.moves]
        self.decisions = len(self.moves)
        self.skipped: dict[int, int] = {}  # by index, the versions of the moves that are stored already

    @property
    def expected_version(self) -> int | None:
        return self.body.expected_version

    def authorize(self, caller: Caller, game: Game) -> int | None:
        seats = set()
        for index, each in enumerate(self.moves):
            try:
                seats.add(each.authorize(caller, game))
            except (Problem, strict_json.Malformed) as error:
                raise as_problem(error, index=index) from None
        return seats.pop() if len(seats) == 1 else None

    def write(self, caller: Caller, draft: Draft) -> None:
        draft.isolate()
        for index, each in enumerate(self.moves):
            if index in self.skipped:
                continue
            try:
                if draft.events:
                    _check_not_looking_ahead(caller, draft)
                check_version(draft.match.version, each.expected_version)
                each.write(caller, draft)
            except (Refusal, Problem) as error:
                raise as_problem(error, index=index) from None
            if draft.dry_run and stops_dry_run(draft):
                return

    def seats_tried(self, game: Game) -> Sequence[int]:
        if any(each.seat is None for each in self.moves[1:]):
            return range(len(game.players))  # the turn may have passed to anyone
        return sorted({seat for each in self.moves for seat in each.seats_tried(game)})

    async def refused(self, database: Database, caller: Caller, game: Game, problem: Problem) -> None:
        await self.moves[problem.extra.get("index", 0)].refused(database, caller, game, problem)


def _check_not_looking_ahead(caller: Caller, draft: Draft) -> None:
    """A batch that is refused stores nothing, so a seat could use one to try out what it has not yet seen."""
    if caller.role == "seat" and draft.match.reached_hidden and table_has_secrets(draft.match):
        raise Refusal(
            "batch_past_chance",
            "The move before this one draws, rolls or meets a hidden card, so it must be the last of a seat's batch.",
        )


def stops_dry_run(draft: Draft) -> bool:
    """Whether later moves depend on what the dry run has left out: the server's deal, or a hidden card."""
    match = draft.match
    undealt = match.rules.setup.dealing == "server" and not match.over and match.rules.chance(match.state) is not None
    return undealt or match.reached_hidden
