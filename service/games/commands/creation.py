"""Starting a game."""

import os
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.chain import GENESIS
from domain.match.chance import SeededDealer
from domain.match.commands import Dealing, Setup, TurnSeconds
from domain.match.match import Match
from domain.match.views import Player, View
from domain.names import clean_name
from domain.opening import game_named, new_setup, rules_for
from domain.record.format import MAX_NAME_LENGTH, Tags
from domain.refusal import Refusal
from service.access.callers import Caller, derive_token, digest_of, token_holders
from service.cardsets.store import CardSets
from service.cardsets.visibility import visible_sets
from service.games.cache.games import GameCache
from service.games.commands.draft import Draft
from service.games.commands.handler import CommandOptions
from service.games.commands.runner import CommandRunner
from service.games.game import Game
from service.games.queries.views import current_view
from service.problems import Problem, after_commit, bad_field
from service.shapes import Body, Metadata, Name
from service.store.appender import Appender
from service.store.appends import NewGameRow, StoredPlayer
from service.store.database import Database
from service.store.idempotency import IdempotencyKey, new_id

V = TypeVar("V")
BotName = Literal["random", "greedy", "expert"]


class NewPlayer(Body):
    """`id` is the app's own, and means the same person across its games. A `bot` plays the seat by itself."""

    id: Name
    name: Name
    bot: BotName | None = None


class NewGame(Body):
    """All that a game starts from. `game_request.py` has what the API takes."""

    game: Annotated[str, Meta(max_length=64)]
    players: Annotated[list[Name | NewPlayer], Meta(max_length=100)]
    dealing: Dealing = "server"
    options: dict[str, Any] = {}
    card_set: Annotated[str, Meta(max_length=64)] | None = None
    tags: Tags = []
    rules_version: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    turn_s: TurnSeconds | None = None
    metadata: Metadata = {}


class CreatedOf(Struct, Generic[V]):
    id: str
    version: int
    hash: str
    seat_tokens: list[str]
    referee_token: str
    spectator_token: str
    view: V


Created = CreatedOf[View]


def open_game(wanted: NewGame, card_set: CardSet | None, *, game_id: str, app: str, actor: str, secret: bytes) -> Draft:
    """A draft that holds the creation event. More can be added before it is stored."""
    players = [read_player(seat, given) for seat, given in enumerate(wanted.players)]
    dealer = SeededDealer(secret)
    setup = new_setup(
        game_named(wanted.game),
        game_id=game_id,
        seats=len(players),
        dealing=wanted.dealing,
        options=wanted.options,
        commitment=dealer.commitment(0),
        card_set=card_set,
        bots=[player.bot for player in players],
        rules_version=wanted.rules_version,
        turn_s=wanted.turn_s,
    )
    draft = draft_creation(setup, card_set, players, wanted.tags, app=app, actor=actor, dealer=dealer, secret=secret)
    draft.side_writes.metadata = wanted.metadata
    return draft


def draft_creation(
    setup: Setup,
    card_set: CardSet | None,
    players: Sequence[Player],
    tags: Sequence[str],
    *,
    app: str,
    actor: str,
    dealer: SeededDealer,
    secret: bytes,
) -> Draft:
    check_distinct(players)
    if setup.bots and setup.dealing == "table":
        raise Refusal("bots_need_server_dealing", "A bot cannot hold real cards: `dealing` must be `server`.")
    draft = Draft(Game(setup.id, app, secret, dealer, Match(rules_for(setup, card_set)), GENESIS, "", players, {}, {}))
    texts = {f"name:{seat}": player.name for seat, player in enumerate(players)}
    texts |= {f"id:{seat}": player.id for seat, player in enumerate(players) if player.id}
    draft.add(None, setup, actor, texts)
    draft.side_writes.game = new_game_row(draft.game, tags)
    return draft


def read_player(seat: int, given: str | NewPlayer) -> Player:
    if isinstance(given, NewPlayer):
        return Player(given.id, given.name, given.bot)
    name = clean_name(given)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise bad_field(f"players[{seat}]", f"a name must have from 1 to {MAX_NAME_LENGTH} visible characters")
    return Player(name, name)


def untidy_names(wanted: NewGame) -> list[str]:
    return [name for name in wanted.players if isinstance(name, str) and name != clean_name(name)]


def keeping_ids(wanted: NewGame, stored: Collection[str]) -> NewGame:
    """0.1.0 stored a bare name untrimmed. Whoever has such an id keeps it, and so keeps their games together."""
    players = [
        NewPlayer(given, clean_name(given) or given) if isinstance(given, str) and given in stored else given
        for given in wanted.players
    ]
    return replace(wanted, players=players)


def check_distinct(players: Sequence[Player]) -> None:
    ids = [player.id for player in players]
    for seat, player_id in enumerate(ids):
        if player_id is not None and player_id in ids[:seat]:
            raise Refusal(
                "duplicate_player",
                f"`players[{seat}]` has the same id as `players[{ids.index(player_id)}]`. "
                "Give namesakes different ids, as {id, name}.",
            )


def new_game_row(game: Game, tags: Sequence[str], seeds: Sequence[bytes] = (), *, imported: bool = False) -> NewGameRow:
    pin = game.match.rules.setup.card_set
    players = [StoredPlayer(player.id, player.name) for player in game.players]
    return NewGameRow(
        game.app, pin.hash if pin else None, game.secret, list(seeds), imported, list(dict.fromkeys(tags)), players
    )


def first_tokens(caller: Caller, game: Game) -> dict[str, str]:
    return {holder: derive_token(caller, game.secret, holder, 1) for holder in token_holders(len(game.players))}


def issue_tokens(caller: Caller, draft: Draft) -> None:
    draft.side_writes.tokens = {holder: digest_of(token) for holder, token in first_tokens(caller, draft.game).items()}


class GameCreator:
    def __init__(
        self, database: Database, games: GameCache, card_sets: CardSets, appender: Appender, commands: CommandRunner
    ) -> None:
        self._database, self._games, self._card_sets = database, games, card_sets
        self._appender, self._commands = appender, commands

    async def create(
        self, caller: Caller, wanted: NewGame, key: IdempotencyKey | None = None, *, game_id: str | None = None
    ) -> Created:
        if wanted.dealing == "table":
            app = caller.require_key("app", "referee", to="create a game")
        else:
            app = caller.require_key("app", to="create a game that the server deals")
        if untidy := untidy_names(wanted):
            stored = await self._database.rows("games/stored_ids", {"app": app, "ids": untidy})
            wanted = keeping_ids(wanted, [each for (each,) in stored])
        async with self._games.slot(game_id or new_id(key)) as slot:
            refusal = None
            try:
                card_set = await self._card_sets.for_game(
                    game_named(wanted.game), wanted.card_set, visible_sets(caller)
                )
                draft = open_game(wanted, card_set, game_id=slot.id, app=app, actor=caller.actor, secret=os.urandom(32))
            except Refusal as error:
                refusal = error
            else:
                issue_tokens(caller, draft)
                if await self._appender.append(draft.to_append(key)):
                    draft.mark_stored()
                    game = slot.game = draft.game
                    if game.match.rules.setup.bots:
                        self._games.wake_bots(game.id)
                    with after_commit():
                        return _created(caller, game, game.head, await current_view(self._database, caller, game))
            # This may be a retry: the id is given or follows from the idempotency key, so the first try's game has it.
            try:
                game = await self._games.refresh(slot)
            except Problem as problem:
                raise refusal if refusal and problem.status == 404 else problem from None
            first = await self._commands.first_result(caller, game, CommandOptions(key), None)
            if first is None or first.view is None:
                raise Problem(
                    409, "game_exists", "A game with this id is already here. A retry needs its Idempotency-Key."
                )
            return _created(caller, game, first.hashes[0], first.view)


def _created(caller: Caller, game: Game, first_hash: bytes, view: View) -> Created:
    *seats, referee, spectator = first_tokens(caller, game).values()
    return CreatedOf(game.id, 1, first_hash.hex(), [] if caller.role == "referee" else seats, referee, spectator, view)
