"""Games that nobody has used for a moment, each with its match as a snapshot: about a sixth of the memory."""

from collections import OrderedDict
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


class IdleGame(Struct):
    rest: Game  # all but its match
    rules: Rules[Any]
    snapshot: bytes
    size_bytes: int
    number: int  # in the order of becoming idle


class _SharedCardSet(Struct):
    size_bytes: int
    games: int = 0


class IdleGames:
    """Past either bound, the game that has been idle the longest is forgotten.

    It is no `cachetools` cache, which has one bound, and cannot count a card set once for all the games that share it.
    """

    def __init__(self, max_bytes: int, max_games: int) -> None:
        self._max_bytes, self._max_games = max_bytes, max_games
        self._games: OrderedDict[str, IdleGame] = OrderedDict()
        self._card_sets: dict[int, _SharedCardSet] = {}  # by identity, as each copy takes memory
        self.size_bytes = self._puts = 0
        self.get = self._games.get

    def put(self, game: Game) -> None:
        """The game and its match are left as they are, for whoever still reads them."""
        rules = game.match.rules
        snapshot = bytes(memoryview(game.match.snapshot()))  # msgspec's own bytes keep their spare room
        size_bytes = GAME_BYTES + len(snapshot) + game.dealer.shrink()
        for player in game.players:
            size_bytes += SEAT_BYTES + player.name.__sizeof__() + player.id.__sizeof__()
        for reason in game.reasons.values():
            size_bytes += reason.__sizeof__()
        self._puts += 1
        self._games[game.id] = IdleGame(replace(game, match=None), rules, snapshot, size_bytes, self._puts)
        self.size_bytes += size_bytes
        if rules.card_set is not None:
            self._count(rules.card_set, 1)
        while self.size_bytes > self._max_bytes or len(self._games) > self._max_games:
            self._subtract(self._games.popitem(last=False)[1])

    def is_among_last(self, game_id: str, count: int) -> bool:
        idle = self._games.get(game_id)
        return idle is not None and self._puts - idle.number < count

    def take(self, game_id: str) -> Game | None:
        idle = self._games.pop(game_id, None)
        if idle is None:
            return None
        self._subtract(idle)
        return replace(idle.rest, match=Match.from_snapshot(idle.rules, idle.snapshot))

    def _subtract(self, idle: IdleGame) -> None:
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
