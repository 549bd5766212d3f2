"""From a file's bytes to its text, whichever editor saved it."""

import re
from collections.abc import Iterator

import msgspec

from domain import strict_json
from domain.strict_json import Malformed
from service.files.encodings import decode
from service.files.workbook import Workbook, is_workbook, open_workbook

MAX_LINES = 1_100_000  # a spreadsheet may save all of its 1,048,576 rows
MAX_ARRAY_VALUES = 6_000_000  # more than the longest record has
_LINE = re.compile(r".*\n|.+")
_ARRAY_START = re.compile(r"\s*+\[\s*+\{")
_JSON_START = re.compile(_ARRAY_START.pattern + r"|(?:\s*+(?://|#|```)[^\n]*+)*+\s*+\{")
_items = msgspec.json.Decoder(list[msgspec.Raw])


class TextFile(msgspec.Struct):
    text: str  # every kind of line ending is a newline
    encoding: str


def open_file(data: bytes, encoding: str | None = None) -> TextFile | Workbook:
    """Told apart by content, since a file's name and media type are so often wrong."""
    return open_workbook(data) if is_workbook(data) else _text_file(data, encoding)


def read_text(data: bytes, encoding: str | None = None) -> str:
    if is_workbook(data):
        raise Malformed("unreadable_file", "This is a workbook or a zip file, and not text.")
    return _text_file(data, encoding).text


def _text_file(data: bytes, encoding: str | None) -> TextFile:
    text, encoding = decode(data, encoding)
    for ending in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(ending, "\n")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if text.count("\n") > MAX_LINES:
        raise Malformed("too_many_rows", f"A file may have at most {MAX_LINES:,} lines, blank ones included.")
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise Malformed("invalid_text", f"Line {line} holds a NUL character.")
    return TextFile(text, encoding)


def lines(text: str) -> Iterator[str]:
    """One at a time, with their newlines. `split` and `StringIO` take many times the text's memory."""
    return (line[0] for line in _LINE.finditer(text))


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def is_json_array(text: str) -> bool:
    return _ARRAY_START.match(text.lstrip("\ufeff")) is not None


def json_lines(text: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank or a comment, with its number. One JSON array of the lines reads the same."""
    if is_json_array(text):
        if sum(map(text.count, ",[{")) > MAX_ARRAY_VALUES:
            raise Malformed("too_many_rows", f"A JSON array may hold at most {MAX_ARRAY_VALUES:,} values in all.")
        yield from enumerate(map(bytes, strict_json.decode(text.encode(), _items)), 1)
        return
    for number, line in enumerate(lines(text), 1):
        if content := json_line(line):
            yield number, content.encode()


def json_line(line: str) -> str:
    """The line without what surrounds it. It is empty for a blank line or a comment."""
    content = line.strip().lstrip("\ufeff").removesuffix("\x1a")
    return "" if content.startswith(("//", "#", "```")) else content
