"""The kinds of field that requests share, with their limits."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from domain.record.format import MAX_NAME_LENGTH, MAX_TEXT_LENGTH

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH, pattern=r"\S")]
Reason = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT_LENGTH, pattern=r"\S")]
ClientId = Annotated[str, Meta(min_length=1, max_length=128)]
Instant = Annotated[datetime, Meta(tz=True)]
Metadata = Annotated[
    dict[Annotated[str, Meta(min_length=1, max_length=64)], Annotated[str, Meta(max_length=500)]], Meta(max_length=20)
]
After = Annotated[int, Meta(ge=0, le=1_000_000)]


class Body(Struct, forbid_unknown_fields=True):
    """A request's body or query. A misspelled field is refused, never ignored."""
