"""Links that sign their holder in. The key or token follows `#`, so it reaches no log and no referrer."""

from collections.abc import Sequence
from urllib.parse import quote

from msgspec import Struct


class AccessLink(Struct):
    holder: str
    title: str
    note: str
    url: str

    def qr_code(self) -> str:
        import segno

        return segno.make(self.url, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True)


def sign_in_url(origin: str, credential: str) -> str:
    return f"{origin}/open#{quote(credential, safe='')}"


def access_link(origin: str, holder: str, token: str, names: Sequence[str]) -> AccessLink:
    """`holder` is as the API writes it."""
    url = sign_in_url(origin, token)
    if holder == "referee":
        return AccessLink(holder, "Referee", "Settles disputes, and keeps score at a real table.", url)
    if holder == "spectator":
        return AccessLink(holder, "Spectators", "Watch, and see no hidden card.", url)
    return AccessLink(holder.replace(":", "-"), names[int(holder[5:])], "Plays this seat.", url)
