"""Names and values of fields, as people read them."""

import re

_ABBREVIATIONS = {"hp": "HP", "atp": "ATP"}


def words(name: object) -> str:
    return " ".join(_ABBREVIATIONS.get(word, word) for word in re.split("[_ ]", str(name)))


def heading(name: object) -> str:
    return capital(words(name))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def value(given: object) -> str:
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, list | tuple):
        return ", ".join(map(value, given))
    return "" if given is None else str(given)
