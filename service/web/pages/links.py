"""A game's links, for the key that started it. They are derived from that key, so they can be shown again."""

from litestar import Router, get
from litestar.di import NamedDependency
from litestar.response import Template

from service.access.callers import digest_of
from service.games.cache.games import GameCache
from service.games.commands.creation import first_tokens
from service.http.requests import GameId, StrictRequest
from service.invitations.invitations import Invitations
from service.invitations.stored import host_tokens
from service.web import browser
from service.web.guards import signed_in
from service.web.links import access_link
from service.web.responses import render


@get("/links")
async def links_page(
    request: StrictRequest,
    game_id: GameId,
    games: NamedDependency[GameCache],
    invitations: NamedDependency[Invitations],
) -> Template:
    """Those who were invited have seats of their own, which the host never sees."""
    invited = await invitations.where(game=game_id)
    caller, address = request.user, browser.own_address(request)
    async with games.fresh(caller, game_id) as game:
        rules = game.match.rules
        people = [
            seat for seat, each in enumerate(game.players) if not (each.bot or invited or caller.role == "referee")
        ]
        holders = [*(f"seat:{seat}" for seat in people), "referee", "spectator"]
        tokens = host_tokens(caller, invited[0].id) if invited else first_tokens(caller, game)
        working = [holder for holder in holders if game.tokens.get(holder) == digest_of(tokens[holder])]
        links = [access_link(address, holder, tokens[holder], game.names) for holder in working]
    opener = "seat-" if rules.setup.dealing == "server" else "referee"
    first = next(
        (each for each in links if each.holder.startswith(opener) or (each.holder == "referee" and not invited)), None
    )
    return render(
        "links.html",
        title=f"{rules.title} is ready",
        links=links,
        first=first,
        game_id=game_id,
        invited=bool(invited),
        missing=len(holders) - len(working),
    )


ROUTER = Router("/games/{id:str}", route_handlers=[links_page], guards=[signed_in])
