"""Export and verify agree, on finished games and on games in play."""

import json
from hashlib import sha256

from msgspec.structs import replace

from domain.match.chain import GENESIS, event_salt, inner_digest, link, text_digest
from domain.match.commands import Resign, Undo
from domain.match.events import codec_for, is_play
from domain.match.facts import Finished, Reseeded
from domain.match.views import seen_event
from domain.match.waivers import waived_codes
from domain.record.export import record_lines
from domain.record.format import Entry, Fault, Text
from domain.record.verify import Verified, verify_record
from tablelog.checks.failure import viewer_name
from tablelog.checks.playthrough import Playthrough
from tablelog.checks.subject import Check, Subject
from tablelog.checks.table import Table


def record_of(game: Table, seat: int | None = None) -> list[bytes]:
    """The game, chained and exported as the server does it."""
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


def _names(game: Table) -> dict[str, Text]:
    fields = {f"{kind}:{seat}": name for seat, name in enumerate(game.names) for kind in ("id", "name")}
    return {field: Text(name, sha256(field.encode()).hexdigest()[:32]) for field, name in fields.items()}


def _verified(game: Playthrough, lines: list[bytes]) -> Verified:
    try:
        return verify_record(lines)
    except Fault as fault:
        game.at(min(fault.version, len(game.events))).fail(f"The game's own record does not verify: {fault}")


def check_record(game: Playthrough) -> Verified:
    verified = _verified(game, record_of(game))
    game.require_same(verified.checked.match.state, game.state, "The record gives another state than play did")
    return verified


def records(subject: Subject) -> None:
    """A finished game's record verifies, and gives the game back."""
    whole = subject.played()
    checked = check_record(whole).checked
    whole.require(not checked.sealed, "A finished game's record has sealed events.")
    whole.require_same(checked.events[1:], whole.events[1:], "The record has other events than the game")


def disputed_records(subject: Subject) -> None:
    """A record with undos, a reopening and a resignation verifies."""
    whole = subject.played("greedy")
    disputed = whole.at(len(whole.events))
    disputed.do(None, Undo(len(whole.events) // 2))
    disputed.play_on(moves=3).do(None, Undo(max(1, len(whole.events) // 3)))
    disputed.do(1 % whole.rules.seats, Resign())
    check_record(disputed.play_on("greedy"))


def forged_records(subject: Subject) -> None:
    """A record whose winners were rewritten and chained again is refused."""
    whole = subject.played()
    forged, last = whole.at(len(whole.events)), whole.events[-1]
    facts = [Finished((0, 0)) if isinstance(fact, Finished) else fact for fact in last.facts]
    forged.events[-1] = replace(last, facts=facts)
    try:
        verify_record(record_of(forged))
    except Fault as fault:
        found = fault.version == last.version and "do not follow by the rules" in str(fault)
        whole.require(found, f"A record with forged winners is refused for another cause: {fault}")
    else:
        whole.fail("A record with forged winners verifies.")


def live_records(subject: Subject) -> None:
    """The record of a game in play verifies, and shows each viewer no more than they see."""
    whole = subject.played()
    live = whole.at(min(80, len(whole.events) - 1))
    for viewer in live.viewers:
        lines, whose = record_of(live, viewer.seat), f"The record for {viewer_name(viewer)}"
        verified = _verified(live, lines)
        seed = live.dealer.seed(0).hex().encode()
        live.require(not verified.header.seeds and seed not in b"".join(lines), f"{whose} holds the seed.")
        for line, read, event in zip(lines, verified.checked.events, live.events, strict=True):
            seen = seen_event(live.rules, event, viewer)
            live.require_same((read.move, read.facts), (seen.move, seen.facts), f"{whose} differs from their events")
            # With its salt, a hidden card could be found by hashing every candidate.
            is_open = not subject.game.hidden_cards or not is_play(event.facts)
            live.require(("salt" in json.loads(line)) == is_open, f"{whose} seals version {event.version} wrongly.")


CHECKS = (Check(records), Check(disputed_records), Check(forged_records, ("server",)), Check(live_records))
