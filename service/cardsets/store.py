"""Card sets in the database. They never change, so each is read once."""

from typing import Any

from cachetools import LRUCache

from domain.cardsets.base import CardSet
from domain.match.rules import Rules
from domain.refusal import Refusal
from domain.registry import GAMES
from projections.history import read_card_set
from projections.shipped_sets import shipped_sets, starter_set
from service.cardsets.visibility import PUBLIC_SETS, VisibleSets
from service.store.database import Connection, Database, rows

MAX_REMEMBERED = 64


async def put_card_set(connection: Connection, card_set: CardSet, *, listed: bool) -> bool:
    """False if it should be listed, but another set has its name and version."""
    pin = card_set.pin()
    row = {"hash": pin.hash, "game": card_set.game, "name": pin.name, "version": pin.version}
    await rows(connection, "games/add_card_set", row | {"document": card_set.canonical().decode()})
    return not listed or bool(await rows(connection, "games/list_card_set", row))


class CardSets:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._by_hash: LRUCache[str, CardSet] = LRUCache(MAX_REMEMBERED)

    async def add_starters(self) -> None:
        async with self._database.connection() as connection:
            for game in GAMES.values():
                for shipped in shipped_sets(game):
                    await put_card_set(connection, shipped, listed=True)

    async def by_hash(self, content_hash: str) -> CardSet:
        card_set = self._by_hash.get(content_hash)
        if card_set is None:
            [(game, document)] = await self._database.rows("games/card_set", {"hash": content_hash})
            card_set = self._by_hash[content_hash] = read_card_set(game, document)
        return card_set

    async def for_game(
        self, game: type[Rules[Any]], reference: str | None, visible: VisibleSets = PUBLIC_SETS
    ) -> CardSet | None:
        """`reference` is `name@version`, a name for its latest version, or a hash. None gives the starter set."""
        if reference is None:
            return starter_set(game)
        if game.card_set_type is None:
            raise Refusal("invalid_card_set", f"{game.title} takes no card set.")
        name, at, version = reference.partition("@")
        wanted = {"name": name, "version": version if at else None}
        found = await self._database.rows("games/find_card_set", visible.as_parameters() | wanted)
        found = found or await self._database.rows("card_sets/by_hash", visible.as_parameters() | {"hash": reference})
        if not found:
            raise Refusal("unknown_card_set", f"There is no card set {reference!r}; GET /v1/card-sets lists them.")
        return await self.by_hash(found[0][0])
