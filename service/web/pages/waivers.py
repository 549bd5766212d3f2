"""A real table with only the plays that break a rule on offer, for the referee to let one stand."""

from collections.abc import Sequence
from typing import Any, Literal

from litestar import Router, get
from litestar.response import Template
from msgspec import Struct
from msgspec.structs import replace

from domain.match.breaches import breaches
from domain.match.events import Event
from domain.match.match import replay
from domain.match.moves import Move
from domain.match.rules import Rules
from domain.refusal import Refusal
from service.games.cache.history import DECISION_WORK
from service.http.requests import Query
from service.problems import bad_field
from service.web.choices import choices
from service.web.session import Session

USUAL_CANDIDATES = 100  # each is decided on a copy of the table


class WaiverQuery(Struct):
    edit: Literal["replace", "insert_before"] | None = None  # to correct the entry at `v`


@get("/waiver")
async def waiver_page(session: Session, params: Query[WaiverQuery]) -> Template:
    session.caller.require_referee("waive a rule")
    if not session.scorekeeper:
        raise Refusal("not_a_table_game", "The server deals this game, so no rule can be waived.")
    corrected = session.query.v if params.edit else None
    if params.edit and (corrected or 0) < 2:
        raise bad_field("v", "it must be the version of a move")
    view = await session.view(corrected - 1 if corrected else session.latest)
    found: dict[Move, list[str]] = {}
    if view.seat is not None and (corrected or view.status == "playing"):
        work = DECISION_WORK * USUAL_CANDIDATES
        found = await session.games.histories.run(session.history(view.version), _breaches, view.seat, extra_work=work)
    broken = dict.fromkeys(code for codes in found.values() for code in codes)
    return await session.render(
        "waiver.html",
        view,
        choices=choices(session.rules, replace(view, legal_moves=list(found))),
        broken=[session.rules.waivable[code] for code in broken],
        pinned_version=corrected,
        own_query={"edit": params.edit},
        edit=params.edit,
        event=(await session.events(corrected, corrected))[0] if corrected else None,
    )


def _breaches(rules: Rules[Any], events: Sequence[Event], seat: int) -> dict[Move, list[str]]:
    return breaches(replay(rules, events), seat)


ROUTER = Router("/games/{id:str}", route_handlers=[waiver_page])
