from functools import partial
from typing import Any

import click
from msgspec.structs import replace
from rich.table import Table

from domain.registry import GAMES
from projections.shipped_sets import starter_set
from service.cli.session import plain_errors
from service.cli.studies import Study, plain_table, study_options
from service.experiments import findings
from service.experiments.changes import changes
from service.experiments.report import render_report
from service.experiments.worth import Ranking, rank_cards

PRECISION = 0.05


@click.command()
@click.argument("game", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--card-set", metavar="SET", help="A file, or name@version.  [default: the starter set]")
@click.option("--card", "cards", multiple=True, metavar="ID", help="Only this card, by id or name. Repeatable.")
@click.option("--all", "every_card", is_flag=True, help="List every card in the table, not only the ends.")
@study_options(PRECISION)
def worth(game: str, card_set: str | None, cards: tuple[str, ...], every_card: bool, **flags: Any) -> None:
    """Rank a set's cards by the wins that each adds over a blank, and against their cost.

    Nothing is stored, and only a stored card set needs the database.
    """
    rules = GAMES[game]
    with plain_errors():
        study = Study(flags, PRECISION)
        variant = study.variant(rules, card_set, "--card-set")
        runs = study.run(lambda executor, plan, show: rank_cards(executor, variant, cards, plan, show))
        setting = study.setting(variant, {"Cards": variant})
        sentences = {run.bot: findings.ranking_findings(run) for run in runs}
        changed = changes(replace(variant, card_set=starter_set(rules)), variant)
        table = partial(_table, every_card=every_card or bool(cards))
        study.answer(runs, setting, changed, findings.ranking_verdict, sentences, table)
        title = f"{rules.title}: what each card is worth"
        study.write_report(lambda: render_report(title, setting, changed, runs, sentences, cost_unit=rules.cost_unit))


def _table(found: Ranking, *, every_card: bool) -> Table:
    shrunk = found.typical_worth is not None
    table = plain_table(
        "Card", "Worth", "95% interval", "", *["As measured"] * shrunk, "Pairs", "Cost", "Measured over cost"
    )
    shown = found.ranked() if every_card else findings.leading_cards(found)
    notes = list(dict.fromkeys(row.note for row in shown if row.note))
    for row in shown:
        worth, low, high = findings.best_estimate(row)
        table.add_row(
            f"{row.name} [{notes.index(row.note) + 1}]" if row.note else row.name,
            findings.signed(worth),
            findings.interval(low, high),
            "*" * (row.stands_out if shrunk else row.significant),
            *[findings.signed(row.worth)] * shrunk,
            f"{row.pairs:,}",
            "–" if row.cost is None else str(row.cost),
            findings.signed(row.over_cost),
        )
    lines = [f"* marks what stands out from {'the typical card' if shrunk else 'a blank'}."]
    if hidden := len(found.rows) - len(shown):
        lines.append(f"{hidden} more cards do not stand out; see --all or --report.")
    table.caption = "\n".join([*lines, *(f"[{number}] {note}" for number, note in enumerate(notes, 1))])
    table.caption_justify = "left"
    return table
