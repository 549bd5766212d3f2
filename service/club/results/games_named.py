"""Which game or title a file means by a name, and the titles that it brings."""

from difflib import get_close_matches
from typing import NamedTuple

from domain.match.winning import Wins
from domain.message import message
from domain.opening import game_named
from domain.refusal import Refusal
from domain.registry import GAMES
from domain.titles import NoRules
from service.club.results.remarks import Remarks, some_of
from service.club.results.shapes import ResultsQuery
from service.club.titles import Title, Titles

MAX_COMPARED = 50  # unknown names, with the known ones for a slip
_HOW_WON = {"high": "the highest score wins", "low": "the lowest score wins", "together": "all win or lose together"}


class NamedGame(NamedTuple):
    name: str
    title: str
    is_title: bool
    together: bool
    min_seats: int
    max_seats: int
    takes_card_set: bool


class GamesNamed:
    def __init__(self, titles: Titles, query: ResultsQuery, remarks: Remarks) -> None:
        self._titles, self._query, self._remarks = titles, query, remarks
        self._read: dict[str, NamedGame] = {}
        self._known = [each.title for each in titles.all()] + [game.title for game in GAMES.values()]
        self.unknown: dict[str, str] = {}  # each name that is no game or title, with a hint if it is like one

    def is_known(self, text: str) -> bool:
        return text in self._read or self._titles.find(text) is not None

    def read(self, text: str, wins: Wins | None = None) -> NamedGame:
        """`wins` is for a new title, if the file tells it."""
        if text not in self._read:
            if not self.is_known(text):
                self._add(text, wins or self._query.wins or "high")
            name = self._titles.read_game(text)
            if title := self._titles.get(name):
                together, seats = title.wins == "together", (NoRules.min_seats, NoRules.max_seats)
                self._read[text] = NamedGame(name, title.title, True, together, *seats, False)
            else:
                game = game_named(name)
                seats, takes_set = (game.min_seats, game.max_seats), game.card_set_type is not None
                self._read[text] = NamedGame(name, game.title, False, game.cooperative, *seats, takes_set)
        return self._read[text]

    def _add(self, text: str, wins: Wins) -> None:
        if text not in self.unknown:
            close = get_close_matches(text[:100], self._known, 1, 0.85) if len(self.unknown) < MAX_COMPARED else []
            self.unknown[text] = f" Is it a slip for {close[0]}?" if close else ""
        if not self._query.new_titles:
            said = "{given!r} is not an installed game or one of the app's titles.{slip}{hint}"
            hint = " To make a title of each such name, add `?new_titles=true`."
            raise Refusal("unknown_game", message(said, given=text[:100], slip=self.unknown[text], hint=hint))
        self._titles.add(text, wins)
        if self.unknown[text]:
            self._remarks.note(f"{text!r} is a new title.{self.unknown[text]}")


def note_new_titles(titles: list[Title], remarks: Remarks) -> None:
    for wins, how in _HOW_WON.items():
        if names := [title.title for title in titles if title.wins == wins]:
            remarks.note(f"New {'titles' if len(names) > 1 else 'title'}, in which {how}: {some_of(names)}.")
