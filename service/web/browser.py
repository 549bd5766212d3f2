"""What a browser brings to a request: its cookies, and the site that sent it."""

import re
from typing import Any
from urllib.parse import quote, urlsplit

from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie

from service.access.callers import Caller

Connection = ASGIConnection[Any, Any, Any, Any]

KEY = "key"  # the holder of a key, beside `seat-0`, `referee`, `spectator` and `shared` for a game's tokens
TOKEN_HOLDER = re.compile("referee|spectator|shared|seat-[0-9]{1,2}")
COOKIE_PREFIX = "tablelog_"
COOKIE_LIFETIME_S = 30 * 24 * 3600
PLAYER_LIFETIME_S = 400 * 24 * 3600  # the most that browsers allow: a guest may have no other way to their games


def credentials(request: Connection) -> dict[str, str]:
    """By holder. A game's cookies are sent only to that game's pages."""
    return {
        name.removeprefix(COOKIE_PREFIX): value
        for name, value in request.cookies.items()
        if name.startswith(COOKIE_PREFIX) and value
    }


def is_player(holder: str) -> bool:
    """A player's cookie is for the whole site. Several can share a browser."""
    return re.fullmatch("player-[0-9a-f]{8}", holder) is not None


def holder_of(caller: Caller) -> str:
    if caller.player is not None:
        return f"player-{caller.player.key[:8]}"
    if caller.is_share:
        return "shared"
    return KEY if caller.game is None else caller.actor.replace(":", "-")


def origin(request: Connection) -> str:
    """The address at which the browser opened the console. It is sent with every form."""
    return request.headers.get("origin", "")


def own_address(request: Connection) -> str:
    """As `origin`, for a request that is no form. The referrer has the scheme even behind a proxy that ends HTTPS."""
    host = request.headers.get("host", "")
    behind_https = request.headers.get("referer", "").startswith(f"https://{host}/")
    return f"{'https' if behind_https else request.scope['scheme']}://{host}"


def credential_cookie(request: Connection, holder: str, credential: str, game_id: str | None = None) -> Cookie:
    """An empty credential removes the cookie."""
    lifetime_s = PLAYER_LIFETIME_S if is_player(holder) else COOKIE_LIFETIME_S
    return Cookie(
        COOKIE_PREFIX + holder,
        path=f"/games/{game_id}" if game_id else "/",
        value=quote(credential, safe=""),
        max_age=lifetime_s if credential else 0,
        secure=origin(request).startswith("https:"),
        httponly=True,
        samesite="lax",
    )


def came_from_elsewhere(request: Connection) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return urlsplit(request.headers.get("referer", "")).netloc != request.headers.get("host", "")
    except ValueError:
        return True


def sent_by_script(request: Connection) -> bool:
    """Whether the console's own script sent it, and so wants JSON and no redirect."""
    return "x-console" in request.headers
