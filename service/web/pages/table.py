"""The table, live or at any version."""

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response import ServerSentEvent, Template

from service.games.queries.streams import EncodedEvent, EventStreams
from service.http.responses import event_stream, sse_message
from service.problems import Problem
from service.web.choices import cards_of, choices, prompt, shortcuts
from service.web.outline import events_at, outline
from service.web.picker import picker
from service.web.responses import render
from service.web.review import ready_review
from service.web.session import Session

LOG_BEFORE, LOG_AFTER = 60, 20  # how much of the log stands beside the table


@get("/")
async def table_page(session: Session) -> Template:
    view = await session.view(session.query.v or session.latest)
    acting = view.version == session.latest and view.status == "playing" and session.acts_for(view.seat)
    offered = choices(session.rules, view, is_own_seat=view.seat == session.caller.seat) if acting else []
    to_report = await picker(session, view, offered) if acting else None
    if to_report and to_report.first:
        offered.remove(to_report.first)
    events = await session.events(view.version - LOG_BEFORE, view.version + LOG_AFTER)
    whole = await outline(session)
    return await session.render(
        "table.html",
        view,
        choices=offered,
        shortcuts=shortcuts(offered),
        hint=prompt(session.rules, view).hint if acting else None,
        picker=to_report,
        events=events,
        event=next(each for each in events if each.version == view.version),
        outline=whole,
        chart=whole.chart,
        review=await ready_review(session),
        rulings=await events_at(session, whole.rulings.get(view.version, [])),
    )


@get("/cards/{card:str}")
async def card_page(session: Session, card: FromPath[str]) -> Template:
    """With any others of its name, since a sentence of the log does not tell them apart."""
    cards = cards_of(session.rules)
    if card not in cards:
        raise Problem(404, "not_found", "This game's set has no such card.")
    namesakes = [each for each in cards.values() if each.name == cards[card].name]
    return render("card.html", found=[(each, session.rules.describe_card(cards, each)) for each in namesakes])


@get("/live")
async def latest_versions(session: Session, streams: NamedDependency[EventStreams]) -> ServerSentEvent:
    """Sends only the latest version's number. The page then loads itself again."""
    return await event_stream(streams.follow(session.credential, session.id, session.latest - 1), _latest_version)


def _latest_version(events: list[EncodedEvent]) -> list[bytes]:
    return [sse_message(b"%d" % events[-1].version)]


ROUTER = Router("/games/{id:str}", route_handlers=[table_page, card_page, latest_versions])
