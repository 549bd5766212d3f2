"""The page with the referee's commands, and those that a seat has beside its moves."""

from functools import partial

from litestar import Router, get
from litestar.response import Template
from msgspec.structs import replace

from domain.match.rules import Rules
from domain.match.views import View
from service.access.shares import Subject, list_shares
from service.games.queries.refusals import list_refusals
from service.games.queries.views import read_looks
from service.http.control_bodies import CONTROL_BODIES, CommandBody, ConsoleAction
from service.web.fields import Field, fields_of
from service.web.messages import in_words
from service.web.outline import events_at, outline
from service.web.session import Session

MAX_LOOKS = 200


@get("/manage")
async def manage_page(session: Session) -> Template:
    database, games, caller, rules = session.database, session.games, session.caller, session.rules
    session.seat = None  # this page shows no hand, so it logs no look
    view = await session.view(session.latest)
    # Refused moves name cards, so reading them is a look.
    with_refusals = caller.is_referee and (session.query.refusals or not session.hides_cards)
    for_people = partial(in_words, names=session.names, rules=rules)
    whole = await outline(session)
    return await session.render(
        "manage.html",
        view,
        shares=await list_shares(database, caller, Subject(session.app, session.id)),
        adjustments=await events_at(session, whole.adjustments),
        ending=(await events_at(session, [whole.ending]))[0] if whole.ending else None,
        options=[replace(each, value=view.options.get(name)) for name, each in fields_of(rules.options_type).items()],
        panels=_panels(view) if caller.is_referee else [],
        has_house_rules=type(rules).check_house_rules is not Rules.check_house_rules,
        refusals=await list_refusals(database, games, caller, session.id, for_people) if with_refusals else None,
        looks=(await read_looks(database, games, caller, session.id))[-MAX_LOOKS:] if rules.hidden_cards else None,
    )


def _panels(view: View) -> list[tuple[ConsoleAction, list[Field]]]:
    """The referee's forms that are made from a command's body, each with its inputs other than the reason."""
    unasked = {*CommandBody.__struct_fields__, "played_at"}
    return [
        (shape.action, [each for name, each in fields_of(shape).items() if name not in unasked])
        for shape in CONTROL_BODIES
        if shape.action.panel and shape.action.panel.offered(view)
    ]


ROUTER = Router("/games/{id:str}", route_handlers=[manage_page])
