"""Signing in. A link carries its key or token after `#`, which a browser sends to no server and in no referrer."""

import re
from urllib.parse import quote, unquote

from msgspec import Struct

from service.access.callers import unauthorized
from service.problems import Problem
from service.web import browser
from service.web.call import Call
from service.web.page import identify, link, page, redirect, render
from service.web.reply import Reply

_OWN_PAGE = re.compile(r"/(?:games|stats)(?:[/?][!-~]*)?")


class Invitation(Struct):
    holder: str
    title: str
    note: str
    url: str

    def qr_code(self) -> str:
        import segno

        return segno.make(self.url, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True)


def opening_link(origin: str, credential: str) -> str:
    return f"{origin}/open#{quote(credential, safe='')}"


def invitation(call: Call, holder: str, token: str, names: list[str]) -> Invitation:
    """`holder` is as the API writes it."""
    url = opening_link(call.header(b"origin"), token)
    if holder == "referee":
        return Invitation(holder, "Referee", "Settles disputes, and keeps score at a real table.", url)
    if holder == "spectator":
        return Invitation(holder, "Spectators", "Watch, and see no hidden card.", url)
    return Invitation(holder.replace(":", "-"), names[int(holder[5:])], "Plays this seat.", url)


@page("GET", "/open")
async def open_link(call: Call) -> Reply:
    return render(call, "sign_in.html", refusal=None, back="")


@page("POST", "/open")
async def sign_in(call: Call) -> Reply:
    form = await browser.read_form(call)
    credential, back = form.get("credential", ""), form.get("back", "")
    if "/open#" in credential:  # the whole link was pasted
        credential = unquote(credential.partition("#")[2])
    try:
        if not credential:
            raise unauthorized("Enter a key, or a game's link.")
        caller = await identify(call, credential)
        if caller.game is not None:
            async with call.runtime.games.fresh(caller, caller.game):
                pass  # only the game knows whether a token has been replaced
    except Problem as problem:
        return render(call, "sign_in.html", problem.status, refusal=problem.detail, back=back)
    holder = browser.holder_of(caller)
    if caller.game is not None:
        back = link(f"/games/{caller.game}", {"as": holder})
    return redirect(back if _OWN_PAGE.fullmatch(back) else "/", [browser.cookie(call, holder, credential, caller.game)])


@page("POST", "/sign-out")
async def sign_out(call: Call) -> Reply:
    return redirect("/", [browser.cookie(call, browser.KEY, "")])


@page("POST", "/games/{id}/forget")
async def forget_links(call: Call) -> Reply:
    holders = [holder for holder in browser.credentials(call) if browser.TOKEN_HOLDER.fullmatch(holder)]
    return redirect("/", [browser.cookie(call, holder, "", call.game_id) for holder in holders])


ROUTES = [open_link, sign_in, sign_out, forget_links]
