"""What control commands share when they decide: undo, proposals, leaving and ending a game."""

from collections.abc import Collection, Sequence

from domain.match import facts
from domain.match.chance import Dealer
from domain.match.commands import Correct
from domain.match.control import ControlCommand
from domain.match.events import Event, is_play
from domain.match.match import Match, replay, void_versions
from domain.match.motions import Motion
from domain.match.play import advance
from domain.match.state import State
from domain.match.step import Step
from domain.match.views import to_act
from domain.refusal import Refusal

MAX_REREAD = 5_000_000


def lapse_stale_proposals(match: Match, step: Step) -> None:
    """Close the proposals that this event has made pointless, or whose voters it has changed."""
    all_lapse = any(isinstance(fact, facts.Undone | facts.SeatLeft) for fact in step.facts)
    if not all_lapse and not is_play(step.facts):
        return
    for number, proposal in list(match.proceedings.proposals.items()):
        lapses = all_lapse or match.over or not set(proposal.waiting) <= set(match.rules.in_play(match.state))
        if lapses or not proposal.motion.survives_play(match):
            _emit_procedure(match, step, facts.ProposalClosed(number, "lapsed"))


def _emit_procedure(match: Match, step: Step, fact: facts.Procedure) -> None:
    step.facts.append(fact)
    match.proceedings.note(fact, step.version)


class ControlStep:
    """What a control command decides with. `seat` gives it, and is None for the referee.

    `history` is the game's events so far, if the command `needs_history`. `at` is the time that its event records,
    and `replayed` says that a correction is entering it again. `logged` is its facts, if a log is being checked.
    """

    def __init__(
        self,
        match: Match,
        step: Step,
        seat: int | None,
        dealer: Dealer,
        history: Sequence[Event],
        at: str,
        replayed: bool,
        logged: Sequence[facts.Fact] | None = None,
    ) -> None:
        self.match, self.rules, self.step, self.seat = match, match.rules, step, seat
        self.history, self.at, self.replayed, self._dealer = history, at, replayed, dealer
        self.logged = logged

    @property
    def state(self) -> State:
        return self.match.state

    def emit(self, fact: facts.Fact) -> None:
        if isinstance(fact, facts.Procedure):
            _emit_procedure(self.match, self.step, fact)
        else:
            self.step.emit(fact)

    def advance(self) -> None:
        advance(self.step)

    def to_act(self) -> list[int]:
        return to_act(self.match)

    def check_can_leave(self, seat: int) -> None:
        self.match.check_seat(seat)
        self.match.check_not_over()
        self.match.check_seated(seat)

    def leave(self, seat: int, how: facts.Leaving) -> None:
        """The game goes on without the seat, unless it cannot."""
        rules, rule = self.rules, self.rules.win_rule
        self.emit(facts.SeatLeft(seat, how))
        if rules.hidden_cards:
            self.step.reach_hidden()  # its hidden cards may now be turned up
        whole_sides = {rule.side_of(each) for each in rule.contenders(self.state.left)}
        if rules.ends_when_seat_leaves or (rule.partnerships and len(whole_sides) < 2):
            self.finish_as_it_lies()
        else:
            rules.leave(self.state, seat, self.step)
            self.advance()

    def finish_as_it_lies(self) -> None:
        rules, state, rule = self.rules, self.state, self.rules.win_rule
        rules.score_round_in_play(state, self.step)
        if rules.cooperative:
            self.emit(facts.Finished(()))  # a team that had won would not be playing any more
        elif rules.won_on_points:
            self.step.finish_on_points()
        else:
            seats = set(rules.in_play(state)).intersection(rule.contenders(state.left))
            self.emit(facts.Finished(rule.best(rule.by_side(rules.standing(state)), seats)))

    def check_version(self, version: int) -> None:
        if version > self.match.version:
            said = "There is no version {version}: the game is at {latest}."
            raise Refusal("no_such_version", said, version=version, latest=self.match.version)

    def rewind(self, to_version: int) -> None:
        match = self.match
        seed_is_public = match.over
        self.emit(self._undone(to_version))
        match.state = self.step.state = replay(self.rules, self.history[:to_version]).state
        if seed_is_public:
            self.emit(facts.Reseeded(self._dealer.commitment(match.epoch + 1)))

    def _undone(self, to_version: int) -> facts.Undone:
        self.check_version(to_version)
        assert len(self.history) == self.match.version, "an undo needs the game's history"
        if any(isinstance(event.move, ControlCommand) and event.move.permanent for event in self.history[to_version:]):
            raise Refusal("result_only", "This game is only a result. Amend it, or void it and enter it again.")
        if to_version == self.match.version:
            raise Refusal("nothing_to_undo", "The game is already at version {version}.", version=to_version)
        if self.match.proceedings.reread >= MAX_REREAD:
            raise Refusal("too_many_undos", "This game has had as many undos and proposals as its length allows.")
        plays = {event.version for event in self.history if is_play(event.facts)}
        now = plays - self.match.proceedings.void.keys()
        then = {version for version in plays if version <= to_version} - void_versions(self.history[:to_version])
        return facts.Undone(to_version, tuple(sorted(now - then)), tuple(sorted(then - now)))

    def check_seats_may_undo(self, to_version: int) -> None:
        undone = self._undone(to_version)
        if not undone.voids and not undone.restores:
            raise Refusal("nothing_to_undo", "The table stands as it did at version {version}.", version=to_version)
        for version in (*undone.voids, *undone.restores):
            if decision := _referees_decision(self.history[version - 1]):
                said = "Only the referee can undo or restore the {decision} at version {version}."
                raise Refusal("referee_only", said, decision=decision, version=version)
        crossed = any(isinstance(event.move, Correct) for event in self.history[to_version:])
        if crossed or any(self.history[version - 1].replays for version in undone.restores):
            raise Refusal("referee_only", "Only the referee can undo or restore a correction.")

    def check_may_propose(self) -> None:
        if self.seat is not None and not self.match.over:
            self.match.check_seated(self.seat)

    def propose(self, motion: Motion, *, excused: int | None) -> None:
        for number, proposal in self.match.proceedings.proposals.items():
            if proposal.seat == self.seat:
                raise Refusal("proposal_open", "Your proposal {proposal} is still open.", proposal=number)
        self.open_vote(motion, excused=[excused])

    def open_vote(self, motion: Motion, *, excused: Collection[int | None]) -> None:
        # Changing a result needs everyone, also the seats that were out before the end.
        electorate = range(self.rules.seats) if self.match.over else self.rules.in_play(self.state)
        voters = tuple(seat for seat in electorate if seat not in excused)
        self.emit(facts.Proposed(self.step.version, self.seat, motion, voters))
        if not voters:
            self.accept(self.step.version)

    def accept(self, number: int) -> None:
        motion = self.match.proceedings.proposals[number].motion
        self.emit(facts.ProposalClosed(number, "accepted"))
        motion.enact(self)


def _referees_decision(event: Event) -> str | None:
    """What was decided in this event, if only the referee may undo or restore it."""
    if isinstance(event.move, ControlCommand) and event.move.referee_undoes:
        return event.type
    for fact in event.facts:
        if isinstance(fact, facts.SeatLeft) and fact.how == "forfeited":  # by a claim, or by the last vote
            return "forfeit"
        if isinstance(fact, facts.Waived):
            return "waiver"
    return None
