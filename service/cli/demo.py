from typing import Any

import click

from domain.registry import GAMES
from projections import sql
from projections.connecting import connect
from service.access.keys import ensure_admin_key, new_demo_key
from service.cli.playing import default_players
from service.cli.serve import address, listening, run_server, serve_options
from service.cli.session import confirm_writes, database
from service.cli.simulate import run_simulations
from service.games.commands.simulation import Simulation
from service.settings import Settings
from service.web.links import sign_in_url

TAG = "demo"


@click.command()
@serve_options
@click.option("--games", type=click.IntRange(1), default=60, show_default=True, help="Simulated games of each kind.")
def demo(games: int, **flags: Any) -> None:
    """Serve, with simulated games of every kind loaded."""
    with database(schema="upgrade", **flags) as settings, listening(settings) as listener:
        if plan := _missing_games(settings, games):
            run_simulations(settings, plan)
        key = settings.admin_key or new_demo_key(settings.database_url)
        ensure_admin_key(settings.database_url, key)
        confirm_writes(settings)
        click.echo(f"Admin key: {key}")
        click.echo(f"Open the console, signed in: {sign_in_url(address(listener), key)}")
        run_server(settings, listener)


def _missing_games(settings: Settings, games: int) -> list[tuple[Simulation, int]]:
    with connect(settings.database_url) as connection:
        counted = sql.read("games/count_tagged")
        loaded: dict[str, int] = dict(connection.execute(counted, (TAG,)).fetchall())
    return [
        (Simulation(game, seats, _bots(game), 1, tags=[TAG]), share)
        for game in GAMES
        if loaded.get(game, 0) < games
        for seats, share in _tables(game, games).items()
    ]


def _tables(game: str, games: int) -> dict[int, int]:
    """How many games to play at each size of table: a third have one more seat, if the game allows it."""
    seats = default_players(GAMES[game])
    return {seats: games - games // 3, seats + 1: games // 3} if seats < GAMES[game].max_seats else {seats: games}


def _bots(game: str) -> list[str]:
    """A mix gives the charts something to show, but one random bot would lose a team nearly every game."""
    return ["greedy"] if GAMES[game].cooperative else ["greedy", "greedy", "random"]
