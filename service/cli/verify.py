import json
from collections.abc import Iterator
from typing import BinaryIO

import click
from jwt import PyJWKSet

from domain.match.results import result_view
from domain.match.waivers import Waiver
from domain.record.format import MAX_RECORD_BYTES, Fault, Receipt
from domain.record.result_history import ResultHistory, result_history
from domain.record.verify import Verified, read_receipt, verify_record
from domain.registry import GAMES
from domain.strict_json import Malformed
from service.access.signatures import check_own_receipt, is_signed, read_key_set, read_signed_receipt
from service.files.text import json_lines, read_text

MAX_KEY_SET_BYTES = 2**20


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--receipt",
    "receipts",
    multiple=True,
    metavar="RECEIPT",
    help="A receipt that the record must hold: VERSION:HASH, or a signed one.",
)
@click.option("--jwks", type=click.File("rb"), help="The server's public keys, saved from /.well-known/jwks.json.")
def verify(file: BinaryIO, receipts: tuple[str, ...], jwks: BinaryIO | None) -> None:
    """Check an exported record, with no server. Exits 0, or 1 with the first bad version."""
    keys, signed = _read_keys(jwks) if jwks else None, [receipt for receipt in receipts if is_signed(receipt)]
    if signed and keys is None:
        raise click.UsageError("A signed receipt needs the server's public keys: give them with --jwks.")
    try:
        held = [read_receipt(receipt) for receipt in receipts if receipt not in signed]
    except Malformed as error:
        raise click.BadParameter(error.detail, param_hint="--receipt") from None
    data = file.read(MAX_RECORD_BYTES + 1)
    try:
        if len(data) > MAX_RECORD_BYTES:
            raise Malformed("body_too_large", f"A record holds at most {MAX_RECORD_BYTES // 2**20} MiB.")
        held += [read_signed_receipt(receipt, keys) for receipt in signed]
        verified = verify_record((line for _, line in json_lines(read_text(data))), held)
        own = check_own_receipt(verified, keys)
    except (Fault, Malformed) as error:
        click.echo(f"FAILED. {error}")
        raise SystemExit(1) from None
    history = result_history(verified.checked, min((receipt.version for receipt in held), default=0))
    held += [own] if own and own.signed else []
    click.echo(_report(verified, history, len(held), complete=own is not None and own.was_last))
    for receipt in held:
        if receipt.signed:
            click.echo(_signed_line(receipt))
    if own and not own.signed:
        click.echo("The record is signed, but its signature was not checked: give the server's keys with --jwks.")
    elif keys and not own and not signed:
        click.echo("The record is not signed, and no signed receipt was given, so the keys prove nothing.")


def _read_keys(file: BinaryIO) -> PyJWKSet:
    try:
        return read_key_set(read_text(file.read(MAX_KEY_SET_BYTES)))
    except Malformed as error:
        raise click.BadParameter(error.detail, param_hint="--jwks") from None


def _signed_line(receipt: Receipt) -> str:
    line = f"The server signed version {receipt.version}, and so every event up to it."
    if receipt.imported:
        line += " The game was imported: the server says only that it was given this record, not that it saw the play."
    return line


def _waiver_line(waiver: Waiver) -> str:
    # Quoted, so that a reason can neither forge a line nor steer the terminal.
    reason = "its reason was erased" if waiver.reason is None else f"reason {waiver.reason!r}"
    undone = ", later undone" if waiver.undone else ""
    return f"Waived at version {waiver.version} for seat {waiver.seat}{undone}: {', '.join(waiver.codes)}; {reason}."


def _history_lines(history: ResultHistory) -> Iterator[str]:
    yield f"Result: {history.result}"
    if history.result_then not in (None, history.result):
        yield f"At the receipt, version {history.since}, it was: {history.result_then}"
    for each in history.revisions:
        when = f"Changed {'after the receipt, ' if history.since else ''}at version {each.version}"
        reason = "" if each.reason is None else f" Reason: {each.reason!r}."
        yield f"{when}{', later undone' if each.undone else ''}: {each.summary}{reason}"


def _printable(line: str) -> str:
    """So that a name can neither forge a line nor steer the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in line)


def _report(verified: Verified, history: ResultHistory, receipts: int, *, complete: bool) -> str:
    checked = verified.checked
    match, events = checked.match, len(checked.entries)
    lines = [_printable(f"OK. {match.rules.title} game {match.rules.setup.id}, {events} events.")]
    if pin := match.rules.setup.package:
        installed = GAMES.playable[match.rules.name].package_version
        lines.append(f"It was created under the rules of {pin.name} {pin.version}, and checked with {installed}.")
    waivers = checked.waivers()
    legal = "every move is legal or waived" if waivers else "every move is legal"
    if verified.header.seeds:
        dealt = ", and the deal is the one fixed at creation" if match.rules.setup.dealing == "server" else ""
        lines.append(f"The chain is whole, {legal}{dealt}.")
        result = result_view(match.rules, match.state)
        scores = result.exact_scores if result and result.exact_scores else match.state.totals(match.rules.seats)
        lines.append(f"It is {match.status}, with scores {json.dumps(scores)}.")
    else:
        lines.append("The chain is whole." if checked.sealed else f"The chain is whole, and {legal}.")
        lines.append("The game was still in play, so its seed is secret and the deal cannot be checked yet.")
    if checked.sealed:
        lines.append(f"{checked.sealed} events are sealed to hide cards: what they show here is not proved.")
    lines += map(_waiver_line, waivers)
    lines += map(_printable, _history_lines(history))
    if complete:
        lines.append("It was the whole game when the server signed it. The game may have been changed since.")
    else:
        lines.append(
            "This file cannot show that it is complete: later events, such as a penalty, may have been cut off. "
            "That takes a signed record and the server's keys."
        )
    lines.append(f"Last receipt: {events}:{checked.entries[-1].hash.hex()}")
    lines.append("It holds every receipt given." if receipts else "Only a receipt (--receipt) exposes a full rewrite.")
    return "\n".join(lines)
