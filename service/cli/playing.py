"""What the commands that have bots play share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from domain.match.rules import Rules
from domain.refusal import Refusal
from service.own_bots import find_bot

cores_option = click.option("--cores", type=click.IntRange(1, 256), help="Processes that play.  [default: every core]")


def default_players(game: type[Rules[Any]]) -> int:
    return min(max(3, game.min_seats), game.max_seats)


def read_bots(texts: Iterable[str]) -> list[str]:
    try:
        return [find_bot(name) for text in texts for name in text.split(",")]
    except Refusal as refusal:
        raise click.BadParameter(refusal.detail, param_hint="--bot") from None


@contextmanager
def progress_bars() -> Iterator[Progress]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        yield progress
