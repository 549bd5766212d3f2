"""How every command on a game runs: decide, append, answer; and on a conflict reload and decide again."""

from collections.abc import Sequence

from msgspec import Struct

from domain.match.events import Event
from domain.match.match import Match, replay
from domain.match.refusal import Refusal
from domain.match.viewer import Viewer
from domain.match.views import View, view
from service.access.callers import Caller
from service.app.runtime import Runtime
from service.games.cache.games import Slot
from service.games.commands.draft import Draft
from service.games.game import Game
from service.games.visibility import log_table_look, table_viewer
from service.problems import EXPLAINED, Problem, after_commit, as_problem
from service.store.idempotency import IdempotencyKey

MAX_ATTEMPTS = 12


class CommandOptions(Struct, gc=False):
    """What a caller can ask of any command."""

    request: IdempotencyKey | None = None
    dry_run: bool = False
    with_view: bool = True


class CommandHandler:
    """One command. Its methods can run more than once, each time on a fresher game."""

    __slots__ = ()
    needs_history = False
    prepares = False

    @property
    def expected_version(self) -> int | None:
        return None

    def authorize(self, caller: Caller, game: Game) -> int | None:
        """Refuse a caller who may not give it. Return the seat that the answer is shown from, if any."""
        raise NotImplementedError

    def seats_tried(self, game: Game) -> Sequence[int]:
        """The seats whose moves it tries. Whether a move is refused can tell what is in their hands."""
        return ()

    async def prepare(self, runtime: Runtime, game: Game) -> None:
        """If `prepares` is set: read whatever else `write` needs."""

    def write(self, caller: Caller, draft: Draft) -> None:
        raise NotImplementedError

    async def refused(self, runtime: Runtime, caller: Caller, game: Game, problem: Problem) -> None:
        """The rules or the expected version have refused it, for good."""


class CommandResult(Struct):
    game: Game
    events: Sequence[Event]
    hashes: Sequence[bytes]
    viewer: Viewer
    view: View | None


async def run(
    runtime: Runtime, caller: Caller, game_id: str, intent: CommandHandler, terms: CommandOptions
) -> CommandResult:
    async with runtime.games.slot(game_id) as slot:
        # A command that commits has proved the cache fresh. A refusal or a dry run has to ask.
        game = None if terms.dry_run else slot.game
        for _ in range(MAX_ATTEMPTS):
            fresh = game is None
            if game is None:
                game = await runtime.games.refresh(slot)
            try:
                game.admit(caller)
                seat = intent.authorize(caller, game)
            except EXPLAINED:
                if fresh:
                    raise
                game = None
                continue
            if game.match.rules.setup.bots:
                runtime.wake_bots(game_id)
            try:
                draft = await _draft(runtime, caller, slot, game, intent, terms.dry_run)
            except EXPLAINED as error:
                if fresh:
                    return await _refuse(runtime, caller, game, intent, terms, seat, as_problem(error))
                game = None
                continue
            if terms.dry_run or await _store(runtime, slot, draft, terms.request):
                reasons = draft.reasons() if terms.dry_run else game.reasons
                # A dry run that stopped at a hidden card is in mid-move, so it shows the table as it was.
                shown = game.match if terms.dry_run and draft.match.reached_hidden else draft.match
                done = _done(caller, game, shown, draft.events, draft.hashes, reasons, seat, terms)
                if draft.match.rules.hidden_cards:
                    with after_commit():
                        await _log_look(runtime, caller, draft.match, done)
                    if terms.dry_run:
                        await _log_trial(runtime, caller, game, intent)
                return done
            game = await runtime.games.refresh(slot)
            if earlier := await first_answer(runtime, caller, game, terms, seat):
                return earlier
    raise Problem(429, "game_busy", "Other servers kept changing this game first. Nothing was stored.")


def check_version(version: int, expected: int | None) -> None:
    if expected is not None and expected != version:
        raise Problem(409, "version_conflict", f"The game is at version {version}, not {expected}.", version=version)


async def _draft(
    runtime: Runtime, caller: Caller, slot: Slot, game: Game, intent: CommandHandler, dry_run: bool
) -> Draft:
    version = game.match.version
    check_version(version, intent.expected_version)
    history: Sequence[Event] = ()
    if intent.needs_history:
        history = await runtime.games.history(game.id, game.match.rules, version)
    if intent.prepares:
        await intent.prepare(runtime, game)
    draft = Draft(game, history, dry_run=dry_run)
    try:
        intent.write(caller, draft)
    except (Refusal, Problem):
        raise
    except BaseException:
        slot.game = None  # it may be half changed
        raise
    return draft


async def _store(runtime: Runtime, slot: Slot, draft: Draft, request: IdempotencyKey | None) -> bool:
    slot.game = None  # it is ahead of the log until the commit, whose outcome may never be known
    append = draft.to_append(request)
    if not await runtime.appender.append(append):
        return False
    draft.settle()
    if append.side_writes is None or append.side_writes.erasure is None:
        slot.game = draft.game
    runtime.notifier.announce(append.game)
    for event in draft.events:
        if event.type == "move":
            runtime.counters.moves[draft.match.rules.name] += 1
    return True


async def _refuse(
    runtime: Runtime,
    caller: Caller,
    game: Game,
    intent: CommandHandler,
    terms: CommandOptions,
    seat: int | None,
    problem: Problem,
) -> CommandResult:
    """Unless this is the retry of a command that was accepted."""
    if earlier := await first_answer(runtime, caller, game, terms, seat):
        return earlier
    await _log_trial(runtime, caller, game, intent)
    if not terms.dry_run and problem.status in (409, 422):
        await intent.refused(runtime, caller, game, problem)
    raise problem


async def first_answer(
    runtime: Runtime, caller: Caller, game: Game, terms: CommandOptions, seat: int | None
) -> CommandResult | None:
    """The answer that this idempotency key has had, rebuilt from the log."""
    if terms.request is None:
        return None
    stored = await runtime.database.rows("log/request", {"game": game.id, "request": terms.request.digest})
    if not stored:
        return None
    terms.request.check_same_body(stored[0][0])
    history = await runtime.games.history(game.id, game.match.rules, stored[-1][1])
    match = replay(game.match.rules, history)
    reasons = await runtime.games.reasons(game.id, match.proceedings.proposals)
    hashes = [event_hash for _, _, event_hash in stored]
    done = _done(caller, game, match, history[-len(stored) :], hashes, reasons, seat, terms)
    await _log_look(runtime, caller, match, done)
    return done


def _done(
    caller: Caller,
    game: Game,
    match: Match,
    events: Sequence[Event],
    hashes: Sequence[bytes],
    reasons: dict[int, str],
    seat: int | None,
    terms: CommandOptions,
) -> CommandResult:
    # A dry run of the last move, or of resigning, must not turn the cards over.
    over = match.over and (not terms.dry_run or game.match.over)
    viewer = table_viewer(caller, match, seat, over=over)
    return CommandResult(
        game, events, hashes, viewer, view(match, viewer, game.players, reasons) if terms.with_view else None
    )


async def _log_look(runtime: Runtime, caller: Caller, match: Match, done: CommandResult) -> None:
    await log_table_look(runtime.database, caller, match, [done.viewer.seat], over=done.viewer.everything)


async def _log_trial(runtime: Runtime, caller: Caller, game: Game, intent: CommandHandler) -> None:
    await log_table_look(runtime.database, caller, game.match, intent.seats_tried(game), over=game.match.over)
