"""Reads the lines of a record and checks all of it."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from domain import strict_json
from domain.cardsets.base import CardSet
from domain.match.events import canonical
from domain.match.match import void_versions
from domain.record.check import Checker
from domain.record.format import Entry, Envelope, Fault, Header, Receipt
from domain.record.versions import FORMAT_VERSIONS, oldest_format
from domain.refusal import Refusal
from domain.registry import GAMES
from domain.strict_json import Malformed

MAX_LINE_BYTES = 2 * 2**20
_object = msgspec.json.Decoder(dict[str, Any])
_RECEIPT = re.compile(r"([1-9]\d{0,6}):([0-9a-fA-F]{64})", re.ASCII)


class Verified(Struct):
    header: Header
    checked: Checker


def read_receipt(text: str) -> Receipt:
    found = _RECEIPT.fullmatch(text.strip())
    if found is None:
        raise Malformed("invalid_field", "`receipt` is a version, a colon and that version's 64-digit hash.")
    return Receipt(int(found[1]), bytes.fromhex(found[2]))


def verify_record(lines: Iterable[bytes], receipts: Sequence[Receipt] = ()) -> Verified:
    """Raises the first `Fault`. The caller leaves blank lines out."""
    verified: Verified | None = None
    marked: set[int] = set()
    for version, line in enumerate(lines, 1):
        try:
            envelope, fields = _split(line, version)
            if verified is None:
                verified = _begin(envelope.record)
            elif envelope.record is not None:
                raise Fault(version, "A second record begins here; a file holds one game.")
            stated = fields.get("version")
            if type(stated) is not int:
                raise Fault(version, "`version` is missing, or is not a whole number.")
        except (Malformed, Refusal) as error:
            raise Fault(version, error.message) from None
        salt, digest = (bytes.fromhex(each) if each else None for each in (envelope.salt, envelope.digest))
        entry = Entry(stated, canonical(fields), bytes.fromhex(envelope.hash), envelope.texts, salt, digest)
        verified.checked.take(entry)
        if (declared := verified.header.format_version) < oldest_format(verified.checked.events[-1]):
            raise Fault(version, f"The first line says format version {declared}, which has no such event.")
        if envelope.undone:
            marked.add(version)
    if verified is None:
        raise Fault(1, "The record is empty.")
    _finish(verified, marked, receipts)
    return verified


def _split(line: bytes, version: int) -> tuple[Envelope, dict[str, Any]]:
    if len(line) > MAX_LINE_BYTES:
        raise Fault(version, f"A line may hold at most {MAX_LINE_BYTES // 2**20} MiB.")
    fields = strict_json.decode(line, _object)
    outer = {name: fields.pop(name) for name in Envelope.__struct_fields__ if name in fields}
    stated = outer["record"].get("format_version") if isinstance(outer.get("record"), dict) else 1
    if stated not in FORMAT_VERSIONS:
        raise Fault(version, f"This tablelog reads format versions 1 to 3, not {repr(stated)[:20]}.")
    return strict_json.convert(outer, Envelope), fields


def _begin(header: Header | None) -> Verified:
    if header is None:
        raise Fault(1, "The first line has no `record` field: this is not the start of a tablelog record.")
    if header.receipt is not None and header.format_version == 1:
        raise Fault(1, "The first line says format version 1, which has no signed receipt.")
    card_set: CardSet | None = None
    # The set of a game that is not installed cannot be read. The first event then names its package.
    if header.card_set is not None and (game := GAMES.get(str(header.card_set.get("game")))):
        card_set_type = game.card_set_type
        if card_set_type is None:
            raise Fault(1, "This game takes no card set.")
        card_set = strict_json.convert(header.card_set, card_set_type)
        assert card_set is not None
        card_set.check()
    return Verified(header, Checker([bytes.fromhex(seed) for seed in header.seeds], card_set))


def _finish(verified: Verified, marked: set[int], receipts: Sequence[Receipt]) -> None:
    header, checked = verified.header, verified.checked
    last = len(checked.entries)
    if last != header.last_version:
        where = min(last, max(header.last_version, 0)) + 1
        raise Fault(where, f"The record ends at version {last}, but its first line says {header.last_version}.")
    checked.finish(receipts)
    if wrong := marked ^ void_versions(checked.events):
        raise Fault(min(wrong), "`undone` does not agree with the undos in the record.")
    if checked.sealed:
        return
    if checked.match.over and len(header.seeds) != checked.match.epoch + 1:
        raise Fault(1, f"The game is over, so the record must reveal exactly {checked.match.epoch + 1} seed(s).")
    if header.seeds and not checked.match.over:
        raise Fault(last + 1, "The record reveals its seed, but the game has not ended: it has been cut short.")
