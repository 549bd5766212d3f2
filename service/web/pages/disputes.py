"""One move with the table before and after it, and the ways to dispute it."""

from collections.abc import Sequence

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain.match.events import Event, is_play
from domain.match.match import void_versions
from service.cardsets.store import CardSets
from service.games.queries.audit import audit_game
from service.http.requests import StrictRequest
from service.web import browser
from service.web.session import Session
from service.web.taps.choices import choices
from service.workers import WorkerPool

LOG_PAGE = 200
MAX_PREVIEWED = 12


class UndoPreview(Struct):
    voids: list[int]
    restores: list[int]


def undo_preview(history: Sequence[Event], to_version: int) -> UndoPreview:
    plays = {event.version for event in history if is_play(event.facts)}
    now = plays - void_versions(history)
    then = {version for version in plays if version <= to_version} - void_versions(history[:to_version])
    return UndoPreview(sorted(now - then), sorted(then - now))


def _last_move(history: Sequence[Event], seat: int | None) -> int:
    """A player most often wants their own last move back."""
    void = void_versions(history)
    moves = [event for event in history if event.type == "move" and event.version not in void]
    return ([event for event in moves if event.seat == seat] or moves or history)[-1].version


@get("/disputes")
async def disputes_page(
    request: StrictRequest, session: Session, card_sets: NamedDependency[CardSets], workers: NamedDependency[WorkerPool]
) -> Template:
    history = await session.history()
    version = session.query.v or _last_move(history, session.caller.seat)
    first = max(min(version - LOG_PAGE // 2, session.latest - LOG_PAGE + 1), 1)
    events = await session.events(first, first + LOG_PAGE - 1)
    by_version = {event.version: event for event in events}
    before = await session.view(version - 1) if version > 1 else None
    preview = undo_preview(history, version - 1) if before else None
    voids = preview.voids[:MAX_PREVIEWED] if preview else []
    audit = None
    if not browser.sent_by_script(request):  # a page that follows a live game keeps the audit that it opened with
        audit = await audit_game(session.database, card_sets, workers, session.caller, session.id)
    return session.render(
        "disputes.html",
        await session.view(session.latest),
        events=events,
        event=by_version[version],
        before=before,
        after=await session.view(version),
        preview=preview,
        taken_back=[by_version[each] for each in voids if each in by_version],
        instead=choices(session.rules, before) if before and session.scorekeeper else [],
        audit=audit,
    )


ROUTER = Router("/games/{id:str}", route_handlers=[disputes_page])
