from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from domain.match.chain import event_salt, inner_digest
from domain.match.chance import SeededDealer
from domain.match.events import codec_for, is_play
from domain.match.facts import Reseeded
from domain.match.match import replay
from domain.match.rules import Rules
from domain.match.viewer import Viewer
from domain.match.views import seen_event
from domain.record.format import Entry, Envelope, Header
from domain.record.versions import format_version


def record_lines(
    rules: Rules[Any],
    entries: Sequence[Entry],
    dealer: SeededDealer,
    seat: int | None,
    tags: Sequence[str] = (),
    signed_receipt: str | None = None,
) -> Iterator[bytes]:
    """The record as that seat, or with None a spectator, may see it. A game that is over is given whole."""
    codec = codec_for(type(rules))
    events = [codec.event.decode(entry.body) for entry in entries]
    match = replay(rules, events)
    viewer = Viewer(seat, match.over)
    epoch = 0
    for entry, event in zip(entries, events, strict=True):
        epoch += any(isinstance(fact, Reseeded) for fact in event.facts)
        salt = event_salt(dealer.seed(epoch), event.version)
        envelope = Envelope(entry.hash.hex(), undone=event.version in match.proceedings.void, texts=entry.texts)
        # Seal every event of play. Sealing only those with a secret would show which ones have a hidden card.
        if rules.hidden_cards and not match.over and (event.type == "move" or is_play(event.facts)):
            body, envelope.digest = codec.encode(seen_event(rules, event, viewer)), inner_digest(salt, entry.body).hex()
        else:
            body, envelope.salt = entry.body, salt.hex()
        if event.version == 1:
            seeds = [dealer.seed(each).hex() for each in range(match.epoch + 1)] if match.over else []
            card_set = msgspec.json.decode(rules.card_set.canonical()) if rules.card_set else None
            written_as = format_version(events, signed=signed_receipt is not None)
            envelope.record = Header("tablelog", written_as, len(entries), seeds, list(tags), card_set, signed_receipt)
        yield body[:-1] + b"," + msgspec.json.encode(envelope)[1:] + b"\n"
