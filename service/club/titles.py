"""Titles: an app's own games, which have results but no rules."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import Annotated

from msgspec import Meta, Struct

from domain import strict_json
from domain.match.commands import TITLE_NAME, TitleText
from domain.match.winning import Wins
from domain.message import field_message, message
from domain.names import clean_name, plain_name, unaccented_name
from domain.opening import game_named
from domain.refusal import Refusal
from domain.registry import GAMES
from service.access.callers import Caller
from service.problems import Problem, bad_field
from service.shapes import Body
from service.store.database import Database

MAX_TITLES = 10_000  # of one app


class NewTitle(Body):
    """`wins` is the highest score, the lowest, or all the players together. Stored results keep what it was then."""

    title: Annotated[str, Meta(min_length=1, max_length=100, pattern=r"\S")]
    wins: Wins


class Title(Struct, frozen=True):
    name: str
    title: str
    wins: Wins
    app: str


class TitleList(Struct):
    titles: list[Title]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", plain_name(text)) or plain_name(text)


def _installed(text: str) -> str | None:
    """The installed game with this name or title, however it is spaced. It may be one that failed to load."""
    wanted = _letters(text)
    titled = (name for name, game in GAMES.items() if _letters(game.title) == wanted)
    return next((game.name for game in GAMES.installed if _letters(game.name) == wanted), next(titled, None))


class Titles:
    """What an app means by a game's name: one of its titles or an installed game.

    A title comes first, so that installing a game of the same name changes nothing for the app.
    """

    def __init__(self, app: str, titles: Iterable[Title] = ()) -> None:
        self.app = app
        self.new: list[Title] = []  # each is stored with its first result
        self._by_name: dict[str, Title] = {}
        self._by_letters: dict[str, str] = {}
        for title in titles:
            self._note(title)

    def _note(self, title: Title) -> None:
        self._by_name[title.name] = title
        self._by_letters[_letters(title.title)] = title.name
        self._by_letters.setdefault(_letters(title.name), title.name)

    def all(self) -> list[Title]:
        return list(self._by_name.values())

    def get(self, name: str) -> Title | None:
        return self._by_name.get(name)

    def find(self, text: str) -> str | None:
        """The name, from a name or a title in any letter case and however it is spaced."""
        return text if text in self._by_name else self._by_letters.get(_letters(text)) or _installed(text)

    def read_game(self, text: str) -> str:
        """As `find`, but it refuses what is neither."""
        name = self.find(text)
        if name is None:
            cause = "it must be one of {choices} or one of the app's titles, not {given!r}. Another game needs a title"
            raise Refusal("unknown_game", field_message("game", cause, choices=list(GAMES), given=text[:100]))
        return name if name in self._by_name else game_named(name).name

    def add(self, text: str, wins: Wins) -> str:
        """Makes a title of a text that `find` does not know, and gives its name."""
        title = self.checked(self.name_for(text), text, wins)
        self._note(title)
        self.new.append(title)
        return title.name

    def name_for(self, text: str) -> str:
        """A free name. A digest tells apart the titles that have too little in Latin letters to do so."""
        plain = re.sub(r"['’]", "", unaccented_name(text))
        name = "-".join(re.findall(r"[a-z0-9]+", plain))
        if name and len(name) <= 64 and self.find(name) is None and _letters(plain).isascii():
            return name
        return f"{name[:55].rstrip('-') or 'title'}-{sha256(_letters(text).encode()).hexdigest()[:8]}"

    def checked(self, name: str, text: str, wins: Wins) -> Title:
        """Refuses a title that could be taken for another, or for an installed game."""
        if not re.fullmatch(TITLE_NAME, name):
            raise bad_field("name", "it must be 1 to 64 small letters, digits and hyphens, such as orchard-run")
        title = Title(name, strict_json.convert(clean_name(text), TitleText, within="title"), wins, self.app)
        for taken in (name, title.title):
            if (other := self.find(taken)) is not None and (other != name or name not in self._by_name):
                said = "{taken!r} already means the " + ("title" if other in self._by_name else "game") + " {other}."
                raise Problem(409, "title_taken", message(said, taken=taken, other=other))
        if name not in self._by_name and len(self._by_name) >= MAX_TITLES:
            raise Problem(409, "too_many_titles", message("An app can have at most {max:,} titles.", max=MAX_TITLES))
        return title


async def stored_titles(database: Database, app: str | None, name: str | None = None) -> list[Title]:
    """With no app, every app's."""
    return [Title(*row) for row in await database.rows("titles/list", {"app": app, "name": name})]


async def title_texts(database: Database, app: str | None) -> dict[str, str]:
    """What to call each, by name."""
    return {each.name: each.title for each in await stored_titles(database, app)}


async def app_titles(database: Database, app: str) -> Titles:
    return Titles(app, await stored_titles(database, app))


async def list_titles(database: Database, caller: Caller) -> TitleList:
    app = caller.require_key("app", "referee", "analyst", to="list titles")
    return TitleList(await stored_titles(database, None if caller.role in ("admin", "analyst") else app))


async def put_title(database: Database, caller: Caller, name: str, wanted: NewTitle) -> tuple[Title, bool]:
    """The title, and whether it is new."""
    app = caller.require_key("app", "referee", to="name a title")
    titles = await app_titles(database, app)
    title = titles.checked(name, wanted.title, wanted.wins)
    await database.rows("titles/put", {"app": app, "name": name, "title": title.title, "wins": title.wins})
    return title, titles.get(name) is None


async def title_meant(database: Database, name: str, app: str | None, own_app: str | None = None) -> Title | None:
    """The title that a question about `name` is about, if any. `app` is None for a key that reads every app's games.

    Two apps' titles of one name may be different games, so such a key gets its own app's, or the only one.
    """
    if not re.fullmatch(TITLE_NAME, name):
        return None
    found = await stored_titles(database, app, name)
    if own := [title for title in found if title.app == (app or own_app)]:
        return own[0]
    if name in GAMES or not found:
        return None
    if len(found) > 1:
        raise bad_field("app", "several apps have a title {name}, so say which: GET /v1/titles lists them", name=name)
    return found[0]
