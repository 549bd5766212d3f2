"""Audit, export and import."""

from typing import Annotated

from msgspec import Meta

from domain.record.format import MAX_RECORD_BYTES
from domain.record.verify import read_receipt
from service.games.queries.audit import Audit, audit_game
from service.games.queries.records import export_record
from service.http.call import Call
from service.http.games import SeatQuery
from service.http.reply import Reply, answer, attachment
from service.http.route import route
from service.importing import Imported, import_file
from service.shapes import Body
from service.sheets.read import Heading

TAG = "Records"
JSON_LINES = "application/x-ndjson"


class AuditQuery(Body):
    receipt: Annotated[str, Meta(pattern=r"^[0-9]+:[0-9a-fA-F]{64}$")] | None = None


@route("GET", "/v1/games/{id}/audit", TAG, {200: Audit}, query=AuditQuery)
async def audit(call: Call) -> Reply:
    """Audit a game

    Replays the rules, and checks the chain, the deal and the projections. `receipt` is `VERSION:HASH`.
    """
    receipt = call.query(AuditQuery).receipt
    return answer(await audit_game(call.runtime, call.caller, call.game_id, [read_receipt(receipt)] if receipt else []))


@route("GET", "/v1/games/{id}/record", TAG, {200: (JSON_LINES,)}, query=SeatQuery)
async def get_record(call: Call) -> Reply:
    """Export a game's record

    JSON Lines, one event a line. While the game is in play it shows no more than the caller's view does.
    """
    record = await export_record(call.runtime, call.caller, call.game_id, call.query(SeatQuery).seat)
    return attachment(record, JSON_LINES, f"{call.game_id}.jsonl")


@route("POST", "/v1/records", TAG, {201: Imported}, body=(JSON_LINES, "text/csv"), query=Heading)
async def import_record(call: Call) -> Reply:
    """Import a record or a score sheet

    Every move is checked, and the game is stored whole or not at all. The same file again makes no second game.
    The query is for a score sheet that does not name its game and players itself.
    """
    call.caller.require_key("app", "referee", to="import a game")
    heading = call.query(Heading)
    async with call.runtime.workers.acquire():
        data = await call.data(MAX_RECORD_BYTES)
        request = call.request(call.scope["query_string"] + b"\n" + data)
        return answer(await import_file(call.runtime, call.caller, data, heading, request), 201)


ROUTES = [audit, get_record, import_record]
