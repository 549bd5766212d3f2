"""What an erasure must find outside any game: tags in links to standings and in invitations, and guests' names."""

from collections.abc import Iterable

from msgspec import Struct

from domain.names import plain_name
from service.games.commands.mentions import Mentions
from service.store.database import Database


class LooseTags(Struct):
    shares: list[str]  # their ids
    invited: list[tuple[str, str]]  # an invitation's id, and one of its tags


class Guest(Struct):
    invitation: str
    seat: int
    name: str


async def find_guests(database: Database, app: str, names: Iterable[str]) -> list[Guest]:
    """Those who wait under one of these names. A guest has no id until the game starts."""
    wanted = set(map(plain_name, names))
    guests = [Guest(*row) for row in await database.rows("invitations/guests", {"app": app})]
    return [guest for guest in guests if plain_name(guest.name) in wanted]


async def erase_guests(database: Database, app: str, names: Iterable[str]) -> None:
    """Each keeps the seat, as it may be a namesake's."""
    for guest in await find_guests(database, app, names):
        await database.rows("invitations/unname_guest", {"invitation": guest.invitation, "seat": guest.seat})


async def find_loose_tags(database: Database, app: str, player: str, mentions: Mentions) -> LooseTags:
    """`player` is the database's id. A link goes whole, as without its tag it would show other games."""

    async def leaves_every_game(tag: str) -> bool:
        if not mentions.found_in(tag):
            return False
        tables = await database.rows("games/tagged_tables", {"app": app, "player": player, "tag": tag})
        return all(seated and mentions.found_in(tag, others) for seated, others in tables)

    shared = await database.rows("shares/tags", {"app": app})
    going = {tag for tag in {tag for _, tag in shared} if await leaves_every_game(tag)}
    invited = await database.rows("invitations/tags", {"player": player})
    return LooseTags(
        sorted({share for share, tag in shared if tag in going}),
        [(invitation, tag) for invitation, tag, others in invited if mentions.found_in(tag, others)],
    )


async def erase_loose_tags(database: Database, found: LooseTags) -> None:
    await database.rows("shares/delete", {"ids": found.shares})
    for invitation, tag in found.invited:
        await database.rows("invitations/remove_tag", {"id": invitation, "tag": tag})
