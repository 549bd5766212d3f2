import asyncio
import secrets
from typing import Any

import click

from domain import strict_json
from domain.match.bots import BOTS
from domain.record.format import Tags
from domain.registry import GAMES
from service.app.runtime import Runtime
from service.cli.playing import cores_option, default_players, progress_bars, read_bots
from service.cli.session import chosen_cluster, cluster_option, database, database_options
from service.games.commands.simulation import Simulated, Simulation
from service.games.commands.simulation import simulate as simulate_games
from service.own_bots import are_quick, sending_files
from service.settings import Settings
from service.sheets.heading import read_option
from service.workers.executors import open_executor

FEW_GAMES = 100  # played sooner than other processes would start


@click.command()
@click.argument("game", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--games", type=click.IntRange(1), required=True, help="How many games to play.")
@click.option("--players", type=click.IntRange(1, 100), help="Seats at each table.  [default: 3]")
@click.option(
    "--bot",
    default="greedy",
    show_default=True,
    help=f"{', '.join(BOTS)}, module:function, or a mix such as greedy,random.",
)
@click.option("--seed", type=int, help="The same seed and flags give the same games, stored once.")
@click.option("--card-set", help="name@version  [default: the starter set]")
@click.option("--option", "options", multiple=True, metavar="K=V", help="One of the game's options. Repeatable.")
@click.option("--tag", "tags", multiple=True, help="Repeatable.")
@cores_option
@cluster_option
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
    cores: int | None,
    cluster: str | None,
    **flags: Any,
) -> None:
    """Bots play whole games into the log, with or without a running server."""
    bots = read_bots([bot])
    seed = secrets.randbelow(10**9) if seed is None else seed
    with database(writes=True, cluster=chosen_cluster(cluster, "--cores", cores), **flags) as settings:
        chosen = dict(map(read_option, options))
        checked_tags = strict_json.convert(list(tags), Tags, within="--tag")
        seats = players or default_players(GAMES[game])
        simulation = Simulation(game, seats, bots, seed, chosen, checked_tags, card_set)
        [done] = run_simulations(settings, [(simulation, games)], cores)
    sentences = [f"Simulated {games} games of {GAMES[game].title} with seed {seed}."]
    if done.added < games:
        sentences.append(f"{games - done.added} were already in the log.")
    if done.abandoned:
        sentences.append(
            f"{games - done.abandoned} finished, and {done.abandoned} hit the turn cap and were abandoned: "
            "those count in no statistic but `endings`."
        )
    click.echo(" ".join(sentences))


def run_simulations(
    settings: Settings, plan: list[tuple[Simulation, int]], cores: int | None = None
) -> list[Simulated]:
    async def play() -> list[Simulated]:
        runtime = Runtime(settings)
        async with runtime.running():
            return [
                await simulate_games(
                    executor, runtime.card_sets, runtime.appender, simulation, games, lambda: progress.advance(bar)
                )
                for simulation, games in plan
            ]

    total = sum(games for _, games in plan)
    if cores is None and total < FEW_GAMES and all(are_quick(simulation.bots) for simulation, _ in plan):
        cores = 1
    wrapper = sending_files(bot for simulation, _ in plan for bot in simulation.bots)
    with open_executor(cores, settings.cluster, wrapper) as executor, progress_bars() as progress:
        bar = progress.add_task("Simulating", total=total)
        return asyncio.run(play())
