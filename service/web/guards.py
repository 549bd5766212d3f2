"""What is checked before a page's handler runs."""

from contextlib import suppress

from litestar.handlers import BaseRouteHandler

from service.access.authenticator import Authenticator
from service.access.callers import Caller, unauthorized
from service.problems import Problem
from service.web import browser


async def refuse_cross_site_form(connection: browser.Connection, _: BaseRouteHandler) -> None:
    """Neither SameSite nor Litestar's CSRF cookie would do: every port of a host shares its cookies."""
    if connection.scope.get("method") != "POST":
        return
    if site := connection.headers.get("sec-fetch-site"):
        own = site == "same-origin"
    else:  # browsers send that header only to HTTPS and to localhost
        own = browser.origin(connection).partition("://")[2] == (connection.headers.get("host") or None)
    if not own:
        raise Problem(403, "cross_site_form", "This form was not sent from one of the console's own pages.")


async def note_key_holder(connection: browser.Connection, _: BaseRouteHandler) -> None:
    """So that any page can offer only what the browser's key opens. It refuses nobody."""
    if key := browser.credentials(connection).get(browser.KEY):
        with suppress(Problem):
            connection.state.key_holder = await connection.app.state.authenticator.identify(key, charge=False)


def key_holder(connection: browser.Connection) -> Caller | None:
    caller: Caller | None = connection.state.get("key_holder")
    return caller


async def signed_in(connection: browser.Connection, _: BaseRouteHandler) -> None:
    """Sets the request's `user` and `auth` from the key in the browser's cookie."""
    if connection.scope.get("method") == "OPTIONS":
        return
    key = browser.credentials(connection).get(browser.KEY)
    if key is None:
        raise unauthorized("Sign in with a key to see this page.")
    authenticator: Authenticator = connection.app.state.authenticator
    connection.scope["user"], connection.scope["auth"] = await authenticator.identify(key), key
