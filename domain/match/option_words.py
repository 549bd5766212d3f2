"""A game's options as a player reads them."""

from collections.abc import Mapping


def options_in_words(options: Mapping[str, object]) -> str:
    return "; ".join(f"{_value('HP' if name == 'hp' else name)} {_value(each)}" for name, each in options.items())


def _value(given: object) -> str:
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, list | tuple):
        return ", ".join(map(_value, given)) or "none"
    return str(given).replace("_", " ")
