"""Finding part of a name, whatever the database's locale."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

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
    return "".join(
        r"\s+" if spellings == {" "} else f"(?:{'|'.join(map(_escaped, sorted(spellings)))}){ACCENT}*"
        for spellings in _letters(text)
    )


def trigrams(text: str) -> list[str]:
    """Runs of three that Postgres has stored for every name that `containing(text)` matches."""
    # A letter whose spellings have different keys could stand for any of them, so it ends a run.
    keys = ({_key(spelling) for spelling in spellings} for spellings in _letters(text))
    runs = "".join(own.pop() if len(own) == 1 else " " for own in keys).split()
    return sorted({run[place : place + 3] for run in runs for place in range(len(run) - 2)})


def _letters(text: str) -> Iterator[set[str]]:
    """The ways to write each."""
    for letter in clean_name(text):
        if letter == " ":
            yield {letter}
        elif plain := unaccented_name(letter):
            yield {letter, plain, *_spellings().get(plain, ())}


def _key(text: str) -> str:
    """What `trigrams_of` in Postgres keeps of it."""
    kept = re.findall("[A-Za-z0-9\u0391-\u03a9\u03b1-\u03c9\u0410-\u044f\u1c80-\u1c86]", normalize("NFKD", text))
    return "".join(kept).casefold()


def _escaped(text: str) -> str:
    return "".join(f"\\U{ord(letter):08x}" for letter in text)
