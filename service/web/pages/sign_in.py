"""Signing in and out."""

import re

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Redirect, Template

from service.access.authenticator import Authenticator
from service.access.callers import unauthorized
from service.club import standings
from service.games.cache.games import GameCache
from service.http.requests import GameId, StrictRequest
from service.invitations.codes import plain
from service.problems import Problem
from service.web import browser
from service.web.links import read_sign_in_url
from service.web.pages.invitations import code_in, invitation_path
from service.web.pages.standings import open_shared
from service.web.requests import Form
from service.web.responses import link, redirect, render

# Any path of this site. A browser would read `//` or `/\` as another site's address.
_OWN_PAGE = re.compile(r"/[a-z][!-~]*")
_CODE = re.compile(r"[^\W_]{4}\W*[^\W_]{4}\W*[^\W_]{4}")


@get("/open")
async def sign_in_page() -> Template:
    return render("sign_in.html", refusal=None, back="")


@post("/open", reads_only=True)
async def sign_in(
    request: StrictRequest, form: Form, authenticator: NamedDependency[Authenticator], games: NamedDependency[GameCache]
) -> Response[bytes]:
    credential, version = read_sign_in_url(form.get("credential", ""))
    back = form.get("back", "")
    if "/join/" in credential and plain(code_in(credential)):
        return redirect(invitation_path(code_in(credential)))
    try:
        if not credential:
            raise unauthorized("Enter a key, or a game's link.")
        if found := await authenticator.share_of(standings.SUBJECT, credential):
            return open_shared(request, found, credential)
        caller = await authenticator.identify(credential)
        if caller.game is not None:
            async with games.fresh(caller, caller.game):
                pass  # only the game knows whether a token has been replaced
    except Problem as problem:
        if problem.status == 401 and _CODE.fullmatch(credential):
            return redirect(invitation_path(credential))
        return render("sign_in.html", problem.status, refusal=problem.message, back=back)
    holder = browser.holder_of(caller)
    if caller.game is not None:
        back = link(f"/games/{caller.game}", {"as": holder, "v": version})
    elif caller.player is not None:
        back = back if back.startswith("/games/") else "/my-games"
    cookie = browser.credential_cookie(request, holder, credential, caller.game)
    return redirect(back if _OWN_PAGE.fullmatch(back) else "/", [cookie])


@post("/sign-out", status_code=303, reads_only=True)
async def sign_out(request: StrictRequest) -> Redirect:
    return redirect("/", [browser.credential_cookie(request, browser.KEY, "")])


@post("/games/{id:str}/forget", status_code=303, reads_only=True)
async def forget_links(request: StrictRequest, game_id: GameId) -> Redirect:
    holders = [holder for holder in browser.credentials(request) if browser.TOKEN_HOLDER.fullmatch(holder)]
    return redirect("/", [browser.credential_cookie(request, holder, "", game_id) for holder in holders])


ROUTER = Router("/", route_handlers=[sign_in_page, sign_in, sign_out, forget_links])
