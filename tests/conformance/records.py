"""A game that was played on the domain, chained and exported as the server does it."""

from hashlib import sha256

from msgspec.structs import replace

from domain.match.chain import GENESIS, event_salt, inner_digest, link, text_digest
from domain.match.events import codec_for
from domain.match.facts import Reseeded
from domain.match.waivers import waived_codes
from domain.record.export import record_lines
from domain.record.format import Entry, Text


def _names(game):
    fields = {f"{kind}:{seat}": name for seat, name in enumerate(game.names) for kind in ("id", "name")}
    return {field: Text(name, sha256(field.encode()).hexdigest()[:32]) for field, name in fields.items()}


def record_of(game, seat=None):
    entries, previous, epoch = [], GENESIS, 0
    for event in game.events:
        texts = _names(game) if event.version == 1 else {}
        if waived_codes(event):
            texts["reason"] = Text("The table played on.", "0" * 32)
        digests = {field: text_digest(bytes.fromhex(text.salt), text.text) for field, text in texts.items()}
        epoch += any(isinstance(fact, Reseeded) for fact in event.facts)
        body = codec_for(type(game.rules)).encode(replace(event, text_digests=digests or None))
        previous = link(previous, inner_digest(event_salt(game.dealer.seed(epoch), event.version), body))
        entries.append(Entry(event.version, body, previous, texts))
    return list(record_lines(game.rules, entries, game.dealer, seat))
