"""The table, live or at any version."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from domain.match.views import CardChance, View
from service.games.queries.records import export_record
from service.http.routes.records import JSON_LINES
from service.web.call import Call
from service.web.page import page, render
from service.web.reply import Reply, StreamedReply, attachment
from service.web.sitting import Sitting, sit
from service.web.standings import standings
from service.web.taps.choices import cards_of, choices, revealable

LOG_BEFORE, LOG_AFTER = 60, 20  # how much of the log stands beside the table


def game_page(sitting: Sitting, template: str, view: View, **context: Any) -> Reply:
    shared = {"s": sitting, "view": view, "names": sitting.names, "cards": cards_of(sitting.rules)}
    return render(sitting.call, template, **shared, **context)


@page("GET", "/games/{id}")
async def table(call: Call) -> Reply:
    sitting = await sit(call)
    view = await sitting.view(sitting.place.v or sitting.latest)
    acting = view.version == sitting.latest and view.status == "playing" and sitting.acts_for(view.seat)
    revealing = acting and isinstance(view.chance, CardChance) and view.chance.seat == view.seat
    events = await sitting.events(view.version - LOG_BEFORE, view.version + LOG_AFTER)
    return game_page(
        sitting,
        "table.html",
        view,
        choices=choices(sitting.rules, view) if acting else [],
        picker=revealable(sitting.rules, view) if revealing else None,
        events=events,
        event=next(each for each in events if each.version == view.version),
        chart=await standings(sitting),
    )


@page("GET", "/games/{id}/live")
async def live(call: Call) -> Reply:
    """Says only what the latest version is. The page then asks for itself again."""
    sitting = await sit(call)

    async def chunks() -> AsyncGenerator[bytes]:
        async with aclosing(call.runtime.streams.follow(sitting.credential, sitting.id, sitting.latest - 1)) as pages:
            async for events in pages:
                yield b"data: %d\n\n" % events[-1].version if events else b": heartbeat\n\n"

    stream = chunks()
    return StreamedReply(await anext(stream), stream, "text/event-stream")


@page("GET", "/games/{id}/record")
async def record(call: Call) -> Reply:
    sitting = await sit(call)
    return attachment(
        await export_record(
            call.runtime.database, call.runtime.games, call.runtime.workers, sitting.caller, sitting.id
        ),
        JSON_LINES,
        f"{sitting.id}.jsonl",
    )


ROUTES = [table, live, record]
