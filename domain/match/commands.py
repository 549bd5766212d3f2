"""The control commands. Each says how the other layers treat it (see `ControlCommand`), and decides itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSetPin
from domain.match import facts
from domain.match.control import ControlCommand
from domain.match.control import Version as Version
from domain.match.exact_scores import MAX_POINTS, Score, ScoreText, from_texts
from domain.match.motions import Motion as Motion
from domain.match.motions import ProposeForfeit as ProposeForfeit
from domain.match.motions import ProposeHouseRules as ProposeHouseRules
from domain.match.motions import ProposeRemoval as ProposeRemoval
from domain.match.motions import ProposeUndo as ProposeUndo
from domain.match.moves import SeatNumber
from domain.match.results import (
    Amendment,
    Result,
    adjusted_winners,
    as_finished,
    entered_result,
    leaders_on_points,
    with_blanks_last,
)
from domain.match.winning import Wins
from domain.message import Message, listed, message
from domain.refusal import Refusal

if TYPE_CHECKING:
    from domain.match.procedure import ControlStep

Points = Annotated[int, Meta(ge=-MAX_POINTS, le=MAX_POINTS)]
Place = Annotated[int, Meta(ge=1, le=100)]
TurnSeconds = Annotated[int, Meta(ge=1, le=30 * 86_400)]
Dealing = Literal["server", "table"]
Holder = Annotated[str, Meta(pattern=r"^(referee|spectator|seat:(0|[1-9][0-9]?))$(?!\n)")]
TITLE_NAME = r"[a-z0-9][a-z0-9-]{0,63}"
TitleText = Annotated[str, Meta(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$(?!\n)")]


class PackagePin(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,100}$(?!\n)")]
    version: Annotated[str, Meta(pattern=r"^[A-Za-z0-9.!+_-]{1,100}$(?!\n)")]


class TitlePin(Struct, frozen=True, forbid_unknown_fields=True):
    """An app's own game, as it was when a result was entered."""

    title: TitleText
    wins: Wins


class Setup(ControlCommand, tag="create", frozen=True):
    """All that is fixed when a game is created. Options are stored with every default filled in."""

    record_format = 1
    id: str
    game: str
    rules_version: int
    seats: int
    dealing: Dealing
    options: dict[str, Any]
    commitment: str
    card_set: CardSetPin | None = None
    bots: tuple[str | None, ...] = ()  # per seat, the bot that plays it; empty when none does
    turn_s: TurnSeconds | None = None  # the time for each move, if the game has a clock
    package: PackagePin | None = None  # whose rules these are, unless tablelog's own
    # These are for a game that is only a result. One with `title` or `bye` has no rules.
    title: TitlePin | None = None
    sides: tuple[tuple[SeatNumber, ...], ...] = ()
    bye: bool = False

    def decide(self, control: "ControlStep") -> None:
        if control.match.version:
            raise Refusal("already_created", "A game is created once.")
        control.rules.start(control.state, control.step)
        control.advance()

    def sentence(self, seat: int | None, names: Sequence[str], title: str) -> str:
        return f"A game of {title} began for {listed(names)}"


class Undo(ControlCommand, tag="undo", frozen=True):
    record_format = 1
    needs_history = settles_dispute = True
    to_version: Version

    def decide(self, control: "ControlStep") -> None:
        control.rewind(self.to_version)


class Correct(ControlCommand, tag="correction", frozen=True):
    """Takes play back to before the first mended entry. The moves played again follow as events."""

    record_format = 1
    needs_history = settles_dispute = True
    to_version: Version

    def decide(self, control: "ControlStep") -> None:
        if control.rules.setup.dealing != "table":
            raise Refusal("not_a_table_game", "The server dealt this game, so use an undo instead.")
        control.rewind(self.to_version)


class Vote(ControlCommand, tag="vote", frozen=True):
    record_format = 1
    by_seat = needs_history = True
    proposal: Version
    accept: bool

    def decide(self, control: "ControlStep") -> None:
        seat, number = control.seat, self.proposal
        assert seat is not None
        proposal = control.match.proceedings.proposals.get(number)
        if proposal is None:
            raise Refusal("proposal_not_open", self._why_not_open(control))
        # A proposer withdraws by voting against.
        if seat not in proposal.waiting and (self.accept or seat != proposal.seat):
            if seat in proposal.accepted:
                raise Refusal("already_voted", "{Seat} has voted on proposal {proposal}.", seat=seat, proposal=number)
            raise Refusal("not_a_voter", "{Seat} has no vote on proposal {proposal}.", seat=seat, proposal=number)
        control.emit(facts.Voted(number, seat, self.accept))
        if not self.accept:
            control.emit(facts.ProposalClosed(number, "rejected"))
        elif not proposal.waiting:
            control.accept(number)

    def _why_not_open(self, control: "ControlStep") -> Message:
        for event in control.history[self.proposal - 1 :]:
            for fact in event.facts:
                if isinstance(fact, facts.ProposalClosed) and fact.proposal == self.proposal:
                    was = "" if fact.outcome == "lapsed" else "was "
                    said = "Proposal {proposal} " + was + "{outcome} at version {version}."
                    return message(said, proposal=self.proposal, outcome=fact.outcome, version=event.version)
        return message("Proposal {proposal} does not exist.", proposal=self.proposal)


class Withdraw(ControlCommand, tag="withdrawal", frozen=True):
    """The referee, who has no vote, takes back a proposal of their own."""

    record_format = 2
    proposal: Version

    def decide(self, control: "ControlStep") -> None:
        proposal = control.match.proceedings.proposals.get(self.proposal)
        if proposal is None:
            raise Refusal("proposal_not_open", "Proposal {proposal} is not open.", proposal=self.proposal)
        if proposal.seat is not None:
            said = "The referee has no vote, and only {seat} can withdraw this."
            raise Refusal("not_a_voter", said, seat=proposal.seat)
        control.emit(facts.ProposalClosed(self.proposal, "rejected"))


class Pause(ControlCommand, tag="pause", frozen=True):
    record_format = 1

    def decide(self, control: "ControlStep") -> None:
        control.match.check_not_over()
        if control.match.proceedings.paused:
            raise Refusal("game_paused", "The game is already paused.")
        control.emit(facts.Paused())


class Resume(ControlCommand, tag="resume", frozen=True):
    record_format = 1

    def decide(self, control: "ControlStep") -> None:
        if not control.match.proceedings.paused:
            raise Refusal("game_not_paused", "The game is not paused.")
        control.emit(facts.Resumed())


class Rule(ControlCommand, tag="ruling", frozen=True):
    record_format = 1
    settles_dispute = True
    about_version: Version

    def decide(self, control: "ControlStep") -> None:
        control.check_version(self.about_version)
        control.emit(facts.Ruled(self.about_version))


class Adjust(ControlCommand, tag="adjustment", frozen=True):
    record_format = 1
    referee_undoes = settles_dispute = True
    target: SeatNumber
    points: Points

    def decide(self, control: "ControlStep") -> None:
        """Partners share their score, so each gets the points. If points decided the game, they decide it again.

        The winners follow from the game as it finished and the totals now, so adjustments that cancel change nothing.
        """
        control.match.check_seat(self.target)
        if self.points == 0:
            raise Refusal("nothing_to_adjust", "An adjustment of 0 points changes nothing.")
        state, rule = control.state, control.rules.win_rule
        result = entered_result(rule, state)
        for seat in rule.side_of(self.target):
            control.emit(facts.ScoreAdjusted(seat, self.points))
        if state.status != "finished":
            return
        first, totals = as_finished(state), state.totals(rule.seats)
        winners = adjusted_winners(control.rules, first, state) or first.winners
        if control.logged is not None and not (control.rules.setup.package or control.rules.setup.title):
            # 0.2.0 went by the result as the last adjustment left it, and its logs must still verify.
            legacy = (
                result.new_winners(totals) if result else leaders_on_points(control.rules, state, totals)
            ) or state.winners
            logged = next((fact.winners for fact in control.logged if type(fact) is facts.Finished), state.winners)
            winners = legacy if logged == legacy else winners
        if winners != state.winners or (result is None and rule.on_points):
            control.emit(facts.Finished(winners))


class Resign(ControlCommand, tag="resign", frozen=True):
    record_format = 1
    by_seat = correctable = True

    def decide(self, control: "ControlStep") -> None:
        assert control.seat is not None
        control.check_can_leave(control.seat)
        control.leave(control.seat, "resigned")


class Forfeit(ControlCommand, tag="forfeit", frozen=True):
    record_format = 2
    correctable = referee_undoes = ends_game = True
    target: SeatNumber

    def decide(self, control: "ControlStep") -> None:
        control.check_can_leave(self.target)
        if not control.rules.removal_needs_consent:
            control.leave(self.target, "forfeited")
            return
        # Absent seats cannot vote on each other, so a further one joins the motion, and those present vote afresh.
        absent = {self.target}
        for number, proposal in list(control.match.proceedings.proposals.items()):
            if isinstance(proposal.motion, ProposeForfeit):
                if self.target in proposal.motion.targets:
                    said = "Proposal {proposal}, that {seat} forfeits, is still open."
                    raise Refusal("proposal_open", said, proposal=number, seat=self.target)
                absent.update(proposal.motion.targets)
            if proposal.seat is None:
                control.emit(facts.ProposalClosed(number, "lapsed"))
        control.open_vote(ProposeForfeit(tuple(sorted(absent))), excused=absent)


class Claim(ControlCommand, tag="claim", frozen=True):
    """A seat says that `target` has run out of time, and so forfeits."""

    record_format = 2
    by_seat = correctable = True
    target: SeatNumber

    def decide(self, control: "ControlStep") -> None:
        """It needs no consent, as the clock was agreed at the start. One that a correction replays stands as it did."""
        assert control.seat is not None
        if not control.replayed:
            control.match.check_seat(self.target)
            control.check_can_leave(control.seat)
            if why := self._why_not_overdue(control):
                raise Refusal("not_overdue", why)
        control.check_can_leave(self.target)
        control.leave(self.target, "forfeited")

    def _why_not_overdue(self, control: "ControlStep") -> Message | None:
        setup, deadline, awaited = control.rules.setup, control.match.deadline, control.to_act()
        if setup.turn_s is None:
            return message("This game has no clock. The referee can make an absent seat forfeit.")
        if deadline is None:
            return message("The game is paused, so its clock stands still.")
        if self.target not in awaited:
            return message("The game is not waiting for {seat}.", seat=self.target)
        if setup.bots and setup.bots[self.target]:
            return message("{Seat} is a bot, and a bot is never late.", seat=self.target)
        if control.seat in awaited:
            return message("The game is waiting for {seat} too, so that seat cannot claim.", seat=control.seat)
        if control.at <= deadline:
            return message("{Seat} has until {deadline:time}.", seat=self.target, deadline=deadline)
        return None

    def sentence(self, seat: int | None, names: Sequence[str], title: str) -> str | None:
        return None if seat is None else f"{names[seat]} claimed that {names[self.target]} had run out of time"


class Finish(ControlCommand, tag="finish", frozen=True):
    """Time is called: the round in play is scored as it lies, and the standing decides."""

    record_format = 2
    correctable = referee_undoes = ends_game = True

    def decide(self, control: "ControlStep") -> None:
        control.match.check_not_over()
        control.emit(facts.TimeCalled())
        control.finish_as_it_lies()


class Abandon(ControlCommand, tag="abandon", frozen=True):
    record_format = 1
    referee_undoes = ends_game = allowed_when_full = True

    def decide(self, control: "ControlStep") -> None:
        control.match.check_not_over()
        control.emit(facts.Abandoned("referee"))


class Void(ControlCommand, tag="void", frozen=True):
    record_format = 2
    referee_undoes = ends_game = allowed_when_full = True

    def decide(self, control: "ControlStep") -> None:
        if control.state.voided:
            raise Refusal("game_voided", "The game is already void.")
        control.emit(facts.Voided())


class EnterResult(ControlCommand, tag="result", frozen=True):
    """For a game of which nothing else is known. What the table did not write down is empty, or None."""

    record_format = 2
    permanent = True
    scores: tuple[Points, ...]
    places: tuple[Place, ...]
    winners: tuple[SeatNumber, ...] | None
    exact_scores: tuple[ScoreText | None, ...] = ()  # in place of `scores`, if those cannot hold them
    unfinished: tuple[SeatNumber, ...] = ()

    def decide(self, control: "ControlStep") -> None:
        rules, setup = control.rules, control.rules.setup
        if control.match.version != 1 or setup.dealing != "table":
            said = "A result stands alone: it is for a table game in which nothing else is entered."
            raise Refusal("not_a_result", said)
        if setup.bye and self != EnterResult((), (), None):
            raise Refusal("invalid_result", "A bye has no scores, places or winners.")
        scores = from_texts(self.exact_scores) or self.scores
        result = Result(rules.win_rule, scores, self.places, unfinished=self.unfinished)
        _check_scores_fit(control, scores, result)
        winners = (0,) if setup.bye else self.winners
        _finish_with(control, result.decided(rules.title, winners, may_override=setup.title is not None))


class AmendResult(ControlCommand, tag="amendment", frozen=True):
    """Sets a table game's result, whether it has ended or not. The game is then known by that result alone."""

    referee_undoes = ends_game = settles_dispute = True
    scores: tuple[ScoreText | None, ...] | None = None
    places: tuple[Place | None, ...] | None = None
    winners: tuple[SeatNumber, ...] | None = None
    unfinished: tuple[SeatNumber, ...] | None = None
    disqualified: tuple[SeatNumber, ...] | None = None

    def decide(self, control: "ControlStep") -> None:
        rules, state, setup = control.rules, control.state, control.rules.setup
        if setup.dealing != "table":
            raise Refusal("not_a_table_game", "The server dealt this game, so there is no paper to take a result from.")
        if state.voided:
            raise Refusal("game_voided", "The game is void. Undo that first.")
        if setup.bye:
            raise Refusal("invalid_result", "A bye has no result to amend. Void it instead.")
        before = entered_result(rules.win_rule, state) or self._as_played(control)
        out = replace(
            before,
            unfinished=before.unfinished if self.unfinished is None else self.unfinished,
            disqualified=before.disqualified if self.disqualified is None else self.disqualified,
        )
        scores = None if self.scores is None else from_texts(self.scores)
        _check_scores_fit(control, scores or (), out)
        may_be_blank = None if setup.title else (*out.unfinished, *out.disqualified)
        places = None if self.places is None else with_blanks_last(self.places, may_be_blank)
        is_title = setup.title is not None
        if state.status == "finished":
            change = Amendment(scores, places, self.winners, self.unfinished, self.disqualified)
            result = before.amended(rules.title, change, may_override=is_title)
        else:
            result = replace(out, scores=scores or (), places=places or ())
            result = result.decided(rules.title, self.winners, may_override=is_title)
        if state.status == "finished" and (result.as_fact(), result.winners) == (before.as_fact(), before.winners):
            raise Refusal("nothing_to_adjust", "The result is already so.")
        if not result.winners and result.contenders and not (is_title or rules.cooperative):
            raise Refusal("invalid_result", "A result of {game} needs a winner.", game=rules.title)
        _finish_with(control, result)

    def _as_played(self, control: "ControlStep") -> Result:
        state, rule = control.state, control.rules.win_rule
        scores = state.totals(rule.seats) if state.round_scores else ()
        return Result(rule, scores, (), state.winners, tuple(sorted(state.left)))


def _check_scores_fit(control: "ControlStep", scores: Sequence[Score], result: Result) -> None:
    """A game with rules keeps to whole points, and each seat that finished has some."""
    if control.rules.setup.title:
        return
    for seat, score in enumerate(scores):
        if score is None and seat in result.contenders:
            raise Refusal("invalid_result", "{Seat} finished, and so needs a score like the others.", seat=seat)
        if score is not None and (score != int(score) or abs(score) > MAX_POINTS):
            said = "The scores of {game} are whole numbers between −{max:,} and {max:,}."
            raise Refusal("invalid_result", said, game=control.rules.title, max=MAX_POINTS)


def _finish_with(control: "ControlStep", result: Result) -> None:
    control.emit(result.as_fact())
    control.emit(facts.Finished(result.winners))


class ReplaceToken(ControlCommand, tag="replace_token", frozen=True):
    record_format = 1
    allowed_when_full = True
    holder: Holder

    def decide(self, control: "ControlStep") -> None:
        if self.holder.startswith("seat:"):
            control.match.check_seat(int(self.holder[5:]))
        control.emit(facts.TokenReplaced(self.holder))


class Erase(ControlCommand, tag="erasure", frozen=True):
    """Tells readers of the log why the texts of this seat's player are gone."""

    record_format = 1
    allowed_when_full = True
    target: SeatNumber

    def decide(self, control: "ControlStep") -> None:
        control.match.check_seat(self.target)
        control.emit(facts.PlayerErased(self.target))


COMMANDS: tuple[type[ControlCommand], ...] = (
    *(kind for kind in ControlCommand.__subclasses__() if kind.__module__ == __name__),
    *(ProposeUndo, ProposeRemoval, ProposeHouseRules),
)
