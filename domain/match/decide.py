"""Carries out a command. Every change to a game goes through `decide`."""

from collections.abc import Sequence

from domain.match.chance import Dealer
from domain.match.commands import Setup
from domain.match.control import ControlCommand
from domain.match.events import Event
from domain.match.facts import Fact
from domain.match.match import Match
from domain.match.moves import Command, Move
from domain.match.play import deal, play_move, respell_cards
from domain.match.procedure import ControlStep, lapse_stale_proposals
from domain.match.step import DryRunStopped, Step
from domain.refusal import Refusal

MAX_EVENTS = 100_000


def needs_history(command: Command) -> bool:
    return isinstance(command, ControlCommand) and command.needs_history


def decide(
    match: Match,
    seat: int | None,
    command: Command,
    dealer: Dealer,
    history: Sequence[Event] = (),
    *,
    dry_run: bool = False,
    waiver: bool = False,
    at: str = "",
    replayed: bool = False,
    logged: Sequence[Fact] | None = None,
) -> tuple[Command, list[Fact]]:
    """Carry out a move or a control command: return it as the log writes it, with the facts that it caused.

    The match is changed in place and its version rises by one. A `Refusal` leaves it as it was;
    after any other exception it must be thrown away. A dry run changes it too, so pass a copy.
    With `waiver`, a move at a real table gets past the rules that its game lists as `waivable`.
    `at` is the time that the event records, for a clock. A claim that a correction has `replayed` stands as it did.
    A verifier gives the `logged` facts, for a command that an earlier release decided otherwise.
    """
    if match.version >= MAX_EVENTS and not (isinstance(command, ControlCommand) and command.allowed_when_full):
        said = "A game holds at most {limit} events; it can only be abandoned or voided."
        raise Refusal("game_too_long", said, limit=MAX_EVENTS)
    if seat is not None:
        match.check_seat(seat)
    trial, rules = match, match.rules
    if isinstance(command, Move):
        if waiver:
            check_may_waive(match)
        _check_may_move(match, seat)
        command = respell_cards(rules, command)
        if command.refuses_late or waiver:
            trial = match.copy_table()
    elif needs_history(command):
        trial = match.copy()
    awaited = match.awaited() if rules.setup.turn_s and match.version and isinstance(command, ControlCommand) else ()
    step = Step(rules, trial.state, match.version + 1, dry_run, waiver)
    try:
        if isinstance(command, Move) and seat is not None and match.version:
            play_move(step, seat, command)
        else:
            _decide_control(command, ControlStep(trial, step, seat, dealer, history, at, replayed, logged))
        if not dry_run and rules.setup.dealing == "server":
            deal(step, dealer, trial.epoch)
        if trial.proceedings.proposals:
            lapse_stale_proposals(trial, step)
    except DryRunStopped:
        pass
    except Refusal as refusal:
        if step.facts and trial is match:
            raise RuntimeError(f"{match.rules.name} refused with {refusal.code} after emitting facts") from refusal
        refusal.waivable = refusal.waivable and _stands_if_waived(match, seat, command, dealer)
        raise
    match.state, match.proceedings, match.version = trial.state, trial.proceedings, step.version
    match.reached_hidden = step.reached_hidden
    if match.rules.setup.turn_s and at:
        match.run_clock(step.facts, at, awaited)
    return command, step.facts


def check_may_waive(match: Match) -> None:
    if match.rules.setup.dealing != "table":
        raise Refusal("not_a_table_game", "The server deals this game, so no rule can be waived.")


def _stands_if_waived(match: Match, seat: int | None, command: Command, dealer: Dealer) -> bool:
    """A later check may still refuse it. This is a dry run, so that the answer depends on no hidden card."""
    if match.rules.setup.dealing != "table":
        return False
    try:
        decide(match.copy(), seat, command, dealer, dry_run=True, waiver=True)
    except Refusal:
        return False
    return True


def _check_may_move(match: Match, seat: int | None) -> None:
    match.check_not_over()
    if match.proceedings.paused:
        raise Refusal("game_paused", "The referee has paused the game.")
    if seat is None:
        raise Refusal("wrong_actor", "A move is made by a seat.")
    match.check_seated(seat)


def _decide_control(command: Command, control: ControlStep) -> None:
    by_seat = control.seat is not None
    if control.match.version == 0 and (by_seat or not isinstance(command, Setup)):
        raise Refusal("not_created", "A game begins with its creation.")
    assert isinstance(command, ControlCommand)
    if by_seat != command.by_seat:
        whose = "a seat's" if command.by_seat else "the referee's"
        raise Refusal("wrong_actor", f"This command is {whose} to give.")
    command.decide(control)
