"""A game's whole log, a page at a time, with a search."""

from typing import Annotated

from litestar import Router, get
from litestar.response import Template
from msgspec import Meta, Struct

from domain.match.commands import Version
from service.games.queries.events import EventView
from service.http.requests import Query
from service.web.outline import outline
from service.web.review import ready_review
from service.web.session import Session
from service.web.wording import searchable

PAGE = 200
MAX_SEARCHED = 5_000  # events in one request; a link goes on from there


class LogQuery(Struct):
    q: Annotated[str, Meta(max_length=100)] | None = None
    start: Version = 1


@get("/log")
async def log_page(session: Session, params: Query[LogQuery]) -> Template:
    wanted = searchable(params.q or "").split()
    first = min(params.start, session.latest)
    found: list[EventView] = []
    last = first - 1
    while last < session.latest and len(found) < PAGE and last - first < MAX_SEARCHED:
        events = await session.events(last + 1, last + PAGE)
        last = events[-1].version
        for event in events:
            text = searchable(f"{event.sentence} {event.reason or ''}")
            if all(word in text for word in wanted):
                found.append(event)
    return await session.render(
        "log.html",
        await session.view(session.latest),
        outline=await outline(session),
        review=await ready_review(session),
        own_query={"q": params.q, "start": first},
        events=found,
        q=params.q,
        first=first,
        last=last,
        earlier=max(first - PAGE, 1) if first > 1 and not wanted else None,
    )


ROUTER = Router("/games/{id:str}", route_handlers=[log_page])
