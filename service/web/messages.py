"""Failures in people's words: no field path, seat number, card code or id."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from domain.extras.words import capital, words
from domain.match.rules import Rules
from domain.message import Message, Renderer, message
from domain.standard_cards import PACK, card_title
from service.problems import Problem
from service.web.clocks import time_left

# Refusals whose API wording tells a programmer what to send.
_BY_CODE = {
    "version_conflict": "The game moved on before this arrived, so nothing was done. Have a look, and try again.",
    "duplicate_player": "One player is at this table twice. Tell namesakes apart by an initial or a surname.",
    "bots_need_server_dealing": "A bot cannot hold real cards. Let the server deal, or give its seat to a person.",
    "database_unavailable": "The database did not answer. Try again: it will not count twice.",
    "unknown_card_set": "There is no such card set. Card sets lists those that are here.",
    "card_set_not_found": "There is no such card set.",
    "unknown_game": "There is no such kind of game.",
    "sideways_required": "Choose whether the joker lies sideways or upright.",
    "proposal_open": "Your earlier proposal is still open. Withdraw it first.",
}
_LABELS = {"to_version": "version", "v": "version", "seat": "player", "q": "search"}


class _ForPeople(Renderer):
    def __init__(self, names: Sequence[str], rules: Rules[Any] | None) -> None:
        self._names, self._rules = names, rules

    def text(self, text: str) -> str:
        """Outside a game, a name in backticks may be a file's column, which is shown as it is typed."""
        parts = text.split("`")
        return "".join(words(part) if at % 2 and self._rules else part for at, part in enumerate(parts))

    def value(self, kind: str, value: Any) -> str:
        match kind, value:
            case "hint", _:
                return ""
            case "seat" | "Seat", int() if 0 <= value < len(self._names):
                return self._names[value]
            case "card", str():
                return self._title(value)
            case "own_card", str():
                return self._title(value).removeprefix("the ")
            case "field", str():
                return words(_last_name(value))
            case "label", str():
                return _label(value)
            case "time", str():
                at = datetime.fromisoformat(value).astimezone(UTC)
                return f"{at:%H:%M:%S} UTC on {at.day} {at:%B}"
        return super().value(kind, value)

    def _title(self, instance: str) -> str:
        card, mark, copy = instance.partition("#")
        if self._rules and card in self._rules.stock():
            return f"{self._rules.card_title(card)} {mark}{copy}".rstrip()
        return card_title(card) if card in PACK else instance


def in_words(said: str | Message, names: Sequence[str] = (), rules: Rules[Any] | None = None) -> str:
    """`names` and `rules` are those of the game that it is about, if any."""
    return capital(_ForPeople(names, rules).render(message(said)))


def explain(problem: Problem, names: Sequence[str] = (), rules: Rules[Any] | None = None) -> str:
    if problem.code == "not_overdue" and (deadline := problem.values.get("deadline")):
        said = message("{Seat} still has {left}.", seat=problem.values["seat"], left=time_left(deadline))
        return in_words(said, names, rules)
    if problem.code not in _BY_CODE:
        return in_words(problem.message, names, rules)
    return (f"Row {row}: " if (row := problem.extra.get("row")) else "") + _BY_CODE[problem.code]


def field_of(problem: Problem) -> str | None:
    """The name of the input that it is about."""
    return _last_name(path) if isinstance(path := problem.values.get("field"), str) else None


def _last_name(path: str) -> str:
    names = re.findall(r"[A-Za-z_][A-Za-z0-9_-]*", path)
    return names[-1] if names else path


def _label(path: str) -> str:
    if player := re.match(r"players\[(\d+)\]", path):
        return f"The name of player {int(player[1]) + 1}"
    name = _last_name(path)
    label = words(_LABELS.get(name, name))
    return f"Each of the {label}" if path.endswith("]") else capital(label)
