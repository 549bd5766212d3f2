"""Checks a stored game: its chain, rules and deal, and the projections made from it."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from domain.cardsets.base import CardSet
from domain.match.chance import SeededDealer
from domain.match.match import Match, replay
from domain.match.waivers import Waiver
from domain.record.check import Checker
from domain.record.format import Fault, Receipt
from domain.record.result_history import ResultHistory, result_history
from projections.snapshots import snapshot_format
from projections.summary import summarise
from service.access.callers import Caller
from service.cardsets.store import CardSets
from service.games.game import check_access, token_digests
from service.games.queries.records import stored_entries
from service.problems import no_such_game
from service.store.database import Database
from service.store.reader import Reader
from service.workers import WorkerPool


class Finding(Struct):
    version: int
    detail: str


class Audit(Struct):
    """The log is checked up to its first problem: nothing after that can be trusted."""

    ok: bool
    problems: list[Finding]
    events: int  # how many were found sound
    hash: str | None  # of the last of those
    waivers: list[Waiver]  # the moves among those that broke a rule, and that the referee let stand
    history: ResultHistory | None  # null if the log or the receipt has a fault


async def audit_game(
    database: Database,
    card_sets: CardSets,
    workers: WorkerPool,
    caller: Caller,
    game_id: str,
    receipts: Sequence[Receipt] = (),
) -> Audit:
    found = await database.rows("log/audited", {"game": game_id})
    if not found:
        raise no_such_game()
    app, _, _, card_set_hash, tokens, *_ = found[0]
    check_access(caller, game_id, app, token_digests(tokens))
    card_set = await card_sets.by_hash(card_set_hash) if card_set_hash else None
    return await workers.run(app, _audit, Reader.of(database), game_id, card_set, receipts)


def _audit(reader: Reader, game_id: str, card_set: CardSet | None, receipts: Sequence[Receipt]) -> Audit:
    [audited], found = reader.read({"game": game_id, "to": None}, "log/audited", "log/entries")
    _, secret, seeds, _, _, summary, *snapshot = audited
    entries, dealer = stored_entries(found), SeededDealer(secret, seeds)
    epochs = 1 + sum(entry.body.count(b'"type":"reseeded"') for entry in entries)
    checker = Checker([dealer.seed(epoch) for epoch in range(epochs)], card_set, discreet=True)
    history = None
    try:
        for entry in entries:
            checker.take(entry)
        checker.finish(receipts)
        if checker.match.rules.setup.id != game_id:
            raise Fault(1, "These are the events of another game.")
        history = result_history(checker, min((receipt.version for receipt in receipts), default=0))
        problems = [*_check_summary(checker, summary), *_check_snapshot(checker, *snapshot)]
    except Fault as fault:
        problems = [Finding(fault.version, fault.detail)]
    sound = checker.entries
    return Audit(
        not problems, problems, len(sound), sound[-1].hash.hex() if sound else None, checker.waivers(), history
    )


def _cut_short(last: int, what: str, version: int) -> Finding:
    return Finding(last + 1, f"The log ends at version {last}, but {what} has seen version {version}.")


def _check_summary(checker: Checker, stored: str | None) -> Iterator[Finding]:
    last = checker.match.version
    listed = msgspec.json.decode(stored or "{}")
    due = msgspec.json.decode(msgspec.json.encode(summarise(checker.match, "")))
    if listed.get("result") is None and not checker.match.rules.setup.title:
        del due["result"]  # 0.2.0 stored none
    if listed.get("version", 0) > last:
        yield _cut_short(last, "the list of games", listed["version"])
    elif wrong := [name for name in due if name not in ("version", "created_at") and listed.get(name) != due[name]]:
        yield Finding(last, f"The list of games has the wrong {', '.join(wrong)}. `tablelog rebuild` mends it.")


def _check_snapshot(checker: Checker, version: int | None, saved_format: str, state: bytes) -> Iterator[Finding]:
    rules, last = checker.match.rules, checker.match.version
    if version is None or saved_format != snapshot_format(type(rules)):
        return
    if version > last:
        yield _cut_short(last, "the saved table", version)
        return
    due = replay(rules, checker.events[:version])
    try:
        saved = Match.from_snapshot(rules, state)
        sound = (saved.version, saved.state, saved.proceedings) == (due.version, due.state, due.proceedings)
    except msgspec.DecodeError:
        sound = False
    if not sound:
        yield Finding(version, "The saved table differs from the log. `tablelog rebuild` mends it.")
