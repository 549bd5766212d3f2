"""Links that sign their holder in. The key or token follows `#`, so it reaches no log and no referrer."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qs, quote, unquote

from msgspec import Struct

_LOCAL = re.compile(r"https?://(?:127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|(?:[^/]+\.)?localhost)[:/]")


class AccessLink(Struct):
    holder: str
    title: str
    note: str
    url: str

    @property
    def is_local(self) -> bool:
        """Whether its address means "this computer", and so leads nowhere on another."""
        return _LOCAL.match(self.url) is not None

    def qr_code(self) -> str:
        import segno

        return segno.make(self.url, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True)


def sign_in_url(origin: str, credential: str, version: int | None = None) -> str:
    return f"{origin}/open{f'?v={version}' if version else ''}#{quote(credential, safe='')}"


def read_sign_in_url(text: str) -> tuple[str, str | None]:
    """The credential, and the version that the link opens. A bare key or token is returned as it is."""
    found = re.search(r"/open(?:\?([^#]*))?#(.*)", text)
    if found is None:
        return text, None
    return unquote(found[2]).strip(), parse_qs(found[1] or "").get("v", [None])[0]


def access_link(origin: str, holder: str, token: str, names: Sequence[str]) -> AccessLink:
    """`holder` is as the API writes it."""
    url = sign_in_url(origin, token)
    if holder == "referee":
        return AccessLink(holder, "Referee", "Settles disputes, and keeps score at a real table.", url)
    if holder == "spectator":
        return AccessLink(holder, "Spectators", "Watch, and see no hidden card.", url)
    return AccessLink(holder.replace(":", "-"), names[int(holder[5:])], "Plays this seat.", url)
