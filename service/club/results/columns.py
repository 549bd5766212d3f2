"""Which column of a file of results holds what: as the sender says, or else by its heading."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from domain.names import plain_name
from service.problems import bad_field

# Of two headings for one thing, the earlier here is read and the other is reported as ignored.
OF_GAME = {
    "played_at": ("played_at", "date", "date_time", "date_played", "played", "when", "day", "timestamp"),
    "time": ("time",),
    "game": ("game", "game_name"),
    "round": ("round", "round_no", "round_number"),
    "table": ("table", "table_no", "table_number", "match", "game_id", "game_no", "game_number"),
    "tags": ("tags", "tag"),
    "card_set": ("card_set",),
    "winner": ("winner", "winners", "won", "win", "result", "outcome"),
    "finishing_order": ("finishing_order",),
}
OF_SEAT = {
    "player": ("player", "player_name", "name", "players", "p"),
    "id": ("player_id",),
    "score": ("score", "scores", "final_score", "points", "total", "hp"),
    "place": ("place", "position", "placing", "rank"),
    "side": (),  # Team may be who played as partners or only a club, so the sender has to say
}
# `finisher` is a name, with one column for each place. `player_score` is the score of the player in its heading.
MEANINGS = (*OF_GAME, *OF_SEAT, "finisher", "player_score")
_ALIASES = {"date": "played_at", "player_id": "id", "team": "side", "match": "table"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NUMBERED = re.compile(r"(?P<before>[a-z]+?)(?:no)?(?P<seat>\d{1,3})(?P<after>[a-z]*)")
_PLACED = re.compile(rf"(?:(?P<number>[1-9]\d?)(?:st|nd|rd|th)|(?P<word>{'|'.join(_ORDINALS)}))(?:place)?(?P<after>.*)")


def key_of(heading: str) -> str:
    """`Game #`, `game_no` and `gameNo` are all `gameno`."""
    return re.sub(r"[\W_]", "", plain_name(heading).replace("#", "no")) or heading


class Chosen(NamedTuple):
    """What the sender says, with each heading as it was typed."""

    columns: list[tuple[str, str]]  # what it holds, and its heading
    ignored: list[str]

    @property
    def headings(self) -> list[str]:
        return [*(heading for _, heading in self.columns), *self.ignored]


def read_chosen(columns: str | None, ignore: str | None) -> Chosen:
    pairs = []
    for each in re.split(r",(?=\s*[\w ]+:)", columns) if columns else ():
        word, _, heading = (part.strip() for part in each.partition(":"))
        what = _ALIASES.get(word := word.lower().replace(" ", "_"), word)
        if what not in MEANINGS or not heading.strip(","):
            cause = "{given!r} is not like `player:Racer`. Before the colon comes one of {choices}"
            raise bad_field("columns", cause, given=each[:60], choices=list(MEANINGS))
        pairs.append((what, heading))
    chosen = Chosen(pairs, [name for each in (ignore or "").split(",") if (name := each.strip())])
    for what, times in Counter(what for what, _ in pairs).items():
        if times > 1 and what in OF_GAME and what != "table":
            raise bad_field("columns", f"only one column can hold `{what}`")
    keys = [key_of(heading) for heading in chosen.headings]
    if twice := next((heading for heading in chosen.headings if keys.count(key_of(heading)) > 1), None):
        raise bad_field("columns", f"the column {twice[:40]!r} is given two meanings")
    return chosen


class Columns(Struct):
    """Each maps what a column holds to its heading. With a row for each player there is one seat.

    Further columns that tell tables apart are `table2` and so on. A seat with a `finisher` has its number as its place.
    """

    of_game: dict[str, str]
    seats: dict[int, dict[str, str]]
    row_is_game: bool

    @property
    def meanings(self) -> dict[str, str]:
        """By heading."""
        parts = (self.of_game, *self.seats.values())
        return {heading: what.rstrip("0123456789") for each in parts for what, heading in each.items()}

    @property
    def hold_results(self) -> bool:
        held = set(self.meanings.values())
        if "player" in held:
            return bool(held & {"score", "place", "winner"})
        return bool(held & {"finishing_order", "player_score"}) or sum("finisher" in s for s in self.seats.values()) > 1


def find_columns(headings: Sequence[str], chosen: Chosen) -> Columns:
    free = {key_of(heading): heading for heading in reversed(headings) if heading}
    said: dict[str, list[str]] = {}
    for what, name in chosen.columns:
        if heading := free.pop(key_of(name), None):
            said.setdefault(what, []).append(heading)
    for name in chosen.ignored:
        free.pop(key_of(name), None)
    of_game = _by_heading(OF_GAME, free) | {what: said[what][0] for what in OF_GAME if what in said}
    of_game |= {f"table{number}": heading for number, heading in enumerate(said.get("table", [])[1:], 2)}
    seats, one_seat = _numbered_seats(free), _by_heading(OF_SEAT, free)
    naming = next((what for what in ("finisher", "player_score", "player") if what in said), None)
    if naming is None and not any("player" in seat for seat in seats.values()) and "player" not in one_seat:
        if "finishing_order" in of_game:
            return Columns(of_game, {}, row_is_game=True)
        seats = _placed_seats(free)
        if 1 not in seats and "winner" in of_game and (second := free.get("loser") or free.get("runnerup") or seats):
            seats = {1: {"finisher": of_game.pop("winner")}} | seats
            seats |= {2: {"finisher": second}} if isinstance(second, str) else {}
    elif "finishing_order" in said:
        return Columns(of_game, {}, row_is_game=True)
    of_game.pop("finishing_order", None)
    has_names = any(seat.keys() & {"player", "finisher"} for seat in seats.values())
    if (naming == "player" and len(said[naming]) == 1) or not (naming or has_names):
        if several := next((what for what in OF_SEAT if len(said.get(what, ())) > 1), None):
            raise bad_field("columns", f"several columns hold `{several}`, so as many must hold `player`")
        return Columns(of_game, {1: one_seat | {what: said[what][0] for what in OF_SEAT if what in said}}, False)
    if naming:
        seats = {number: {k: v for k, v in seat.items() if k != "player"} for number, seat in seats.items()}
    for what in said.keys() - OF_GAME.keys():
        for number, heading in enumerate(said[what], min([1, *seats]) if what != "finisher" else 1):
            seats.setdefault(number, {})[what] = heading
    return Columns(of_game, {number: seats[number] for number in sorted(seats) if seats[number]}, row_is_game=True)


def _numbered_seats(free: dict[str, str]) -> dict[int, dict[str, str]]:
    """From headings such as Player 1, Score 1 and Player 1 Score."""
    numbered: dict[int, dict[str, str]] = {}
    for key, heading in free.items():
        if found := _NUMBERED.fullmatch(key):
            what = found["after"] if found["after"] and found["before"] in _KEYS["player"] else found["before"]
            numbered.setdefault(int(found["seat"]), {})["playerid" if what == "id" else what] = heading
    return {number: _by_heading(OF_SEAT, headings) for number, headings in numbered.items()}


def _placed_seats(free: dict[str, str]) -> dict[int, dict[str, str]]:
    """From headings such as 1st, Second place and 1st score."""
    seats: dict[int, dict[str, str]] = {}
    for key, heading in free.items():
        if found := _PLACED.fullmatch(key):
            place = int(found["number"] or _ORDINALS.index(found["word"]) + 1)
            if found["after"] in ("", *_KEYS["player"], *_KEYS["score"]):
                seats.setdefault(place, {})["score" if found["after"] in _KEYS["score"] else "finisher"] = heading
    return seats


def rivals(what: str, headings: Sequence[str]) -> list[str]:
    """The headings that would be read as this, were there no other."""
    return [heading for heading in headings if key_of(heading) in _KEYS[what]]


def _by_heading(meanings: dict[str, tuple[str, ...]], free: dict[str, str]) -> dict[str, str]:
    found = {what: [free[key] for key in _KEYS[what] if key in free] for what in meanings}
    return {what: each[0] for what, each in found.items() if each}


_KEYS = {what: [key_of(name) for name in names] for what, names in (OF_GAME | OF_SEAT).items()}
