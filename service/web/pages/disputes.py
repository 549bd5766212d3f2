"""One move with the table before and after it, and the ways to dispute it."""

from litestar import Router, get
from litestar.response import Template

from domain.match.corrections import is_correctable
from service.web.choices import choices
from service.web.outline import events_at, outline
from service.web.review import ready_review
from service.web.session import Session

LOG_AROUND = 30  # events on each side of the disputed one


@get("/disputes")
async def disputes_page(session: Session) -> Template:
    whole = await outline(session)
    # A player most often wants their own last move back.
    last_move = whole.last_moves.get(session.caller.seat) or max(whole.last_moves.values(), default=session.latest)
    version = session.query.v or last_move
    events = await session.events(version - LOG_AROUND, version + LOG_AROUND)
    event = next(each for each in events if each.version == version)
    before = await session.view(version - 1) if version > 1 else None
    return await session.render(
        "disputes.html",
        await session.view(session.latest),
        pinned_version=version,
        outline=whole,
        review=await ready_review(session),
        events=events,
        event=event,
        correctable=is_correctable(event.move),
        rulings=await events_at(session, whole.rulings.get(version, [])),
        before=before,
        after=await session.view(version),
        instead=choices(session.rules, before) if before and session.scorekeeper else [],
    )


ROUTER = Router("/games/{id:str}", route_handlers=[disputes_page])
