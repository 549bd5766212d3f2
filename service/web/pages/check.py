"""Checking a stored game, or a record file, and saying in a player's words what that proves."""

from collections.abc import Sequence

from litestar import Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template
from msgspec import Struct

from domain.match.match import Match
from domain.match.waivers import Waiver
from domain.record.format import Fault, Receipt
from domain.record.verify import read_receipt, verify_record
from domain.strict_json import Malformed
from service.cardsets.store import CardSets
from service.files.text import json_lines, read_text
from service.games.queries.audit import audit_game
from service.http.requests import StrictRequest
from service.problems import bad_field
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


class Failure(Struct):
    version: int
    detail: str


@get("/games/{id:str}/check")
async def audit_page(
    request: StrictRequest, session: Session, card_sets: NamedDependency[CardSets], workers: NamedDependency[WorkerPool]
) -> Template:
    session.seat, audit = None, None  # this page shows no hand, so it logs no look
    if not browser.sent_by_script(request):  # a page that follows a live game says that its audit is out of date
        audit = await audit_game(session.database, card_sets, workers, session.caller, session.id)
    checked = session.latest if audit else session.query.v or session.latest
    return await session.render("audit.html", await session.view(session.latest), audit=audit, pinned_version=checked)


@post("/games/{id:str}/check")
async def check_receipt(
    form: Form, session: Session, card_sets: NamedDependency[CardSets], workers: NamedDependency[WorkerPool]
) -> Template:
    receipts = _receipts(form.get("receipt"))
    if not receipts:
        raise bad_field("receipt", "it must be filled in")
    audit = await audit_game(session.database, card_sets, workers, session.caller, session.id, receipts)
    return render("check_receipt.html", audit=audit, receipt=receipts[0])


@get("/check")
async def check_page() -> Template:
    return render("check.html", verified=None, fault=None)


@post("/check", request_max_body_size=MAX_CHECKED_BYTES)
async def check_record(upload: Upload, workers: NamedDependency[WorkerPool]) -> Template:
    receipts = _receipts(upload.fields.get("receipt"))
    found = await workers.run(ANYONE, _verify, upload.file, receipts)
    if isinstance(found, Failure):
        return render("check.html", verified=None, fault=found)
    return render("check.html", fault=None, verified=found, match=found.match, names=found.names, receipts=receipts)


def _receipts(text: str | None) -> list[Receipt]:
    try:
        return [read_receipt("".join(text.split()))] if text else []
    except Malformed:
        raise bad_field("receipt", "it must be copied whole: a version, a colon, and 64 letters and digits") from None


def _verify(file: bytes, receipts: Sequence[Receipt]) -> CheckedRecord | Failure:
    try:
        verified = verify_record((line for _, line in json_lines(read_text(file))), receipts)
    except Fault as fault:
        return Failure(fault.version, fault.detail)
    checked = verified.checked
    match, entries = checked.match, checked.entries
    texts = entries[0].texts
    names = [
        texts[key].text if (key := f"name:{seat}") in texts else "An erased player" for seat in range(match.rules.seats)
    ]
    return CheckedRecord(
        match, names, len(entries), entries[-1].hash.hex(), verified.header.seeds, checked.sealed, checked.waivers()
    )


ROUTER = Router("/", route_handlers=[audit_page, check_receipt, check_page, check_record])
