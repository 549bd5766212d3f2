"""Finding part of a name, whatever the database's locale."""

import unicodedata
from collections import defaultdict
from functools import cache

_ACCENTS = "[\u0300-\u036f]*"
_LAST_CASED_BLOCK = 0x2D30  # past Latin, Greek, Cyrillic, Armenian and Georgian


def fold(text: str) -> str:
    """Without letter case or accents: `José` and `JOSE` are both `jose`."""
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", "".join(each for each in decomposed if not "\u0300" <= each <= "\u036f"))


@cache
def _spellings() -> dict[str, set[str]]:
    spellings = defaultdict(set)
    for letter in map(chr, range(_LAST_CASED_BLOCK)):
        if letter.isalpha():
            spellings[fold(letter)].add(letter)
    return dict(spellings)


def containing(text: str) -> str:
    """A Postgres regular expression for `text`, in any letter case and with or without accents.

    `ILIKE` would not do: in the C locale it knows only the letters A to Z.
    """
    parts = []
    for letter in " ".join(unicodedata.normalize("NFC", text).split()):
        if plain := fold(letter):
            spellings = {letter, plain, *_spellings().get(plain, ())}
            parts.append(r"\s+" if letter == " " else f"(?:{'|'.join(map(_escaped, sorted(spellings)))}){_ACCENTS}")
    return "".join(parts)


def _escaped(text: str) -> str:
    return "".join(f"\\U{ord(letter):08x}" for letter in text)
