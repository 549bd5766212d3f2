"""Erasing a player: their names, their app's id for them, what they wrote, and what mentions them."""

import asyncio
import os

from msgspec import Struct

from domain.match.commands import Abandon, Erase, Forfeit, Resign
from domain.match.decide import MAX_EVENTS, decide
from domain.match.moves import Command
from domain.names import clean_name
from domain.opening import NOT_INSTALLED
from projections import sql
from service.access.callers import Caller
from service.games.commands.draft import Draft
from service.games.commands.erasure_without_rules import erase_without_rules
from service.games.commands.handler import CommandHandler, CommandOptions
from service.games.commands.loose_tags import erase_guests, erase_loose_tags, find_guests, find_loose_tags
from service.games.commands.mentions import Mentions
from service.games.commands.runner import CommandRunner
from service.games.game import Game
from service.problems import Problem, forbidden
from service.store.appends import Erasure
from service.store.database import Database, rows

GAMES_AT_ONCE = 8
GAMES_IN_A_PREVIEW = 200


class ErasedText(Struct):
    version: int
    field: str
    text: str


class ErasedRefusal(Struct):
    id: int
    move: str
    detail: str


class GameErasure(Struct):
    """What goes from one game."""

    id: str
    seat: int
    texts: list[ErasedText]
    tags: list[str]
    refusals: list[ErasedRefusal]
    metadata: dict[str, str]


class ErasurePreview(Struct):
    """`words` are what counts as a mention. Pass `next` as `after` for more games."""

    words: list[str]
    games: list[GameErasure]
    next: str | None
    shares: list[str]  # the ids of the links to standings that go
    invitation_tags: list[str]
    guests: list[str]  # the names that go from invitations whose games have not started


async def _erasure_in(database: Database, game: str, seat: int, mentions: Mentions) -> GameErasure:
    of_game = {"game": game}
    texts = await database.rows("log/texts", of_game)
    refusals = await database.rows("games/refusals", of_game)
    [(tags,)] = await database.rows("games/tags", of_game)
    [(metadata,)] = await database.rows("games/metadata", of_game)
    others = [text for version, _, owner, _, text in texts if version == 1 and owner != seat]

    def goes(owner: int | None, text: str) -> bool:
        return owner == seat or mentions.found_in(text, others)

    return GameErasure(
        game,
        seat,
        # A namesake keeps their own name.
        [ErasedText(v, field, text) for v, field, owner, _, text in texts if goes(owner, "" if v == 1 else text)],
        [tag for tag in tags if goes(None, tag)],
        [
            ErasedRefusal(number, move, detail)
            for number, _, owner, _, _, move, _, detail, _ in refusals
            if goes(owner, f"{move} {detail}")
        ],
        mentions.entries_in(metadata, others),
    )


async def _to_store(database: Database, game: str, seat: int, mentions: Mentions) -> Erasure:
    found = await _erasure_in(database, game, seat, mentions)
    texts = [(text.version, text.field) for text in found.texts]
    return Erasure(seat, texts, [refusal.id for refusal in found.refusals], found.tags, list(found.metadata))


class _EraseSeat(CommandHandler):
    """It is an event, so that other servers drop the names that they have cached, and verifiers know why."""

    prepares = True

    def __init__(self, seat: int, mentions: Mentions) -> None:
        self._seat, self._mentions = seat, mentions

    def authorize(self, caller: Caller, game: Game) -> None:
        return None

    async def prepare(self, database: Database, game: Game) -> None:
        self._erasure = await _to_store(database, game.id, self._seat, self._mentions)

    def write(self, caller: Caller, draft: Draft) -> None:
        match, seat = draft.match, self._seat
        if _would_be_awaited(draft.game, seat):
            leaving: Command
            # A forfeit that needs the others' consent could wait as long as the seat would.
            by, leaving = (seat, Resign()) if match.rules.removal_needs_consent else (None, Forfeit(seat))
            trial = match.copy()
            decide(trial, by, leaving, draft.game.dealer)
            if trial.over:  # nobody wins or loses by an erasure
                by, leaving = None, Abandon()
            draft.add(by, leaving, caller.actor)
        draft.add(None, Erase(seat), caller.actor)
        draft.side_writes.tokens = {f"seat:{seat}": os.urandom(32)}  # the digest of no token
        draft.side_writes.erasure = self._erasure


def _would_be_awaited(game: Game, seat: int) -> bool:
    """Whether nobody would be left to move for the seat. At a real table the scorekeeper can."""
    match = game.match
    if match.over or match.version >= MAX_EVENTS or match.rules.setup.dealing == "table":
        return False
    return game.players[seat].bot is None and seat in match.rules.in_play(match.state)


async def _wanted(database: Database, caller: Caller, player_id: str, app: str | None) -> dict[str, str]:
    """The id as it is given or, if nobody has that, as a bare name is stored, or a waiting guest's name."""
    own = caller.require_key("app", to="erase a player")
    if app not in (None, own) and caller.role != "admin":
        raise forbidden("An app erases only its own players.")
    for spelling in (player_id, clean_name(player_id)):
        wanted = {"app": app or own, "player": spelling}
        if await database.rows("games/find_player", wanted):
            return wanted
    if await find_guests(database, wanted["app"], [player_id]):
        return wanted
    raise Problem(404, "player_not_found", "This app has no such player; perhaps they are already erased.")


async def preview_erasure(
    database: Database, caller: Caller, player_id: str, app: str | None = None, after: str | None = None
) -> tuple[int, ErasurePreview]:
    """The number of their games, and what would go. Nothing is changed."""
    wanted = await _wanted(database, caller, player_id, app)
    found = await database.rows("games/find_player", wanted)
    if not found:
        guests = await find_guests(database, wanted["app"], [player_id])
        return 0, ErasurePreview([], [], None, [], [], [guest.name for guest in guests])
    player, ids, names = found[0]
    mentions = Mentions(ids, names)
    seats = await database.rows("games/player_seats", {"player": player, "limit": None})
    later = sorted({game for game, _ in seats if game > (after or "")})
    page = set(later[:GAMES_IN_A_PREVIEW])
    games = [
        await _erasure_in(database, game, seat, mentions) for game, seat in sorted(s for s in seats if s[0] in page)
    ]
    loose = await find_loose_tags(database, wanted["app"], player, mentions)
    more = max(page) if len(later) > len(page) else None
    tags, guests = [tag for _, tag in loose.invited], await find_guests(database, wanted["app"], names)
    return len(seats), ErasurePreview(mentions.words, games, more, loose.shares, tags, [each.name for each in guests])


async def erase_player(
    database: Database, commands: CommandRunner, caller: Caller, player_id: str, app: str | None = None
) -> int:
    """Returns the number of their games. It goes game by game: if it is cut short, asking again finishes it."""
    wanted = await _wanted(database, caller, player_id, app)
    games = 0

    async def erase_seat(game: str, seat: int, mentions: Mentions) -> None:
        try:
            await commands.run(caller, game, _EraseSeat(seat, mentions), CommandOptions(with_view=False))
        except Problem as problem:
            if problem.code != NOT_INSTALLED:
                raise
            await erase_without_rules(database, game, await _to_store(database, game, seat, mentions), caller.actor)

    if not await database.rows("games/find_player", wanted):
        await erase_guests(database, wanted["app"], [player_id])
    while found := await database.rows("games/find_player", wanted):
        player, ids, names = found[0]
        await erase_guests(database, wanted["app"], names)
        mentions = Mentions(ids, names)
        await erase_loose_tags(database, await find_loose_tags(database, wanted["app"], player, mentions))
        while seats := await database.rows("games/player_seats", {"player": player, "limit": GAMES_AT_ONCE}):
            await asyncio.gather(*(erase_seat(game, seat, mentions) for game, seat in seats))
            games += len(seats)
        async with database.connection() as connection, connection.transaction():
            await connection.execute(sql.read("log/take_append_lock"))
            await rows(connection, "games/delete_player", {"player": player})
    return games
