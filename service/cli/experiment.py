from typing import Any

import click
from rich.table import Table

from domain.registry import GAMES
from service.cli.session import plain_errors
from service.cli.studies import Study, plain_table, share_option, study_options
from service.experiments import findings
from service.experiments.changes import changes
from service.experiments.compare import Comparison, compare
from service.experiments.report import render_report

PRECISION = 0.02


@click.command()
@click.argument("game", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--a", metavar="SET", help="A card set: a file, or name@version.  [default: the starter set]")
@click.option("--b", metavar="SET", help="The set to compare it with.  [default: the starter set]")
@click.option("--a-option", multiple=True, metavar="K=V", help="An option for A alone. Repeatable.")
@click.option("--b-option", multiple=True, metavar="K=V", help="An option for B alone. Repeatable.")
@share_option("--difference", default=0.02, show_default=True, help="Say how many deals would find this difference.")
@study_options(PRECISION)
def experiment(game: str, difference: float, **flags: Any) -> None:
    """Bots play two card sets, or two choices of options, on the same deals. Every difference is A − B.

    Nothing is stored, and only a stored card set needs the database.
    """
    rules = GAMES[game]
    with plain_errors():
        study = Study(flags, PRECISION)
        a, b = (study.variant(rules, flags[side], f"--{side}", flags[f"{side}_option"]) for side in "ab")
        runs = study.run(lambda executor, plan, show: compare(executor, a, b, plan, difference, show))
        setting = study.setting(a, {"A": a, "B": b})
        sentences = {run.bot: findings.comparison_findings(run, difference) for run in runs}
        changed = changes(b, a)
        study.answer(runs, setting, changed, findings.comparison_verdict, sentences, _table)
        title = f"{rules.title}: A against B"
        study.write_report(lambda: render_report(title, setting, changed, runs, sentences, difference=difference))


def _table(found: Comparison) -> Table:
    table = plain_table("", "A", "B", "A − B", "95% interval", "")
    shown = [row for row in found.rows if row.card is None or row.changed or row.significant]
    for row in shown:
        digits = findings.digits_of(row)
        table.add_row(
            findings.label(row),
            findings.level(row, row.a),
            findings.level(row, row.b),
            findings.signed(row.difference, digits),
            findings.interval(row.low, row.high, digits),
            "*" * row.significant,
        )
    table.caption, table.caption_justify = "* marks what is significant.", "left"
    if hidden := len(found.rows) - len(shown):
        table.caption += f" {hidden} unchanged cards show no clear difference; see --report."
    return table
