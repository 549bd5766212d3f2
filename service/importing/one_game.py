"""Importing a record or a score sheet: every move is checked, and all of it is stored or none."""

import os

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from domain.match.awaited import awaited_after_each
from domain.match.chain import GENESIS
from domain.match.chance import SeededDealer
from domain.match.match import Status
from domain.message import message
from domain.record.format import MAX_NAME_LENGTH, Fault
from domain.record.verify import verify_record
from domain.refusal import Refusal
from domain.registry import GAMES
from service.access.callers import Caller, digest_of
from service.cardsets.store import CardSets, put_card_set
from service.files.text import json_lines
from service.games.cache.games import GameCache
from service.games.commands.creation import check_distinct, first_tokens, issue_tokens, new_game_row
from service.games.commands.draft import Draft, text_owner
from service.games.game import Game, players_of
from service.importing.sheets import CheckedFile, SheetChecker, is_outage
from service.problems import EXPLAINED, Problem, after_commit, as_problem
from service.sheets.heading import Heading
from service.sheets.identity import PackedSheet
from service.sheets.read import read_sheet, record_text
from service.sheets.sheet import Report
from service.store.appends import APPEND, StoredText, payload
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once
from service.workers import WorkerPool


class Imported(Struct):
    """`created` is false if the game was already here. Tokens go only to the key that first imported it, or its heir.

    `duplicate_of` is an earlier game with the same cards and moves. `tz` is the zone in which times with no offset
    were read. `notes` are for the person who sent the file: what was skipped, guessed or left as it was.
    """

    id: str
    created: bool
    version: int
    status: Status
    scores: list[int]
    winners: tuple[int, ...]
    ignored_columns: list[str] = []
    seat_tokens: list[str] | None = None
    referee_token: str | None = None
    spectator_token: str | None = None
    duplicate_of: str | None = None
    ignored_rows: list[int] = []
    encoding: str | None = None
    tz: str | None = None
    notes: list[str] = []


async def check_file(
    database: Database, card_sets: CardSets, workers: WorkerPool, caller: Caller, data: bytes, heading: Heading
) -> CheckedFile:
    """Read the file and play its moves. Nothing is stored."""
    app = caller.require_key("app", "referee", to="import a game")
    sheets = SheetChecker(database, card_sets, workers, caller, app, heading)
    try:
        read = await workers.run(app, _read, data, heading, caller, app)
    except EXPLAINED as error:
        if is_outage(error) or not (found := await sheets.stored_by_first_release(data, as_problem(error))):
            raise
        return found
    if isinstance(read, CheckedFile):
        return read
    return await sheets.stored_by_first_release(data, read) or await sheets.check(read)


async def import_file(
    database: Database,
    games: GameCache,
    card_sets: CardSets,
    workers: WorkerPool,
    caller: Caller,
    data: bytes,
    heading: Heading,
    key: IdempotencyKey | None = None,
) -> Imported:
    caller = replace(caller, shared_proof=None)  # the same file gets the same tokens, under any idempotency key
    checked = await check_file(database, card_sets, workers, caller, data, heading)
    draft = checked.draft

    async def store(connection: Connection) -> str:
        match = draft.match
        if match.rules.card_set is not None:
            await put_card_set(connection, match.rules.card_set, listed=False)
        await _check_title(connection, draft)
        cursor = await connection.execute(APPEND, payload([draft.to_append()]))
        created = not (await cursor.fetchall())[0][0]
        if not created:
            await _check_same_game(connection, draft, by_hash=checked.is_record)
        state = match.state
        scores = state.totals(match.rules.seats)
        answer = Imported(draft.game.id, created, match.version, match.status, scores, state.winners)
        answer.duplicate_of = checked.duplicate_of
        return msgspec.json.encode(answer).decode()

    imported = msgspec.json.decode(await once(database, key, store), type=Imported)
    imported = replace(imported, **asdict(checked.report))
    if imported.duplicate_of is not None:
        imported.notes.append(
            f"Game {imported.duplicate_of} has the same cards and moves. Statistics count one copy: the one that a "
            "referee dealt with last, or else the earlier. Void the copy that is wrong."
        )
    with after_commit():
        async with games.fresh(caller, imported.id) as game:
            if not imported.created:  # it may have been corrected or adjusted since
                match = game.match
                imported.version, imported.status = match.version, match.status
                imported.scores, imported.winners = match.state.totals(match.rules.seats), match.state.winners
            tokens = first_tokens(caller, game)
            if any(game.tokens.get(holder) == digest_of(token) for holder, token in tokens.items()):
                *seats, imported.referee_token, imported.spectator_token = tokens.values()
                imported.seat_tokens = None if caller.role == "referee" else seats
    return imported


async def _check_title(connection: Connection, draft: Draft) -> None:
    """A record brings its title, which must not take an installed game's name from the app."""
    setup = draft.match.rules.setup
    wanted = {"app": draft.game.app, "name": setup.game}
    if setup.title and setup.game in GAMES and not await rows(connection, "titles/list", wanted):
        said = "This record is of a title {name}, but here that is the name of an installed game."
        raise Problem(409, "title_taken", message(said, name=setup.game))


def _read(data: bytes, heading: Heading, caller: Caller, app: str) -> CheckedFile | PackedSheet:
    """A task. A record is checked at once, since it needs nothing from the database."""
    if (record := record_text(data)) is None:
        return PackedSheet.of(read_sheet(data, heading))
    draft = _from_record(record, app)
    issue_tokens(caller, draft)
    draft.pack(to_store=True)
    return CheckedFile(draft, Report(), is_record=True)


async def _check_same_game(connection: Connection, draft: Draft, *, by_hash: bool) -> None:
    """The stored game may have gone further than the record, but must begin with it."""
    game = draft.game
    found = await rows(connection, "log/hash_at", {"game": game.id, "version": draft.match.version, "app": game.app})
    if not found or (by_hash and found[0][0] != draft.hashes[-1]):
        raise Problem(409, "game_exists", "A game with this id is already here, with other events or for another app.")


def _from_record(text: str, app: str) -> Draft:
    try:
        verified = verify_record(line for _, line in json_lines(text))
    except Fault as fault:
        raise Problem(422, "invalid_record", str(fault), version=fault.version) from None
    checked, header = verified.checked, verified.header
    if checked.sealed or not checked.match.over:
        raise Refusal("game_not_over", "Only the record of a finished or abandoned game can be imported.")
    setup, secret = checked.match.rules.setup, os.urandom(32)
    seeds = [bytes.fromhex(seed) for seed in header.seeds]
    players = players_of(setup, {field: text.text for field, text in checked.entries[0].texts.items()})
    if any(len(text.text) > MAX_NAME_LENGTH for text in checked.entries[0].texts.values()):
        raise Problem(422, "invalid_record", f"A name or an id is longer than {MAX_NAME_LENGTH} characters.", version=1)
    check_distinct(players)
    draft = Draft(Game(setup.id, app, secret, SeededDealer(secret, seeds), checked.match, GENESIS, "", players, {}, {}))
    awaited = awaited_after_each(checked.match.rules, checked.events)
    for entry, event, then in zip(checked.entries, checked.events, awaited, strict=True):
        draft.take(event, entry.body, entry.hash, then)
        draft.side_writes.texts += [
            StoredText(event.version, field, text_owner(field, event.seat), bytes.fromhex(each.salt), each.text)
            for field, each in entry.texts.items()
        ]
    draft.side_writes.game = new_game_row(draft.game, header.tags, seeds, imported=True)
    return draft
