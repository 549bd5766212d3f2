"""The links at the top of every page. A new page adds its line here, and its router in `pages/__init__.py`."""

from msgspec import Struct

from service.web.browser import Connection
from service.web.guards import key_holder

_ORGANISERS = ("admin", "app", "referee")
_ANY_KEY = (*_ORGANISERS, "analyst")


class MenuItem(Struct, frozen=True):
    title: str
    path: str
    roles: tuple[str, ...] | None = _ANY_KEY  # of the keys that open it; None if it needs no key

    def is_current(self, path: str) -> bool:
        return path == "/" or path.startswith("/games") if self.path == "/" else path.startswith(self.path)


SITE_MENU = [
    MenuItem("Games", "/", _ORGANISERS),
    MenuItem("Results", "/results", _ORGANISERS),
    MenuItem("Standings", "/standings"),
    MenuItem("Players", "/players", _ORGANISERS),
    MenuItem("My games", "/my-games", None),
    MenuItem("Statistics", "/stats"),
    MenuItem("Card sets", "/card-sets"),
    MenuItem("Import", "/import", _ORGANISERS),
    MenuItem("Check a record", "/check", None),
    MenuItem("API", "/docs", None),
]


def site_menu(request: Connection) -> list[MenuItem]:
    key = key_holder(request)
    return [item for item in SITE_MENU if item.roles is None or (key and key.role in item.roles)]


def organises(request: Connection, app: str) -> bool:
    """Whether the browser's key opens this app's games."""
    key = key_holder(request)
    return key is not None and (key.role == "admin" or (key.role in _ORGANISERS and key.app == app))


# A game's tabs: each title, and what follows /games/{id} in its address.
GAME_TABS = [
    ("Table", ""),
    ("Log", "/log"),
    ("Review", "/review"),  # once the game is over
    ("Disputes", "/disputes"),
    ("Manage", "/manage"),
    ("Check", "/check"),
]
