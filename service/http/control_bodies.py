"""Each control command's request body. Its route and its action in the console are made from what it declares."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct

from domain.match import commands
from domain.match.control import ControlCommand
from domain.match.exact_scores import Score, as_texts
from domain.match.moves import SeatNumber
from domain.match.rules import Rules
from domain.match.views import View
from service.access.callers import Caller
from service.games.commands.control import ControlHandler
from service.games.commands.moves import as_logged
from service.problems import bad_field
from service.shapes import Body, Instant, Reason

_Seats = Annotated[list[SeatNumber], Meta(max_length=100)]


class Route(Struct, frozen=True):
    path: str  # under /v1/games/{id}
    operation_id: str
    summary: str
    description: str = ""
    statuses: tuple[int, ...] = (201,)  # 202 is for a proposal


class Panel(Struct, frozen=True):
    """A form for the referee on the console's Manage page, with an input for each of the body's fields."""

    title: str
    text: str | Callable[[Rules[Any]], str]
    button: str
    offered: Callable[[View], bool] = lambda view: view.status in ("playing", "paused")


class ConsoleAction(Struct, frozen=True):
    name: str  # the form is posted to /games/{id}/do/{name}
    confirm: str | None = None  # for a grave action: the button of the preview that is shown first
    panel: Panel | None = None  # None where a template has a form of its own
    only_as_seen: bool = False  # it is refused if the game has moved on since the page was shown


class CommandBody(Body, kw_only=True, omit_defaults=True):
    expected_version: commands.Version | None = None
    reason: Reason | None = None

    def asked_seat(self) -> int | None:
        """For a seat's command: the seat that a key or a scorekeeper acts for."""
        seat: int | None = getattr(self, "seat", None)
        return seat

    def handler(self, command: ControlCommand) -> ControlHandler:
        played_at = as_logged(getattr(self, "played_at", None))  # of a command that can end a game at a real table
        return ControlHandler(command, self.asked_seat(), self.reason, self.expected_version, played_at)


class VoteBody(CommandBody, kw_only=True):
    """A proposer withdraws by voting against, and so does the referee, with no `seat`."""

    seat: SeatNumber | None = None
    accept: bool

    def on(self, proposal: int, caller: Caller) -> ControlCommand:
        withdraws = caller.is_referee and self.seat is None and not self.accept
        return commands.Withdraw(proposal) if withdraws else commands.Vote(proposal, self.accept)


class ControlBody(CommandBody):
    """A body that says the whole command. The Manage page has the panels in the order of these classes."""

    route: ClassVar[Route]
    action: ClassVar[ConsoleAction]

    def command(self, caller: Caller) -> ControlCommand:
        raise NotImplementedError


class UndoBody(ControlBody, kw_only=True):
    """The referee undoes at once. A seat, or a key that gives `seat`, makes a proposal."""

    route = Route("/undo", "undo", "Undo to a version, or propose to", statuses=(201, 202))
    action = ConsoleAction("undo", "Go back", only_as_seen=True)
    seat: SeatNumber | None = None
    to_version: commands.Version
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        alone = caller.is_referee and self.seat is None
        return commands.Undo(self.to_version) if alone else commands.ProposeUndo(self.to_version)


class PauseBody(ControlBody):
    route = Route("/pause", "pause", "Pause a game")
    action = ConsoleAction("pause")

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Pause()


class ResumeBody(ControlBody):
    route = Route("/resume", "resume", "Resume a paused game")
    action = ConsoleAction("resume")

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Resume()


class RulingBody(ControlBody, kw_only=True):
    """`reason` is the ruling's text, and `version` the event that it is about."""

    route = Route("/rulings", "give_ruling", "Attach a ruling to a version")
    action = ConsoleAction("ruling")
    version: commands.Version
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Rule(self.version)


class AdjustmentBody(ControlBody, kw_only=True):
    route = Route("/adjustments", "adjust_score", "Adjust a seat's score")
    action = ConsoleAction("adjustment", "Adjust the score")
    seat: SeatNumber
    points: commands.Points
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Adjust(self.seat, self.points)


class ResignBody(ControlBody, kw_only=True):
    route = Route("/resign", "resign", "Leave a game")
    action = ConsoleAction("resign", "Leave the game")
    seat: SeatNumber | None = None
    played_at: Instant | None = None

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Resign()


class HouseRulesBody(ControlBody, kw_only=True):
    route = Route("/house-rules", "propose_house_rules", "Propose house rules", statuses=(202,))
    action = ConsoleAction("house-rules")
    seat: SeatNumber | None = None
    changes: Annotated[dict[str, Any], Meta(min_length=1, max_length=20)]

    def command(self, caller: Caller) -> ControlCommand:
        return commands.ProposeHouseRules(self.changes)


class RemovalBody(ControlBody, kw_only=True):
    route = Route("/removals", "propose_removal", "Propose to remove a seat", statuses=(202,))
    action = ConsoleAction(
        "removal", panel=Panel("Remove a player", "The other players must accept.", "Propose the removal")
    )
    seat: SeatNumber
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.ProposeRemoval(self.seat)


def _explain_forfeit(rules: Rules[Any]) -> str:
    vote = "The players who are present must accept." if rules.removal_needs_consent else "There is no vote."
    return f"For a player who has gone. {vote}"


class ForfeitBody(ControlBody, kw_only=True):
    route = Route(
        "/forfeits",
        "forfeit",
        "Put an absent seat out of the game",
        "There is no vote, unless the game's rules want the players' consent. Then it is a proposal to the seats that "
        "are present, and a further forfeit joins it.",
        statuses=(201, 202),
    )
    action = ConsoleAction(
        "forfeit", "Declare the forfeit", Panel("Declare a forfeit", _explain_forfeit, "Declare the forfeit")
    )
    seat: SeatNumber
    reason: Reason
    played_at: Instant | None = None

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Forfeit(self.seat)


class ClaimBody(ControlBody, kw_only=True):
    """`seat` is the one that is overdue. A key or a scorekeeper gives `by`, the seat that claims."""

    route = Route(
        "/claims",
        "claim_forfeit",
        "Claim that a seat has run out of time",
        "Once the view's `deadline` has passed by the server's clock, that seat forfeits. "
        "Before then it is `not_overdue`.",
    )
    action = ConsoleAction("claim", "Claim the forfeit")
    seat: SeatNumber
    by: SeatNumber | None = None

    def command(self, caller: Caller) -> ControlCommand:
        if self.by is None and caller.is_referee:
            raise bad_field("by", "a key or a scorekeeper must say which seat claims")
        return commands.Claim(self.seat)

    def asked_seat(self) -> int | None:
        return self.by


class ResultBody(ControlBody, kw_only=True):
    """What is left out stays as it is, unless it followed from what changes. An empty list clears that part."""

    route = Route(
        "/result",
        "amend_result",
        "Close a table game with its result, or amend a result",
        "The game is then known by that result alone, and counts in no statistic of play. Those who are `disqualified` "
        "come last and earn nothing. An undo takes it back.",
    )
    action = ConsoleAction("result", "Set the result")
    scores: Annotated[list[Score], Meta(max_length=100)] | None = None
    places: Annotated[list[commands.Place | None], Meta(max_length=100)] | None = None
    winners: _Seats | None = None
    unfinished: _Seats | None = None
    disqualified: _Seats | None = None
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        lists = (self.winners, self.unfinished, self.disqualified)
        return commands.AmendResult(
            None if self.scores is None else as_texts(self.scores),
            None if self.places is None else tuple(self.places),
            *(None if seats is None else tuple(sorted(set(seats))) for seats in lists),
        )


def _explain_finish(rules: Rules[Any]) -> str:
    return f"The game ends now, and {'the players lose it together' if rules.cooperative else 'whoever is ahead wins'}."


class FinishBody(ControlBody, kw_only=True):
    route = Route(
        "/finish", "call_time", "Call time", "The round in play is scored as it lies, and the standing decides."
    )
    action = ConsoleAction("finish", "Call time", Panel("Call time", _explain_finish, "Call time"))
    reason: Reason
    played_at: Instant | None = None

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Finish()


class AbandonBody(ControlBody, kw_only=True):
    route = Route("/abandon", "abandon", "Abandon a game")
    action = ConsoleAction(
        "abandon",
        "Abandon the game",
        Panel("Abandon the game", "It ends with no winner, and counts in no statistic.", "Abandon"),
    )
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Abandon()


class VoidBody(ControlBody, kw_only=True):
    route = Route(
        "/void",
        "void_game",
        "Declare a game void",
        "In play or over, it then counts nowhere, and its `status` is `abandoned`. An undo takes that back.",
    )
    action = ConsoleAction(
        "void",
        "Void the game",
        Panel(
            "Void the game",
            "It then counts nowhere, as if it had not been played. An undo takes that back.",
            "Void",
            offered=lambda view: not view.voided,
        ),
    )
    reason: Reason

    def command(self, caller: Caller) -> ControlCommand:
        return commands.Void()


class TokenBody(ControlBody, kw_only=True):
    route = Route("/tokens", "replace_token", "Replace a leaked token")
    action = ConsoleAction("token")
    holder: commands.Holder

    def command(self, caller: Caller) -> ControlCommand:
        return commands.ReplaceToken(self.holder)


CONTROL_BODIES = ControlBody.__subclasses__()
