"""Wherever a seat leaves or the referee ends a game, it stays a sound game."""

from domain.match.commands import Finish, Forfeit, Resign, Undo, Void, Vote
from domain.match.scoring import score_entries
from domain.match.views import to_act
from tablelog.checks.history import check_replay
from tablelog.checks.playthrough import check_cards, check_ending
from tablelog.checks.records import check_record
from tablelog.checks.subject import Check, Subject, Tried
from tablelog.checks.whole_games import check_score_entries


def resigning(subject: Subject) -> Tried:
    """Any seat can resign at any point."""
    whole = subject.played()
    moments = whole.moments(25)
    if not any(whole.at(version).request for version in moments):
        moments += [version for version in range(1, len(whole.events)) if whole.at(version).request][:1]
    for version in moments:
        for seat in range(whole.rules.seats):
            rest = whole.at(version)
            rest.do(seat, Resign())
            check_cards(rest)
            for _ in range(8):
                rest.require(seat not in to_act(rest.match), f"The game waits for seat {seat}, which has resigned.")
                rest.play_on(moves=1)
            check_cards(rest)
            rest.require(rest.refusal(seat, Resign()) in ("seat_left", "game_over"), f"Seat {seat} can resign twice.")
            side = rest.rules.win_rule.side_of(seat)
            rest.require(set(side).isdisjoint(rest.state.winners), f"Seat {seat} resigned, but its side won.")
    return Tried(len(moments) * whole.rules.seats, "resignations")


def without_a_seat(subject: Subject) -> None:
    """A game comes to its end after a seat has left."""
    whole = subject.played("greedy")
    for seat, share in enumerate((0, 1 / 3, 1)):
        rest = whole.at_share(share)
        rest.do(seat % whole.rules.seats, Resign())
        check_ending(rest.play_on("greedy"))
        check_replay(rest)
        check_score_entries(rest)


def last_side(subject: Subject) -> None:
    """The last side at the table wins, and a team with nobody left loses."""
    whole = subject.played()
    for version in whole.moments(10):
        rest = whole.at(version)
        rules, rule = rest.rules, rest.rules.win_rule
        while not rest.match.over:
            rest.do(rest.luck.choice(rules.in_play(rest.state)), Resign())
        check_ending(rest)
        sides = {rule.side_of(seat) for seat in rules.in_play(rest.state) if seat in rule.contenders(rest.state.left)}
        winners = tuple(sorted(rest.state.winners))
        if rules.cooperative:
            rest.require(not winners, f"The team resigned, but seats {winners} won.")
        elif len(sides) == 1:
            rest.require({winners} == sides, f"Only seats {min(sides)} are left, but {winners} won.")


def called_time(subject: Subject) -> None:
    """The referee can call time at any point."""
    whole = table = subject.played()
    for version in whole.moments(10):
        table = whole.at(version)
        table.do(None, Finish())
        check_ending(table)
        table.require(table.state.ended == "time", f"Time was called, but the game ended as {table.state.ended}.")
        entries = score_entries(table.rules, table.events)
        parts = [sum(entry.points for entry in entries if entry.seat == seat) for seat in range(table.rules.seats)]
        table.require_same(table.view().scores, parts, "After `score_round_in_play`, scores and `score_parts` differ")
    check_record(table)


def forfeit_and_void(subject: Subject) -> None:
    """A game comes to its end after a forfeit, and can then be voided and restored."""
    table = subject.played("greedy").at_share(1 / 3)
    absent = to_act(table.match)[0]
    table.do(None, Forfeit(absent))
    for proposal in table.view().proposals:
        for seat in proposal.waiting:
            table.do(seat, Vote(proposal.id, True))
    table.require(absent in table.state.left, f"Seat {absent} forfeited, but has not left.")
    check_ending(table.play_on("greedy"))
    result, version = (table.state.winners, table.state.ended), table.match.version
    table.do(None, Void())
    table.require_same((table.match.status, table.state.winners), ("abandoned", ()), "A void game has a result")
    table.do(None, Undo(version))
    table.require_same((table.state.winners, table.state.ended), result, "Undoing the void gives another result")
    check_record(table)


CHECKS = (Check(resigning), Check(without_a_seat), Check(last_side), Check(called_time), Check(forfeit_and_void))
