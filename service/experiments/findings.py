"""What a study found, in sentences, and whether each of its bots found the same."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from service.experiments.compare import Comparison, DifferenceRow
from service.experiments.plan import MAX_GAMES
from service.experiments.worth import Ranking, WorthRow

Direction = Literal["higher", "lower", "unclear"]
Agreement = Literal["holds", "unconfirmed", "contradicted"]

MEASURES = {
    "first_mover_wins": "The first mover's wins",
    "team_wins": "The team's wins",
    "length": "Length in turns",
    "stalls": "Games that hit the turn cap",
}
_NAMED_AT_MOST = 5


class Conclusion(Struct):
    """A value that is significant for at least one bot."""

    measure: str
    card: str | None
    name: str
    agreement: Agreement
    by_bot: dict[str, Direction]


def label(row: DifferenceRow) -> str:
    return MEASURES.get(row.measure) or f"Impact of {row.name}"


def signed(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{round(value, digits) + 0.0:+.{digits}f}".replace("-", "−")


def interval(low: float | None, high: float | None, digits: int = 3) -> str:
    return "no interval" if low is None else f"{signed(low, digits)} to {signed(high, digits)}"


def digits_of(row: DifferenceRow) -> int:
    return 2 if row.measure == "length" else 3


def level(row: DifferenceRow, value: float | None) -> str:
    """One side's value."""
    if value is None or row.measure == "impact":
        return signed(value)
    return f"{value:.1f}" if row.measure == "length" else f"{value:.1%}"


def main_row(found: Comparison) -> DifferenceRow:
    """The row that a designer asked about: the changed card that moved most, or else the wins."""
    wins = found.rows[0]
    changed = (row for row in found.rows if row.changed and row.low is not None)
    return next(changed, wins) if wins.measure == "first_mover_wins" else wins


def comparison_findings(found: Comparison, difference: float) -> list[str]:
    """The first sentence is the answer."""
    main = main_row(found)
    if all(row.low == row.high == 0 for row in found.rows if row.difference is not None):
        return ["A and B are the same game: every difference is exactly zero.", *_stalls(found)]
    if main.low is None:
        return [f"{found.games} pairs are too few for an interval.", *_stalls(found)]
    others = [row for row in found.rows if row.significant and row is not main]
    sentences = [_difference(main), *map(_difference, others[:_NAMED_AT_MOST])]
    if len(others) > _NAMED_AT_MOST:
        sentences.append(f"{len(others) - _NAMED_AT_MOST} more rows are significant too.")
    sentences += _stalls(found)
    if not any(row.differing_pairs for row in found.rows):
        sentences.append("No pair differed in any measure. The bot may never use what you changed.")
    if main.games_needed:
        ratio = main.variance_ratio
        saved = f" Pairing cut its variance {ratio:.1f}×." if ratio and ratio >= 1.05 else ""
        what = label(main)[0].lower() + label(main)[1:]
        sentences.append(
            f"To find a difference of {difference:g} in {'' if main.card is None else 'the '}{what}, "
            f"four times in five, takes about {main.games_needed:,} pairs.{saved}"
        )
    return sentences + _unreached(found)


def _difference(row: DifferenceRow) -> str:
    digits = digits_of(row)
    verdict = f"{_direction(row.significant, row.difference)} in A" if row.significant else "no clear difference"
    return (
        f"{label(row)}: {verdict}, {level(row, row.a)} against {level(row, row.b)} in B. "
        f"A − B is {signed(row.difference, digits)} ({interval(row.low, row.high, digits)})."
    )


def _stalls(found: Comparison) -> list[str]:
    a, b = found.abandoned.a, found.abandoned.b
    counts = f"{a:,} of A's {found.games:,} games and {b:,} of B's hit the turn cap."
    return [f"{counts} Each counts at that length, and as won by nobody."] if a or b else []


def _unreached(found: Comparison | Ranking) -> list[str]:
    if found.precision_reached is not False:
        return []
    return [f"Not every interval reached the precision: a run stops at {MAX_GAMES:,} deals, or if a card never comes."]


def ranking_findings(found: Ranking) -> list[str]:
    def named(rows: Sequence[WorthRow]) -> str:
        return ", ".join(f"{row.name} {signed(row.worth)} ({interval(row.low, row.high)})" for row in rows[:3])

    clear = [row for row in found.rows if row.significant]
    good, bad = [row for row in clear if (row.worth or 0) > 0], [row for row in clear[::-1] if (row.worth or 0) < 0]
    sentences = []
    if good:
        sentences.append(f"Worth most: {named(good)}.")
    if bad:
        sentences.append(f"Worse to draw than a blank: {named(bad)}.")
    if not clear:
        sentences.append(f"No card is clearly better or worse than a blank in these {found.games:,} deals.")
    if cheap := sorted((row for row in good if _above_the_line(row)), key=lambda row: -(row.over_cost or 0)):
        listed = ", ".join(f"{row.name} {signed(row.over_cost)}" for row in cheap[:3])
        sentences.append(f"Furthest above the usual worth of their cost: {listed}.")
    if found.abandoned:
        sentences.append(f"{found.abandoned:,} of {found.games:,} games hit the turn cap, and count as won by nobody.")
    return sentences + _unreached(found)


def _above_the_line(row: WorthRow) -> bool:
    """Its whole interval is."""
    return row.over_cost is not None and row.over_cost > (row.worth or 0) - (row.low or 0)


def conclusions(runs: Sequence[Comparison] | Sequence[Ranking]) -> list[Conclusion]:
    found: dict[tuple[str, str | None, str], dict[str, Direction]] = {}
    for run in runs:
        for row in run.rows:
            if isinstance(row, DifferenceRow):
                key, value = (str(row.measure), row.card, label(row)), row.difference
            else:
                key, value = ("worth", row.card, f"Worth of {row.name}"), row.worth
            by_bot = found.setdefault(key, dict.fromkeys((each.bot for each in runs), "unclear"))
            by_bot[run.bot] = _direction(row.significant, value)
    return [
        Conclusion(*key, _agreement(set(by_bot.values())), by_bot)
        for key, by_bot in found.items()
        if set(by_bot.values()) != {"unclear"}
    ]


def _direction(significant: bool, value: float | None) -> Direction:
    return "unclear" if not significant or not value else "higher" if value > 0 else "lower"


def _agreement(directions: set[Direction]) -> Agreement:
    return "holds" if len(directions) == 1 else "contradicted" if {"higher", "lower"} <= directions else "unconfirmed"


def agreement_findings(found: Sequence[Conclusion]) -> list[str]:
    """For a study with several bots."""
    if not found:
        return ["No bot shows a clear difference."]
    sentences = []
    for agreement, opening in (
        ("contradicted", "The bots disagree"),
        ("holds", "Holds for every bot"),
        ("unconfirmed", "Clear for only some bots, which more deals may change"),
    ):
        if these := [each for each in found if each.agreement == agreement]:
            more = f"; and {len(these) - _NAMED_AT_MOST} more" if len(these) > _NAMED_AT_MOST else ""
            sentences.append(f"{opening}: {'; '.join(map(_by_bot, these[:_NAMED_AT_MOST]))}{more}.")
    return sentences


def _by_bot(conclusion: Conclusion) -> str:
    above, below = ("above zero", "below zero") if conclusion.measure == "worth" else ("higher in A", "lower in A")
    words = {"higher": above, "lower": below, "unclear": "unclear"}
    if conclusion.agreement == "holds":
        return f"{conclusion.name} ({words[next(iter(conclusion.by_bot.values()))]})"
    return f"{conclusion.name} ({', '.join(f'{words[way]} for {bot}' for bot, way in conclusion.by_bot.items())})"
