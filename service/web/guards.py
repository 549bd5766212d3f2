"""What is checked before a page's handler runs."""

from litestar.handlers import BaseRouteHandler

from service.access.authenticator import Authenticator
from service.access.callers import unauthorized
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


async def signed_in(connection: browser.Connection, _: BaseRouteHandler) -> None:
    """Sets the request's `user` and `auth` from the key in the browser's cookie."""
    if connection.scope.get("method") == "OPTIONS":
        return
    key = browser.credentials(connection).get(browser.KEY)
    if key is None:
        raise unauthorized("Sign in with a key to see this page.")
    authenticator: Authenticator = connection.app.state.authenticator
    connection.scope["user"], connection.scope["auth"] = await authenticator.identify(key), key
