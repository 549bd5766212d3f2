"""What the rows of one game say: who played, and how it came out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from domain import strict_json
from domain.match.commands import Place, Points
from domain.match.exact_scores import Score
from domain.message import listed
from domain.names import plain_name
from domain.refusal import Refusal
from service.club.results import cells
from service.club.results.columns import Columns
from service.club.results.games_named import GamesNamed, NamedGame
from service.club.results.remarks import Remarks
from service.club.results.shapes import NewResult, Written
from service.files.numbers import NumberReader
from service.files.spreadsheet import Row, read_whole_number
from service.files.times import TimeReader
from service.problems import EXPLAINED, bad_field

_DECIDING = {"place", "winner"}  # with either, a title needs no score for every player
_BYE = re.compile(r"\W*bye\W*")
_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")  # what a spreadsheet shows for a formula that failed
_UNFINISHED = re.compile(r"dnf|dns|nc|dq|dsq|ret|retired|wd|withdrew|did not finish|disqualified")
_SEVERAL_NAMES = re.compile(r"[&/+=]| and ")
_MATCH_SCORES = {"1-0": [0], "0-1": [1], "1/2-1/2": [0, 1], "0.5-0.5": [0, 1]}  # as in chess


class Seat(NamedTuple):
    row: Row
    cells: dict[str, str]  # by what they hold: the seat's own, and its row's

    @property
    def name(self) -> str:
        return self.cells.get("player") or self.cells.get("finisher", "")

    def says(self, what: str, pattern: re.Pattern[str]) -> bool:
        return what in self.cells and pattern.fullmatch(plain_name(self.cells[what])) is not None


class ResultReader:
    def __init__(
        self,
        columns: Columns,
        headings: dict[str, str],
        games: GamesNamed,
        numbers: NumberReader,
        times: TimeReader,
        remarks: Remarks,
        tags: list[str],
        card_set: str | None,
    ) -> None:
        self._columns, self._games, self._numbers, self._remarks = columns, games, numbers, remarks
        self._tags, self._card_set = tags, card_set
        self._headings = {what: headings[name][:60] for name, what in reversed(columns.meanings.items())}
        field = columns.of_game.get("played_at", "date")
        self._read_time = cache(lambda text: cells.read_played_at(times, text, field))

    def key_of(self, of_game: dict[str, str]) -> tuple[str | None, str | None]:
        """To compare rows by. What cannot be read stays as it is written, and is refused later with its game."""
        date, game = of_game.get("played_at"), of_game.get("game")
        with suppress(*EXPLAINED):
            date = self._played_at(of_game)
        with suppress(*EXPLAINED):
            game = game and self._games.read(game).name
        return date, game

    def _played_at(self, of_game: dict[str, str]) -> str | None:
        text = " ".join(of_game[what] for what in ("played_at", "time") if what in of_game)
        return self._read_time(text) if text else None

    def game_and_date(self, of_game: dict[str, str]) -> tuple[NamedGame, str | None]:
        if "game" not in of_game:
            hint = ". Add a column Game, or a row `Game,…` above the header, or `?game=`"
            raise bad_field("game", "the file does not say which was played{hint}", hint=hint)
        return self._games.read(of_game["game"]), self._played_at(of_game)

    def read(self, listed_seats: list[Seat]) -> Written:
        first = listed_seats[0].cells
        game, played_at = self.game_and_date(first)
        for seat in listed_seats:
            for what, text in seat.cells.items():
                if _ERROR.fullmatch(text):
                    with self._remarks.at(seat.row.number):
                        raise bad_field(what, f"{text[:40]!r} is a spreadsheet's error, and no value")
        seats = [seat for seat in listed_seats if not _BYE.fullmatch(plain_name(seat.name))]
        is_bye = self._is_bye(game, seats, len(seats) < len(listed_seats))
        seats = [seat for seat in seats if seat.name] if is_bye else seats
        tags = [*self._tags, *(tag for seat in seats for tag in cells.read_tags(seat.cells.get("tags")))]
        round_name = cells.plain_label(first["round"]) if "round" in first else None
        tags += [f"round-{round_name}"] if round_name else []
        fields = {"game": game.name, "played_at": played_at, "tags": [*dict.fromkeys(tags)], "bye": is_bye}
        fields["players"] = [self._player(seat) for seat in seats]
        if is_bye:
            self._remarks.note("Read as a bye, which has no score.", seats[0].row.number)
        else:
            self._check_count(game, seats)
            fields |= self._outcome(game, seats)
            fields["card_set"] = first.get("card_set", self._card_set if game.takes_card_set else None)
        return Written(
            strict_json.convert(fields, NewResult),
            [seat.row.number for seat in seats],
            order=read_whole_number(round_name or "") or 0,
            if_at_odds=self._if_at_odds(fields),
        )

    def _player(self, seat: Seat) -> Any:
        if not seat.name or ("finisher" in seat.cells and _SEVERAL_NAMES.search(seat.name)):
            cause = f"{seat.name[:40]!r} could be one name or several. For a shared place, use Player and Place"
            with self._remarks.at(seat.row.number):
                raise bad_field("player", cause if seat.name else "a name is missing")
        return {"id": seat.cells["id"], "name": seat.name} if "id" in seat.cells else seat.name

    def _is_bye(self, game: NamedGame, seats: list[Seat], has_bye_for_player: bool) -> bool:
        named = [seat for seat in seats if seat.name]
        is_said = has_bye_for_player or any(s.says(what, _BYE) for s in seats for what in ("winner", "score", "place"))
        if len(named) != 1:
            if is_said:
                raise Refusal("invalid_player_count", "A bye has one player, not {count}.", count=len(named))
            return False
        own = named[0].cells
        winner = own.get("winner", "")
        has_won = bool(cells.seats_named(winner, [named[0].name]) or cells.read_outcome(winner))
        if is_said and winner and not has_won and not named[0].says("winner", _BYE):
            raise bad_field("winner", f"{winner[:40]!r} is not the player who has the bye")
        # Where a game can be played alone, only a round's pairing with no score is taken for a bye.
        is_pairing = game.min_seats > 1 or ("round" in own and "score" not in own and not game.together)
        return is_said or (self._columns.row_is_game and has_won and is_pairing)

    def _check_count(self, game: NamedGame, seats: Sequence[Seat]) -> None:
        """A slip in one cell moves its row to another game, so a wrong count says which rows were read as one."""
        by_player = not self._columns.row_is_game
        if not game.min_seats <= len(seats) <= game.max_seats:
            why = f"{game.title} takes {game.min_seats} to {game.max_seats} players, not {len(seats)}."
            if by_player:
                why += (
                    " The rows of one game must agree in date, game, round and table, and no other game's may."
                    + " With no column Table, a blank row ends a game too." * ("table" not in self._headings)
                    + f" Those that agree here: {', '.join(str(seat.row.number) for seat in seats[:20])}."
                )
            raise Refusal("invalid_player_count", why + " For a bye, write BYE as the opponent." * (len(seats) == 1))
        if len(seats) == 1 and not game.together:
            self._remarks.note("Read as a game of one player.", seats[0].row.number)
        names = [seat.cells.get("id") or plain_name(seat.name) for seat in seats]
        if by_player and (again := next((at for at, name in enumerate(names) if name in names[:at]), None)):
            earlier = seats[names.index(names[again])].row.number
            with self._remarks.at(seats[again].row.number):
                raise Refusal(
                    "duplicate_player",
                    "{name} is in row {earlier} too, and nothing tells the two rows' games apart. If they are two "
                    "games, say which column does so. If they are namesakes, add an initial.{hint}",
                    name=seats[again].name[:64],
                    earlier=earlier,
                    hint=" A column is named as in `?columns=table:Heat`.",
                )

    def _outcome(self, game: NamedGame, seats: Sequence[Seat]) -> dict[str, Any]:
        row = seats[0].row.number
        out = [
            at for at, seat in enumerate(seats) if seat.says("place", _UNFINISHED) or seat.says("score", _UNFINISHED)
        ]
        if out:
            self._remarks.note("A player did not finish, and comes last.", seats[out[0]].row.number)
        scores, places = self._scores(game, seats, out), self._places(seats, out)
        winners = None if "winner" not in self._columns.of_game else self._winners(game, seats)
        is_unmarked = winners == [] and not cells.says_nobody(seats[0].cells.get("winner", ""))
        if is_unmarked and (scores or places) and len(seats) > 1 and not game.together:
            self._remarks.note(f"Nobody is marked as the winner, so the {'place' if places else 'score'} decides.", row)
            winners = None
        sides = cells.sides_of([seat.cells.get("side") for seat in seats])
        return {"scores": scores, "places": places, "winners": winners, "unfinished": out, "sides": sides}

    def _scores(self, game: NamedGame, seats: Sequence[Seat], unfinished: list[int]) -> list[Score] | None:
        written = [None if seat.says("score", _UNFINISHED) else seat.cells.get("score") for seat in seats]
        if not any(written):
            return None
        scores: list[Score] = []
        for at, (seat, text) in enumerate(zip(seats, written, strict=True)):
            with self._remarks.at(seat.row.number):
                if text is None and at not in unfinished and not (game.is_title and seat.cells.keys() & _DECIDING):
                    raise bad_field("score", f"{seat.name[:40]!r} has none, but others in that game have")
                score = None if text is None else self._numbers.read(text, "score", whole=not game.is_title)
                scores.append(score if game.is_title else strict_json.convert(score, Points | None, within="score"))
        return scores

    def _places(self, seats: Sequence[Seat], unfinished: list[int]) -> list[int | None] | None:
        written = [None if at in unfinished else seat.cells.get("place") for at, seat in enumerate(seats)]
        numbers = [read_whole_number(re.sub(r"^[=t#]|(?:st|nd|rd|th|\.|=)$", "", (t or "").lower())) for t in written]
        if all(text is None or number == 0 for text, number in zip(written, numbers, strict=True)):
            return None  # an app that keeps no ranks writes 0 for each
        for at, (seat, text) in enumerate(zip(seats, written, strict=True)):
            if at not in unfinished:
                with self._remarks.at(seat.row.number):
                    if text is None:
                        raise bad_field("place", f"{seat.name[:40]!r} has none, but others in that game have")
                    if numbers[at] is None:
                        raise bad_field("place", f"{text[:40]!r} is not a whole number, or DNF for did not finish")
                    strict_json.convert(numbers[at], Place, within="place")
        if "finisher" in seats[0].cells and numbers[0] != 1:
            raise bad_field("player", "the name in first place is missing")
        return numbers

    def _winners(self, game: NamedGame, seats: Sequence[Seat]) -> list[int] | None:
        """The column has the winners' names, or says whether its row's players won."""
        texts = {at: seat.cells["winner"] for at, seat in enumerate(seats) if "winner" in seat.cells}
        if not texts:
            return None
        names = [seat.name for seat in seats]
        if self._columns.row_is_game:
            return self._winners_of_row(game, texts[0], names)
        named = {at: cells.seats_named(text, names) for at, text in texts.items()}
        won = {at: cells.read_outcome(text) for at, text in texts.items()}
        by_name = sorted({seat for at in texts for seat in named[at] or [at] * bool(won[at])})
        if None not in won.values():
            marked = [at for at in texts if won[at]]
            if None not in named.values() and marked != by_name:
                raise bad_field("winner", f"{texts[min(texts)][:40]!r} could be a player's name, or say who won")
            return marked
        for at, text in texts.items():
            if named[at] is None and won[at] is None:
                with self._remarks.at(seats[at].row.number):
                    raise bad_field("winner", f"{text[:40]!r} is not one of that game's players, `won` or `lost`")
        return by_name

    def _winners_of_row(self, game: NamedGame, text: str, names: list[str]) -> list[int]:
        named, won = cells.seats_named(text, names), cells.read_outcome(text)
        score = re.sub(r"\s", "", plain_name(text)).replace("⁄", "/").replace("–", "-").replace(",", ".")
        if len(names) == 2 and score in _MATCH_SCORES and named is None:
            return _MATCH_SCORES[score]
        is_of_all = game.together or len(names) == 1 or cells.says_draw(text) or cells.says_nobody(text)
        if named is not None and won is not None and is_of_all and named != list(range(len(names) * won)):
            cause = "could be a player's name, or say how the game came out"
        elif named is not None:
            return named
        elif won is None or (text.isdigit() and not game.together):  # a 1 could be a yes or the first player
            cause = "is not the name of one of that game's players"
        elif is_of_all:
            return list(range(len(names) * won))
        else:
            cause = f"says that somebody {'won' if won else 'lost'}, but not who. Write the winner's name, or `draw`"
        raise bad_field("winner", f"{text[:40]!r} in the column {self._headings['winner']} {cause}")

    def _if_at_odds(self, fields: dict[str, Any]) -> tuple[str, str] | None:
        given = (("place", "places"), ("winner", "winners"), ("score", "scores"))
        names = [self._headings[what] for what, field in given if fields.get(field) and what in self._headings]
        if len(names) < 2:
            return None
        sentence = (
            f"The columns {listed(names)} disagree. If one holds something else, such as a turn order, ignore it."
        )
        return sentence, f" For that, add `?ignore={names[0]}`."
