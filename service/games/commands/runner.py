"""How every command on a game runs: decide, append, answer; and on a conflict reload and decide again."""

from collections.abc import Sequence
from typing import Any, NoReturn

from msgspec import Struct

from domain.match.events import Event, codec_for
from domain.match.match import Match, replay
from domain.match.rules import Rules
from domain.match.views import view
from domain.refusal import Refusal
from service.access.callers import Caller
from service.games.cache.games import RELOADS_AFTER_CONFLICT, GameCache, Slot, history_of
from service.games.cache.history import DECISION_WORK, INLINE_WORK, PackedEvents
from service.games.cache.notifier import StreamNotifier
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandHandler, CommandOptions, CommandResult, check_version
from service.games.feed.wording import RecentEvents
from service.games.game import Game
from service.games.queries.chances import weigh_dispute
from service.games.visibility import is_look, log_table_look, table_viewer
from service.observe.counters import Counters
from service.problems import EXPLAINED, Problem, after_commit, as_problem
from service.store.appender import Appender
from service.store.database import Database
from service.store.idempotency import IdempotencyKey
from service.store.standby import confirmed

MAX_ATTEMPTS = 12


class _Call(Struct, gc=False):
    caller: Caller
    handler: CommandHandler
    options: CommandOptions
    seat: int | None = None  # that the answer is shown from, once the caller is authorized


class CommandRunner:
    def __init__(
        self,
        database: Database,
        games: GameCache,
        appender: Appender,
        notifier: StreamNotifier,
        recent: RecentEvents,
        counters: Counters,
    ) -> None:
        self._database, self._games, self._appender = database, games, appender
        self._notifier, self._recent, self._counters = notifier, recent, counters

    async def run(
        self, caller: Caller, game_id: str, handler: CommandHandler, options: CommandOptions
    ) -> CommandResult:
        call = _Call(caller, handler, options)
        async with self._games.slot(game_id) as slot:
            draft = await self._draft_on_cached_game(call, slot)
            game = draft.game if draft else await self._games.refresh(slot, caller)
            for _ in range(MAX_ATTEMPTS):
                if draft is None:
                    self._authorize(call, game)
                    try:
                        draft = await self._draft(call, slot, game)
                    except EXPLAINED as error:
                        return await self._earlier_result(call, game) or await self._refuse(
                            call, game, as_problem(error)
                        )
                if options.dry_run:
                    return await self._answer_dry_run(call, draft)
                if not draft.hashes:  # all of it was stored before
                    await self._database.confirm()
                    return await self._earlier_result(call, game) or await self._answer(call, draft)
                if await self._store(slot, draft, options.key):
                    return await self._answer(call, draft)
                # Another server wrote first, perhaps this very command.
                draft, game = None, await self._games.refresh(slot)
                game.contested = RELOADS_AFTER_CONFLICT
                if earlier := await self._earlier_result(call, game):
                    return earlier
        raise Problem(429, "game_busy", "Other servers kept changing this game first. Nothing was stored.")

    async def _draft_on_cached_game(self, call: _Call, slot: Slot) -> Draft | None:
        """A commit proves that the cached game was up to date. Any other outcome has to ask the database first."""
        game = slot.game
        if game is None or call.options.dry_run or _seems_stale(game, call.handler.expected_version):
            return None
        try:
            self._authorize(call, game)
            draft = await self._draft(call, slot, game)
        except EXPLAINED:
            return None
        return draft if draft.hashes else None

    def _authorize(self, call: _Call, game: Game) -> None:
        game.check_access(call.caller)
        call.seat = call.handler.authorize(call.caller, game)
        if game.match.rules.setup.bots:
            self._games.wake_bots(game.id)

    async def _answer(self, call: _Call, draft: Draft) -> CommandResult:
        caller, game, match = call.caller, draft.game, draft.match
        result = _result(caller, game, match, draft.events, draft.hashes, game.reasons, call.seat, call.options)
        result.report = draft.report
        if is_look(caller, match, result.viewer):
            with after_commit():
                await self._log_look(caller, match, result)
        return result

    async def _answer_dry_run(self, call: _Call, draft: Draft) -> CommandResult:
        caller, game, match = call.caller, draft.game, draft.match
        # A dry run that stopped at a hidden card is in mid-move, so it shows the table as it was.
        shown = game.match if match.reached_hidden else match
        result = _result(caller, game, shown, draft.events, draft.hashes, draft.reasons(), call.seat, call.options)
        result.report = draft.report
        if caller.is_referee and draft.is_dispute:
            after = None if draft.dry_run and match.reached_hidden else match
            result.win_chances = await weigh_dispute(self._database, caller, game.match, after)
        await self._log_look(caller, match, result)
        await self._log_trial(call, game)
        confirmed.set(True)  # it promises nothing
        return result

    async def _earlier_result(self, call: _Call, game: Game) -> CommandResult | None:
        return await self.first_result(call.caller, game, call.options, call.seat, call.handler)

    async def first_result(
        self,
        caller: Caller,
        game: Game,
        options: CommandOptions,
        seat: int | None,
        handler: CommandHandler | None = None,
    ) -> CommandResult | None:
        """The result that this idempotency key has had, rebuilt from the log."""
        if options.key is None:
            return None
        stored = await self._database.grouped.rows("log/request", {"game": game.id, "request": options.key.digest})
        if not stored:
            return None
        [(fingerprint, version, hashes)] = stored
        options.key.check_same_body(fingerprint)
        await self._database.confirm()  # here, since a plain move passes no middleware
        reporter = handler if handler and handler.needs_history else None
        match, events, report = await self._games.histories.run(
            history_of(game, version), _rebuild_answer, len(hashes), reporter
        )
        reasons = await self._games.reasons(game.id, match.proceedings.proposals)
        result = _result(caller, game, match, events, hashes, reasons, seat, options)
        result.report = report
        await self._log_look(caller, match, result)
        return result

    async def _draft(self, call: _Call, slot: Slot, game: Game) -> Draft:
        caller, handler, dry_run = call.caller, call.handler, call.options.dry_run
        version = game.match.version
        check_version(version, handler.expected_version)
        if handler.prepares:
            await handler.prepare(self._database, game)
        history: Sequence[Event] = ()
        if handler.needs_history or handler.decisions > 1:
            needed, deciding = (
                history_of(game, version if handler.needs_history else 0),
                handler.decisions * DECISION_WORK,
            )
            if needed.version + deciding > INLINE_WORK:
                draft = await self._games.histories.run(
                    needed, _write_in_worker, caller, game, handler, dry_run, extra_work=deciding
                )
                draft.game = game
                return draft
            history = await self._games.histories.read(needed)
        try:
            return _write(history, caller, game, handler, dry_run)
        except (Refusal, Problem):
            raise
        except BaseException:
            slot.game = None  # it may be half changed
            raise

    async def _store(self, slot: Slot, draft: Draft, key: IdempotencyKey | None) -> bool:
        slot.game = None  # it is ahead of the log until the commit, whose outcome may never be known
        append = draft.to_append(key)
        if not await self._appender.append(append):
            return False
        confirmed.set(True)
        draft.mark_stored()
        if draft.erases:
            self._recent.clear()
        else:
            slot.game = draft.game
            if draft.awaited:
                self._recent.add(draft.game, draft.bodies, draft.hashes, draft.awaited)
        self._notifier.announce(append.game, draft.match.version)
        if draft.moves:
            self._counters.moves[draft.match.rules.name] += draft.moves
        return True

    async def _refuse(self, call: _Call, game: Game, problem: Problem) -> NoReturn:
        await self._log_trial(call, game)
        if not call.options.dry_run and problem.status in (409, 422):
            await call.handler.refused(self._database, call.caller, game, problem)
        raise problem

    async def _log_look(self, caller: Caller, match: Match, result: CommandResult) -> None:
        await log_table_look(self._database, caller, match, [result.viewer.seat], over=result.viewer.everything)

    async def _log_trial(self, call: _Call, game: Game) -> None:
        seats = call.handler.seats_tried(game)
        await log_table_look(self._database, call.caller, game.match, seats, over=game.match.over)


def _seems_stale(game: Game, expected_version: int | None) -> bool:
    """Asking first costs less than deciding, losing the commit, and loading the game afresh."""
    return game.contested > 0 if expected_version is None else expected_version != game.match.version


def _write(history: Sequence[Event], caller: Caller, game: Game, handler: CommandHandler, dry_run: bool) -> Draft:
    draft = Draft(game, history, dry_run=dry_run)
    handler.write(caller, draft)
    if history:
        draft.report = handler.report(game.match.rules, history, draft.events)
    return draft


def _write_in_worker(
    rules: Rules[Any], history: Sequence[Event], caller: Caller, game: Game, handler: CommandHandler, dry_run: bool
) -> Draft:
    draft = _write(history, caller, game, handler, dry_run)
    draft.pack(to_store=not dry_run)
    return draft


def _rebuild_answer(
    rules: Rules[Any], history: Sequence[Event], count: int, handler: CommandHandler | None
) -> tuple[Match, Sequence[Event], Any]:
    """The match after a command whose `count` events end the history, those events, and its report."""
    before, events = history[:-count], history[-count:]
    report = handler.report(rules, before, events) if handler else None
    return replay(rules, history), PackedEvents(type(rules), list(map(codec_for(type(rules)).encode, events))), report


def _result(
    caller: Caller,
    game: Game,
    match: Match,
    events: Sequence[Event],
    hashes: Sequence[bytes],
    reasons: dict[int, str],
    seat: int | None,
    options: CommandOptions,
) -> CommandResult:
    # A dry run of the last move, or of resigning, must not turn the cards over.
    over = match.over and (not options.dry_run or game.match.over)
    viewer = table_viewer(caller, match, seat, over=over)
    shown = view(match, viewer, game.players, reasons) if options.with_view else None
    return CommandResult(game, events, hashes, viewer, shown)
