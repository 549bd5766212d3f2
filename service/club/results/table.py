"""Results from CSV or a workbook, with a row for each player or a row for each game."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from domain import strict_json
from domain.match.commands import Place, Points
from domain.match.rules import Rules
from domain.names import plain_name
from domain.opening import game_named
from domain.refusal import Refusal
from domain.strict_json import Malformed
from service.club.results import cells
from service.club.results.columns import OF_GAME, find_columns
from service.club.results.shapes import MAX_RESULTS, NewResult, Reading, ResultsQuery, Written
from service.files.encodings import GUESS_NOTE, GUESSED
from service.files.spreadsheet import Row, heading, read_spreadsheet, read_whole_number
from service.files.times import TimeReader
from service.problems import bad_field
from service.sheets.sheet import at_row

_MAX_ROWS = 12 * MAX_RESULTS
_WANTED = "the columns Player and Score, or Player 1, Score 1, Player 2 and so on. Place or Winner can stand for Score"
_CARRIED_DOWN = ("played_at", "time", "game", "round", "table")
_LABELS = {name: what for what in ("played_at", "game", "round", "tags") for name in OF_GAME[what]} | {"tz": "tz"}


class _Seat(NamedTuple):
    row: int
    cells: dict[str, str]  # by what they hold: the seat's own, and its row's


def read_results(file: bytes, query: ResultsQuery) -> Reading:
    return _Table(file, query).read()


class _Table:
    def __init__(self, file: bytes, query: ResultsQuery) -> None:
        self._sheet = sheet = read_spreadsheet(
            file,
            lambda headings: find_columns(headings).hold_results,
            _WANTED,
            _MAX_ROWS,
            encoding=query.encoding,
            worksheet=query.worksheet,
        )
        self._columns = find_columns(sheet.columns)
        self._notes = [f"Column {letter} has no heading, and was not read." for letter in sheet.unheaded]
        above = self._read_above()
        self._tags = [*cells.read_tags(above.pop("tags", None)), *cells.read_tags(query.tags)]
        self._defaults = {what: text for what in ("game", "played_at") if (text := getattr(query, what))} | above
        dates = [row.cells.get(self._columns.of_game.get("played_at", ""), "") for row in sheet.rows]
        self._times = TimeReader(above.get("tz", query.tz), query.date_order, dates)

    def read(self) -> Reading:
        rows = self._rows()
        games = [self._seats(*row) for row in rows] if self._columns.row_is_game else self._grouped(rows)
        if not games:
            raise Malformed("unreadable_file", "The file has a header, but no result below it.")
        if len(games) > MAX_RESULTS:
            raise Malformed("too_many_rows", f"A file may hold at most {MAX_RESULTS} results. Send it in parts.")
        results = [Written(self._result(seats), [seat.row for seat in seats]) for seats in games]
        ignored = [name for name in self._sheet.columns if name and name not in self._columns.used]
        self._notes += [GUESS_NOTE] if self._sheet.encoding == GUESSED else []
        return Reading(results, str(self._times.zone), self._sheet.encoding, ignored, self._notes)

    def _read_above(self) -> dict[str, str]:
        given = {}
        for number, (label, *rest) in self._sheet.above:
            name, _, value = label.partition(":")
            if (what := _LABELS.get(heading(name))) and (values := [*filter(None, [value.strip(), *rest])]):
                given[what] = ("," if what == "tags" else " ").join(values)
            else:
                self._notes.append(f"Row {number} was skipped as a title: {label[:60]!r}.")
        return given

    def _rows(self) -> list[tuple[Row, dict[str, str]]]:
        """Each with what it says of its game. A merged cell is saved in its first row alone."""
        rows, carried = [], set()
        last: dict[str, str] = {}
        for row in self._sheet.rows:
            if not row.cells.keys() & self._columns.used or (len(row.cells) == 1 and min(row.cells.values())[0] == "#"):
                self._notes.append(f"Row {row.number} was skipped as a note.")
                continue
            own = _picked(self._columns.of_game, row)
            carried |= {self._columns.of_game[what] for what in last if what not in own}
            last = {what: text for what, text in (last | own).items() if what in _CARRIED_DOWN}
            rows.append((row, self._defaults | last | own))
        self._notes += [f"A blank in the column `{name}` was read as the cell above it." for name in sorted(carried)]
        return rows

    def _seats(self, row: Row, of_game: dict[str, str]) -> list[_Seat]:
        own = [picked for columns in self._columns.seats if (picked := _picked(columns, row))]
        return [_Seat(row.number, of_game | each) for each in own or [{}]]

    def _grouped(self, rows: Sequence[tuple[Row, dict[str, str]]]) -> list[list[_Seat]]:
        has_tables, has_rounds = (what in self._columns.of_game for what in ("table", "round"))
        runs: dict[tuple[object, ...], list[list[_Seat]]] = {}
        last_key, last_row = None, 0
        for row, of_game in rows:
            with at_row(row.number):
                game = cells.read_game(of_game["game"]) if "game" in of_game else None
                key = (self._played_at(of_game), game, *(_plain(of_game.get(what, "")) for what in ("round", "table")))
            if key != last_key or row.number > last_row + 1:
                runs.setdefault(key, []).append([])
            runs[key][-1] += self._seats(row, of_game)
            last_key, last_row = key, row.number
        if not has_tables:
            self._notes.append(
                "There is no column Table, so a game ends at a blank row, or another date, round or game."
            )
            return sorted((run for each in runs.values() for run in each), key=lambda run: run[0].row)
        for each in runs.values():
            apart = any(later[0].row > earlier[-1].row + 2 for earlier, later in pairwise(each))
            if apart and not has_rounds and all(len(run) > 1 for run in each):
                with at_row(each[1][0].row):
                    raise Malformed(
                        "invalid_row",
                        f"This table is in row {each[0][0].row} too, so it could be one game or two. "
                        "Add a column Round, or put each game's rows together.",
                    )
        return [[seat for run in each for seat in run] for each in runs.values()]

    def _played_at(self, of_game: dict[str, str]) -> str | None:
        text = " ".join(of_game[what] for what in ("played_at", "time") if what in of_game)
        return cells.read_played_at(self._times, text, self._columns.of_game.get("played_at", "date")) if text else None

    def _result(self, seats: list[_Seat]) -> NewResult:
        players: list[Any] = []
        for row, own in seats:
            with at_row(row):
                if "player" not in own:
                    raise bad_field("player", "a name is missing")
                players.append({"id": own["id"], "name": own["player"]} if "id" in own else own["player"])
        fields = {"scores": _numbers(seats, "score", Points), "places": _numbers(seats, "place", Place)}
        fields["winners"] = _winners(seats, self._columns.row_is_game)
        first = seats[0].cells
        with at_row(seats[0].row):
            if "game" not in first:
                raise bad_field("game", "add a column Game, or a row `Game,…` above the header, or `?game=`")
            tags = [*self._tags, *(tag for seat in seats for tag in cells.read_tags(seat.cells.get("tags")))]
            if "round" in first:
                tags.append(f"round-{_plain(first['round'])}")
            named = {"game": cells.read_game(first["game"]), "players": players, "tags": [*dict.fromkeys(tags)]}
            if not self._columns.row_is_game:
                _check_grouping(game_named(cells.read_game(first["game"])), seats)
            result: NewResult = strict_json.convert(fields | named | {"played_at": self._played_at(first)}, NewResult)
            return result


def _check_grouping(game: type[Rules[Any]], seats: Sequence[_Seat]) -> None:
    """A slip in one cell moves its row to another game, so a wrong count says which rows were read as one."""
    if not game.min_seats <= len(seats) <= game.max_seats:
        rows = ", ".join(str(seat.row) for seat in seats[:20])
        raise Refusal(
            "invalid_player_count",
            f"{game.title} takes {game.min_seats} to {game.max_seats} players, not {len(seats)}. The rows of one game "
            f"must agree in date, game, round and table, and no other game's may. Those that agree here: {rows}.",
        )


def _picked(columns: dict[str, str], row: Row) -> dict[str, str]:
    return {what: row.cells[name] for what, name in columns.items() if name in row.cells}


def _plain(label: str) -> str:
    """`Round 2`, `R2` and `2.0` are all `2`."""
    text = re.sub(r"^(?:round|table|r|t)[ -]?(?=\d)", "", plain_name(label))
    return text if (number := read_whole_number(text)) is None else str(number)


def _numbers(seats: Sequence[_Seat], what: str, shape: Any) -> list[int] | None:
    if not any(what in seat.cells for seat in seats):
        return None
    numbers = []
    for row, own in seats:
        with at_row(row):
            if what not in own:
                raise bad_field(what, f"{own['player'][:40]!r} has none, but others in that game have")
            text = re.sub(r"^=|(?:st|nd|rd|th|\.|=)$", "", own[what].lower()) if what == "place" else own[what]
            if (number := read_whole_number(text)) is None:
                raise bad_field(what, f"{own[what][:40]!r} is not a whole number")
            numbers.append(strict_json.convert(number, shape, within=what))
    return numbers


def _winners(seats: Sequence[_Seat], row_is_game: bool) -> list[int] | None:
    """The column has the winners' names, or says whether its row's players won."""
    if not any("winner" in seat.cells for seat in seats):
        return None
    winners = set()
    for seat, (row, own) in enumerate(seats):
        text = own.get("winner", "lost")
        named, won = cells.seats_named(text, [each.cells["player"] for each in seats]), cells.read_outcome(text)
        with at_row(row):
            # In a row that is a whole game, a 1 could be a yes or the first player.
            if named is None and (won is None or (row_is_game and text.isdigit())):
                raise bad_field(
                    "winner", f"{text[:40]!r} is not the name of one of that game's players, `won` or `lost`"
                )
        winners.update(named or [seat] * bool(won))
    return sorted(winners)
