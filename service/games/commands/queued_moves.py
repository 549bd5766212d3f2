"""A device's whole queue of moves, sent again as it grows. Those that the game already has are left out."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from domain.match.events import Event, codec_for
from domain.match.play import respell_cards
from domain.refusal import Refusal
from service.access.callers import Caller
from service.games.commands.draft import Draft
from service.games.commands.handler import check_version
from service.games.commands.moves import BatchBody, MakeMove, MakeMoves
from service.games.game import Game
from service.problems import Problem, bad_field
from service.store.database import Database


class QueuedMoves(MakeMoves):
    """It sees only the events up to the version that it decides on, so the commit proves that none was missed."""

    prepares = True

    def __init__(self, body: BatchBody[Any]) -> None:
        super().__init__(body)
        self._ids: dict[str, int] = {}
        for index, each in enumerate(body.moves):
            if each.client_id is None:
                raise bad_field(f"moves[{index}].client_id", "with `skip_stored`, every move needs one")
            if (first := self._ids.setdefault(each.client_id, index)) != index:
                raise bad_field(f"moves[{index}].client_id", f"`moves[{first}]` has the same one")

    @property
    def expected_version(self) -> int | None:
        return None  # `write` checks it

    async def prepare(self, database: Database, game: Game) -> None:
        decode = codec_for(type(game.match.rules)).event.decode
        wanted = {"game": game.id, "to": game.match.version, "ids": list(self._ids)}
        stored: defaultdict[int, list[Event]] = defaultdict(list)
        for client_id, body in await database.rows("log/by_client_id", wanted):
            event, index = decode(body), self._ids[client_id]
            if self.moves[index].seat in (None, event.seat):  # or one seat could make another's move vanish
                stored[index].append(event)
        self.skipped = {index: _version_of(game, self.moves[index], index, stored[index]) for index in sorted(stored)}
        self.decisions = len(self.moves) - len(self.skipped)

    def write(self, caller: Caller, draft: Draft) -> None:
        expected = self.body.expected_version
        if expected is not None and self.decisions:
            check_version(draft.match.version, expected + sum(version > expected for version in self.skipped.values()))
        super().write(caller, draft)


def _version_of(game: Game, queued: MakeMove, index: int, stored: Sequence[Event]) -> int:
    with suppress(Refusal):
        move = respell_cards(game.match.rules, queued.move)
        for event in stored:
            if event.move == move:
                return event.version
    detail = f"`moves[{index}]` has the `client_id` of a different move, at version {stored[0].version}."
    raise Problem(422, "client_id_reused", detail, index=index)
