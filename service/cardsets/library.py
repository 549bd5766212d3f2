"""Publishing and finding card sets. A name belongs to the app that first used it, and a version never changes."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.names import plain_name
from service.access.callers import ADMIN_APP, Caller
from service.cardsets.store import CardSets, put_card_set
from service.cardsets.visibility import PUBLIC_SETS, VisibleSets, visible_sets
from service.cardsets.write import cards_of
from service.problems import Problem, forbidden
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once

MAX_VERSIONS = 1_000
MAX_OFFERED = 200  # to choose from for a game


class CardSetInfo(Struct, omit_defaults=True):
    game: str
    name: str
    version: int
    hash: str
    description: str
    cards: int  # different ones
    private: bool
    notes: list[str] = []  # what was skipped or guessed in the file


class ListedCardSet(Struct):
    game: str
    name: str
    version: int
    hash: str
    description: str
    created_at: datetime
    private: bool


class CardSetPage(Struct):
    card_sets: list[ListedCardSet]
    next: str | None


def info(card_set: CardSet, notes: Sequence[str] = (), *, private: bool = False) -> CardSetInfo:
    pin, cards = card_set.pin(), cards_of(card_set)
    return CardSetInfo(
        card_set.game, pin.name, pin.version, pin.hash, card_set.description, len(cards), private, list(notes)
    )


class _Stored(NamedTuple):
    version: int
    hash: str
    game: str
    owner: UUID | None
    private: bool


async def publish(
    database: Database,
    card_set: CardSet,
    app: str,
    key: IdempotencyKey | None = None,
    *,
    dry_run: bool = False,
    private: bool | None = None,
) -> bool:
    """Returns whether the set is private. If `private` is not given, it stays as it was or as its latest version is."""
    pin = card_set.pin()

    async def store(connection: Connection) -> str:
        await rows(connection, "card_sets/lock_name", {"name": pin.name})
        versions = [_Stored(*row) for row in await rows(connection, "card_sets/versions", {"name": pin.name})]
        same = next((each for each in versions if each.hash == pin.hash), None)
        if same and not same.private:
            if private:
                raise Problem(
                    409,
                    "card_set_public",
                    f"{pin.name}@{pin.version} is public, and others may play with it. Make a new version private.",
                )
            return ""
        if versions and app not in (ADMIN_APP, str(versions[-1].owner)):
            raise Problem(
                409, "card_set_name_taken", f"The name {pin.name} is another's. Give your set a name of its own."
            )
        if versions and not same:
            await _check_new_version(connection, card_set, versions)
        hidden = bool(versions and (same or versions[-1]).private) if private is None else private
        if not dry_run:
            await put_card_set(connection, card_set, listed=True)
            if not same:
                await rows(connection, "card_sets/claim", {"hash": pin.hash, "name": pin.name, "app": app})
            await rows(connection, "card_sets/set_private", {"hash": pin.hash, "private": hidden})
        return "private" if hidden else ""  # the rest of the answer follows from the body, which a retry must repeat

    return await once(database, key, store) == "private"


async def _check_new_version(connection: Connection, card_set: CardSet, versions: list[_Stored]) -> None:
    pin, latest, game = card_set.pin(), versions[-1].version, versions[-1].game
    if game != card_set.game:
        raise Problem(409, "card_set_game_changed", f"{pin.name} is a set for {game}. Give this one another name.")
    if any(each.version == pin.version for each in versions):
        raise Problem(
            409,
            "card_set_exists",
            f"{pin.name}@{pin.version} exists with other content, and a version never changes. "
            f"The next free version is {latest + 1}.",
        )
    if len(versions) >= MAX_VERSIONS:
        raise Problem(422, "too_many_versions", f"A card set has at most {MAX_VERSIONS} versions.")
    earlier = await rows(connection, "card_sets/earlier_cards", {"name": pin.name, "version": pin.version})
    _check_same_cards(card_set, [(version, msgspec.json.decode(card)) for version, card in earlier])


def _check_same_cards(card_set: CardSet, earlier: list[tuple[int, dict[str, Any]]]) -> None:
    """Statistics follow a card through the versions by its id, so an id must go on meaning the same card."""
    by_id = {card["id"]: (version, card) for version, card in earlier}
    by_name = {plain_name(card["name"]): (version, card) for version, card in earlier}
    for card in msgspec.json.decode(card_set.canonical())["cards"]:
        version, old = by_id.get(card["id"], (0, None))
        if old is not None and old.get("type") != card.get("type"):
            raise _changed(card, "type", f"it is {old.get('type')} in version {version}; another card needs a new id")
        if old is not None and plain_name(old["name"]) == plain_name(card["name"]):
            continue
        named_in, namesake = by_name.get(plain_name(card["name"]), (0, None))
        if namesake is not None:
            raise _changed(card, "id", f"in version {named_in} the card of this name has the id `{namesake['id']}`")
        if old is not None and _rules(old) != _rules(card):
            cause = (
                f"it is {old['name']} in version {version}, and one version may rename a card or change it, not both"
            )
            raise _changed(card, "name", f"{cause}; another card needs a new id")


def _rules(card: dict[str, Any]) -> dict[str, Any]:
    return {field: value for field, value in card.items() if field not in ("name", "text", "copies")}


def _changed(card: dict[str, Any], field: str, cause: str) -> Problem:
    return Problem(409, "card_id_changed", f"Card `{card['id']}`, field `{field}`: {cause}.")


async def list_card_sets(
    database: Database,
    *,
    game: str | None = None,
    name: str | None = None,
    after: str | None = None,
    limit: int = MAX_OFFERED,
    visible: VisibleSets = PUBLIC_SETS,
) -> CardSetPage:
    after_name, _, after_version = (after or "@0").partition("@")
    wanted = visible.as_parameters()
    wanted |= {"game": game, "name": name, "after_name": after_name, "after_version": int(after_version)}
    found = [ListedCardSet(*row) for row in await database.rows("card_sets/list", wanted | {"limit": limit + 1})]
    last = found[limit - 1] if len(found) > limit else None
    return CardSetPage(found[:limit], f"{last.name}@{last.version}" if last else None)


async def find(database: Database, card_sets: CardSets, caller: Caller, reference: str) -> CardSet:
    """`reference` is `name@version`, a name for its latest version, or a hash."""
    name, at, version = reference.lower().partition("@")
    visible = visible_sets(caller).as_parameters()
    if caller.app is None:
        holder = {"token": caller.digest, "player": caller.player and caller.player.key}
        found = await database.rows("card_sets/of_game", holder | {"reference": reference.lower()})
        if not found:
            raise forbidden("A token can fetch only the card set of a game that it opens.")
    elif re.fullmatch(r"[0-9a-f]{64}", name) and not at:
        found = await database.rows("card_sets/by_hash", visible | {"hash": name})
    else:
        found = await database.rows("games/find_card_set", visible | {"name": name, "version": version if at else None})
    if not found:
        raise Problem(404, "card_set_not_found", "There is no such card set; GET /v1/card-sets lists them.")
    return await card_sets.by_hash(found[0][0])
