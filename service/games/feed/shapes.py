"""What the feed gives."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from domain.match.commands import Dealing
from domain.match.match import Status
from domain.match.results import ResultView
from domain.match.state import Ended
from domain.match.views import Player

ChangeType = Literal[
    "player_added",
    "player_renamed",
    "player_merged",
    "player_unmerged",
    "player_erased",
    "seat_reassigned",
    "tags_changed",
    "metadata_changed",
    "invitation_joined",
    "invitation_cancelled",
]


class GameSummary(Struct, frozen=True):
    """The rest of the game's row in the list, as it stands when the event is read."""

    dealing: Dealing
    simulated: bool
    imported: bool
    tags: list[str]
    round_scores: list[list[int]]
    winners: list[int]
    created_at: datetime
    dated_at: datetime
    ended: Ended | None
    voided: bool
    players: list[Player]
    result: ResultView | None


class FeedEvent(Struct, gc=False):
    """`status`, `to_act`, `to_vote`, `deadline` and `scores` are the game's after this event.

    `live` is false for an import, a simulation or a result. `summary` is null on a move that ends no round.
    """

    cursor: str
    game_id: str
    version: int
    type: str
    status: Status
    to_act: tuple[int, ...]
    sentence: str
    at: str
    game: str
    to_vote: tuple[int, ...]
    deadline: str | None
    scores: tuple[int, ...]
    live: bool
    summary: GameSummary | None = None


class FeedChange(Struct, frozen=True, omit_defaults=True):
    """A change that is no event. Its values are those that stand when it is read, so an erased player has only a key.

    `player_key` is opaque, and stays the same for as long as the player is there.
    """

    cursor: str
    type: ChangeType
    at: datetime
    game_id: str | None = None
    player_key: str | None = None
    player_id: str | None = None
    name: str | None = None
    merged_into: str | None = None
    tags: list[str] | None = None
    metadata: dict[str, str] | None = None
    invitation_id: str | None = None
    seat: int | None = None


FeedItem = FeedEvent | FeedChange


class FeedPage(Struct, omit_defaults=True):
    """Oldest first. `next` is the `after` to go on from, also when there are no events.

    `changes` comes with `include=changes`. Their cursors fall between those of the events.
    """

    events: list[FeedEvent]
    next: str
    changes: list[FeedChange] | None = None

    def in_order(self) -> list[FeedItem]:
        items: list[FeedItem] = [*self.events, *(self.changes or ())]
        return sorted(items, key=position_of)


def position_of(item: FeedItem) -> int:
    return int(item.cursor)
