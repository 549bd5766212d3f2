"""Checking a stored game, or a record file, and saying in a player's words what that proves."""

from collections.abc import Sequence

import msgspec
from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain.match.match import Match
from domain.match.waivers import Waiver
from domain.message import Message
from domain.record.format import Fault, Receipt
from domain.record.verify import read_receipt, verify_record
from domain.strict_json import Malformed
from service.access.signatures import check_own_receipt, is_signed, names_one_of, read_key_set
from service.access.signing_keys import public_keys
from service.cardsets.store import CardSets
from service.files.text import json_lines, read_text
from service.games.queries.audit import audit_game
from service.games.queries.receipts import read_brought_receipt, sign_version
from service.games.queries.records import export_record
from service.http.requests import StrictRequest
from service.http.responses import attachment
from service.http.routes.records import JSON_LINES
from service.problems import bad_field
from service.store.database import Database
from service.web import browser
from service.web.requests import Form, Upload
from service.web.responses import render
from service.web.session import Session
from service.workers import WorkerPool

# Anyone may check a record, so this is far below what an import takes. `tablelog verify` takes any record.
MAX_CHECKED_BYTES = 4 * 2**20
ANYONE = ""  # callers with no key share one app's turn at the workers


class CheckedRecord(Struct):
    match: Match
    names: list[str]
    events: int
    last_hash: str
    seeds: list[str]
    sealed: int
    waivers: list[Waiver]
    own_receipt: Receipt | None


class Failure(Struct):
    version: int
    detail: Message


@get("/games/{id:str}/check")
async def audit_page(
    request: StrictRequest, session: Session, card_sets: NamedDependency[CardSets], workers: NamedDependency[WorkerPool]
) -> Template:
    session.seat, audit = None, None  # this page shows no hand, so it logs no look
    if not browser.sent_by_script(request):  # a page that follows a live game says that its audit is out of date
        audit = await audit_game(session.database, card_sets, workers, session.caller, session.id)
    checked = session.latest if audit else session.query.v or session.latest
    signed = await sign_version(session.database, session.id, audit.events) if audit and audit.ok else None
    view = await session.view(session.latest)
    return await session.render("audit.html", view, audit=audit, signed_receipt=signed, pinned_version=checked)


@get("/games/{id:str}/signed-record")
async def download_signed_record(session: Session, workers: NamedDependency[WorkerPool]) -> Response[bytes]:
    record = await export_record(session.database, session.games, workers, session.caller, session.id, signed=True)
    return attachment(record, JSON_LINES, f"{session.id}.jsonl")


@post("/games/{id:str}/check", reads_only=True)
async def check_receipt(
    form: Form, session: Session, card_sets: NamedDependency[CardSets], workers: NamedDependency[WorkerPool]
) -> Template:
    receipts = await _receipts(session.database, session.id, form.get("receipt"))
    if not receipts:
        raise bad_field("receipt", "it must be filled in")
    audit = await audit_game(session.database, card_sets, workers, session.caller, session.id, receipts)
    return render("check_receipt.html", audit=audit, receipt=receipts[0])


@get("/check")
async def check_page() -> Template:
    return render("check.html", verified=None, fault=None)


@post("/check", request_max_body_size=MAX_CHECKED_BYTES, reads_only=True)
async def check_record(
    upload: Upload, database: NamedDependency[Database], workers: NamedDependency[WorkerPool]
) -> Template:
    receipts = await _receipts(database, None, upload.fields.get("receipt"))
    found = await workers.run(ANYONE, _verify, upload.file, receipts, msgspec.json.encode(await public_keys(database)))
    if isinstance(found, Failure):
        return render("check.html", verified=None, fault=found)
    receipts += [found.own_receipt] if found.own_receipt else []
    return render("check.html", fault=None, verified=found, match=found.match, names=found.names, receipts=receipts)


async def _receipts(database: Database, game_id: str | None, text: str | None) -> list[Receipt]:
    if text and is_signed(text):
        return [await read_brought_receipt(database, game_id, text)]
    try:
        return [read_receipt("".join(text.split()))] if text else []
    except Malformed:
        raise bad_field("receipt", "it must be copied whole: a version, a colon, and 64 letters and digits") from None


def _verify(file: bytes, receipts: Sequence[Receipt], key_set: bytes) -> CheckedRecord | Failure:
    try:
        verified = verify_record((line for _, line in json_lines(read_text(file))), receipts)
        keys = read_key_set(key_set)
        own = check_own_receipt(verified, keys if names_one_of(keys, verified.header.receipt or "") else None)
    except Fault as fault:
        return Failure(fault.version, fault.message)
    checked = verified.checked
    match, entries = checked.match, checked.entries
    texts = entries[0].texts
    names = [
        texts[key].text if (key := f"name:{seat}") in texts else "An erased player" for seat in range(match.rules.seats)
    ]
    return CheckedRecord(
        match,
        names,
        len(entries),
        entries[-1].hash.hex(),
        verified.header.seeds,
        checked.sealed,
        checked.waivers(),
        own,
    )


ROUTER = Router("/", route_handlers=[audit_page, download_signed_record, check_receipt, check_page, check_record])
