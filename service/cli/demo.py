import asyncio
from typing import Any

import click

from domain.registry import GAMES
from projections import sql
from projections.connecting import connect
from service.access.keys import demo_key, ensure_admin_key
from service.app.runtime import Runtime
from service.cli.demo_club import load_club
from service.cli.playing import default_players
from service.cli.serve import address, listening, run_server, serve_options
from service.cli.session import confirm_writes, database
from service.cli.simulate import run_simulations
from service.games.commands.simulation import Simulation
from service.settings import Settings
from service.web.links import sign_in_url

TAG = "demo"
FEW = 24
# Enough single rounds for the first page's two statistics to find something. They are quick to play.
SINGLE_ROUNDS = {"immunity": 240, "domination": 360}


@click.command()
@serve_options
@click.option(
    "--games",
    type=click.IntRange(1),
    help=f"Simulated games of each kind.  [default: {FEW}, or hundreds of single rounds]",
)
def demo(games: int | None, **flags: Any) -> None:
    """Serve, with a game to play, a made-up dispute and season, and simulated games of every kind."""
    with database(schema="upgrade", **flags) as settings, listening(settings) as listener:
        if plan := _missing_games(settings, games):
            run_simulations(settings, plan)
        key = settings.admin_key or demo_key(settings.database_url, settings.data_path / "demo.key")
        ensure_admin_key(settings.database_url, key)
        asyncio.run(_load_club(settings, key))
        confirm_writes(settings)
        click.echo(f"Admin key: {key}")
        click.echo(f"Open the console, signed in: {sign_in_url(address(listener), key)}")
        run_server(settings, listener)


async def _load_club(settings: Settings, key: str) -> None:
    runtime = Runtime(settings)
    async with runtime.running():
        await load_club(runtime, key)


def _missing_games(settings: Settings, games: int | None) -> list[tuple[Simulation, int]]:
    with connect(settings.database_url) as connection:
        counted = sql.read("games/count_tagged")
        loaded: dict[str, int] = dict(connection.execute(counted, {"tag": TAG}).fetchall())
    plan = []
    for game in GAMES:
        short = not games and game in SINGLE_ROUNDS
        wanted = SINGLE_ROUNDS[game] if short else games or FEW
        bots, options = (["greedy"], {"rounds": 1}) if short else (_bots(game), {})
        if loaded.get(game, 0) < wanted:
            tables = _tables(game, wanted).items()
            plan += [(Simulation(game, seats, bots, 1, options, [TAG]), share) for seats, share in tables]
    return plan


def _tables(game: str, games: int) -> dict[int, int]:
    """How many games to play at each size of table: a third have one more seat, if the game allows it."""
    seats = default_players(GAMES[game])
    return {seats: games - games // 3, seats + 1: games // 3} if seats < GAMES[game].max_seats else {seats: games}


def _bots(game: str) -> list[str]:
    """A mix gives the charts something to show, but one random bot would lose a team nearly every game."""
    return ["greedy"] if GAMES[game].cooperative else ["greedy", "greedy", "random"]
