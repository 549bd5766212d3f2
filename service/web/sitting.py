"""A browser at one game: as whom it is there, and what it may see and do."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from domain import strict_json
from domain.match.commands import Version
from domain.match.moves import SeatNumber
from domain.match.rules import Rules
from domain.match.views import View
from service.access.callers import Caller, unauthorized
from service.games.queries.events import EventView, read_events
from service.games.queries.views import no_such_version, read_view
from service.games.visibility import keeps_score, visible_seat
from service.problems import Problem
from service.web import browser
from service.web.call import Call
from service.web.page import identify, link


class Place(Struct):
    """A page's query. Unknown parameters are let be, as chat apps add their own to a link."""

    holder: Annotated[str, Meta(max_length=16)] | None = field(default=None, name="as")
    v: Version | None = None
    seat: str | None = None  # a number, or `next` for whichever seat a scorekeeper has to enter a move for
    refusals: bool = False


@dataclass
class Sitting:
    call: Call
    caller: Caller
    credential: str
    holder: str
    held: list[str]  # every holder that this browser can be here
    place: Place
    seat: int | Literal["next"] | None
    id: str
    app: str
    rules: Rules[Any]
    names: list[str]
    latest: int
    over: bool
    scorekeeper: bool

    @property
    def hides_cards(self) -> bool:
        return self.rules.hidden_cards and not self.over

    @property
    def acts_for_any_seat(self) -> bool:
        return self.scorekeeper or self.caller.role in ("admin", "app")

    @property
    def must_ask_to_keep_score(self) -> bool:
        """Keeping score shows a hand, and a referee should never see one without meaning to."""
        return self.scorekeeper and self.hides_cards and self.seat is None

    def acts_for(self, seat: int | None) -> bool:
        return seat is not None and (seat == self.caller.seat or self.acts_for_any_seat)

    def url(self, page: str = "", **changes: Any) -> str:
        return link(f"/games/{self.id}{page}", {"as": self.holder, "seat": self.seat} | changes)

    def title_of(self, holder: str) -> str:
        seat = holder.removeprefix("seat-")
        if seat.isdecimal() and int(seat) < len(self.names):
            return self.names[int(seat)]
        return {browser.KEY: "Your key", "referee": "Referee"}.get(holder, "Spectator")

    async def view(self, version: int) -> View:
        caller = self.caller
        if self.must_ask_to_keep_score:
            caller = replace(caller, role="spectator", app=self.app)
        return await read_view(
            self.call.runtime.database,
            self.call.runtime.games,
            caller,
            self.id,
            at_version=version,
            seat=self.asked_seat,
        )

    async def events(self, first: int, last: int) -> list[EventView]:
        first, last = max(first, 1), min(last, self.latest)
        page = await read_events(
            self.call.runtime.database,
            self.call.runtime.games,
            self.caller,
            self.id,
            after=first - 1,
            limit=last - first + 1,
            seat=self.asked_seat,
        )
        return page.events

    @property
    def asked_seat(self) -> int | None:
        return self.seat if isinstance(self.seat, int) else None


async def sit(call: Call) -> Sitting:
    """A link made for another holder opens as whoever this browser can be. A form counts only for its own."""
    game_id, place = call.game_id, call.query(Place)
    credentials = browser.credentials(call)
    held = sorted(
        (holder for holder in credentials if holder == browser.KEY or browser.TOKEN_HOLDER.fullmatch(holder)),
        key=lambda holder: (holder == "spectator", holder == browser.KEY, holder),
    )
    exact = place.holder in held or call.scope["method"] == "POST" or browser.sent_by_script(call)
    problem = unauthorized("Open this game by its link, or sign in with a key.")
    for holder in held:
        if holder == place.holder or not exact:
            try:
                return await _sit_as(call, game_id, place, holder, credentials[holder], held)
            except Problem as refused:
                if refused.status not in (401, 403, 404):
                    raise
                problem = refused
    raise problem


async def _sit_as(call: Call, game_id: str, place: Place, holder: str, credential: str, held: list[str]) -> Sitting:
    caller = await identify(call, credential)
    # A look is logged in the referee's name, so nobody else's link may cause one.
    if holder != place.holder or not caller.is_referee or browser.came_from_elsewhere(call):
        place.seat, place.refusals = None, False
    async with call.runtime.games.fresh(caller, game_id) as game:
        match = game.match
        if place.v is not None and place.v > match.version:
            raise no_such_version(place.v, match.version)
        seat: int | Literal["next"] | None = "next" if place.seat == "next" else None
        if place.seat is not None and seat is None:
            seat = visible_seat(caller, match, strict_json.convert(place.seat, SeatNumber, strict=False, within="seat"))
        return Sitting(
            call, caller, credential, holder, held, place, seat,
            game_id, game.app, match.rules, game.names, match.version, match.over, keeps_score(caller, match),
        )  # fmt: skip
