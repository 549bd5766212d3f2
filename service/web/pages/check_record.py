"""Checking a record file, and comparing it with the stored game where the browser may see that."""

from collections.abc import Iterable, Sequence

import msgspec
from litestar import Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain.match.waivers import Waiver
from domain.message import Message
from domain.record.format import Fault, Receipt
from domain.record.result_history import ResultHistory, names_in, result_history
from domain.record.verify import verify_record
from service.access.authenticator import Authenticator
from service.access.callers import Caller
from service.access.signatures import check_own_receipt, names_one_of, read_key_set
from service.access.signing_keys import SigningKeys
from service.cardsets.store import CardSets
from service.files.text import json_lines, read_text
from service.games.queries.audit import Audit, audit_game
from service.http.requests import StrictRequest
from service.problems import Problem, ignoring
from service.store.database import Database
from service.web import browser
from service.web.own_players import own_players
from service.web.pages.check import read_receipts
from service.web.requests import Upload
from service.web.responses import render
from service.web.session import Session
from service.workers import WorkerPool

# Anyone may check a record, so this is far below what an import takes. `tablelog verify` takes any record.
MAX_CHECKED_BYTES = 4 * 2**20
ANYONE = ""  # callers with no key share one app's turn at the workers


class CheckedRecord(Struct):
    id: str
    title: str
    dealing: str
    names: list[str]
    last: Receipt
    seeds: list[str]
    sealed: int
    waivers: list[Waiver]
    receipts: list[Receipt]  # those that were given, then its own
    complete_when_signed: bool
    history: ResultHistory


class Failure(Struct):
    version: int
    detail: Message


@get("/check")
async def check_page() -> Template:
    return _page()


@post("/check", request_max_body_size=MAX_CHECKED_BYTES, reads_only=True)
async def check_record(
    request: StrictRequest,
    upload: Upload,
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    signing_keys: NamedDependency[SigningKeys],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
) -> Template:
    found = await _check(upload, signing_keys, workers)
    if isinstance(found, Failure):
        return _page(fault=found)
    callers = list((await own_players(request, authenticator, found.id)).values())
    if key := browser.credentials(request).get(browser.KEY):
        with ignoring(Problem, 401):
            callers.append(await authenticator.identify(key))
    return _page(verified=found, stored=await _stored(database, card_sets, workers, callers, found))


@post("/games/{id:str}/check-record", request_max_body_size=MAX_CHECKED_BYTES, reads_only=True)
async def check_record_of_game(
    upload: Upload,
    session: Session,
    signing_keys: NamedDependency[SigningKeys],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
) -> Template:
    found = await _check(upload, signing_keys, workers)
    if isinstance(found, Failure):
        return _page(fault=found)
    if found.id != session.id:
        return _page(verified=found, other_game=True)
    return _page(verified=found, stored=await _stored(session.database, card_sets, workers, [session.caller], found))


def _page(
    fault: Failure | None = None,
    verified: CheckedRecord | None = None,
    stored: Audit | None = None,
    other_game: bool = False,
) -> Template:
    return render("check.html", fault=fault, verified=verified, stored=stored, other_game=other_game)


async def _stored(
    database: Database, card_sets: CardSets, workers: WorkerPool, callers: Iterable[Caller], record: CheckedRecord
) -> Audit | None:
    """The stored game's audit, with the record's last hash as its receipt. None if no caller may see that game."""
    for caller in callers:
        with ignoring(Problem, 401, 403, 404):
            return await audit_game(database, card_sets, workers, caller, record.id, [record.last])
    return None


async def _check(upload: Upload, signing_keys: SigningKeys, workers: WorkerPool) -> CheckedRecord | Failure:
    receipts = await read_receipts(signing_keys, None, upload.fields.get("receipt"))
    return await workers.run(ANYONE, _verify, upload.file, receipts, msgspec.json.encode(await signing_keys.public()))


def _verify(file: bytes, receipts: Sequence[Receipt], key_set: bytes) -> CheckedRecord | Failure:
    try:
        verified = verify_record((line for _, line in json_lines(read_text(file))), receipts)
        keys = read_key_set(key_set)
        own = check_own_receipt(verified, keys if names_one_of(keys, verified.header.receipt or "") else None)
    except Fault as fault:
        return Failure(fault.version, fault.message)
    checked = verified.checked
    rules, entries = checked.match.rules, checked.entries
    return CheckedRecord(
        rules.setup.id,
        rules.title,
        rules.setup.dealing,
        names_in(checked),
        Receipt(len(entries), entries[-1].hash),
        verified.header.seeds,
        checked.sealed,
        checked.waivers(),
        [*receipts, own] if own else list(receipts),
        own is not None and own.was_last,
        result_history(checked, receipts[0].version if receipts else 0),
    )


ROUTER = Router("/", route_handlers=[check_page, check_record, check_record_of_game])
