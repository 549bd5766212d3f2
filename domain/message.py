"""What a failure says, as a template and its values, so that the API and the console can each word it.

A placeholder's kind is its format spec, or else its name: `{seat}` and `{target:seat}` are both seats.

| Kind | The API says | The console says |
|---|---|---|
| `seat`, or `Seat` to begin a sentence | seat 1 | Ben |
| `card`, or `own_card` after a possessive | 8H | the card's title |
| `field` | `options.target_points` | target points |
| `time` | 2026-01-31T20:15:00Z | 20:15:00 UTC on 31 January |
| `hint`, which tells a program what to send | the hint | nothing |

A list is joined with commas. A value may be another `Message`. Backticks in a template mark a name of the API.
"""

from collections.abc import Iterator
from string import Formatter
from typing import Any

from msgspec import Struct


class Message(Struct, frozen=True):
    """Its values are JSON. A player is a seat here, never a name, because messages are stored and names can be erased."""

    template: str
    values: dict[str, Any]

    def __str__(self) -> str:
        return Renderer().render(self)

    def flat_values(self) -> dict[str, Any]:
        """Its own values, and those of the messages inside it."""
        flat: dict[str, Any] = {}
        for name, value in self.values.items():
            flat |= value.flat_values() if isinstance(value, Message) else {name: value}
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


class Renderer:
    """Words a message for the API. The console overrides the wording of some kinds."""

    def render(self, said: Message) -> str:
        return "".join(self._pieces(said))

    def _pieces(self, said: Message) -> Iterator[str]:
        for text, name, spec, conversion in Formatter().parse(said.template):
            yield self.text(text)
            if name:
                value = said.values[name.lower()]
                yield repr(value) if conversion else self.value(spec or name, value)

    def text(self, text: str) -> str:
        return text

    def value(self, kind: str, value: Any) -> str:
        if isinstance(value, Message):
            return self.render(value)
        if isinstance(value, list | tuple):
            if kind == "seat" and len(value) > 1:
                return self.seats(list(value))
            return ", ".join(self.value(kind, each) for each in value)
        if kind in ("seat", "Seat"):
            return f"{kind} {value}"
        if kind in ("field", "label"):
            return f"`{value}`"
        return f"{value:,}".replace("-", "\N{MINUS SIGN}") if kind == "," else str(value)

    def seats(self, seats: list[int]) -> str:
        return f"seats {', '.join(map(str, seats))}"


class Explained(Exception):
    """A failure with a stable `code`. Its sentence is made only when it is read, as most refusals of bots never are."""

    def __init__(self, code: str, detail: str | Message, **values: Any) -> None:
        self.args = code, detail
        self.code = code
        self.message = message(detail, **values)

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
