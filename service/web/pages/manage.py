"""The page with the referee's commands, and those that a seat has beside its moves."""

from functools import partial

from litestar import Response, Router, get, post
from litestar.response import Template
from msgspec import Struct
from msgspec.structs import replace

from domain import strict_json
from domain.match.rules import Rules
from domain.match.views import View
from domain.record.format import Tags
from service.access.shares import Subject, list_shares
from service.club.recent import recent_tags
from service.club.tags import tidy_tags
from service.games.commands.tags import set_tags
from service.games.queries.listing import read_tags
from service.games.queries.refusals import list_refusals
from service.games.queries.views import read_looks
from service.http.control_bodies import CONTROL_BODIES, CommandBody, ConsoleAction
from service.http.requests import StrictRequest
from service.web.actions import done
from service.web.fields import Field, fields_of
from service.web.messages import in_words
from service.web.outline import events_at, outline
from service.web.requests import Form
from service.web.session import Session

MAX_LOOKS = 200


class _Tagged(Struct):
    tags: Tags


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
        tags=await read_tags(database, games, caller, session.id) if caller.is_referee else [],
        # A referee's token is for one game, and learns nothing of the app's others.
        known_tags=await recent_tags(database, session.app) if caller.is_referee and caller.app else [],
        has_house_rules=type(rules).check_house_rules is not Rules.check_house_rules,
        refusals=await list_refusals(database, games, caller, session.id, for_people) if with_refusals else None,
        looks=(await read_looks(database, games, caller, session.id))[-MAX_LOOKS:] if rules.hidden_cards else None,
    )


@post("/tags")
async def edit_tags(request: StrictRequest, form: Form, session: Session) -> Response[bytes]:
    """A tag that was not touched stays as the app wrote it."""
    database, games, caller = session.database, session.games, session.caller
    caller.require_referee("change a game's tags")
    stored = {tag.strip(): tag for tag in await read_tags(database, games, caller, session.id)}
    typed = [text for name, text in form.items() if name.startswith("tag-")]
    tags = [tag for text in typed for tag in ([stored[text]] if text in stored else tidy_tags(text))]
    tags = await set_tags(database, games, caller, session.id, strict_json.convert({"tags": tags}, _Tagged).tags)
    notice = f"Tagged {' '.join(f'#{tag}' for tag in tags)}." if tags else "The game has no tags now."
    return done(request, notice, back_to=session.url("/manage"))


def _panels(view: View) -> list[tuple[ConsoleAction, list[Field]]]:
    """The referee's forms that are made from a command's body, each with its inputs other than the reason."""
    unasked = {*CommandBody.__struct_fields__, "played_at"}
    return [
        (shape.action, [each for name, each in fields_of(shape).items() if name not in unasked])
        for shape in CONTROL_BODIES
        if shape.action.panel and shape.action.panel.offered(view)
    ]


ROUTER = Router("/games/{id:str}", route_handlers=[manage_page, edit_tags])
