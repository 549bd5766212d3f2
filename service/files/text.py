"""From a file's bytes to its text, whichever editor saved it."""

import codecs
import re
from collections.abc import Iterator

import msgspec

from domain import strict_json
from domain.strict_json import Malformed

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_ARRAY_START = re.compile(r"\s*+\[\s*+\{")
_JSON_START = re.compile(_ARRAY_START.pattern + r"|(?:\s*+(?://|#|```)[^\n]*+)*+\s*+\{")
_items = msgspec.json.Decoder(list[msgspec.Raw])


def read_text(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, with every kind of line ending turned into a newline."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Malformed("unreadable_file", "This is a workbook or a zip file. Save the sheet as CSV and send that.")
    try:
        text = _decode(data)
    except UnicodeError:
        raise Malformed("unreadable_file", "This is not text in UTF-8, UTF-16 or Windows-1252.") from None
    text = re.sub(r"\r+\n?", _newlines, text).lstrip("\ufeff").removesuffix("\x1a")
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise Malformed("invalid_text", f"Line {line} holds a NUL character.")
    return text


def _newlines(ending: re.Match[str]) -> str:
    return "\n" if ending[0].endswith("\n") else "\n" * len(ending[0])


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252")


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def json_lines(text: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank or a comment, with its number. One JSON array of the lines reads the same."""
    if _ARRAY_START.match(text):
        yield from enumerate(map(bytes, strict_json.decode(text.encode(), _items)), 1)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line and (content := line.strip().lstrip("\ufeff")) and not content.startswith(("//", "#", "```")):
            yield number, content.encode()
