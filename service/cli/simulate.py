import asyncio
import secrets
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from domain import strict_json
from domain.match.bots import BOTS
from domain.record.format import Tags
from domain.registry import GAMES
from service.app.runtime import Runtime
from service.cli.session import database, database_options
from service.games.commands.simulation import Simulation
from service.games.commands.simulation import simulate as simulate_games
from service.settings import Settings
from service.sheets.heading import read_option


def default_players(game: str) -> int:
    return min(max(3, GAMES[game].min_seats), GAMES[game].max_seats)


@click.command()
@click.argument("game", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--games", type=click.IntRange(1), required=True, help="How many games to play.")
@click.option("--players", type=click.IntRange(1, 100), help="Seats at each table.  [default: 3]")
@click.option("--bot", default="greedy", show_default=True, help="random, greedy, or a mix such as greedy,random.")
@click.option("--seed", type=int, help="The same seed and flags give the same games, stored once.")
@click.option("--card-set", help="name@version  [default: the starter set]")
@click.option("--option", "options", multiple=True, metavar="K=V", help="One of the game's options. Repeatable.")
@click.option("--tag", "tags", multiple=True, help="Repeatable.")
@database_options
def simulate(
    game: str,
    games: int,
    players: int | None,
    bot: str,
    seed: int | None,
    card_set: str | None,
    options: tuple[str, ...],
    tags: tuple[str, ...],
    **flags: Any,
) -> None:
    """Bots play whole games into the log, with or without a running server."""
    bots = [name.strip().lower() for name in bot.split(",")]
    if not set(bots) <= set(BOTS):
        raise click.BadParameter(f"choose from {', '.join(BOTS)}.", param_hint="--bot")
    seed = secrets.randbelow(10**9) if seed is None else seed
    with database(**flags) as settings:
        chosen = dict(map(read_option, options))
        checked_tags = strict_json.convert(list(tags), Tags, within="--tag")
        simulation = Simulation(game, players or default_players(game), bots, seed, chosen, checked_tags, card_set)
        added = run_simulations(settings, [(simulation, games)])
    already = f" {games - added} were already in the log." if added < games else ""
    click.echo(f"Simulated {games} games of {GAMES[game].title} with seed {seed}.{already}")


def run_simulations(settings: Settings, plan: list[tuple[Simulation, int]]) -> int:
    async def play() -> int:
        runtime = Runtime(settings)
        added = 0
        async with runtime.running():
            for simulation, games in plan:
                added += await simulate_games(
                    runtime.card_sets, runtime.appender, simulation, games, lambda: progress.advance(bar)
                )
        return added

    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as progress:
        bar = progress.add_task("Simulating", total=sum(games for _, games in plan))
        return asyncio.run(play())
