"""What a browser brings to a request: its cookies, its form, and the site that sent it."""

import re
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from service.access.callers import Caller
from service.problems import Problem, bad_field
from service.web.call import Call

KEY = "key"  # the holder of a key, beside `seat-0`, `referee` and `spectator` for a game's tokens
TOKEN_HOLDER = re.compile("referee|spectator|seat-[0-9]{1,2}")
COOKIE_PREFIX = "tablelog_"
KEEP_S = 30 * 24 * 3600
MAX_FORM_FIELDS = 200


def credentials(call: Call) -> dict[str, str]:
    """By holder. A game's cookies are sent only to that game's pages."""
    cookies = (each.strip().partition("=") for each in call.header(b"cookie").split(";"))
    return {
        name.removeprefix(COOKIE_PREFIX): unquote(value)
        for name, _, value in cookies
        if name.startswith(COOKIE_PREFIX) and value
    }


def holder_of(caller: Caller) -> str:
    return KEY if caller.game is None else caller.actor.replace(":", "-")


def cookie(call: Call, holder: str, credential: str, game_id: str | None = None) -> tuple[bytes, bytes]:
    """An empty credential removes it."""
    path = f"/games/{game_id}" if game_id else "/"
    secure = "; Secure" if call.header(b"origin").startswith("https:") else ""
    terms = f"Path={path}; Max-Age={KEEP_S if credential else 0}; HttpOnly; SameSite=Lax{secure}"
    return b"set-cookie", f"{COOKIE_PREFIX}{holder}={quote(credential, safe='')}; {terms}".encode()


def check_own_form(call: Call) -> None:
    """SameSite is not enough: to a cookie, another port of this host is the same site."""
    if site := call.header(b"sec-fetch-site"):
        own = site == "same-origin"
    else:  # browsers send that header only to HTTPS and to localhost
        own = call.header(b"origin").partition("://")[2] == (call.header(b"host") or None)
    if not own:
        raise Problem(403, "cross_site_form", "This form was not sent from one of the console's own pages.")


def came_from_elsewhere(call: Call) -> bool:
    if site := call.header(b"sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return urlsplit(call.header(b"referer")).netloc != call.header(b"host")
    except ValueError:
        return True


def sent_by_script(call: Call) -> bool:
    return b"x-console" in call.headers


async def read_form(call: Call) -> dict[str, str]:
    """A field left blank is absent."""
    try:
        pairs = parse_qsl((await call.data()).decode(), errors="strict", max_num_fields=MAX_FORM_FIELDS)
    except ValueError:
        raise Problem(400, "invalid_text", f"A form is UTF-8, with at most {MAX_FORM_FIELDS} fields.") from None
    for name, value in pairs:
        if "\0" in name + value:
            raise bad_field(ascii(name)[1:-1][:40], "it holds a NUL character")
    return {name: value.strip() for name, value in pairs if value.strip()}
