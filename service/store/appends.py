"""One command, in the form that the database's `append` function takes."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from domain.match.awaited import Progress
from domain.match.match import Status
from projections import sql
from projections.snapshots import Snapshot
from projections.summary import Summary

APPEND = sql.read("log/append")


class StoredPlayer(Struct):
    id: str | None
    name: str


class NewGameRow(Struct):
    app: str
    card_set: str | None
    secret: bytes
    seeds: list[bytes]
    imported: bool
    tags: list[str]
    players: list[StoredPlayer]


class StoredText(Struct):
    version: int
    field: str
    seat: int | None
    salt: bytes
    text: str


class Erasure(Struct):
    seat: int
    texts: list[tuple[int, str]]
    refusals: list[int]
    tags: list[str]
    metadata: list[str]  # its keys


class SideWrites(Struct, omit_defaults=True):
    events: list[tuple[bytes, str, Status, Sequence[int], Progress]] = []  # after the first: hash, body, `Awaited`
    game: NewGameRow | None = None
    metadata: dict[str, str] = {}
    texts: list[StoredText] = []
    tokens: dict[str, bytes] = {}
    erasure: Erasure | None = None
    summary: Summary | None = None
    snapshot: Snapshot | None = None


class Append(Struct, omit_defaults=True):
    game: str
    version: int
    previous: bytes
    hash: bytes
    body: str
    request: bytes | None = None
    fingerprint: bytes | None = None
    app: str | None = None
    status: Status | None = None  # the game's after this event, like `to_act`
    to_act: Sequence[int] | None = None
    side_writes: SideWrites | msgspec.Raw | None = field(default=None, name="rest")  # raw if already encoded
    progress: Progress | None = None
    bulk: int | None = None  # set by `payload`


_encode = msgspec.json.Encoder().encode


def payload(appends: Sequence[Append]) -> tuple[str, str]:
    """What a worker process encoded can be long. It goes apart, so that Postgres parses it before taking the lock."""
    commands: list[Append] = []
    bulks: list[msgspec.Raw] = []
    for each in appends:
        if isinstance(each.side_writes, msgspec.Raw):
            commands.append(replace(each, side_writes=None, bulk=len(bulks)))
            bulks.append(each.side_writes)
        else:
            commands.append(each)
    return _encode(commands).decode(), _encode(bulks).decode()
