"""A line is an event's own fields, which are hashed, and an envelope, which is not."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from domain.message import Message, message

MAX_RECORD_BYTES = 64 * 2**20

Hex = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}$", max_length=64)]
Tag = Annotated[str, Meta(min_length=1, max_length=64)]
Tags = Annotated[list[Tag], Meta(max_length=20)]
MAX_NAME_LENGTH = 100
MAX_TEXT_LENGTH = 1000


class Text(Struct, frozen=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_TEXT_LENGTH)]
    salt: Annotated[str, Meta(pattern=r"^[0-9a-f]{32}$", max_length=32)]


class Header(Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["tablelog"]
    format_version: int
    last_version: int
    seeds: list[Hex] = []  # revealed once the game is over
    tags: Tags = []
    card_set: dict[str, Any] | None = None
    receipt: Annotated[str, Meta(max_length=1000)] | None = None  # signed, for the last version


class Envelope(Struct, omit_defaults=True):
    hash: Hex
    salt: Hex | None = None
    digest: Hex | None = None  # in place of `salt`, on an event that the reader may not see whole
    undone: bool = False
    texts: dict[str, Text] = {}
    record: Header | None = None  # on the first line


class Entry(Struct):
    """One event as the log or a record holds it, not yet trusted."""

    version: int
    body: bytes
    hash: bytes
    texts: dict[str, Text] = {}
    salt: bytes | None = None
    digest: bytes | None = None  # if set, `body` is only what the reader may see


class Receipt(Struct, frozen=True):
    """Only a signed receipt names its `game`. It counts as `signed` once its signature has been checked."""

    version: int
    hash: bytes
    game: str | None = None
    signed: bool = False
    imported: bool = False
    was_last: bool = False  # the server signed it for a record, whose last version was then the game's


class Fault(Exception):
    """The first place at which a record or a log cannot be trusted."""

    def __init__(self, version: int, detail: str | Message) -> None:
        super().__init__(f"Version {version}: {detail}")
        self.version = version
        self.message = message(detail)
        self.detail = str(detail)
