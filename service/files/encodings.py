"""Which encoding a file is in. Only Unicode can be told for sure, so any other guess must look right.

chardet and charset-normalizer misread short sheets that this reads or refuses: see docs/measurements.md.
"""

import codecs
import json
import re
from itertools import islice

from domain.strict_json import Malformed, invalid_field

GUESSED = "windows-1252"
GUESS_NOTE = f"The file was read as {GUESSED}. If a name looks wrong, give `encoding`."
# Python has other codecs too, such as `punycode` and `unicode_escape`, in which nobody saves a file.
_CHARACTER_SETS = re.compile(r"utf-(8|16|32)|ascii|cp\d|iso8859|iso2022|koi8|mac-|gb|big5|euc|shift_jis|tis-620")
_OTHER_NAMES = {"windows-874": "cp874", "windows-31j": "cp932", "x-mac-cyrillic": "mac-cyrillic"}
_HOW = (
    "Save it as CSV UTF-8 or as a workbook, or give `encoding`: for example `?encoding=windows-1251` for Cyrillic, "
    "windows-1250 for Central Europe, windows-1252 for Western Europe, windows-1254, shift_jis or gbk."
)

# Windows-1252 also has ð, ý and þ, but the same bytes are more often Turkish ğ, ı and ş.
_WESTERN_ALPHABETS = [
    set(letters)
    for letters in ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõúü", "àèéìíòóùúïüç", "åäæöøéü", "äöõüšž")
]
_SHORT_WORDS = {"à", "á", "å", "é", "è", "í", "ó", "ö", "ø", "ú", "çà", "ää", "öö"}
_ACCENTED_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\x00-\x7f][A-Za-z\x80-\U0010ffff]*+")
_WORDS_CHECKED = 100_000
_PUNCTUATION = re.compile(r"[\xa0\xad’–—…·´°]|(?<![^\W\d])[‘“”«»„¿¡×•€µ]|[‘“”«»×²€™®](?![^\W\d])")


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in. A byte order mark counts before `encoding`."""
    stated = _codec(encoding) if encoding else None
    found = json.detect_encoding(data)  # by a mark, or else by the zero bytes of UTF-16 or UTF-32
    known = found in ("utf-8-sig", "utf-16", "utf-32") or (found != "utf-8" and stated in (None, "utf-16"))
    codec = found.removesuffix("-sig") if known else stated
    try:
        return data.decode(codec or "utf-8"), codec or "utf-8"
    except UnicodeError as error:
        if codec is not None:
            line = data[: getattr(error, "start", 0)].decode(codec, "replace").count("\n") + 1
            raise Malformed("unreadable_file", f"Line {line} is not text in {codec}. {_HOW}") from None
    return _western(data), GUESSED


def _codec(encoding: str) -> str:
    name = encoding.strip().lower()
    try:
        codec = codecs.lookup(_OTHER_NAMES.get(name, name)).name
    except (LookupError, ValueError):
        codec = ""
    if not _CHARACTER_SETS.match(codec):
        raise invalid_field("encoding", f"{encoding[:40]!r} is not known. Write one such as utf-8 or windows-1251")
    return codec


def _western(data: bytes) -> str:
    text = data.decode("cp1252", "replace")
    for word in dict.fromkeys(word[0][:1000] for word in islice(_ACCENTED_WORD.finditer(text), _WORDS_CHECKED)):
        if not all(map(_looks_western, _PUNCTUATION.split(word))):
            at = text.index(word)
            line = (text.count("\n", 0, at) or text.count("\r", 0, at)) + 1
            raise Malformed(
                "unreadable_file",
                f"The file is not UTF-8, and its encoding cannot be told: in {GUESSED}, "
                f"line {line} would hold {word[:40]!r}. {_HOW}",
            )
    return text


def _looks_western(word: str) -> bool:
    if word.isascii() or word.lower() in _SHORT_WORDS or (len(word) == 1 and not word.isalpha() and word != "\ufffd"):
        return True
    accented = [letter for letter in word.lower() if not letter.isascii()]
    return (
        len(accented) < len(word)
        and any(alphabet.issuperset(accented) for alphabet in _WESTERN_ALPHABETS)
        and not re.search(r"[^\x00-\x7f]{4}|[a-z][À-ÞŠŽŒŸ]", word)
    )
