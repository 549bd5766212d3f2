"""Reading a page's query and form. A handler takes them as `params: Query[SomeStruct]` and `form: Form`.

A form with a file is multipart, and is taken as `upload: Upload`. Its route sets `request_max_body_size`.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

import msgspec
from litestar.datastructures import UploadFile
from litestar.di import NamedDependency
from litestar.params import SkipValidation

from service.http.requests import StrictRequest, declared_type, query_pairs, read_query
from service.problems import Problem, bad_field

MAX_FORM_FIELDS = 200
MAX_FORM_OVERHEAD = 16 * 1024  # what a multipart form may add to its file

T = TypeVar("T")
Fields = Mapping[str, str]
Form = NamedDependency[SkipValidation[Fields]]


class UploadedForm(msgspec.Struct):
    file: bytes
    fields: Fields


Upload = NamedDependency[SkipValidation[UploadedForm]]

_TRACKING = re.compile(r"utm_.*|.*clid|igshid|mc_[ce]id|si|ref")


def page_query_pairs(request: StrictRequest) -> list[tuple[str, str]]:
    """Without stray spaces, blank values, or the parameters that chat and mail apps add to a link."""
    pairs = ((name.strip(), value.strip()) for name, value in query_pairs(request.scope))
    return [(name, value) for name, value in pairs if value and not _TRACKING.fullmatch(name)]


def read_page_query(request: StrictRequest, shape: type[T]) -> T:
    """As strict as the API about the struct's own parameters. People pass links on, so others are ignored."""
    known = {field.encode_name for field in msgspec.structs.fields(shape)}  # type: ignore[arg-type]
    kept: Any = {"query_string": urlencode([pair for pair in page_query_pairs(request) if pair[0] in known]).encode()}
    return read_query(kept, shape)


async def provide_page_params(request: StrictRequest) -> Any:
    return read_page_query(request, declared_type(request.route_handler, "params"))


async def provide_form(request: StrictRequest) -> Any:
    """A field left blank is absent.

    Litestar's own reader replaces bad UTF-8 in silence, and caches the last 1,024 forms with their names and keys.
    """
    try:
        pairs = parse_qsl((await request.body()).decode(), errors="strict", max_num_fields=MAX_FORM_FIELDS)
    except ValueError:
        raise Problem(400, "invalid_text", f"A form is UTF-8, with at most {MAX_FORM_FIELDS} fields.") from None
    return _filled_in(pairs)


async def provide_upload(request: StrictRequest) -> Any:
    if request.content_type[0] != "multipart/form-data":
        raise bad_field("file", "it must be chosen first")
    parts = list((await request.form()).multi_items())
    files = [await part.read() for _, part in parts if isinstance(part, UploadFile) and part.filename]
    if len(files) != 1:
        raise bad_field("file", "it must be chosen first")
    return UploadedForm(files[0], _filled_in([(name, part) for name, part in parts if isinstance(part, str)]))


def _filled_in(pairs: Sequence[tuple[str, str]]) -> Fields:
    for name, value in pairs:
        if "\0" in name + value:
            raise bad_field(ascii(name)[1:-1][:40], "it holds a NUL character")
    return {name: value.strip() for name, value in pairs if value.strip()}
