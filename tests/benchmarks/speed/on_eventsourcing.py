"""The same rules on the `eventsourcing` library, behind Litestar, written to be as fast as the library allows.

It checks the seat's token, `expected_version` and the rules, and commits durably. It has no idempotency
keys, hash chain, snapshots, projections, streams or limits on input. Events are encoded by msgspec
instead of the library's slower JSON, and a move is folded once, not again when its event is triggered.
Its cache holds every game, however much memory that takes, so it never reads one from the store.
"""

import asyncio
import json
import os
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

import msgspec
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate
from eventsourcing.persistence import Transcoder
from litestar import Litestar, Request, Response, post
from litestar.exceptions import HTTPException
from msgspec import Struct
from psycopg.conninfo import conninfo_to_dict

from domain.match.chance import SeededDealer
from domain.match.decide import decide
from domain.match.events import codec_for
from domain.match.match import Match
from domain.match.refusal import Refusal
from domain.opening import new_setup, rules_for
from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.app.lifetime import tune_garbage_collector
from service.settings import load_settings


class NewGames(Struct):
    """Of one script."""

    game: str
    secret: bytes
    moves: list[tuple[int, Any]]
    tables: list[tuple[str, int, list[str]]]  # id, how many moves are made, and the seats' tokens


DECODERS = {
    name: msgspec.json.Decoder(
        msgspec.defstruct("Body", [("move", codec_for(game).move_type), ("expected_version", int)])
    )
    for name, game in GAMES.items()
}


def first_match(name, seats, dealer):
    game = GAMES[name]
    card_set, commitment = starter_set(game), dealer.commitment(0)
    setup = new_setup(
        game, game_id="", seats=seats, dealing="server", options={}, commitment=commitment, card_set=card_set
    )
    match = Match(rules_for(setup, card_set))
    decide(match, None, setup, dealer)
    return match


def digest(token):
    return sha256(token.encode()).hexdigest()


class Game(Aggregate):
    class Moved(Aggregate.Event):
        seat: int
        move: Any
        facts: Any

    @staticmethod
    def create_id(game_id):
        return UUID(game_id)

    def __init__(self, game_id, secret, token_digests):
        self.token_digests, self.dealer = token_digests, SeededDealer(bytes.fromhex(secret))

    def move(self, seat, move):
        move, facts = decide(self.match, seat, move, self.dealer)
        self.trigger_event(self.Moved, seat=seat, move=move, facts=facts)
        return facts


class MsgspecTranscoder(Transcoder):
    def encode(self, obj):
        return msgspec.json.encode(obj)

    def decode(self, data):
        state = msgspec.json.decode(data)
        return state | {"timestamp": datetime.fromisoformat(state["timestamp"])}


class Games(Application[UUID]):
    def __init__(self, env):
        super().__init__(env)
        self.locks = defaultdict(threading.Lock)  # with no deep copy, threads share the cached aggregate

    def construct_transcoder(self):
        return MsgspecTranscoder()

    def create(self, wanted):
        """Only a game's creation is stored. Its place in the script goes straight into the cache."""
        dealer, moves = SeededDealer(wanted.secret), iter(wanted.moves)
        match, games = first_match(wanted.game, len(wanted.tables[0][2]), dealer), []
        for game_id, played, tokens in sorted(wanted.tables, key=lambda table: table[1]):
            while match.version <= played:
                seat, move = next(moves)
                decide(match, seat, msgspec.convert(move, codec_for(type(match.rules)).move_type), dealer)
            games.append(Game(game_id, wanted.secret.hex(), [digest(token) for token in tokens]))
            games[-1].match = match.copy()
        self.save(*games)
        for game in games:
            game.version = game.match.version
            self.repository.cache.put(game.id, game)

    def move(self, game_id, token, sent):
        with self.locks[game_id]:
            game, token_digest = self.repository.get(game_id), digest(token)
            body = DECODERS[game.match.rules.name].decode(sent)
            if token_digest not in game.token_digests:
                raise HTTPException(status_code=401)
            if body.expected_version != game.version:
                raise HTTPException(status_code=409)
            try:
                facts = game.move(game.token_digests.index(token_digest), body.move)
            except Refusal as refusal:
                raise HTTPException(refusal.code, status_code=422) from None
            self.save(game)
            return msgspec.json.encode({"version": game.version, "facts": facts})


def create_app():
    tuning, postgres = json.loads(os.environ["SPEED_TUNING"]), conninfo_to_dict(load_settings().database_url)
    games = Games(
        {
            "PERSISTENCE_MODULE": "eventsourcing.postgres",
            **{f"POSTGRES_{name.upper()}": postgres[name] for name in ("dbname", "host", "port", "user")},
            "POSTGRES_PASSWORD": "unused",
            "POSTGRES_POOL_SIZE": str(max(1, tuning["threads"])),
            "POSTGRES_MAX_OVERFLOW": "0",
            "POSTGRES_ENABLE_DB_FUNCTIONS": str(tuning["db_functions"]),
            "AGGREGATE_CACHE_MAXSIZE": "0",
            "AGGREGATE_CACHE_FASTFORWARD": str(tuning["fastforward"]),
            "DEEPCOPY_FROM_AGGREGATE_CACHE": str(tuning["deepcopy"]),
        }
    )
    # The library blocks. With no threads it runs on the event loop, one commit at a time.
    threads = ThreadPoolExecutor(tuning["threads"]) if tuning["threads"] else None

    @post("/v1/games")
    async def create_game(request: Request) -> None:
        games.create(msgspec.json.decode(await request.body(), type=NewGames))

    @post("/v1/games/{game_id:uuid}/moves")
    async def make_move(request: Request) -> Response[bytes]:
        token = request.headers["authorization"].removeprefix("Bearer ")
        arguments = request.path_params["game_id"], token, await request.body()
        if threads:
            answer = await asyncio.get_running_loop().run_in_executor(threads, games.move, *arguments)
        else:
            answer = games.move(*arguments)
        return Response(answer, status_code=201, media_type="application/json")

    return Litestar(
        [create_game, make_move],
        on_startup=[tune_garbage_collector],
        on_shutdown=[lambda: games.close()],
        openapi_config=None,
        logging_config=None,
    )
