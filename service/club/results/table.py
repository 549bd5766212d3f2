"""Results from CSV or a workbook: which rows are one game. `table_result.py` reads what they say of it."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from domain.message import message
from domain.names import plain_name
from domain.strict_json import Malformed
from service.club.results import cells
from service.club.results.columns import OF_GAME, find_columns, key_of, read_chosen, rivals
from service.club.results.games_named import GamesNamed
from service.club.results.remarks import Remarks
from service.club.results.shapes import Reading, ResultsQuery, Written, check_count
from service.club.results.table_header import read_table
from service.club.results.table_result import ResultReader, Seat
from service.files.numbers import NumberReader
from service.files.spreadsheet import Row, heading
from service.files.text import TextFile
from service.files.times import TimeReader
from service.files.workbook import Workbook

_ABOVE = ("played_at", "game", "round", "tags", "card_set")
_LABELS = {name: what for what in _ABOVE for name in OF_GAME[what]} | {"tz": "tz"}
_TOTALS = re.compile(r"(?:grand |sub-?)?totals?:?|average:?")
_SUMS = re.compile(r"(?:sum|summe|gesamt|somme|suma|summa|totaal|totale|razem|итого|合計|合计):?")  # or a person's name
_LIKE_AN_ID = re.compile(r"match|game|table|heat|race|session|round|play(?!er)")
_MOSTLY = 0.8


class _Game(NamedTuple):
    key: tuple[str | None, ...]  # what its rows agree in
    seats: list[Seat]

    @property
    def rows(self) -> list[int]:
        return [seat.row.number for seat in self.seats]


class Table:
    def __init__(self, file: TextFile | Workbook, query: ResultsQuery, games: GamesNamed, remarks: Remarks) -> None:
        self._games, self._remarks = games, remarks
        self._chosen = chosen = read_chosen(query.columns, query.ignore)
        self._sheet = sheet = read_table(file, query, chosen)
        self._columns = columns = find_columns(sheet.columns, chosen)
        meanings, said = columns.meanings, {key_of(name) for name in chosen.headings}
        self._used = set(meanings)
        self._unexplained = [name for name in sheet.headings if name not in meanings and key_of(name) not in said]
        self._tables = [what for what in columns.of_game if what.startswith("table")]
        for letter in sheet.unheaded:
            remarks.note(f"Column {letter} has no heading, and was not read.")
        above = self._read_above()
        tags = [*cells.read_tags(above.pop("tags", None)), *cells.read_tags(query.tags)]
        self._defaults = {what: text for what in ("game", "played_at") if (text := getattr(query, what))} | above
        dates = [row.cells.get(columns.of_game.get("played_at", ""), "") for row in sheet.rows]
        self._times = TimeReader(above.get("tz", query.tz), query.date_order, dates)
        scored = [name for name, what in meanings.items() if what in ("score", "player_score")]
        scores = (row.cells[name] for row in sheet.rows for name in scored if name in row.cells)
        self._numbers = NumberReader(query.decimal or ("point" if isinstance(file, Workbook) else None), scores)
        self._reader = ResultReader(
            columns, sheet.headings, games, self._numbers, self._times, remarks, tags, query.card_set
        )

    def read(self) -> Reading:
        rows = self._rows()
        if not rows:
            raise Malformed("unreadable_file", "The file has a header, but no result below it.")
        self._check_game_column(rows)
        if self._columns.row_is_game:
            check_count(len(rows), len(rows))
            games = [_Game((), self._seats(*row)) for row in rows]
        else:
            games = self._grouped(rows)
            self._check_nothing_splits(games)
            self._check_rival_scores(games)
        check_count(len(games), sum(len(game.seats) for game in games))
        read: dict[int, Written] = {}
        placed = []
        for number, game in enumerate(games):  # first, as a date or game that cannot be read splits a game's rows
            with self._remarks.one_result(game.rows):
                self._reader.game_and_date(game.seats[0].cells)
                placed.append(number)
        for number in placed:
            with self._remarks.one_result(games[number].rows):
                read[number] = self._reader.read(games[number].seats)
        if not self._columns.row_is_game:
            self._drop_beside_strays(games, read)
        if self._times.assumed_year_last:
            self._remarks.note(
                "A date with a two-digit year was read with the year last. If not, add `?date_order=ymd`."
            )
        ignored = [name for name in self._sheet.headings if name not in self._used]
        return Reading(list(read.values()), str(self._times.zone), self._sheet.encoding, ignored)

    def _read_above(self) -> dict[str, str]:
        given = {}
        for number, (label, *rest) in self._sheet.above:
            name, _, value = label.partition(":")
            if (what := _LABELS.get(heading(name))) and (values := [*filter(None, [value.strip(), *rest])]):
                given[what] = ("," if what == "tags" else " ").join(values)
            else:
                self._remarks.note(f"Row {number} was skipped as a title: {label[:60]!r}.")
        return given

    def _rows(self) -> list[tuple[Row, dict[str, str]]]:
        """Each with what it says of its game. A merged cell is saved in its first row alone."""
        rows: list[tuple[Row, dict[str, str]]] = []
        carried_down, carried = ("played_at", "time", "game", "round", *self._tables), set()
        last: dict[str, str] = {}
        for row in self._sheet.rows:
            if not row.cells.keys() & self._used or (len(row.cells) == 1 and min(row.cells.values())[0] == "#"):
                self._remarks.note("Skipped as a note.", row.number)
            elif self._is_total(row, rows):
                self._remarks.note("Skipped as a total, which is no player.", row.number)
            else:
                own = _picked(self._columns.of_game, row)
                carried |= {self._columns.of_game[what] for what in last if what not in own}
                last = {what: text for what, text in (last | own).items() if what in carried_down}
                rows.append((row, self._defaults | last | own))
        for name in sorted(carried):
            self._remarks.note(f"A blank in the column `{name}` was read as the cell above it.")
        return rows

    def _is_total(self, row: Row, above: Sequence[tuple[Row, dict[str, str]]]) -> bool:
        """A word that could be a name makes a total only beside the sum of the scores above it."""
        first_seat = next(iter(self._columns.seats.values()), {})
        own = _picked(first_seat, row)
        word = plain_name(own.get("player") or own.get("finisher") or next(iter(row.cells.values())))
        if "id" in own or not _SUMS.fullmatch(word):
            return "id" not in own and _TOTALS.fullmatch(word) is not None
        if "player" not in own:
            return "finisher" not in own
        scores = (self._score(each, first_seat.get("score", "")) or 0 for each, _ in reversed(above[-1000:]))
        return self._score(row, first_seat.get("score", "")) in list(accumulate(scores))[1:]

    def _score(self, row: Row, column: str) -> float | None:
        with suppress(Malformed):
            return self._numbers.read(row.cells.get(column, ""), column, whole=False)
        return None

    def _seats(self, row: Row, of_game: dict[str, str]) -> list[Seat]:
        order = of_game.get("finishing_order", "")
        names = [name.strip() for name in order.split(next((mark for mark in ">;\n" if mark in order), ","))]
        own = [{"finisher": name, "place": str(place)} for place, name in enumerate(filter(None, names), 1)]
        for number, columns in self._columns.seats.items():
            if picked := _picked(columns, row):
                if "player_score" in picked:
                    picked |= {"player": self._sheet.headings[columns["player_score"]], "score": picked["player_score"]}
                own.append(picked | {"place": str(number)} if "finisher" in picked else picked)
        return [Seat(row, of_game | each) for each in own or [{}]]

    def _grouped(self, rows: Sequence[tuple[Row, dict[str, str]]]) -> list[_Game]:
        runs: dict[tuple[str | None, ...], list[list[Seat]]] = {}
        last_key, last_row = None, 0
        for row, of_game in rows:
            labels = (cells.plain_label(of_game.get(what, "")) for what in ("round", *self._tables))
            key = (*self._reader.key_of(of_game), *labels)
            if key != last_key or row.number > last_row + 1:
                runs.setdefault(key, []).append([])
            runs[key][-1] += self._seats(row, of_game)
            last_key, last_row = key, row.number
        if not self._tables:
            self._remarks.note(
                "There is no column Table, so a game ends at a blank row, or another date, round or game."
            )
            return sorted(
                (_Game(key, run) for key, each in runs.items() for run in each), key=lambda game: game.rows[0]
            )
        games = []
        for key, each in runs.items():
            game = _Game(key, [seat for run in each for seat in run])
            apart = any(later[0].row.number > earlier[-1].row.number + 2 for earlier, later in pairwise(each))
            with self._remarks.one_result(game.rows):
                if apart and "round" not in self._columns.of_game and all(len(run) > 1 for run in each):
                    with self._remarks.at(each[1][0].row.number):
                        raise Malformed(
                            "invalid_row",
                            f"This table is in row {game.rows[0]} too, so it could be one game or two. "
                            "Add a column Round, or put each game's rows together.",
                        )
                games.append(game)
        return games

    def _check_game_column(self, rows: Sequence[tuple[Row, dict[str, str]]]) -> None:
        name = self._columns.of_game.get("game")
        if name is None or "game" in dict(self._chosen.columns):
            return
        texts = {row.cells[name] for row, _ in rows if name in row.cells}
        if texts and all(text.isdigit() and not self._games.is_known(text) for text in texts):
            raise self._unclear(name, "holds numbers, and not the names of games", {"table": "It counts the games"})

    def _check_nothing_splits(self, games: Sequence[_Game]) -> None:
        """A column that was not read, and sorts a game's rows into groups, may be what tells the games apart."""
        is_said = "table" in dict(self._chosen.columns)
        for name in (each for each in self._unexplained if not is_said or _LIKE_AN_ID.search(each)):
            parts = [self._parts(game, name) for game in games]
            sizes = [size for each in parts for size in each]
            is_split = any(sum(size > 1 for size in each) > 1 for each in parts)
            if is_split and (_LIKE_AN_ID.search(name) or sum(size > 1 for size in sizes) >= _MOSTLY * len(sizes)):
                meanings = {"table": "It tells games apart", "side": "It names partners"}
                raise self._unclear(name, "sorts the rows of one game into groups, which could be games", meanings)

    def _parts(self, game: _Game, column: str) -> list[int]:
        """How many of the game's rows share each of this column's values."""
        values = [seat.row.cells.get(column, "") for seat in game.seats]
        if values[0] and not self._tables:
            for at in range(1, len(values)):
                values[at] = values[at] or values[at - 1]  # as merged cells
        if _LIKE_AN_ID.search(column):
            return list(Counter(filter(None, values)).values())
        return [len(list(run)) for value, run in groupby(values) if value]

    def _check_rival_scores(self, games: Sequence[_Game]) -> None:
        """Of two columns that could each be the score, either may be read as long as the same players lead."""
        read = self._columns.seats[1].get("score")
        if read is None or "score" in dict(self._chosen.columns):
            return
        for rival in rivals("score", self._unexplained):
            for game in games:
                first, second = (self._leaders(game, column) for column in (read, rival))
                if first and second and not first & second and not game.seats[0].cells.keys() & {"place", "winner"}:
                    cause = f"could be the score as well as {self._sheet.headings[read]}, and has another winner"
                    with self._remarks.at(game.rows[0]):
                        raise self._unclear(rival, cause, {"score": "It is the score"})

    def _leaders(self, game: _Game, column: str) -> set[int]:
        scores = {seat.row.number: score for seat in game.seats if (score := self._score(seat.row, column)) is not None}
        best = max(scores.values(), default=None)
        return {row for row, score in scores.items() if score == best}

    def _unclear(self, column: str, cause: str, meanings: dict[str, str]) -> Malformed:
        name = self._sheet.headings[column][:60]
        ways = [f" If {when.lower()}, add `?columns={what}:{name}`." for what, when in meanings.items()]
        hint = "".join(ways) + f" To leave it out, add `?ignore={name}`."
        said = "The column {column} {cause}. Say what it holds.{hint}"
        return Malformed("ambiguous_column", message(said, column=name, cause=cause, hint=hint))

    def _drop_beside_strays(self, games: Sequence[_Game], read: dict[int, Written]) -> None:
        """A slip in one cell moves its row out of its game. What is left of that game must not pass for the whole."""
        by_row = {row: number for number, game in enumerate(games) for row in game.rows}
        strays = [game for number, game in enumerate(games) if len(game.seats) == 1 and number not in read]
        for stray in strays:
            for number in (by_row.get(stray.rows[0] + step) for step in (-1, 1)):
                if number in read and sum(a != b for a, b in zip(stray.key, games[number].key, strict=True)) == 1:
                    del read[number]
                    with self._remarks.one_result(games[number].rows):
                        raise Malformed(
                            "invalid_row", f"Row {stray.rows[0]} has a fault, and may be part of this game."
                        )


def _picked(columns: dict[str, str], row: Row) -> dict[str, str]:
    return {what: row.cells[name] for what, name in columns.items() if name in row.cells}
