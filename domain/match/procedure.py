"""Running a game: undo, proposals and votes, pauses, rulings, adjustments, leaving and the referee's endings."""

from collections.abc import Sequence

from domain.match import commands, facts
from domain.match.chance import Dealer
from domain.match.commands import ControlCommand, Motion
from domain.match.endings import adjust_score, call_time, leave_game, referee_decision
from domain.match.events import Event, is_play
from domain.match.match import Match, replay, void_versions
from domain.match.play import advance
from domain.match.results import check_result_stays, enter_result
from domain.match.step import Step
from domain.refusal import Refusal

MAX_REREAD = 5_000_000


def check_seat(match: Match, seat: int) -> None:
    if not 0 <= seat < match.rules.seats:
        raise Refusal("no_such_seat", f"There is no seat {seat}: seats run from 0 to {match.rules.seats - 1}.")


def check_not_over(match: Match) -> None:
    if match.over:
        raise Refusal("game_over", f"The game is {match.status}.")


def check_seated(match: Match, seat: int) -> None:
    if seat in match.state.left:
        raise Refusal("seat_left", f"Seat {seat} has left the game.")


def emit_procedure(match: Match, step: Step, fact: facts.Procedure) -> None:
    step.facts.append(fact)
    match.proceedings.note(fact, step.version)


def lapse_stale_proposals(match: Match, step: Step) -> None:
    """Close the proposals that this event has made pointless, or whose voters it has changed."""
    all_lapse = any(isinstance(fact, facts.Undone | facts.SeatLeft) for fact in step.facts)
    if not all_lapse and not is_play(step.facts):
        return
    for number, proposal in list(match.proceedings.proposals.items()):
        if all_lapse or not _survives_play(match, proposal.motion, proposal.waiting):
            emit_procedure(match, step, facts.ProposalClosed(number, "lapsed"))


def _survives_play(match: Match, motion: Motion, waiting: list[int]) -> bool:
    # A proposal to remove a seat stays open during play. Otherwise that seat could cancel it by moving.
    if match.over or isinstance(motion, commands.ProposeUndo):
        return False
    if not set(waiting) <= set(match.rules.in_play(match.state)):
        return False
    if isinstance(motion, commands.ProposeHouseRules):
        try:
            match.rules.check_house_rules(match.state, motion.changes)
        except Refusal:
            return False
    return True


class ControlHandler:
    """Carries out one control command. `history` is the game's events so far; only undos and votes read it."""

    def __init__(self, match: Match, step: Step, dealer: Dealer, history: Sequence[Event]) -> None:
        self.match, self.step, self.dealer, self.history = match, step, dealer, history

    def carry_out(self, seat: int | None, command: ControlCommand) -> None:
        if (seat is not None) != isinstance(command, commands.SEAT_COMMANDS):
            whose = "a seat's" if seat is None else "the referee's"
            raise Refusal("wrong_actor", f"This command is {whose} to give.")
        if isinstance(command, Motion):
            self._propose(seat, command)
        elif seat is None:
            self._referee(command)
        elif isinstance(command, commands.Vote):
            self._vote(seat, command)
        elif isinstance(command, commands.Claim):  # it needs no consent: the clock was agreed at the start
            self._check_can_leave(command.target)
            self._leave(command.target, "forfeited")
        else:
            self._check_can_leave(seat)
            self._leave(seat, "resigned")

    def _referee(self, command: ControlCommand) -> None:
        match = self.match
        match command:
            case commands.Correct() if match.rules.setup.dealing != "table":
                raise Refusal("not_a_table_game", "The server dealt this game, so use an undo instead.")
            case commands.Undo(to_version) | commands.Correct(to_version):
                self._rewind(self._undone(to_version))
            case commands.Withdraw(number):
                self._withdraw(number)
            case commands.Pause():
                check_not_over(match)
                if match.proceedings.paused:
                    raise Refusal("game_paused", "The game is already paused.")
                self._emit(facts.Paused())
            case commands.Resume():
                if not match.proceedings.paused:
                    raise Refusal("game_not_paused", "The game is not paused.")
                self._emit(facts.Resumed())
            case commands.Rule(version):
                self._check_version(version)
                self._emit(facts.Ruled(version))
            case commands.Adjust(target, points):
                self._adjust(target, points)
            case commands.Abandon():
                check_not_over(match)
                self.step.emit(facts.Abandoned("referee"))
            case commands.Finish():
                check_not_over(match)
                call_time(match.rules, self.step)
            case commands.Forfeit(target):
                self._forfeit(target)
            case commands.EnterResult():
                enter_result(match, command, self.step)
            case commands.Void():
                if match.state.voided:
                    raise Refusal("game_voided", "The game is already void.")
                self.step.emit(facts.Voided())
            case commands.ReplaceToken(holder):
                if holder.startswith("seat:"):
                    check_seat(match, int(holder[5:]))
                self._emit(facts.TokenReplaced(holder))
            case commands.Erase(target):
                check_seat(match, target)
                self._emit(facts.PlayerErased(target))
            case _:
                raise Refusal("already_created", "A game is created once.")

    def _emit(self, fact: facts.Procedure) -> None:
        emit_procedure(self.match, self.step, fact)

    def _check_version(self, version: int) -> None:
        if version > self.match.version:
            raise Refusal("no_such_version", f"There is no version {version}: the game is at {self.match.version}.")

    def _undone(self, to_version: int) -> facts.Undone:
        self._check_version(to_version)
        check_result_stays(self.match.state, to_version)
        if to_version == self.match.version:
            raise Refusal("nothing_to_undo", f"The game is already at version {to_version}.")
        if self.match.proceedings.reread >= MAX_REREAD:
            raise Refusal("too_many_undos", "This game has had as many undos and proposals as its length allows.")
        assert len(self.history) == self.match.version, "an undo needs the game's history"
        plays = {event.version for event in self.history if is_play(event.facts)}
        now = plays - self.match.proceedings.void.keys()
        then = {version for version in plays if version <= to_version} - void_versions(self.history[:to_version])
        return facts.Undone(to_version, tuple(sorted(now - then)), tuple(sorted(then - now)))

    def _rewind(self, undone: facts.Undone) -> None:
        match = self.match
        seed_is_public = match.over
        self._emit(undone)
        match.state = self.step.state = replay(match.rules, self.history[: undone.to_version]).state
        if seed_is_public:
            self._emit(facts.Reseeded(self.dealer.commitment(match.epoch + 1)))

    def _adjust(self, target: int, points: int) -> None:
        check_seat(self.match, target)
        if points == 0:
            raise Refusal("nothing_to_adjust", "An adjustment of 0 points changes nothing.")
        adjust_score(self.match.rules, target, points, self.step)

    def _check_can_leave(self, seat: int) -> None:
        check_not_over(self.match)
        check_seated(self.match, seat)

    def _forfeit(self, target: int) -> None:
        match = self.match
        check_seat(match, target)
        self._check_can_leave(target)
        if not match.rules.removal_needs_consent:
            self._leave(target, "forfeited")
            return
        # Absent seats cannot vote on each other, so a further one joins the motion, and those present vote afresh.
        absent = {target}
        for number, proposal in list(match.proceedings.proposals.items()):
            if isinstance(proposal.motion, commands.ProposeForfeit):
                if target in proposal.motion.targets:
                    raise Refusal("proposal_open", f"Proposal {number}, that seat {target} forfeits, is still open.")
                absent.update(proposal.motion.targets)
            if proposal.seat is None:
                self._emit(facts.ProposalClosed(number, "lapsed"))
        present = tuple(seat for seat in match.rules.in_play(match.state) if seat not in absent)
        self._open(None, commands.ProposeForfeit(tuple(sorted(absent))), present)

    def _leave(self, seat: int, how: facts.Leaving) -> None:
        leave_game(self.match.rules, seat, how, self.step)

    def _propose(self, seat: int | None, motion: Motion) -> None:
        match = self.match
        excused = seat
        if seat is not None and not match.over:
            check_seated(match, seat)
        if isinstance(motion, commands.ProposeUndo):
            self._check_seats_may_undo(motion.to_version)
        elif isinstance(motion, commands.ProposeRemoval):
            check_seat(match, motion.target)
            self._check_can_leave(motion.target)
            excused = motion.target
        elif isinstance(motion, commands.ProposeHouseRules):
            check_not_over(match)
            match.rules.check_house_rules(match.state, motion.changes)
        for number, proposal in match.proceedings.proposals.items():
            if proposal.seat == seat:
                raise Refusal("proposal_open", f"Your proposal {number} is still open.")
        # Changing a result needs everyone, also the seats that were out before the end.
        electorate = range(match.rules.seats) if match.over else match.rules.in_play(match.state)
        self._open(seat, motion, tuple(voter for voter in electorate if voter != excused))

    def _open(self, seat: int | None, motion: Motion, voters: tuple[int, ...]) -> None:
        self._emit(facts.Proposed(self.step.version, seat, motion, voters))
        if not voters:
            self._accept(self.step.version)

    def _check_seats_may_undo(self, to_version: int) -> None:
        undone = self._undone(to_version)
        if not undone.voids and not undone.restores:
            raise Refusal("nothing_to_undo", f"The table stands as it did at version {to_version}.")
        for version in (*undone.voids, *undone.restores):
            if kind := referee_decision(self.history[version - 1]):
                raise Refusal("referee_only", f"Only the referee can undo or restore the {kind} at version {version}.")
        crossed = any(event.type == "correction" for event in self.history[to_version:])
        if crossed or any(self.history[version - 1].replays for version in undone.restores):
            raise Refusal("referee_only", "Only the referee can undo or restore a correction.")

    def _vote(self, seat: int, vote: commands.Vote) -> None:
        proposal = self.match.proceedings.proposals.get(vote.proposal)
        if proposal is None:
            raise Refusal("proposal_not_open", f"Proposal {vote.proposal} {self._why_not_open(vote.proposal)}.")
        # A proposer withdraws by voting against.
        if seat not in proposal.waiting and (vote.accept or seat != proposal.seat):
            code, why = ("already_voted", "has voted") if seat in proposal.accepted else ("not_a_voter", "has no vote")
            raise Refusal(code, f"Seat {seat} {why} on proposal {vote.proposal}.")
        self._emit(facts.Voted(vote.proposal, seat, vote.accept))
        if not vote.accept:
            self._emit(facts.ProposalClosed(vote.proposal, "rejected"))
        elif not proposal.waiting:
            self._accept(vote.proposal)

    def _withdraw(self, number: int) -> None:
        proposal = self.match.proceedings.proposals.get(number)
        if proposal is None:
            raise Refusal("proposal_not_open", f"Proposal {number} is not open.")
        if proposal.seat is not None:
            raise Refusal("not_a_voter", f"The referee has no vote, and only seat {proposal.seat} can withdraw this.")
        self._emit(facts.ProposalClosed(number, "rejected"))

    def _why_not_open(self, number: int) -> str:
        for event in self.history[number - 1 :]:
            for fact in event.facts:
                if isinstance(fact, facts.ProposalClosed) and fact.proposal == number:
                    verb = "lapsed" if fact.outcome == "lapsed" else f"was {fact.outcome}"
                    return f"{verb} at version {event.version}"
        return "does not exist"

    def _accept(self, number: int) -> None:
        motion = self.match.proceedings.proposals[number].motion
        self._emit(facts.ProposalClosed(number, "accepted"))
        if isinstance(motion, commands.ProposeUndo):
            self._rewind(self._undone(motion.to_version))
        elif isinstance(motion, commands.ProposeRemoval):
            self._leave(motion.target, "removed")
        elif isinstance(motion, commands.ProposeForfeit):
            for target in motion.targets:
                if not self.match.over:
                    self._leave(target, "forfeited")
        else:
            self.match.rules.adopt_house_rules(self.match.state, motion.changes, self.step)
            advance(self.step)
