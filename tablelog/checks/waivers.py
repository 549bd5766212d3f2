"""Whatever the referee lets stand at a real table, it stays a sound game."""

import random
from collections.abc import Callable, Iterable

from domain.match.breaches import breaches
from domain.match.commands import ProposeUndo
from domain.match.views import to_act
from domain.match.waivers import waived_codes
from tablelog.checks.failure import as_json
from tablelog.checks.history import check_replay
from tablelog.checks.playthrough import Playthrough, check_cards, check_ending
from tablelog.checks.records import check_record
from tablelog.checks.subject import Check, Subject, Tried

MOMENTS = 6
MAX_BREACHES = 10


def waivers_offered(subject: Subject) -> None:
    """A refusal says whether a waiver would do, and the game offers each such move."""
    whole, candidates = subject.played(), subject.candidates()
    for version in random.Random(0).choices(range(1, len(whole.events)), k=MOMENTS):
        then = whole.at(version)
        seat = to_act(then.match)[0]
        offered = breaches(then.match, seat)
        then.require(subject.way != "server" or not offered, "A waiver is offered in a game that the server deals.")
        moves = candidates.for_seat(then, seat) + candidates.recombined(then, seat) + candidates.some([*offered], 3)
        for move in moves:
            if (refusal := then.refusal_of(seat, move)) is None:
                continue
            what = f"{as_json(move)} by seat {seat} gets {refusal.code}"
            stands = then.refusal(seat, move, waiver=True) is None
            outcome = f"{what}, and {'stands' if stands else 'is still refused'} with a waiver"
            then.require(refusal.waivable == stands, f"{outcome}, but the refusal says the opposite.")
            if stands and move not in offered:
                then.fail(f"{outcome}, but `conceivable_moves` leaves it out.")
            then.require(stands or move not in offered, f"{outcome}, but it is offered to the referee.")
            then.require(not stands or offered[move][0] == refusal.code, f"{what}, but another rule is waived first.")


def _first_breaches(subject: Subject, moments: Callable[[Playthrough], Iterable[int]]) -> dict[str, Playthrough]:
    """For each rule that these games give a chance to break, one game just after it was broken."""
    found: dict[str, Playthrough] = {}
    for whole in subject.both_bots:
        for version in moments(whole):
            then = whole.at(version)
            seat = to_act(then.match)[0]
            for move, codes in breaches(then.match, seat).items():
                if new := [code for code in codes if code not in found]:
                    waived = whole.at(version)
                    waived.do(seat, move, waiver=True)
                    waived.require_same(waived_codes(waived.events[-1]), codes, "Its dry run waived other rules")
                    found |= dict.fromkeys(new, waived)
    return found


def after_a_waiver(subject: Subject) -> Tried:
    """A game comes to its end after any rule was waived."""
    found = _first_breaches(subject, lambda whole: whole.moments(MOMENTS))
    found = found or _first_breaches(subject, lambda whole: range(1, len(whole.events)))
    # Where nobody has named a hand, a rule about what it holds cannot be seen to be broken.
    subject.played().require(
        found or subject.way == "unnamed", "`waivable` lists rules, but no move of `conceivable_moves` ever broke one."
    )
    for code, waived in found.items():
        version = waived.match.version
        check_cards(waived)
        waived.require(subject.game.waivable[code] in waived.sentence(), f"No sentence tells of the waived {code}.")
        undo = waived.refusal(0, ProposeUndo(version - 1))
        waived.require(undo in ("referee_only", "seat_left"), "The seats can undo the referee's waiver.")
        check_ending(waived.at(version).play_on("greedy"))
    return Tried(len(found), "rules waived")


def many_waivers(subject: Subject) -> Tried:
    """A game in which rules are broken again and again ends, and its record verifies."""
    table, count = subject.played().at(1), 0
    while count < MAX_BREACHES and not table.match.over:
        seat = to_act(table.match)[0]
        if moves := list(breaches(table.match, seat)):
            table.do(seat, table.luck.choice(moves), waiver=True)
            count += 1
        check_cards(table.play_on(moves=3))
    check_ending(table.play_on("greedy"))
    check_replay(table)
    verified = check_record(table)
    table.require(len(verified.checked.waivers()) == count, f"The record does not list the {count} waivers.")
    table.require(not count or verified.header.format_version >= 2, "A record with waivers is in format 1.")
    return Tried(count, "waivers")


CHECKS = (
    Check(waivers_offered),
    Check(after_a_waiver, ("table", "unnamed"), lambda game: game.waivable),
    Check(many_waivers, ("table", "unnamed"), lambda game: game.waivable),
)
