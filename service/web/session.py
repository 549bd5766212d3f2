"""A browser at one game: who it is there, and what it may see and do. A handler takes it as `session: Session`."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from litestar.di import NamedDependency
from litestar.params import SkipValidation
from litestar.response import Template
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from domain import strict_json
from domain.match.commands import ProposeUndo, Version
from domain.match.moves import SeatNumber
from domain.match.results import is_result_only
from domain.match.rules import Rules
from domain.match.viewer import PUBLIC, Viewer
from domain.match.views import View
from domain.match.views import view as view_of
from service.access.authenticator import Authenticator
from service.access.callers import Caller, unauthorized
from service.games.cache.games import GameCache
from service.games.cache.history import History
from service.games.game import Game
from service.games.queries.events import EventView, read_events
from service.games.queries.views import no_such_version, read_view
from service.games.visibility import keeps_score, visible_seat
from service.http.requests import GameId, StrictRequest
from service.problems import Problem
from service.store.database import Database
from service.web import browser
from service.web.card_links import card_linker
from service.web.choices import cards_of, prompt
from service.web.comparison import Preview, compare_undo
from service.web.news import LOOK_BACK, news, since_own_move
from service.web.own_players import own_seats
from service.web.requests import read_page_query
from service.web.responses import link, render

ShownSeat = int | Literal["next"] | None  # `next` is whichever seat a scorekeeper has to enter a move for


class GameQuery(Struct):
    holder: Annotated[str, Meta(max_length=16)] | None = field(default=None, name="as")
    v: Version | None = None
    seat: str | None = None
    refusals: bool = False


@dataclass(kw_only=True)
class GameSession:
    database: Database
    games: GameCache
    caller: Caller
    credential: str
    holder: str
    held: list[str]  # every holder whose cookie this browser has for the game
    query: GameQuery
    seat: ShownSeat
    id: str
    app: str
    rules: Rules[Any]
    names: list[str]
    latest: int
    now: View  # the latest version as anyone may see it, so showing it is no look
    over: bool
    has_table: bool  # False if only the result is known: there is then nothing to draw, chart or review
    scorekeeper: bool

    @property
    def hides_cards(self) -> bool:
        return self.rules.hidden_cards and not self.over

    @property
    def reviewable(self) -> bool:
        return self.over and self.has_table

    @property
    def acts_for_any_seat(self) -> bool:
        return self.scorekeeper or self.caller.role in ("admin", "app")

    @property
    def must_ask_to_keep_score(self) -> bool:
        """Keeping score shows a hand, and a referee should never see one without meaning to."""
        return self.scorekeeper and self.hides_cards and self.seat is None

    @property
    def asked_seat(self) -> int | None:
        return self.seat if isinstance(self.seat, int) else None

    def acts_for(self, seat: int | None) -> bool:
        return seat is not None and (seat == self.caller.seat or self.acts_for_any_seat)

    def url(self, page: str = "", **changes: Any) -> str:
        return link(f"/games/{self.id}{page}", {"as": self.holder, "seat": self.seat} | changes)

    def title_of(self, holder: str) -> str:
        seat = holder.removeprefix("seat-")
        if seat.isdecimal() and int(seat) < len(self.names):
            return self.names[int(seat)]
        return {browser.KEY: "Your key", "referee": "Referee"}.get(holder, "Spectator")

    def title_of_actor(self, actor: str) -> str:
        role = actor.partition(":")[0]
        if role == "seat":
            return self.title_of(actor.replace(":", "-"))
        return {"bot": "a bot", "spectator": "a spectator", "referee": "the referee"}.get(role, "an app")

    async def view(self, version: int) -> View:
        caller = self.caller
        if self.must_ask_to_keep_score:
            caller = replace(caller, role="spectator", app=self.app)
        return await read_view(self.database, self.games, caller, self.id, at_version=version, seat=self.asked_seat)

    async def events(self, first: int, last: int) -> list[EventView]:
        """These versions, as this caller may see them."""
        first, last = max(first, 1), min(last, self.latest)
        after, limit = first - 1, last - first + 1
        page = await read_events(
            self.database, self.games, self.caller, self.id, after=after, limit=limit, seat=self.asked_seat
        )
        return page.events

    def history(self, version: int | None = None) -> History:
        """For `games.histories.run`. The task gets every event with its hidden cards, and must return none."""
        return History(self.id, self.app, self.rules, self.latest if version is None else version)

    async def render(self, template: str, view: View, **context: Any) -> Template:
        """A page that extends `game.html`, where the session is `s`.

        The page reloads itself as the game goes on. `pinned_version` and `own_query` add to the address that it uses.
        """
        recent = await self.events(self.latest - LOOK_BACK, self.latest) if view.version == self.latest else []
        shared: dict[str, Any] = {
            "pinned_version": self.query.v,
            "own_query": {},
            "recent": since_own_move(recent, self.caller),
            "awaited": prompt(self.rules, self.now),
            "undo_previews": await self._undo_previews(),
            "with_cards": card_linker(self.id, cards_of(self.rules), self.names),
        }
        shared |= {"names": self.names, "cards": cards_of(self.rules), "news": news(recent, self.caller, view)}
        return render(template, s=self, view=view, **shared | context)

    async def _undo_previews(self) -> dict[int, Preview]:
        """By proposal, as the caller's own seat may see them."""
        viewer = Viewer(self.caller.seat, self.over)
        return {
            each.id: await self.games.histories.run(
                self.history(), compare_undo, each.motion.to_version, viewer, self.names
            )
            for each in self.now.proposals
            if isinstance(each.motion, ProposeUndo)
        }


Session = NamedDependency[SkipValidation[GameSession]]


def session_of(request: browser.Connection) -> GameSession | None:
    """For the exception handler, which gets no dependencies."""
    session: GameSession | None = request.state.get("game_session")
    return session


async def provide_session(
    request: StrictRequest,
    game_id: GameId,
    authenticator: NamedDependency[Authenticator],
    database: NamedDependency[Database],
    games: NamedDependency[GameCache],
) -> GameSession:
    """A page asked for as a holder that this browser is not opens as one that it is. A form never falls back so."""
    query, credentials = read_page_query(request, GameQuery), browser.credentials(request)
    credentials = await own_seats(request, authenticator, game_id) | credentials
    held = sorted(
        (holder for holder in credentials if holder == browser.KEY or browser.TOKEN_HOLDER.fullmatch(holder)),
        key=lambda holder: (holder in ("spectator", "shared"), holder == browser.KEY, holder == "referee", holder),
    )
    exact = query.holder in held or request.method == "POST" or browser.sent_by_script(request)
    problem = unauthorized("Open this game by its link, or sign in with a key.")
    for holder in [each for each in held if each == query.holder or not exact]:
        try:
            caller = await authenticator.identify(credentials[holder], game_id)
            # A look is logged in the referee's name, so nobody else's link may cause one.
            if holder != query.holder or not caller.is_referee or browser.came_from_elsewhere(request):
                query.seat, query.refusals = None, False
            async with games.fresh(caller, game_id) as game:
                match = game.match
                if query.v is not None and query.v > match.version:
                    raise no_such_version(query.v, match.version)
                session = request.state.game_session = GameSession(
                    database=database,
                    games=games,
                    caller=caller,
                    credential=credentials[holder],
                    holder=holder,
                    held=held,
                    query=query,
                    seat=_shown_seat(caller, game, query.seat),
                    id=game_id,
                    app=game.app,
                    rules=match.rules,
                    names=game.names,
                    latest=match.version,
                    now=view_of(match, PUBLIC, game.players, game.reasons),
                    over=match.over,
                    has_table=not is_result_only(match.state),
                    scorekeeper=keeps_score(caller, match),
                )
                return session
        except Problem as refused:
            if refused.status not in (401, 403, 404):
                raise
            problem = refused
    raise problem


def _shown_seat(caller: Caller, game: Game, asked: str | None) -> ShownSeat:
    if asked is None:
        return None
    if asked == "next":
        return "next"
    return visible_seat(caller, game.match, strict_json.convert(asked, SeatNumber, strict=False, within="seat"))
