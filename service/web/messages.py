"""The API's refusals in people's words: no field path, library message, seat number, card code or id."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from domain.match.rules import Rules
from domain.standard_cards import PACK, card_title
from service.problems import Problem
from service.web.wording import capital, words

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
_CAUSES: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (r"Expected `?(?:int|float)`? <= (-?\d+).*", lambda found: f"can be at most {_figure(found[1])}"),
    (r"Expected `?(?:int|float)`? >= (-?\d+).*", lambda found: f"must be at least {_figure(found[1])}"),
    (r"Expected `?str`? of length <= (\d+).*", lambda found: f"can have at most {_figure(found[1])} characters"),
    (r"Expected `?(?:str|array|object)`? of length >= 1", lambda _: "must be filled in"),
    (r"Expected `?\w+`? of length <= (\d+).*", lambda found: f"can have at most {_figure(found[1])} entries"),
    (r"Expected `?\w+`? of length >= (\d+).*", lambda found: f"must have at least {_figure(found[1])} entries"),
    (r"Expected `?int\b.*", lambda _: "must be a whole number"),
    (r"Expected `?bool\b.*", lambda _: "must be yes or no"),
    (r"Invalid (?:enum )?value .*", lambda _: "is not one of the choices"),
    (r"Invalid RFC3339 .*", lambda _: "must be a date, such as 2026-01-31"),
    (r"Expected .*", lambda _: "is not written as it should be"),
    (r"it (.*)", lambda found: found[1]),
]
_MISSING = re.compile(r"(?:`[^`]*`: )?Object missing required field `(?P<path>[^`]+)`\.?")
_FIELD_FIRST = re.compile(r"`(?P<path>[^` ]+)`: (?P<cause>.*?)\.?", re.DOTALL)
_FIELD_LAST = re.compile(r"(?P<cause>.*?) - at `(?P<path>[^` ]+)`.*", re.DOTALL)
_MOVE_TYPES = re.compile(r": (?:its move is )?`\w+`(?:, `\w+`)*\.$")  # a closing list of what a program could send
_TOKEN = re.compile(
    r"""(?P<quoted>(?<!\w)'[^']*'(?!\w))|`(?P<code>[^`]*)`|\b[Ss]eats? (?P<seats>\d{1,2}(?:, \d{1,2})*)\b|[\w#-]+"""
)


def in_words(detail: str, names: Sequence[str] = (), rules: Rules[Any] | None = None) -> str:
    """`names` and `rules` are those of the game that it is about, if any."""
    if found := _MISSING.fullmatch(detail):
        return f"{_label(found['path'])} must be filled in."
    if found := _FIELD_FIRST.fullmatch(detail) or _FIELD_LAST.fullmatch(detail):
        for pattern, reword in _CAUSES:
            if cause := re.fullmatch(pattern, found["cause"], re.DOTALL):
                return f"{_label(found['path'])} {reword(cause).replace('`', '')}."
        return f"{_label(found['path'])}: {found['cause'].replace('`', '')}."
    return capital(_TOKEN.sub(_rewording(names, rules), _MOVE_TYPES.sub(".", detail) if rules else detail))


def explain(problem: Problem, names: Sequence[str] = (), rules: Rules[Any] | None = None) -> str:
    if problem.code not in _BY_CODE:
        return in_words(problem.detail, names, rules)
    return (f"Row {row}: " if (row := problem.extra.get("row")) else "") + _BY_CODE[problem.code]


def field_of(detail: str) -> str | None:
    """The name of the input that a refusal is about."""
    found = _MISSING.fullmatch(detail) or _FIELD_FIRST.fullmatch(detail) or _FIELD_LAST.fullmatch(detail)
    return _last_name(found["path"]) if found else None


def _last_name(path: str) -> str:
    names = re.findall(r"[A-Za-z_][A-Za-z0-9_-]*", path)
    return names[-1] if names else "value"


def _label(path: str) -> str:
    if player := re.match(r"players\[(\d+)\]", path):
        return f"The name of player {int(player[1]) + 1}"
    name = _last_name(path)
    label = words(_LABELS.get(name, name))
    return f"Each of the {label}" if path.endswith("]") else capital(label)


def _figure(digits: str) -> str:
    return f"{int(digits):,}".replace("-", "\N{MINUS SIGN}")


def _rewording(names: Sequence[str], rules: Rules[Any] | None) -> Callable[[re.Match[str]], str]:
    """One pass over the text, so that a player's name is never itself reworded."""
    cards = set(rules.stock()) if rules else set()
    with_pack = rules is None  # the game is unknown, as in a score sheet

    def reword(found: re.Match[str]) -> str:
        if found["quoted"]:  # what the person typed
            return found[0]
        if found["code"] is not None:
            in_a_file = rules is None and not found["code"].startswith("options.")  # a column is named as it is typed
            return found["code"] if in_a_file else words(found["code"].removeprefix("options."))
        if found["seats"]:
            seats = [int(each) for each in found["seats"].split(", ")]
            return ", ".join(names[seat] for seat in seats) if max(seats) < len(names) else found[0]
        if "Write cards like" in found.string:
            return found[0]
        card, mark, copy = found[0].partition("#")
        if rules and card in cards:
            title, owned = rules.card_title(card), found.string.endswith("'s ", 0, found.start())
            return f"{title.removeprefix('the ') if owned else title} {mark}{copy}".rstrip()
        return card_title(card) if with_pack and card in PACK else found[0]

    return reword
