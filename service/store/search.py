"""Finding part of a name, whatever the database's locale."""

from collections import defaultdict
from functools import cache

from domain.names import ACCENT, clean_name, unaccented_name

_LAST_CASED_BLOCK = 0x2D30  # past Latin, Greek, Cyrillic, Armenian and Georgian


@cache
def _spellings() -> dict[str, set[str]]:
    spellings = defaultdict(set)
    for letter in map(chr, range(_LAST_CASED_BLOCK)):
        if letter.isalpha():
            spellings[unaccented_name(letter)].add(letter)
    return dict(spellings)


def containing(text: str) -> str:
    """A Postgres regular expression for `text`, in any letter case and with or without accents.

    `ILIKE` would not do: in the C locale it knows only the letters A to Z.
    """
    parts = []
    for letter in clean_name(text):
        if letter == " ":
            parts.append(r"\s+")
        elif plain := unaccented_name(letter):
            spellings = {letter, plain, *_spellings().get(plain, ())}
            parts.append(f"(?:{'|'.join(map(_escaped, sorted(spellings)))}){ACCENT}*")
    return "".join(parts)


def _escaped(text: str) -> str:
    return "".join(f"\\U{ord(letter):08x}" for letter in text)
