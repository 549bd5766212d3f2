"""Checking a stored game or a receipt for it, and saying in a player's words what that proves."""

from litestar import Response, Router, get, post
from litestar.di import NamedDependency
from litestar.response import Template

from domain.record.format import Receipt
from domain.record.verify import read_receipt
from domain.strict_json import Malformed
from service.access.signatures import is_signed
from service.access.signing_keys import LOCKED, SigningKeys
from service.cardsets.store import CardSets
from service.games.queries.audit import audit_game
from service.games.queries.receipts import read_brought_receipt, sign_version
from service.games.queries.records import export_record
from service.http.requests import StrictRequest
from service.http.responses import attachment
from service.http.routes.records import JSON_LINES
from service.problems import Problem, bad_field, ignoring
from service.web import browser
from service.web.requests import Form
from service.web.responses import render
from service.web.session import Session
from service.workers import WorkerPool


@get("/check")
async def audit_page(
    request: StrictRequest,
    session: Session,
    signing_keys: NamedDependency[SigningKeys],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
) -> Template:
    session.seat, audit, signed = None, None, None  # this page shows no hand, so it logs no look
    if not browser.sent_by_script(request):  # a page that follows a live game says that its audit is out of date
        audit = await audit_game(session.database, card_sets, workers, session.caller, session.id)
    checked = session.latest if audit else session.query.v or session.latest
    if audit and audit.ok:
        with ignoring(Problem, LOCKED):
            signed = await sign_version(session.database, signing_keys, session.id, audit.events)
    view = await session.view(session.latest)
    return await session.render("audit.html", view, audit=audit, signed_receipt=signed, pinned_version=checked)


@get(["/record", "/signed-record"])
async def download_record(
    session: Session, signing_keys: NamedDependency[SigningKeys], workers: NamedDependency[WorkerPool]
) -> Response[bytes]:
    database, games = session.database, session.games
    record = await export_record(database, games, workers, session.caller, session.id, signed_by=signing_keys)
    return attachment(record, JSON_LINES, f"{session.id}.jsonl")


@post("/check", reads_only=True)
async def check_receipt(
    form: Form,
    session: Session,
    signing_keys: NamedDependency[SigningKeys],
    card_sets: NamedDependency[CardSets],
    workers: NamedDependency[WorkerPool],
) -> Template:
    receipts = await read_receipts(signing_keys, session.id, form.get("receipt"))
    if not receipts:
        raise bad_field("receipt", "it must be filled in")
    audit = await audit_game(session.database, card_sets, workers, session.caller, session.id, receipts)
    return render("check_receipt.html", audit=audit, receipt=receipts[0])


async def read_receipts(keys: SigningKeys, game_id: str | None, text: str | None) -> list[Receipt]:
    if text and is_signed(text):
        return [await read_brought_receipt(keys, game_id, text)]
    try:
        return [read_receipt("".join(text.split()))] if text else []
    except Malformed:
        raise bad_field("receipt", "it must be copied whole: a version, a colon, and 64 letters and digits") from None


ROUTER = Router("/games/{id:str}", route_handlers=[audit_page, download_record, check_receipt])
