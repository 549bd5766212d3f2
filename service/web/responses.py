"""Pages and redirects."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from litestar import MediaType
from litestar.datastructures import Cookie
from litestar.response import Redirect, Template

from service.http.responses import ALWAYS

# Set on each response and not on the router, whose headers an exception handler's response does not get.
PAGE_HEADERS = ALWAYS | {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
}


def render(template: str, status: int = 200, /, **context: Any) -> Template:
    headers = PAGE_HEADERS | ({"retry-after": "1"} if status in (429, 503) else {})
    return Template(template, context=context, status_code=status, media_type=MediaType.HTML, headers=headers)


def redirect(location: str, cookies: Sequence[Cookie] = ()) -> Redirect:
    return Redirect(location, status_code=303, headers=dict(PAGE_HEADERS), cookies=list(cookies))


def link(path: str, parameters: Mapping[str, Any]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")}, doseq=True)
    return f"{path}?{query}" if query else path
