"""The links at the top of every page. A new page adds its line here, and its router in `pages/__init__.py`."""

from msgspec import Struct


class MenuItem(Struct, frozen=True):
    title: str
    path: str
    needs_key: bool = True

    def is_current(self, path: str) -> bool:
        return path == "/" or path.startswith("/games") if self.path == "/" else path.startswith(self.path)


SITE_MENU = [
    MenuItem("Games", "/"),
    MenuItem("Results", "/results"),
    MenuItem("Standings", "/standings"),
    MenuItem("Players", "/players"),
    MenuItem("My games", "/my-games", needs_key=False),
    MenuItem("Statistics", "/stats"),
    MenuItem("Card sets", "/card-sets"),
    MenuItem("Import", "/import"),
    MenuItem("Check a record", "/check", needs_key=False),
    MenuItem("API", "/docs", needs_key=False),
]

# A game's tabs: each title, and what follows /games/{id} in its address.
GAME_TABS = [
    ("Table", ""),
    ("Log", "/log"),
    ("Review", "/review"),  # once the game is over
    ("Disputes", "/disputes"),
    ("Manage", "/manage"),
    ("Check", "/check"),
]
