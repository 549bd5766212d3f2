"""Importing a record or a score sheet: every move is checked, and all of it is stored or none."""

import hmac
import os
from uuid import UUID, uuid4

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.match.chain import GENESIS
from domain.match.chance import SeededDealer
from domain.match.events import canonical
from domain.match.match import Status
from domain.opening import game_named
from domain.record.format import MAX_NAME_LENGTH, Fault
from domain.record.verify import verify_record
from domain.refusal import Refusal
from service.access.callers import Caller, digest_of
from service.cardsets.store import CardSets, put_card_set, starter_set
from service.files.text import json_lines, read_text
from service.games.cache.games import GameCache
from service.games.commands.creation import check_distinct, first_tokens, issue_tokens, new_game_row
from service.games.commands.draft import Draft, text_owner
from service.games.game import Game, players_of
from service.problems import EXPLAINED, Problem, after_commit
from service.sheets.enter import enter_sheet
from service.sheets.read import Heading, is_record, read_sheet
from service.sheets.sheet import Sheet
from service.store.appends import APPEND, StoredText, payload
from service.store.database import Connection, Database, rows
from service.store.idempotency import IdempotencyKey, once
from service.store.reader import Reader
from service.workers import WorkerPool


class Imported(Struct):
    """`created` is false if the game was already here. Tokens go only to the key that first imported it."""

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


class _Checked(Struct):
    """What comes back from the worker process: a game that is ready to store, in few objects."""

    draft: Draft
    by_hash: bool
    ignored_columns: list[str]


class _CardSetWanted(Struct):
    game: str
    reference: str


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
    app = caller.require_key("app", "referee", to="import a game")
    reader = Reader.of(database)
    checked = await workers.run(app, _check_file, reader, data, heading, None, caller, app)
    if isinstance(checked, _CardSetWanted):
        card_set = await card_sets.for_game(game_named(checked.game), checked.reference)
        checked = await workers.run(app, _check_file, reader, data, heading, card_set, caller, app)
    assert isinstance(checked, _Checked)
    draft = checked.draft

    async def store(connection: Connection) -> str:
        match = draft.match
        if match.rules.card_set is not None:
            await put_card_set(connection, match.rules.card_set, listed=False)
        cursor = await connection.execute(APPEND, payload([draft.to_append()]))
        created = not (await cursor.fetchall())[0][0]
        if not created:
            await _check_same_game(connection, draft, by_hash=checked.by_hash)
        state = match.state
        scores = state.totals(match.rules.seats)
        answer = Imported(draft.game.id, created, match.version, match.status, scores, state.winners)
        return msgspec.json.encode(answer).decode()

    imported = msgspec.json.decode(await once(database, key, store), type=Imported)
    imported.ignored_columns = checked.ignored_columns
    with after_commit():
        async with games.fresh(caller, imported.id) as game:
            tokens = first_tokens(caller, game)
            if any(game.tokens.get(holder) == digest_of(token) for holder, token in tokens.items()):
                *seats, imported.referee_token, imported.spectator_token = tokens.values()
                imported.seat_tokens = None if caller.role == "referee" else seats
    return imported


def _check_file(
    reader: Reader, data: bytes, heading: Heading, card_set: CardSet | None, caller: Caller, app: str
) -> _Checked | _CardSetWanted:
    """Runs in a worker process. A sheet that names a card set is checked once the server has looked that up."""
    text = read_text(data)
    if is_record(text):
        checked = _Checked(_from_record(text, app), True, [])
    else:
        sheet = read_sheet(text, heading)
        if card_set is None and sheet.game.card_set is not None:
            return _CardSetWanted(sheet.game.game, sheet.game.card_set)
        card_set = card_set or starter_set(game_named(sheet.game.game))
        sheet = _as_first_stored(reader, sheet, card_set, caller, app)
        checked = _Checked(_from_sheet(sheet, card_set, caller, app), False, sheet.ignored_columns)
    issue_tokens(caller, checked.draft)
    checked.draft.pack(to_store=True)
    return checked


def _from_sheet(sheet: Sheet, card_set: CardSet | None, caller: Caller, app: str) -> Draft:
    """A finished sheet gets its id from its content, however it was typed. Unfinished ones can be alike."""
    draft = enter_sheet(sheet, card_set, str(uuid4()), app, caller.actor)
    if not draft.match.over:
        return draft
    return enter_sheet(sheet, card_set, _id_from_content(draft, caller), app, caller.actor)


def _id_from_content(draft: Draft, caller: Caller) -> str:
    setup, moves = draft.match.rules.setup, [(event.seat, event.move) for event in draft.events[1:]]
    version = [setup.rules_version] if setup.rules_version > 1 else []  # the ids that 0.1.0 gave have none
    content = canonical([setup.game, setup.options, setup.card_set, draft.game.players, moves, *version])
    identity = hmac.digest(caller.proof, content, "sha256")  # keyed, as it covers names
    return str(UUID(bytes=identity[:16], version=4))


def _as_first_stored(reader: Reader, sheet: Sheet, card_set: CardSet | None, caller: Caller, app: str) -> Sheet:
    """A sheet that names no rules and is already here under older ones is that game, not a second one."""
    if sheet.game.rules_version is not None:
        return sheet
    for version in range(1, game_named(sheet.game.game).version):
        older = replace(sheet, game=replace(sheet.game, rules_version=version))
        try:
            draft = enter_sheet(older, card_set, str(uuid4()), app, caller.actor)
        except EXPLAINED:
            continue
        wanted = {"game": _id_from_content(draft, caller), "version": 1, "app": app}
        if draft.match.over and reader.read(wanted, "log/hash_at")[0]:
            return older
    return sheet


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
    for entry, event in zip(checked.entries, checked.events, strict=True):
        draft.take(event, entry.body, entry.hash)
        draft.side_writes.texts += [
            StoredText(event.version, field, text_owner(field, event.seat), bytes.fromhex(each.salt), each.text)
            for field, each in entry.texts.items()
        ]
    draft.side_writes.game = new_game_row(draft.game, header.tags, seeds, imported=True)
    return draft
