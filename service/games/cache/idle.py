"""Games that nobody has used for a moment. When memory is short, a match is packed: its snapshot is a sixth of it."""

from collections import OrderedDict
from time import monotonic
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.match import Match
from domain.match.rules import Rules
from service.games.game import Game

# What Python takes beside a game's snapshot, dealer and texts. A test holds these to what tracemalloc counts.
GAME_BYTES = 1_800
SEAT_BYTES = 350
CARD_SET_BYTES_PER_BYTE = 4  # of its canonical form
OBJECT_BYTES = 40  # what each short text, list and map of a snapshot grows by, as an object
_OBJECT_MARKS = bytes(range(0x80, 0xC0))  # that they begin with in MessagePack
MEASURE_EVERY = 16  # events
# Games stay unpacked only while all take less than this share of the bound. What packing frees is small objects, and
# Python has no use for that memory when it stores snapshots, so a higher share raises the peak.
UNPACKED_SHARE = 0.4
STALE_S = 600.0  # a game that has been idle for so long is forgotten to let another stay unpacked
MAX_FORGOTTEN = 8  # at once, for that


class IdleGame(Struct):
    game: Game  # without its match, if that is packed
    rules: Rules[Any]
    snapshot: bytes | None
    size_bytes: int
    since_s: float
    number: int  # in the order of becoming idle


class _SharedCardSet(Struct):
    size_bytes: int
    games: int = 0


class IdleGames:
    """Past a share of the bound in bytes, games are packed. Past either bound, the longest idle is forgotten.

    It is no `cachetools` cache, which has one bound, and cannot count a card set once for all the games that share it.
    """

    def __init__(self, max_bytes: int, max_games: int) -> None:
        self._max_bytes, self._max_games = max_bytes, max_games
        self._games: OrderedDict[str, IdleGame] = OrderedDict()
        self._unpacked: OrderedDict[str, IdleGame] = OrderedDict()  # some of those
        self._card_sets: dict[int, _SharedCardSet] = {}  # by identity, as each copy takes memory
        self.size_bytes = self._puts = 0
        self.get = self._games.get

    def put(self, game: Game) -> None:
        rules, size_bytes = game.match.rules, GAME_BYTES + game.dealer.shrink()
        for player in game.players:
            size_bytes += SEAT_BYTES + player.name.__sizeof__() + player.id.__sizeof__()
        for reason in game.reasons.values():
            size_bytes += reason.__sizeof__()
        self._puts += 1
        idle = IdleGame(game, rules, None, size_bytes + game.match_bytes, monotonic(), self._puts)
        if not game.match.over and self._make_room(idle.size_bytes, idle.since_s):
            idle.size_bytes = size_bytes + _match_bytes(game)
            self._unpacked[game.id] = idle
        else:
            _pack(idle)
        self._games[game.id] = idle
        self.size_bytes += idle.size_bytes
        if rules.card_set is not None:
            self._count(rules.card_set, 1)
        while self._unpacked and self.size_bytes > UNPACKED_SHARE * self._max_bytes:
            self.size_bytes -= _pack(self._unpacked.popitem(last=False)[1])
        while self.size_bytes > self._max_bytes or len(self._games) > self._max_games:
            self._subtract(self._games.popitem(last=False)[1])

    def _make_room(self, size_bytes: int, now_s: float) -> bool:
        """It packs no other game for this: where tables move in turn, the longest idle is the next to be needed."""
        for _ in range(MAX_FORGOTTEN):
            if self.size_bytes + size_bytes <= UNPACKED_SHARE * self._max_bytes:
                return True
            oldest = next(iter(self._games.values()), None)
            if oldest is None or now_s - oldest.since_s < STALE_S:
                break
            self._subtract(self._games.popitem(last=False)[1])
        return False

    def is_among_last(self, game_id: str, count: int) -> bool:
        idle = self._games.get(game_id)
        return idle is not None and self._puts - idle.number < count

    def take(self, game_id: str) -> Game | None:
        idle = self._games.pop(game_id, None)
        if idle is None:
            return None
        self._subtract(idle)
        if idle.snapshot is None:
            return idle.game
        return replace(idle.game, match=Match.from_snapshot(idle.rules, idle.snapshot))

    def _subtract(self, idle: IdleGame) -> None:
        self._unpacked.pop(idle.game.id, None)
        self.size_bytes -= idle.size_bytes
        if idle.rules.card_set is not None:
            self._count(idle.rules.card_set, -1)

    def _count(self, card_set: CardSet, games: int) -> None:
        shared = self._card_sets.get(id(card_set))
        if shared is None:
            shared = self._card_sets[id(card_set)] = _SharedCardSet(CARD_SET_BYTES_PER_BYTE * len(card_set.canonical()))
            self.size_bytes += shared.size_bytes
        shared.games += games
        if not shared.games:
            self.size_bytes -= self._card_sets.pop(id(card_set)).size_bytes


def _match_bytes(game: Game) -> int:
    """About how much its match takes as objects. An undo can add much at once, and counts for all that it reads."""
    age = game.match.version + game.match.proceedings.reread
    if not game.match_bytes or abs(age - game.measured_at) >= MEASURE_EVERY:
        snapshot = game.match.snapshot()
        objects = len(snapshot) - len(snapshot.translate(None, _OBJECT_MARKS))
        game.match_bytes, game.measured_at = len(snapshot) + OBJECT_BYTES * objects, age
    return game.match_bytes


def _pack(idle: IdleGame) -> int:
    """Returns the bytes that it saves. The game and its match are left as they are, for whoever still reads them."""
    snapshot = idle.snapshot = bytes(memoryview(idle.game.match.snapshot()))  # msgspec's own keep their spare room
    saved_bytes = idle.game.match_bytes - len(snapshot)
    idle.game = replace(idle.game, match=None)
    idle.size_bytes -= saved_bytes
    return saved_bytes
