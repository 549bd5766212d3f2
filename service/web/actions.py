"""How a form that changes something is answered. `static/forms.js` is the browser's half.

Give the form `data-command`. It is then sent once however often it is tapped, and its handler does one of three things:

- `return done(request, "Bo was merged into Ana.", back_to="/players")`. The notice is shown in view, on that page.
- `return ask_to_confirm(...)`, if the action is grave and not `is_confirmed(form)`. Nothing is stored yet. The preview
  opens in a dialog, whose button sends the same form again, confirmed.
- Raise a `Problem`, `Refusal` or `Malformed`. It is put in people's words (`messages.py`) and shown in the form's
  `.refusal`, and the input that it names is marked.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
from litestar import MediaType, Response
from litestar.response import Template

from service.web import browser
from service.web.requests import Fields
from service.web.responses import redirect, render

CONFIRMED = "confirmed"


def done(request: browser.Connection, notice: str, *, back_to: str, stay: bool = False) -> Response[bytes]:
    """With `stay`, the script brings the form's own page up to date, and only a browser without it goes `back_to`."""
    if not browser.sent_by_script(request):
        return redirect(back_to)
    outcome = {"notice": notice, "location": None if stay else back_to}
    return Response(msgspec.json.encode(outcome), status_code=200, media_type=MediaType.JSON)


def is_confirmed(form: Fields) -> bool:
    return CONFIRMED in form


def ask_to_confirm(
    form: Fields, button: str, lines: Sequence[str] = (), *, template: str | None = None, **context: Any
) -> Template:
    """`button` names the action, as in "Merge the players". `lines` say what would happen; so can a `template`."""
    fields = {**form, CONFIRMED: "yes"}
    return render("confirm.html", fields=fields, button=button, lines=lines, details=template, **context)
