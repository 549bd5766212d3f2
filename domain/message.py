"""What a failure says, as a template and its values, so that the API and the console can each word it.

A placeholder's kind is its format spec, or else its name: `{seat}` and `{target:seat}` are both seats.

| Kind | The API says | The console says |
|---|---|---|
| `seat`, or `Seat` to begin a sentence | seat 1 | Ben |
| `card`, or `own_card` after a possessive | 8H | the card's title |
| `field` | `options.target_points` | target points |
| `label`, a field as the subject | `options.target_points` | Target points |
| `time` | 2026-01-31T20:15:00Z | 20:15:00 UTC on 31 January |
| `hint`, which tells a program what to send | the hint | nothing |

A list is joined with commas, and `{cards:card and}` or `{cards:card or}` puts that word before its last item.
A value may be another `Message`. Backticks in a template mark a name of the API.
"""

from collections.abc import Sequence
from functools import cached_property
from string import Formatter
from typing import Any

from msgspec import Struct


class Message(Struct, frozen=True):
    """Its values are JSON. A player is a seat, never a name, because messages are stored and names can be erased."""

    template: str
    values: dict[str, Any]

    def __str__(self) -> str:
        return Renderer().render(self)

    def flat_values(self) -> dict[str, Any]:
        """Its own values, and those of the messages inside it."""
        flat: dict[str, Any] = {}
        for name, value in self.values.items():
            if isinstance(value, Message):
                flat = value.flat_values() | flat
            elif not (isinstance(value, list) and any(isinstance(each, Message) for each in value)):
                flat[name] = value
        return flat

    def replace(self, **values: Any) -> "Message":
        return Message(self.template, self.values | values)


def message(text: str | Message, /, **values: Any) -> Message:
    """Without values, `text` is a finished sentence, and its braces are only braces."""
    if isinstance(text, Message):
        return text
    return Message(text if values else text.replace("{", "{{").replace("}", "}}"), values)


def field_message(field: str, cause: str | Message, /, **values: Any) -> Message:
    """`cause` is a clause. If it begins with "it", the field takes that word's place: "`name` must be filled in."."""
    clause = message(cause, **values)
    rest = clause.template[2:] if clause.template.startswith("it ") else f": {clause.template}"
    return Message(f"{{field:label}}{rest}.", {"field": field, **clause.values})


def listed(items: Sequence[str]) -> str:
    return " and ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])} and {items[-1]}"


class Renderer:
    """Words a message for the API. The console overrides the wording of some kinds."""

    def render(self, said: Message) -> str:
        pieces = []
        for text, name, spec, conversion in Formatter().parse(said.template):
            pieces.append(self.text(text))
            if name:
                value, (kind, _, word) = said.values[name.lower()], (spec or name).partition(" ")
                if isinstance(value, list | tuple):
                    pieces.append(self.several(kind, value, word))
                else:
                    pieces.append(repr(value) if conversion else self.value(kind, value))
        return "".join(pieces)

    def text(self, text: str) -> str:
        return text

    def several(self, kind: str, values: Sequence[Any], word: str) -> str:
        *first, last = [self.value(kind, each) for each in values] or [""]
        return f"{', '.join(first)} {word} {last}" if first and word else ", ".join([*first, last])

    def value(self, kind: str, value: Any) -> str:
        if isinstance(value, Message):
            return self.render(value)
        if kind in ("seat", "Seat"):
            return f"{kind} {value}"
        if kind in ("field", "label"):
            return f"`{value}`"
        return f"{value:,}".replace("-", "\N{MINUS SIGN}") if kind == "," else str(value)


class Explained(Exception):
    """A failure with a stable `code`. Its message is made only when it is read, as most that bots meet never are."""

    def __init__(self, code: str, detail: str | Message, **values: Any) -> None:
        self.args = code, detail
        self.code = code
        self._detail, self._values = detail, values

    @cached_property
    def message(self) -> Message:
        return message(self._detail, **self._values)

    def __str__(self) -> str:
        return self.detail

    @property
    def detail(self) -> str:
        return str(self.message)

    @detail.setter
    def detail(self, sentence: str) -> None:
        self.message = message(sentence)

    @property
    def values(self) -> dict[str, Any]:
        return self.message.flat_values()
