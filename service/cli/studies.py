"""What `experiment`, `worth` and `tune` share: their flags, finding card sets, the progress bar and the answer."""

import os
import secrets
import shlex
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec
from rich.console import Console
from rich.table import Table

from domain.cardsets.base import CardSet
from domain.match.bots import BOTS
from domain.match.rules import Rules
from projections.shipped_sets import shipped_sets, starter_set
from service.cardsets.read import MAX_FILE_BYTES, Naming, read_with_notes
from service.cardsets.store import CardSets
from service.cardsets.visibility import EVERY_SET
from service.cli.playing import cores_option, default_players, progress_bars, read_bots
from service.cli.session import F, chosen_cluster, cluster_option, database, database_options
from service.experiments import findings
from service.experiments.compare import Comparison
from service.experiments.deals import Variant, new_variant
from service.experiments.plan import OnProgress, Plan
from service.experiments.tune import Tuning
from service.experiments.worth import Ranking
from service.own_bots import sending_files
from service.problems import EXPLAINED
from service.sheets.heading import read_option
from service.store.database import Database, run_with_database
from service.workers.executors import open_executor

Run = TypeVar("Run", Comparison, Ranking)
AnyRun = TypeVar("AnyRun", Comparison, Ranking, Tuning)


def _finite(_context: click.Context, _parameter: click.Parameter, value: float | None) -> float | None:
    if value != value:
        raise click.BadParameter("it must be a number.")
    return value


def share_option(name: str, **settings: Any) -> Callable[[F], F]:
    return click.option(name, type=click.FloatRange(0.001, 0.5), callback=_finite, **settings)


def study_options(precision: float, *, several_bots: bool = True) -> Callable[[F], F]:
    bots = f"{', '.join(BOTS)} or module:function." + " Name several to see whether they agree." * several_bots
    options: list[Callable[[Any], Any]] = [
        click.option("--option", "options", multiple=True, metavar="K=V", help="An option of the game. Repeatable."),
        click.option("--players", type=click.IntRange(1, 100), help="Seats at each table.  [default: 3]"),
        click.option("--bot", "bots", multiple=True, default=["greedy"], show_default=True, help=bots),
        click.option("--seed", type=int, help="The same seed and flags give the same answer."),
        click.option("--games", type=click.IntRange(1, 10_000_000), help="Play this many deals."),
        share_option("--precision", help=f"Or play until the intervals are ± this.  [default: {precision}]"),
        click.option("--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True),
        click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Write an HTML report here."),
        cores_option,
        cluster_option,
        database_options,
    ]

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def check_writable(file: Path | None, flag: str) -> None:
    if file and not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise click.BadParameter(f"{file.parent} is no folder that can be written.", param_hint=flag)


class Study:
    """The flags of `study_options`, checked before any game is played."""

    def __init__(self, flags: dict[str, Any], default_precision: float) -> None:
        if flags["games"] and flags["precision"]:
            raise click.UsageError("Give --games or --precision, not both.")
        self.report: Path | None = flags["report"]
        check_writable(self.report, "--report")
        self.seed: int = secrets.randbelow(10**9) if flags["seed"] is None else flags["seed"]
        precision = flags["precision"] or default_precision
        self.plans = [
            Plan(bot, self.seed, flags["games"], precision) for bot in dict.fromkeys(read_bots(flags["bots"]))
        ]
        self._flags = flags
        self._cluster = chosen_cluster(flags["cluster"], "--cores", flags["cores"])
        self._files: dict[CardSet, str] = {}

    def variant(self, game: type[Rules[Any]], reference: str | None, flag: str, options: Sequence[str] = ()) -> Variant:
        """`options` are this variant's own, beside those of `--option`."""
        seats, card_set = self._flags["players"] or default_players(game), self._card_set(game, reference, flag)
        return new_variant(game, seats, card_set, dict(map(read_option, [*self._flags["options"], *options])))

    def _card_set(self, game: type[Rules[Any]], reference: str | None, flag: str) -> CardSet | None:
        """A file, a set that comes with tablelog, or a stored one. Only the last needs the database."""
        if reference is None:
            return starter_set(game)
        if game.card_set_type is None:
            raise click.BadParameter(f"{game.title} takes no card set.", param_hint=flag)
        if os.path.exists(reference):
            card_set = _read_file(game, Path(reference), flag)
            self._files[card_set] = Path(reference).name
            return card_set
        for each in shipped_sets(game):
            if reference.lower() in (each.name, f"{each.name}@{each.version}"):
                return each
        if not reference or set(reference) & set("./\\"):
            raise click.BadParameter(f"there is no file {reference!r}.", param_hint=flag)
        with database(database_url=self._flags["database_url"], data_dir=self._flags["data_dir"]) as settings:
            return run_with_database(settings.database_url, lambda store: _stored(store, game, reference.lower()))

    def run(self, play: Callable[[Executor, Plan, OnProgress], AnyRun]) -> list[AnyRun]:
        wrapper = sending_files(plan.bot for plan in self.plans)
        with open_executor(self._flags["cores"], self._cluster, wrapper) as executor, progress_bars() as progress:

            def show(bar: Any, played: int, total: int) -> None:
                progress.update(bar, completed=played, total=total)

            runs = []
            for plan in self.plans:
                bar = progress.add_task(f"Deals by {plan.bot}", total=len(plan.first_round()))
                runs.append(play(executor, plan, partial(show, bar)))
                show(bar, runs[-1].games, runs[-1].games)
            return runs

    def setting(self, variant: Variant, sides: Mapping[str, Variant]) -> dict[str, str]:
        described = {name: _describe(side, self._files) for name, side in sides.items()}
        return described | {"Seats": str(variant.setup.seats), "Seed": str(self.seed)}

    def answer(
        self,
        runs: list[Run],
        setting: Mapping[str, str],
        changes: Sequence[str],
        verdict: Callable[[Run], str],
        sentences: Mapping[str, Sequence[str]],
        table: Callable[[Run], Table],
    ) -> None:
        """In JSON the first bot's answer is at the top, and every bot's is in `by_bot`."""
        conclusions = findings.conclusions(runs)
        if self._flags["form"] == "json":
            whole = msgspec.to_builtins(runs[0]) | {"seed": self.seed, "findings": sentences[runs[0].bot]}
            whole |= {"changes": changes, "verdict": verdict(runs[0])}
            several = {"by_bot": runs, "conclusions": conclusions} if len(runs) > 1 else {}
            click.echo(msgspec.json.encode(whole | several))
            return
        console = plain_console()
        for change in changes:
            console.print(f"Change: {change}", soft_wrap=True)
        for run in runs:
            console.print(f"Verdict{f' by {run.bot}' * (len(runs) > 1)}: {verdict(run)}", soft_wrap=True)
        for run in runs:
            console.print(f"\n{run.games:,} simulated deals, played by {run.bot}.\n")
            console.print(table(run))
            console.print("", *sentences[run.bot], sep="\n", soft_wrap=True)
        if len(runs) > 1:
            console.print("", *findings.agreement_findings(conclusions), sep="\n", soft_wrap=True)
        console.print("", *(f"{name}: {value}" for name, value in setting.items()), sep="\n", soft_wrap=True)

    def write_report(self, html: Callable[[], str]) -> None:
        if self.report:
            self.report.write_text(html(), encoding="utf-8")
            click.echo(f"The report is in {shlex.quote(str(self.report))}.", err=True)


def plain_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 120
    return console


def plain_table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left", no_wrap=bool(place))
    return table


def _describe(variant: Variant, files: Mapping[CardSet, str]) -> str:
    parts = []
    if cards := variant.card_set:
        parts.append(f"{files.get(cards) or f'{cards.name}@{cards.version}'} ({cards.pin().hash[:8]})")
    for name, value in variant.setup.options.items():
        if value is not None and value != variant.default_options().get(name):
            parts.append(f"{name}={value if isinstance(value, str) else msgspec.json.encode(value).decode()}")
    return ", ".join(parts) or "the usual options"


def _read_file(game: type[Rules[Any]], path: Path, flag: str) -> CardSet:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    try:
        card_set, notes = read_with_notes(data, Naming(), fallback=Naming(game.name, "unnamed", 1))
    except EXPLAINED as error:
        raise click.ClickException(f"{flag} {path}: {error.detail}") from None
    for note in notes:
        click.echo(f"{path}: {note}", err=True)
    return card_set


async def _stored(store: Database, game: type[Rules[Any]], reference: str) -> CardSet | None:
    await store.open()
    return await CardSets(store).for_game(game, reference, EVERY_SET)
