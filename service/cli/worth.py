from typing import Any

import click
from rich.table import Table

from domain.registry import GAMES
from service.cli.playing import default_players
from service.cli.session import plain_errors
from service.cli.studies import Study, plain_table, study_options
from service.experiments import findings
from service.experiments.deals import new_variant
from service.experiments.report import render_report
from service.experiments.worth import Ranking, rank_cards
from service.sheets.heading import read_option

PRECISION = 0.05


@click.command()
@click.argument("game", type=click.Choice(list(GAMES), case_sensitive=False))
@click.option("--card-set", metavar="SET", help="A file, or name@version.  [default: the starter set]")
@click.option("--card", "cards", multiple=True, metavar="ID", help="Only this card, by id or name. Repeatable.")
@study_options(PRECISION)
def worth(game: str, card_set: str | None, cards: tuple[str, ...], **flags: Any) -> None:
    """Rank a set's cards by the wins that each adds over a blank, and against their cost.

    Nothing is stored, and only a stored card set needs the database.
    """
    rules = GAMES[game]
    with plain_errors():
        study = Study(flags, PRECISION)
        variant = new_variant(
            rules,
            flags["players"] or default_players(rules),
            study.card_set(rules, card_set, "--card-set"),
            dict(map(read_option, flags["options"])),
        )
        runs = study.run(lambda executor, plan, show: rank_cards(executor, variant, cards, plan, show))
        setting = study.setting(variant, {"Cards": variant})
        sentences = {run.bot: findings.ranking_findings(run) for run in runs}
        study.answer(runs, setting, sentences, _table)
        title = f"{rules.title}: what each card is worth"
        study.write_report(lambda: render_report(title, setting, runs, sentences, cost_unit=rules.cost_unit))


def _table(found: Ranking) -> Table:
    table = plain_table("Card", "Worth", "95% interval", "", "Pairs", "Cost", "Over cost")
    notes = list(dict.fromkeys(row.note for row in found.rows if row.note))
    for row in found.rows:
        table.add_row(
            f"{row.name} [{notes.index(row.note) + 1}]" if row.note else row.name,
            findings.signed(row.worth),
            findings.interval(row.low, row.high),
            "*" * row.significant,
            f"{row.pairs:,}",
            "–" if row.cost is None else str(row.cost),
            findings.signed(row.over_cost),
        )
    table.caption = "\n".join(f"[{number}] {note}" for number, note in enumerate(notes, 1))
    table.caption_justify = "left"
    return table
