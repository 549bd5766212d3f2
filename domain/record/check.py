"""Checks events one by one: the chain, the texts, the rules and the deal."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any

import msgspec

from domain.cardsets.base import CardSet
from domain.ids import UUID
from domain.match.chain import GENESIS, event_salt, inner_digest, link, text_digest
from domain.match.chance import Dealer, SeededDealer, commit_to
from domain.match.commands import Claim, Setup
from domain.match.decide import decide
from domain.match.events import Event, canonical, codec_for, event_type, read_setup
from domain.match.facts import Drawn, Fact, Reseeded, Rolled
from domain.match.match import Match, rewinds, void_versions
from domain.match.state import Pile, instance_of
from domain.match.waivers import Waiver, waived_codes
from domain.message import message
from domain.opening import new_setup, rules_for, setup_without_rules, stored_game
from domain.record.format import Entry, Fault, Receipt
from domain.refusal import Refusal
from domain.titles import NoRules

_ACTOR = re.compile(r"[a-z]{1,16}(:[a-z0-9-]{1,36})?")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.ASCII)
_TEXT_FIELD = re.compile(r"reason|client_id|(name|id):\d\d?")


class _RecordedDealer:
    """Stands in for the dealer while the seed is secret: it repeats what the event says was dealt."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._cards = iter([instance_of(fact.card, fact.copy) for fact in facts if isinstance(fact, Drawn)])
        self._dice = iter([fact.value for fact in facts if isinstance(fact, Rolled)])
        self._commitment = next((fact.commitment for fact in facts if isinstance(fact, Reseeded)), "")

    def card(self, epoch: int, key: str, pile: Pile, bottom: bool) -> str:
        instance = next(self._cards, None)
        return instance if instance in pile.instances else pile.instances[0]

    def die(self, epoch: int, seat: int, rolled: int, sides: int) -> int:
        return min(max(next(self._dice, 1), 1), sides)

    def commitment(self, epoch: int) -> str:
        return self._commitment


class Checker:
    """Feed it every entry in order, then call `finish`. Either raises the first `Fault`.

    With `discreet`, a fault names no card, as the game may still be in play.
    """

    def __init__(self, seeds: Sequence[bytes], card_set: CardSet | None, *, discreet: bool = False) -> None:
        self._seeds, self._card_set, self._discreet = seeds, card_set, discreet
        self._dealer = SeededDealer(b"", seeds)
        self._epoch = 0
        self._first_missing_text: Fault | None = None
        self.match: Match  # as far as the rules could be followed, which is up to the first sealed event
        self.entries: list[Entry] = []
        self.events: list[Event] = []
        self.sealed = 0

    def take(self, entry: Entry) -> None:
        version = len(self.entries) + 1
        if entry.version != version:
            raise Fault(version, f"Version {entry.version} stands in its place: an event is missing or out of order.")
        event = self._read(entry)
        self._epoch += any(isinstance(fact, Reseeded) for fact in event.facts)
        self._check_hash(entry)
        self._check_fields(event)
        self._check_texts(entry, event)
        if not self.sealed:
            self._check_rules(event)
        self.entries.append(entry)
        self.events.append(event)

    def finish(self, receipts: Iterable[Receipt] = ()) -> None:
        last = len(self.entries)
        if not last:
            raise Fault(1, "There are no events.")
        setup = self.match.rules.setup
        if (setup.title or setup.bye or setup.sides) and [event.type for event in self.events[1:2]] != ["result"]:
            raise Fault(2, "A title, a bye or a game with `sides` has its result here.")
        if self._first_missing_text and not any(event.type == "erasure" for event in self.events):
            raise self._first_missing_text
        for receipt in sorted(receipts, key=lambda receipt: receipt.version):
            self.check_receipt(receipt)

    def check_receipt(self, receipt: Receipt) -> None:
        version, last = receipt.version, len(self.entries)
        if receipt.game not in (None, self.match.rules.setup.id):
            raise Fault(1, f"The receipt is for another game, {receipt.game}.")
        if version > last and receipt.signed:
            cause = "it has been cut short, or was copied before that move"
            raise Fault(last + 1, f"The log ends here, but the server signed a receipt for version {version}: {cause}.")
        if version > last:
            raise Fault(last + 1, f"The log ends here, but there is a receipt for version {version}.")
        if self.entries[version - 1].hash != receipt.hash:
            what = (
                "This record contradicts a receipt that the server signed" if receipt.signed else "The receipt differs"
            )
            raise Fault(version, f"{what}: this event or an earlier one has been rewritten.")

    def waivers(self) -> list[Waiver]:
        """Those among the events that were found sound."""
        void, found = void_versions(self.events), []
        for entry, event in zip(self.entries, self.events, strict=True):
            if codes := waived_codes(event):
                rules = [self.match.rules.waivable[code] for code in codes]
                reason = entry.texts["reason"].text if "reason" in entry.texts else None
                found.append(Waiver(event.version, event.seat, codes, rules, reason, event.version in void))
        return found

    def _read(self, entry: Entry) -> Event:
        try:
            if entry.version == 1:
                self._open(read_setup(entry.body))
            return codec_for(type(self.match.rules)).event.decode(entry.body)
        except msgspec.DecodeError as error:
            raise Fault(entry.version, f"This is not a valid event: {str(error)[:300]}.") from None
        except Refusal as refusal:
            raise Fault(entry.version, refusal.message) from None

    def _open(self, setup: Setup) -> None:
        game = stored_game(setup)
        if not UUID.fullmatch(setup.id):
            raise Fault(1, "The game's `id` is not a UUID.")
        if setup.card_set != (self._card_set.pin() if self._card_set else None):
            raise Fault(1, "The card set is not the one that the game pinned.")
        if self._seeds and commit_to(self._seeds[0]) != setup.commitment:
            raise Fault(1, "The seed is not the one that the game committed to.")
        given: dict[str, Any] = {"game_id": setup.id, "seats": setup.seats, "commitment": setup.commitment}
        if game is NoRules:
            if setup != setup_without_rules(setup.game, setup.title, sides=setup.sides, bye=setup.bye, **given):
                raise Fault(1, "A game with no rules has no options, bots, clock or card set.")
        else:
            allowed = new_setup(
                game,
                dealing=setup.dealing,
                options=setup.options,
                card_set=self._card_set,
                bots=setup.bots,
                rules_version=setup.rules_version,
                sides=setup.sides,
                **given,
            )
            options_differ = any(allowed.options[name] != value for name, value in setup.options.items())
            if options_differ or (setup.bots, setup.sides) != (allowed.bots, allowed.sides):
                raise Fault(1, "The options or the bots are not written as the rules write them.")
        self.match = Match(rules_for(setup, self._card_set))

    def _check_hash(self, entry: Entry) -> None:
        version, salt, digest = entry.version, entry.salt, entry.digest
        if self._seeds:
            if self._epoch >= len(self._seeds):
                raise Fault(version, "The game takes a new seed here, which is not given.")
            salt = event_salt(self._seeds[self._epoch], version)
            if entry.salt not in (None, salt):
                raise Fault(version, "The salt does not come from the seed.")
        if digest is not None:
            if self._seeds or not self.match.rules.hidden_cards:
                raise Fault(version, "The event is sealed, though nothing in it can be secret.")
            self.sealed += 1
        elif salt is None:
            raise Fault(version, "The event has neither `salt` nor `digest`.")
        else:
            digest = inner_digest(salt, entry.body)
        if link(self.entries[-1].hash if self.entries else GENESIS, digest) != entry.hash:
            raise Fault(version, "The hash does not match: the event was changed, or does not follow the one before.")

    def _check_fields(self, event: Event) -> None:
        version = len(self.entries) + 1
        if event.version != version or event.type != event_type(event.move):
            raise Fault(version, "The event's `version` or `type` does not fit its place and its move.")
        impostor = event.actor.startswith("seat:") and event.actor != f"seat:{event.seat}"
        if impostor or not _ACTOR.fullmatch(event.actor):
            raise Fault(version, "The event's `actor` cannot have made it.")
        if not _is_time(event.recorded_at) or not (event.played_at is None or _is_time(event.played_at)):
            raise Fault(version, "A time is not of the form 2026-01-31T19:30:00.000Z.")
        if event.replays is not None and not 1 < event.replays < version:
            raise Fault(version, "`replays` must name an earlier move.")
        if event.replays is not None and isinstance(event.move, Claim) and not self._repeats_claim(event):
            raise Fault(version, "`replays` must name the same claim, which a correction has taken back.")
        if codes := waived_codes(event):
            if event.actor.startswith(("seat:", "bot:")) or "reason" not in (event.text_digests or {}):
                raise Fault(version, "A rule is waived only by the referee, and with a reason.")
            if not self.match.rules.waivable.keys() >= set(codes):
                raise Fault(version, "The event waives a rule that cannot be waived.")

    def _repeats_claim(self, event: Event) -> bool:
        """Such a claim is not checked against the clock again."""
        first = self.events[(event.replays or 0) - 1]
        rewind = next(filter(rewinds, reversed(self.events)), None)
        corrected = rewind is not None and rewind.type == "correction" and first.version in void_versions([rewind])
        return corrected and (first.seat, first.move) == (event.seat, event.move)

    def _check_texts(self, entry: Entry, event: Event) -> None:
        digests = event.text_digests or {}
        for field, text in entry.texts.items():
            if not _TEXT_FIELD.fullmatch(field) or digests.get(field) != text_digest(
                bytes.fromhex(text.salt), text.text
            ):
                raise Fault(entry.version, f"The text {field[:40]!r} has been changed.")
        if self._first_missing_text is None and len(digests) > len(entry.texts):
            self._first_missing_text = Fault(entry.version, "A text is missing, and nobody has been erased.")

    def _check_rules(self, event: Event) -> None:
        dealer: Dealer = self._dealer if self._seeds else _RecordedDealer(event.facts)
        try:
            command, facts = decide(
                self.match,
                event.seat,
                event.move,
                dealer,
                self.events,
                waiver=bool(waived_codes(event)),
                at=event.recorded_at,
                replayed=event.replays is not None,
                logged=event.facts,
            )
        except Refusal as refusal:
            why = "" if self._discreet else message(" {why}", why=refusal.message)
            said = message("The rules refuse this ({code}).{why}", code=refusal.code, why=why)
            raise Fault(event.version, said) from None
        if command != event.move:
            raise Fault(event.version, "The move's cards are not spelled as the log spells them.")
        for due, logged in zip_longest(facts, event.facts):
            if due != logged:
                dealt = isinstance(due, Drawn | Rolled) and self.match.rules.setup.dealing == "server"
                what = (
                    "The deal is not the one that the seed fixes" if dealt else "The facts do not follow by the rules"
                )
                shown = f": expected {canonical(due).decode()[:200]}, found {canonical(logged).decode()[:200]}"
                raise Fault(event.version, f"{what}{'' if self._discreet else shown}.")


def _is_time(text: str) -> bool:
    if not _TIME.fullmatch(text):
        return False
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
