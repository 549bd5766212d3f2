"""What every route that changes a game shares: its options, and its answer."""

from collections.abc import Awaitable
from typing import Any, Generic, TypeVar

from litestar import Response
from litestar.di import NamedDependency
from msgspec import Struct

from domain.match.facts import Fact
from domain.match.views import View, seen_facts
from service.access.callers import Caller
from service.games.commands.handler import CommandHandler, CommandOptions, CommandResult
from service.games.commands.runner import CommandRunner
from service.games.queries.chances import WinChances
from service.http.requests import RawHeaders, StrictRequest, read_idempotency_key, read_query
from service.shapes import Body

F = TypeVar("F")
V = TypeVar("V")
T = TypeVar("T")


class CommandQuery(Body):
    dry_run: bool = False


class Answer(Struct, Generic[F, V], omit_defaults=True):
    """`hash` is the receipt: keep it with `version`. A dry run has none.

    `view` is left out under `Prefer: return=minimal`. A proposal adds its number, and a replaced token the new one.
    A referee's dry run of an undo or a waiver adds `win_chances`. Voiding adds `notes` on copies that then count.
    """

    version: int
    hash: str | None
    facts: list[F]
    view: V | None = None
    proposal: int | None = None
    token: str | None = None
    win_chances: WinChances | None = None
    notes: list[str] = []


CommandAnswer = Answer[Fact, View]


class CommandRequest:
    """A handler that takes `command` gets `?dry_run`, `Idempotency-Key` and `Prefer: return=minimal` with it."""

    __slots__ = ("_headers", "_path", "_runner", "caller", "dry_run", "game_id")

    def __init__(
        self, runner: CommandRunner, caller: Caller, game_id: str, path: str, headers: RawHeaders, dry_run: bool = False
    ) -> None:
        self._runner, self._path, self._headers = runner, path, headers
        self.caller, self.game_id, self.dry_run = caller, game_id, dry_run

    def run(self, handler: CommandHandler, body: Any) -> Awaitable[CommandResult]:
        """`body` is what a retry with the same idempotency key must repeat."""
        key = None if self.dry_run else read_idempotency_key(self.caller, self._path, self._headers, body)
        minimal = b"return=minimal" in self._headers.get(b"prefer", b"").lower()
        return self._runner.run(self.caller, self.game_id, handler, CommandOptions(key, self.dry_run, not minimal))

    def receipt(self, result: CommandResult) -> str | None:
        return None if self.dry_run else result.hashes[-1].hex()

    def answer(self, result: CommandResult) -> CommandAnswer:
        event = result.events[-1]
        facts = seen_facts(result.game.match.rules, event.facts, result.viewer)
        return Answer(event.version, self.receipt(result), facts, result.view, win_chances=result.win_chances)

    def respond(self, answer: T, status: int = 201) -> Response[T]:
        return Response(answer, status_code=200 if self.dry_run else status)


async def provide_command(request: StrictRequest, commands: NamedDependency[CommandRunner]) -> CommandRequest:
    scope = request.scope
    dry_run = read_query(scope, CommandQuery).dry_run
    headers = dict(scope["headers"])
    return CommandRequest(commands, request.user, scope["path_params"]["id"], scope["path"], headers, dry_run)
