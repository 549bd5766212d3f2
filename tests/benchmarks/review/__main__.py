"""Measure the review: `python -m tests.benchmarks.review --help`. docs/measurements.md has the figures."""

from importlib import import_module

import click

from tests.benchmarks.review.strength import MATCHES


@click.command()
@click.argument("job", type=click.Choice(["strength", "verdicts", "blunders", "skill", "cost"]))
@click.argument("games", nargs=-1, type=click.Choice(list(MATCHES)))
@click.option("--seed", default=1, show_default=True)
@click.option("--share", default=1.0, show_default=True, help="Play this share of the usual number of games.")
def main(job, games, seed, share):
    """The accuracy of the chances is measured by `tablelog games fit`."""
    for name in games or MATCHES:
        getattr(import_module(f"tests.benchmarks.review.{job}"), job)(name, seed, share)


main()
