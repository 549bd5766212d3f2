"""One move under the glass, and the desk from which a game is run."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from domain.match.events import Event, is_play
from domain.match.match import void_versions
from domain.match.rules import Rules
from service.games.queries.audit import audit_game
from service.games.queries.events import EventView
from service.games.queries.refusals import list_refusals
from service.games.queries.views import read_looks
from service.web import browser
from service.web.call import Call
from service.web.fields import fields_of
from service.web.page import page
from service.web.reply import Reply
from service.web.sitting import sit
from service.web.table import game_page
from service.web.taps.choices import choices

LOG_PAGE = 200
MAX_PREVIEWED = 12
MAX_LOOKS = 200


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


@page("GET", "/games/{id}/disputes")
async def disputes(call: Call) -> Reply:
    sitting = await sit(call)
    history = await call.runtime.games.history(sitting.id, sitting.rules, sitting.latest)
    version = sitting.place.v or _last_move(history, sitting.caller.seat)
    first = max(min(version - LOG_PAGE // 2, sitting.latest - LOG_PAGE + 1), 1)
    events: list[EventView] = await sitting.events(first, first + LOG_PAGE - 1)
    by_version = {event.version: event for event in events}
    before = await sitting.view(version - 1) if version > 1 else None
    preview = undo_preview(history, version - 1) if before else None
    # A page that follows a live game keeps the audit that it was opened with.
    audit = (
        None
        if browser.sent_by_script(call)
        else await audit_game(
            call.runtime.database, call.runtime.card_sets, call.runtime.workers, sitting.caller, sitting.id
        )
    )
    return game_page(
        sitting,
        "disputes.html",
        await sitting.view(sitting.latest),
        events=events,
        event=by_version[version],
        before=before,
        after=await sitting.view(version),
        preview=preview,
        taken_back=[by_version[each] for each in preview.voids[:MAX_PREVIEWED] if each in by_version]
        if preview
        else [],
        instead=choices(sitting.rules, before) if before and sitting.scorekeeper else [],
        audit=audit,
    )


@page("GET", "/games/{id}/manage")
async def manage(call: Call) -> Reply:
    sitting = await sit(call)
    runtime, caller, rules = call.runtime, sitting.caller, sitting.rules
    sitting.seat = None  # this page shows no hand, so it logs no look
    view = await sitting.view(sitting.latest)
    # Refused moves name cards, so reading them is a look.
    with_refusals = caller.is_referee and (sitting.place.refusals or not sitting.hides_cards)
    refusals = await list_refusals(runtime.database, runtime.games, caller, sitting.id) if with_refusals else None
    return game_page(
        sitting,
        "manage.html",
        view,
        options=[replace(each, value=view.options.get(name)) for name, each in fields_of(rules.options_type).items()],
        has_house_rules=type(rules).check_house_rules is not Rules.check_house_rules,
        refusals=refusals,
        looks=(await read_looks(runtime.database, runtime.games, caller, sitting.id))[-MAX_LOOKS:]
        if rules.hidden_cards
        else None,
    )


ROUTES = [disputes, manage]
