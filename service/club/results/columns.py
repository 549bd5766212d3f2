"""Which column of a file of results holds what."""

import re
from collections.abc import Sequence

from msgspec import Struct

# Of two headings for one thing, the earlier here is read and the other is reported as ignored.
OF_GAME = {
    "played_at": ("played_at", "date", "date_time", "datetime", "date_played", "played", "when", "day", "timestamp"),
    "time": ("time",),
    "game": ("game", "game_name"),
    "round": ("round", "round_no", "round_number"),
    "table": ("table", "table_no", "table_number", "match", "game_id", "game_no", "game_number"),
    "tags": ("tags", "tag"),
    "winner": ("winner", "winners", "won", "win", "result", "outcome"),
}
OF_SEAT = {
    "player": ("player", "player_name", "name", "players", "p"),
    "id": ("player_id",),
    "score": ("score", "scores", "final_score", "points", "total", "hp"),
    "place": ("place", "position", "placing", "rank"),
}
_NUMBERED = re.compile(r"(?P<before>[a-z_]+?)_?(?P<seat>\d{1,2})(?:_(?P<after>[a-z_]+))?")


class Columns(Struct):
    """Each maps what a column holds to its heading. With a row for each player there is one seat."""

    of_game: dict[str, str]
    seats: list[dict[str, str]]
    row_is_game: bool

    @property
    def used(self) -> set[str]:
        return {name for each in (self.of_game, *self.seats) for name in each.values()}

    @property
    def hold_results(self) -> bool:
        told = "winner" in self.of_game or any(seat.keys() & {"score", "place"} for seat in self.seats)
        return told and any("player" in seat for seat in self.seats)


def find_columns(headings: Sequence[str]) -> Columns:
    plain = {re.sub(r"[.:()?]", "", each.replace("#", "_no")).replace("__", "_").strip("_"): each for each in headings}
    numbered: dict[int, dict[str, str]] = {}
    for name, heading in plain.items():
        if found := _NUMBERED.fullmatch(re.sub(r"_no(?=_?\d)", "", name)):
            what = found["after"] if found["after"] and found["before"] in OF_SEAT["player"] else found["before"]
            numbered.setdefault(int(found["seat"]), {})["player_id" if what == "id" else what] = heading
    seats = [_chosen(OF_SEAT, numbered[number]) for number in sorted(numbered)]
    if any("player" in seat for seat in seats):
        return Columns(_chosen(OF_GAME, plain), seats, row_is_game=True)
    return Columns(_chosen(OF_GAME, plain), [_chosen(OF_SEAT, plain)], row_is_game=False)


def _chosen(meanings: dict[str, tuple[str, ...]], headings: dict[str, str]) -> dict[str, str]:
    found = {what: [headings[name] for name in names if name in headings] for what, names in meanings.items()}
    return {what: each[0] for what, each in found.items() if each}
