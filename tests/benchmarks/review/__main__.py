"""Fit and measure the review: `python -m tests.benchmarks.review --help`. docs/reference/review.md has the figures."""

from importlib import import_module
from pathlib import Path

import click

from tests.benchmarks.review.games import PLANS


@click.command()
@click.argument("job", type=click.Choice(["fit", "strength", "blunders", "cost"]))
@click.argument("games", nargs=-1, type=click.Choice(list(PLANS)))
@click.option("--seed", default=1, show_default=True)
@click.option("--share", default=1.0, show_default=True, help="Play this share of the usual number of games.")
@click.option("--keep", type=click.Path(file_okay=False, exists=True, path_type=Path), help="Keep `fit`'s games here.")
def main(job, games, seed, share, keep):
    """`fit` writes each game's weights.py and scores it. The other jobs only measure."""
    for name in games or PLANS:
        getattr(import_module(f"tests.benchmarks.review.{job}"), job)(name, seed, share, keep)


main()
