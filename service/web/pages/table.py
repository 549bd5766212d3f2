"""The table, live or at any version."""

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.response import ServerSentEvent, ServerSentEventMessage, Template

from domain.match.views import CardChance
from service.games.queries.events import EventView
from service.games.queries.streams import EventStreams
from service.http.responses import event_stream, sse_message
from service.web.choices import choices
from service.web.outline import events_at, outline
from service.web.picker import pickable_cards
from service.web.review import ready_review
from service.web.session import Session

LOG_BEFORE, LOG_AFTER = 60, 20  # how much of the log stands beside the table


@get("/")
async def table_page(session: Session) -> Template:
    view = await session.view(session.query.v or session.latest)
    acting = view.version == session.latest and view.status == "playing" and session.acts_for(view.seat)
    revealing = acting and isinstance(view.chance, CardChance) and view.chance.seat == view.seat
    events = await session.events(view.version - LOG_BEFORE, view.version + LOG_AFTER)
    whole = await outline(session)
    return await session.render(
        "table.html",
        view,
        choices=choices(session.rules, view, is_own_seat=view.seat == session.caller.seat) if acting else [],
        picker=await pickable_cards(session) if revealing else None,
        events=events,
        event=next(each for each in events if each.version == view.version),
        outline=whole,
        chart=whole.chart,
        review=await ready_review(session),
        rulings=await events_at(session, whole.rulings.get(view.version, [])),
    )


@get("/live")
async def latest_versions(session: Session, streams: NamedDependency[EventStreams]) -> ServerSentEvent:
    """Sends only the latest version's number. The page then loads itself again."""
    return await event_stream(streams.follow(session.credential, session.id, session.latest - 1), _latest_version)


def _latest_version(events: list[EventView]) -> list[ServerSentEventMessage]:
    return [sse_message(events[-1].version)]


ROUTER = Router("/games/{id:str}", route_handlers=[table_page, latest_versions])
