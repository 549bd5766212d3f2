"""A request for a game as the API takes it. A rematch needs to say no more than which game it follows."""

from typing import Annotated
from uuid import UUID

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from service.access.callers import Caller
from service.games.cache.games import GameCache
from service.games.commands import creation
from service.games.commands.creation import Created, GameCreator, NewPlayer
from service.games.commands.rematch import rematch
from service.problems import bad_field
from service.shapes import Metadata, Name
from service.store.database import Database
from service.store.idempotency import IdempotencyKey


class NewGame(creation.NewGame):
    """A player given as a bare string has it, trimmed and in NFC, for both id and name. `card_set` is `name@version`.

    A game is played under the newest rules, unless `rules_version` asks for older ones. With `turn_s` it has a clock.
    `id` is for a device that starts a game offline. `game` and `players` are required, unless this is the `rematch_of`
    an earlier game.
    """

    game: Annotated[str, Meta(max_length=64)] | UnsetType = UNSET  # type: ignore[assignment]
    players: Annotated[list[Name | NewPlayer], Meta(max_length=100)] | UnsetType = UNSET  # type: ignore[assignment]
    # Unset and not empty, so that a retry has the fingerprint that a release with no such field stored.
    metadata: Metadata | UnsetType = UNSET  # type: ignore[assignment]
    id: UUID | None = None
    rematch_of: UUID | None = None

    def __post_init__(self) -> None:
        for name in ("game", "players"):
            if self.rematch_of is None and getattr(self, name) is UNSET:
                raise ValueError(f"Object missing required field `{name}`")  # as msgspec would


async def start_game(
    database: Database,
    games: GameCache,
    creator: GameCreator,
    caller: Caller,
    asked: NewGame,
    key: IdempotencyKey | None,
) -> Created:
    asked = replace(asked, metadata={}) if asked.metadata is UNSET else asked
    wanted: creation.NewGame = asked
    if asked.rematch_of is not None:
        wanted = _with_changes(await rematch(database, games, caller, str(asked.rematch_of)), asked)
    return await creator.create(caller, wanted, key, game_id=str(asked.id) if asked.id else None)


def _with_changes(again: creation.NewGame, asked: NewGame) -> creation.NewGame:
    if asked.game not in (UNSET, again.game):
        raise bad_field("game", f"the earlier game was {again.game}")
    if asked.dealing == "table" and again.dealing != "table":
        raise bad_field("dealing", "the server dealt the earlier game, so it deals the rematch")
    if asked.players is not UNSET and _ids(asked) != _ids(again):
        raise bad_field("players", "a rematch has the earlier game's players; leave them out")
    return replace(
        again,
        options=again.options | asked.options,
        card_set=asked.card_set or again.card_set,
        tags=asked.tags,
        metadata=asked.metadata,
        rules_version=asked.rules_version or again.rules_version,
        turn_s=asked.turn_s or again.turn_s,
    )


def _ids(game: creation.NewGame) -> list[str]:
    return sorted(creation.read_player(seat, given).id or "" for seat, given in enumerate(game.players))
