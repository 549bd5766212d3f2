"""The lines of a bulk import, each a whole game: cutting a file into chunks, and playing a chunk by the rules."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any, NamedTuple
from uuid import uuid4

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from domain import strict_json
from domain.cardsets.base import CardSet
from domain.match.decide import MAX_EVENTS
from domain.match.events import canonical
from domain.opening import game_named
from domain.record.format import Tags
from domain.refusal import Refusal
from domain.strict_json import Malformed
from projections.shipped_sets import starter_set
from service.files.text import is_json_array, json_line, json_lines, read_text
from service.files.times import DateOrder, TimeReader
from service.games.commands.creation import NewGame, NewPlayer, keeping_ids, untidy_names
from service.games.commands.draft import Draft
from service.games.commands.moves import MoveBody, PostedMove
from service.problems import EXPLAINED, Problem, as_problem
from service.shapes import Body, Name
from service.sheets.enter import check_result, enter_sheet
from service.sheets.identity import as_written, deal_key
from service.sheets.sheet import Result, Sheet
from service.store.appends import Append

MAX_LINE_BYTES = 2**20
# A chunk is one task and one commit. It is small enough that other apps' moves hardly wait for the append lock.
CHUNK_BYTES = 64 * 1024
CHUNK_LINES = 32

_Short = Annotated[str, Meta(max_length=100)]
Chunk = list[tuple[int, bytes]]  # lines, each with its number


class LinesQuery(Body):
    """`tz` and `date_order` are for a `played_at` that needs them. `encoding` is for a file that is not Unicode."""

    encoding: _Short | None = None
    tz: _Short | None = None
    date_order: DateOrder | None = None


class GameLine(Body):
    """A finished game at a real table. `scores`, if given, is checked against the moves."""

    game: Annotated[str, Meta(max_length=64)]
    players: Annotated[list[Name | NewPlayer], Meta(max_length=100)]
    moves: Annotated[list[MoveBody[PostedMove]], Meta(max_length=MAX_EVENTS)]
    options: dict[str, Any] = {}
    card_set: Annotated[str, Meta(max_length=64)] | None = None
    rules_version: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    tags: Tags = []
    played_at: _Short | None = None
    scores: list[int] | None = None


class LineOutcome(Struct, omit_defaults=True):
    """A stored line has `id`, and `created`, which is false if the game was already here.

    A refused one has `code`, `detail` and its `values`. If a move is to blame, `index` counts `moves` from 0.
    """

    line: int
    id: str | None = None
    created: bool | None = None
    code: str | None = None
    detail: str | None = None
    index: int | None = None
    values: dict[str, Any] = {}

    @classmethod
    def refused(cls, line: int, error: Problem | Refusal | Malformed) -> "LineOutcome":
        problem = as_problem(error)
        return cls(
            line, code=problem.code, detail=problem.detail, index=problem.extra.get("index"), values=problem.values
        )


class PlayedLine(Struct):
    """Two lines are one game if they have the same digest and the same players."""

    line: int
    digest: bytes
    players: list[str]
    deal: str | None
    append: Append


class Lookups(NamedTuple):
    """What the database holds for a chunk. Most chunks need none of it."""

    card_sets: Mapping[tuple[str, str], CardSet | LineOutcome | None]  # by game and reference
    stored_ids: list[str]


class LookupsWanted(NamedTuple):
    card_sets: set[tuple[str, str]]
    ids: list[str]


class _Moves(Struct):
    moves: list[Any] = []


_line, _moves = msgspec.json.Decoder(GameLine), msgspec.json.Decoder(_Moves)


def is_plain(start: bytes) -> bool:
    """Whether a file can be cut into lines as it is: UTF-8 with newlines, and neither one array nor a workbook."""
    return not (
        b"\0" in start[:16]
        or (b"\r" in start and b"\n" not in start)
        or is_json_array(start[:1000].decode(errors="replace"))
    )


def make_plain(data: bytes, encoding: str | None) -> bytes:
    """A task. Lines keep their numbers, and the items of an array become lines."""
    text = read_text(data, encoding)
    if not is_json_array(text):
        return text.encode()
    return b"\n".join(item.replace(b"\n", b" ") for _, item in json_lines(text))


def chunks_of(lines: Iterable[bytes]) -> Iterator[Chunk]:
    chunk: Chunk = []
    size = 0
    for number, line in enumerate(lines, 1):
        chunk.append((number, line))
        size += len(line)
        if size >= CHUNK_BYTES or len(chunk) == CHUNK_LINES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def play_lines(
    chunk: Chunk, query: LinesQuery, app: str, actor: str, lookups: Lookups | None
) -> list[PlayedLine | LineOutcome] | LookupsWanted:
    """A task. It asks once for what it needs from the database, before it plays anything."""
    read: dict[int, Sheet] = {}
    outcomes: list[PlayedLine | LineOutcome] = []
    times = TimeReader(query.tz, query.date_order)
    for number, line in chunk:
        try:
            if sheet := _read(line, times):
                read[number] = sheet
        except EXPLAINED as error:
            outcomes.append(LineOutcome.refused(number, error))
    if lookups is None:
        games = [sheet.game for sheet in read.values()]
        wanted = LookupsWanted(
            {(game.game, game.card_set) for game in games if game.card_set is not None},
            [name for game in games for name in untidy_names(game)],
        )
        if any(wanted):
            return wanted
    for number, sheet in read.items():
        try:
            outcomes.append(_play(number, sheet, app, actor, lookups or Lookups({}, [])))
        except EXPLAINED as error:
            outcomes.append(LineOutcome.refused(number, error))
    return sorted(outcomes, key=lambda outcome: outcome.line)


def _read(written: bytes, times: TimeReader) -> Sheet | None:
    if len(written) > MAX_LINE_BYTES:
        raise Malformed("body_too_large", f"A line may hold at most {MAX_LINE_BYTES} bytes.")
    try:
        content = json_line(written.decode())
    except UnicodeError:
        raise Malformed("unreadable_file", "The line is not UTF-8. Give `encoding`, such as windows-1252.") from None
    if not content:
        return None
    line = _decode(content.encode())
    game = NewGame(line.game, line.players, "table", line.options, line.card_set, line.tags, line.rules_version)
    date = None if line.played_at is None else times.read_past(line.played_at, "played_at")
    result = None if line.scores is None else (0, Result(line.scores))
    return Sheet(game, list(enumerate(line.moves)), result, date=date)


def _decode(content: bytes) -> GameLine:
    try:
        return strict_json.decode(content, _line)
    except Malformed:  # if a move is to blame, say which
        for index, move in enumerate(strict_json.decode(content, _moves).moves):
            with _at_move(index):
                strict_json.convert(move, MoveBody[PostedMove], within=f"moves[{index}]")
        raise


def _play(number: int, sheet: Sheet, app: str, actor: str, lookups: Lookups) -> PlayedLine | LineOutcome:
    game, result = sheet.game, sheet.result
    card_set = (
        lookups.card_sets[game.game, game.card_set] if game.card_set is not None else starter_set(game_named(game.game))
    )
    if isinstance(card_set, LineOutcome):
        return replace(card_set, line=number)
    sheet.game, sheet.result = keeping_ids(game, lookups.stored_ids), None
    draft = enter_sheet(sheet, card_set, str(uuid4()), app, actor, _at_move)
    if not draft.match.over:
        raise Refusal(
            "game_not_over",
            "The moves stop before the game ends. To play it on, send it to POST /v1/records as a sheet.",
        )
    if result is not None:
        check_result(draft, result[1])
    deal = deal_key(draft)
    # As for a sheet, tags tell games apart only where nothing else can.
    digest = _digest(draft, sheet.ended_at(), [] if deal or sheet.ended_at() else sorted(set(game.tags)))
    draft.pack(to_store=True)
    return PlayedLine(number, digest, [player.id or "" for player in draft.game.players], deal, draft.to_append())


@contextmanager
def _at_move(index: int) -> Iterator[None]:
    try:
        yield
    except EXPLAINED as error:
        raise as_problem(error, index=index) from None


def _digest(draft: Draft, ended_at: datetime | None, tags: list[str]) -> bytes:
    """It leaves out the versions of the rules and of the card set, so that a newer one makes no second game."""
    setup, moves = draft.match.rules.setup, [(event.seat, event.move) for event in draft.events[1:]]
    card_set = setup.card_set and setup.card_set.name
    content = [setup.game, setup.seats, setup.options, card_set, moves, as_written(ended_at), tags]
    return sha256(canonical(content)).digest()[:16]
