"""The Share button, whose link opens one move as a spectator."""

from litestar import Response, Router, post
from litestar.di import NamedDependency
from litestar.response import Template

from service.access.authenticator import Authenticator
from service.access.shares import Subject, add_share, list_shares, revoke_share
from service.http.requests import StrictRequest
from service.web import browser
from service.web.actions import done
from service.web.game_actions import seen_version
from service.web.links import AccessLink, sign_in_url
from service.web.requests import Form
from service.web.responses import render
from service.web.session import GameSession, Session


@post("/share")
async def share_move(request: StrictRequest, form: Form, session: Session) -> Template:
    version = seen_version(form)
    url = sign_in_url(browser.origin(request), await _share_token(session), version)
    note = "Whoever has this link can watch the whole game, and sees no card that is hidden from spectators."
    return render("share.html", shared=AccessLink("shared", f"Share version {version}", note, url))


async def _share_token(session: GameSession) -> str:
    """A person's links to one game all hold the same token, so that one tap revokes them."""
    if session.caller.is_share:
        return session.credential
    subject = Subject(session.app, session.id)
    own = [each.token for each in await list_shares(session.database, session.caller, subject) if each.token]
    token = own[0] if own else (await add_share(session.database, session.caller, subject)).token
    assert token is not None
    return token


@post("/unshare")
async def stop_sharing(
    request: StrictRequest, form: Form, session: Session, authenticator: NamedDependency[Authenticator]
) -> Response[bytes]:
    subject = Subject(session.app, session.id)
    authenticator.forget(await revoke_share(session.database, session.caller, subject, form.get("share", "")))
    return done(request, "Those shared links no longer work.", back_to=session.url("/manage"), stay=True)


ROUTER = Router("/games/{id:str}", route_handlers=[share_move, stop_sharing])
