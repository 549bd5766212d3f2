"""The same rules on the `eventsourcing` library, behind Litestar, written to be as fast as the library allows.

It checks the seat's token, `expected_version` and the rules, and commits durably. It has no idempotency
keys, hash chain, snapshots, projections, streams or limits on input. Events are encoded by msgspec
instead of the library's slower JSON, and a move is folded once, not again when its event is triggered.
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

from domain.immunity.game import Immunity
from domain.immunity.moves import EndTurn, Play, Waste
from domain.match.chance import SeededDealer
from domain.match.decide import decide
from domain.match.events import codec_for
from domain.match.match import Match
from domain.match.refusal import Refusal
from domain.opening import new_setup, rules_for
from service.app.lifetime import tune_garbage_collector
from service.settings import load_settings


class MoveBody(Struct):
    move: Play | Waste | EndTurn
    expected_version: int


class NewGame(Struct):
    id: UUID
    secret: bytes
    seat_tokens: list[str]
    moves: list[tuple[int, Play | Waste | EndTurn]]


def digest(token):
    return sha256(token.encode()).hexdigest()


class Game(Aggregate):
    class Moved(Aggregate.Event):
        seat: int
        move: Any
        facts: Any

        def apply(self, game):
            if game.match.version < self.originator_version:  # it was read from the store
                move = msgspec.convert(self.move, codec_for(Immunity).move_type)
                decide(game.match, self.seat, move, game.dealer)

    @staticmethod
    def create_id(game_id):
        return UUID(game_id)

    def __init__(self, game_id, secret, token_digests):
        self.token_digests, self.dealer = token_digests, SeededDealer(bytes.fromhex(secret))
        setup = new_setup(
            Immunity,
            game_id=game_id,
            seats=len(token_digests),
            dealing="server",
            options={},
            commitment=self.dealer.commitment(0),
        )
        self.match = Match(rules_for(setup, None))
        decide(self.match, None, setup, self.dealer)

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
        game = Game(str(wanted.id), wanted.secret.hex(), [digest(token) for token in wanted.seat_tokens])
        for seat, move in wanted.moves:
            game.move(seat, move)
        self.save(game)
        self.repository.get(game.id)  # it is in the cache before any timing, as the product's games are

    def move(self, game_id, token, body):
        with self.locks[game_id]:
            game, token_digest = self.repository.get(game_id), digest(token)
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
            "AGGREGATE_CACHE_MAXSIZE": "2000",
            "AGGREGATE_CACHE_FASTFORWARD": str(tuning["fastforward"]),
            "DEEPCOPY_FROM_AGGREGATE_CACHE": str(tuning["deepcopy"]),
        }
    )
    # The library blocks. With no threads it runs on the event loop, one commit at a time.
    threads = ThreadPoolExecutor(tuning["threads"]) if tuning["threads"] else None
    decode_move = msgspec.json.Decoder(MoveBody).decode

    @post("/v1/games")
    async def create_game(request: Request) -> None:
        games.create(msgspec.json.decode(await request.body(), type=NewGame))

    @post("/v1/games/{game_id:uuid}/moves")
    async def make_move(request: Request) -> Response[bytes]:
        token = request.headers["authorization"].removeprefix("Bearer ")
        arguments = request.path_params["game_id"], token, decode_move(await request.body())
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
