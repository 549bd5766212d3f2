from typing import BinaryIO

import click

from domain.match.waivers import Waiver
from domain.record.format import MAX_RECORD_BYTES, Fault
from domain.record.verify import Verified, read_receipt, verify_record
from domain.strict_json import Malformed
from service.files.text import json_lines, read_text


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--receipt", "receipts", multiple=True, metavar="VERSION:HASH", help="A receipt that the record must hold."
)
def verify(file: BinaryIO, receipts: tuple[str, ...]) -> None:
    """Check an exported record, with no server. Exits 0, or 1 with the first bad version."""
    try:
        held = [read_receipt(receipt) for receipt in receipts]
    except Malformed as error:
        raise click.BadParameter(error.detail, param_hint="--receipt") from None
    data = file.read(MAX_RECORD_BYTES + 1)
    try:
        if len(data) > MAX_RECORD_BYTES:
            raise Malformed("body_too_large", f"A record holds at most {MAX_RECORD_BYTES // 2**20} MiB.")
        verified = verify_record((line for _, line in json_lines(read_text(data))), held)
    except (Fault, Malformed) as error:
        click.echo(f"FAILED. {error}")
        raise SystemExit(1) from None
    click.echo(_report(verified, len(held)))


def _waiver_line(waiver: Waiver) -> str:
    # Quoted, so that a reason can neither forge a line nor steer the terminal.
    reason = "its reason was erased" if waiver.reason is None else f"reason {waiver.reason!r}"
    undone = ", later undone" if waiver.undone else ""
    return f"Waived at version {waiver.version} for seat {waiver.seat}{undone}: {', '.join(waiver.codes)}; {reason}."


def _report(verified: Verified, receipts: int) -> str:
    checked = verified.checked
    match, events = checked.match, len(checked.entries)
    lines = [f"OK. {match.rules.title} game {match.rules.setup.id}, {events} events."]
    waivers = checked.waivers()
    legal = "every move is legal or waived" if waivers else "every move is legal"
    if verified.header.seeds:
        dealt = ", and the deal is the one fixed at creation" if match.rules.setup.dealing == "server" else ""
        lines.append(f"The chain is whole, {legal}{dealt}.")
        lines.append(f"It is {match.status}, with scores {match.state.totals(match.rules.seats)}.")
    else:
        lines.append("The chain is whole." if checked.sealed else f"The chain is whole, and {legal}.")
        lines.append("The game was still in play, so its seed is secret and the deal cannot be checked yet.")
    if checked.sealed:
        lines.append(f"{checked.sealed} events are sealed to hide cards: what they show here is not proved.")
    lines += map(_waiver_line, waivers)
    lines.append(f"Last receipt: {events}:{checked.entries[-1].hash.hex()}")
    lines.append("It holds every receipt given." if receipts else "Only a receipt (--receipt) exposes a full rewrite.")
    return "\n".join(lines)
