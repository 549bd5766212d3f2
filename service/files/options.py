from typing import Annotated

from msgspec import Meta

from service.files.times import DateOrder
from service.shapes import Body, Name

_Short = Annotated[str, Meta(max_length=100)]


class FileOptions(Body, omit_defaults=True):
    """What a file cannot say of itself. A query that takes a file with dates in it inherits these."""

    encoding: _Short | None = None
    worksheet: _Short | None = None
    tz: _Short | None = None
    date_order: DateOrder | None = None
    which: Annotated[
        list[Name], Meta(max_length=100, description="If a name fits several players, the id of the one who is meant.")
    ] = []
