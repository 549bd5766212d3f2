"""The XML in which BoardGameGeek gives a person's plays."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from xml.parsers import expat

from domain.match.winning import Wins
from domain.names import clean_name, plain_name
from domain.strict_json import Malformed
from service.club.results.plays import Play, PlayedSeat
from service.club.results.remarks import Remarks
from service.club.results.shapes import check_count, source

MAX_DEPTH = 20


def bgg_plays(text: str, remarks: Remarks) -> list[Play]:
    reader, parser = _Reader(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise Malformed("unreadable_file", f"This is not valid XML: {error}.") from None
    plays = reader.plays
    if reader.total > len(plays):
        remarks.note(f"The file has {len(plays):,} of {reader.total:,} plays. BoardGameGeek gives the rest in pages.")
    # An expansion is logged as a play of its own, beside that of its game.
    based = {_table(play) for row, play in enumerate(plays) if row not in reader.expansions}
    by_game = defaultdict(list)
    for row, play in enumerate(plays):
        if row in reader.expansions and play.seats and _table(play) in based:
            play.left_out = play.left_out or "it is an expansion, and the play of its game is read"
        by_game[play.game].append(play)
    for same_game in by_game.values():
        wins = _evident_wins([play for play in same_game if not play.left_out])
        for play in same_game:
            play.wins = wins
    return plays


def _refuse_doctype(*_: object) -> None:
    """Entities are declared there, so none is ever expanded or fetched."""
    raise Malformed("unreadable_file", "The XML has a DOCTYPE, which BoardGameGeek's never has.")


class _Reader:
    def __init__(self) -> None:
        self._seats = 0
        self._path: list[str] = []
        self.plays: list[Play] = []
        self.expansions: set[int] = set()
        self.total = 0

    def start(self, tag: str, given: dict[str, str]) -> None:
        self._path.append(tag)
        match self._path:
            case ["plays"]:
                self.total = _whole(given.get("total"))
            case [_]:
                said = f"This XML is <{tag[:40]}>, and not the <plays> of BoardGameGeek."
                raise Malformed("unreadable_file", said)
            case [_, "play"]:
                self._add_play(given)
            case [_, "play", "item"]:
                self.plays[-1].game = clean_name(given.get("name", ""))
                self.plays[-1].fault = None if self.plays[-1].game else self.plays[-1].fault
            case [_, "play", "item", "subtypes", "subtype"] if given.get("value") == "boardgameexpansion":
                self.expansions.add(len(self.plays) - 1)
            case [_, "play", "players", "player"]:
                name = clean_name(given.get("name", "")) or clean_name(given.get("username", ""))
                named = None if plain_name(name) in ("", "anonymous player") else name
                self.plays[-1].seats.append(PlayedSeat(named, given.get("score", ""), given.get("win") == "1"))
                self._seats += 1
            case path if len(path) > MAX_DEPTH:
                raise Malformed("too_deep", f"XML may nest at most {MAX_DEPTH} levels deep.")
        check_count(len(self.plays), self._seats)

    def end(self, tag: str) -> None:
        self._path.pop()

    def _add_play(self, given: dict[str, str]) -> None:
        play_id, date = given.get("id", ""), given.get("date", "").replace("0000-00-00", "")
        play = Play([source("bgg", play_id)] if play_id else [], "?", date, [], _whole(play_id))
        play.fault = "The play names no game."
        if given.get("incomplete") == "1":
            play.left_out = "it was not finished"
        elif given.get("nowinstats") == "1":
            play.left_out = "it is marked as not counting for wins"
        play.times = _whole(given.get("quantity"))
        self.plays.append(play)


def _whole(text: str | None) -> int:
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 16 else 0


def _table(play: Play) -> tuple[object, ...]:
    return play.date, *((seat.name, seat.score, seat.won) for seat in play.seats)


def _evident_wins(plays: Sequence[Play]) -> Wins | None:
    """The file does not say how a game is won, but its marked winners show it."""
    votes: Counter[Wins] = Counter()
    for play in (each for each in plays if len(each.seats) > 1):
        won = [seat.won for seat in play.seats]
        if all(won):
            votes["together"] += 1
        elif any(won):
            is_low = False
            with suppress(ValueError):
                scores = [float(seat.score) for seat in play.seats]
                is_low = scores[won.index(True)] == min(scores) < max(scores)
            votes["low" if is_low else "high"] += 1
    ways: tuple[Wins, ...] = ("high", "low", "together")  # the first wins a tie
    most = max(ways, key=votes.__getitem__)
    return most if votes else None
