from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import click
import msgspec
from rich.table import Table

from domain.refusal import Refusal
from domain.registry import GAMES
from service.cardsets.write import MEDIA_TYPES, Format, write_card_set
from service.cli.session import plain_errors
from service.cli.studies import Study, check_writable, plain_console, plain_table, study_options
from service.experiments import findings
from service.experiments import tune as tuning
from service.experiments.changes import changes
from service.experiments.report import render_tuning
from service.experiments.tune import TunedRow, Tuning

PRECISION = 0.03


@click.command()
@click.argument("game", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--card-set", metavar="SET", help="A file, or name@version.  [default: the starter set]")
@click.option(
    "--vary", multiple=True, required=True, metavar="CARD.FIELD=VALUES", help="As gas-mask.armour=1..5. Repeatable."
)
@click.option("--target", required=True, metavar="K=V", help="worth, first_mover_wins or team_wins, as worth=0.04.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the new set here: .toml, .json, .csv or .xlsx.",
)
@study_options(PRECISION, several_bots=False)
def tune(game: str, card_set: str | None, vary: tuple[str, ...], target: str, out: Path | None, **flags: Any) -> None:
    """Try values of cards' numbers, choose those nearest to a target, and confirm the choice on fresh deals.

    Nothing is stored, and only a stored card set needs the database.
    """
    rules = GAMES[game]
    if rules.card_set_type is None:
        raise click.UsageError(f"{rules.title} has no card set, so it has no numbers to tune.")
    check_writable(out, "--out")
    form = (out and out.suffix.lower().removeprefix(".")) or "toml"
    if form not in MEDIA_TYPES:
        raise click.BadParameter("its name must end in .toml, .json, .csv or .xlsx.", param_hint="--out")
    with plain_errors():
        study = Study(flags, PRECISION)
        if len(study.plans) > 1:
            raise click.BadParameter("it takes one bot. Check the new set with another by `worth`.", param_hint="--bot")
        variant = study.variant(rules, card_set, "--card-set")
        with _blaming("--target"):
            aim = tuning.read_target(variant, target)
        with _blaming("--vary"):
            varied = [tuning.read_varied(variant, text) for text in vary]
            tried = tuning.candidates(variant, varied)
        [found] = study.run(lambda executor, plan, show: tuning.tune(executor, tried, varied, aim, plan, show))
        tuned = next(each.variant for each in tried if each.values == found.chosen.values)
        changed, setting = changes(variant, tuned), study.setting(variant, {"Cards": variant})
        sentences = findings.tuning_findings(found, changed=bool(changed))
        if out:
            out.write_bytes(write_card_set(tuning.next_version(tuned), cast(Format, form)))
            click.echo(f"The new set is in {out}. Its cards' texts are unchanged: check that they fit.", err=True)
        if flags["form"] == "json":
            click.echo(_json(found, {"seed": study.seed, "changes": changed, "findings": sentences}))
        else:
            console = plain_console()
            console.print(*(f"Change: {each}" for each in changed), *sentences, "", sep="\n", soft_wrap=True)
            console.print(_table(found))
            console.print("", *(f"{name}: {value}" for name, value in setting.items()), sep="\n", soft_wrap=True)
        study.write_report(lambda: render_tuning(f"{rules.title}: tuning", setting, changed, found, sentences))


@contextmanager
def _blaming(flag: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise click.BadParameter(refusal.detail, param_hint=flag) from None


def _json(found: Tuning, beside: dict[str, object]) -> bytes:
    """A row's value goes by the name of its measure."""

    def named(row: TunedRow) -> dict[str, Any]:
        fields = msgspec.to_builtins(row)
        return {found.target.measure if name == "value" else name: value for name, value in fields.items()}

    rows = {"rows": list(map(named, found.rows)), "chosen": named(found.chosen)}
    return msgspec.json.encode(msgspec.to_builtins(found) | rows | beside)


def _table(found: Tuning) -> Table:
    table = plain_table("Values", findings.TARGETS[found.target.measure], "95% interval", "Deals", "")
    for row in found.rows:
        value, interval = findings.tuned_level(found, row)
        mark = "chosen" if row.values == found.chosen.values else ""
        table.add_row(tuning.in_words(row.values), value, interval, f"{row.games:,}", mark)
    return table
