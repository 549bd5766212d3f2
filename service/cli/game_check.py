"""`tablelog games check`."""

from textwrap import indent

import click

from domain.opening import game_named
from domain.refusal import Refusal
from domain.registry import versions_of
from projections.shipped_sets import starter_set
from tablelog.checks.suite import CHECKS, Outcome, run_checks


@click.command()
@click.argument("name")
@click.option("--only", multiple=True, type=click.Choice(list(CHECKS)), metavar="CHECK", help="Run this check alone.")
@click.option("--seed", default=1, type=click.IntRange(1, 10**9), show_default=True, help="Another plays other games.")
def check(name: str, only: tuple[str, ...], seed: int) -> None:
    """Run the conformance checks on each version of an installed game. Exit 1 if one fails."""
    try:
        versions = versions_of(game_named(name))
    except Refusal as refusal:
        raise click.ClickException(refusal.detail) from None
    passed = failed = 0
    for game in versions:
        click.echo(f"{game.title}, rules version {game.version}")
        reported: dict[str, str] = {}
        for outcome in run_checks(game, starter_set(game), seed, only):
            check_name, failure = outcome.check.name, outcome.failure
            click.echo(f"  {'FAILED' if failure else 'ok':6}  {check_name:20}  {_summary(outcome)}")
            if failure is None:
                passed += 1
                details = [outcome.tried.remark] if outcome.tried and outcome.tried.names else []
            else:
                failed += 1
                first = reported.setdefault(failure, check_name)
                again = f"To see it again: tablelog games check {name} --only {check_name} --seed {seed}\n"
                details = [failure, again] if first == check_name else [f"For the same cause as {first}."]
            for detail in details:
                click.echo(indent(detail, " " * 10))
    if not passed + failed:
        raise click.ClickException(f"None of those checks applies to {name}.")
    click.echo(f"{passed} passed, {failed} failed.")
    if failed:
        raise SystemExit(1)


def _summary(outcome: Outcome) -> str:
    promise = outcome.check.run.__doc__ or ""
    tried = outcome.tried
    return f"{promise} ({tried.what}: {tried.cases:,})" if tried else promise
