"""What a study found, in sentences, and whether each of its bots found the same."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from domain.match.narration import listed
from service.experiments.compare import Comparison, DifferenceRow
from service.experiments.plan import MAX_GAMES
from service.experiments.tune import TunedRow, Tuning
from service.experiments.worth import Ranking, WorthRow

Direction = Literal["higher", "lower", "unclear"]
Agreement = Literal["holds", "unconfirmed", "contradicted"]

MEASURES = {
    "first_mover_wins": "The first mover's wins",
    "team_wins": "The team's wins",
    "length": "Length in turns",
    "stalls": "Games that hit the turn cap",
}
WORTH_MOST = "Worth most"
TARGETS = {"worth": "Worth", **MEASURES}
_NAMED_AT_MOST = 5
_ENDS_SHOWN = 3  # of a ranking, at its top and at its bottom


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


def leading_differences(found: Comparison) -> list[DifferenceRow]:
    """What a report shows unfolded: the wins, the changed cards, and whatever else is significant."""
    return [row for row in found.rows if row is found.rows[0] or row.changed or row.significant]


def comparison_verdict(found: Comparison) -> str:
    main = main_row(found)
    if _is_same_game(found):
        return "A and B play the same."
    if main.low is None or main.high is None:
        return "Too few deals to tell."
    clear = sorted((row for row in found.rows if row.significant), key=lambda row: row is not main)
    if not clear:
        most = max(abs(main.low), abs(main.high))
        return f"No clear effect. The difference in {_in_sentence(main)} is at most {most:.3f}."
    ways = [
        f"{'raises' if (row.difference or 0) > 0 else 'lowers'} {_in_sentence(row)} "
        f"from {level(row, row.b)} to {level(row, row.a)}"
        for row in clear[:_ENDS_SHOWN]
    ]
    unclear = "" if main.significant else f" It has no clear effect on {_in_sentence(main)}."
    return f"The change {listed(ways)}.{unclear}"


def _in_sentence(row: DifferenceRow) -> str:
    words = label(row).removeprefix("The ")
    return f"the {words[0].lower()}{words[1:]}"


def _is_same_game(found: Comparison) -> bool:
    return all(row.low == row.high == 0 for row in found.rows if row.difference is not None)


def comparison_findings(found: Comparison, difference: float) -> list[str]:
    """The first sentence is the answer."""
    main = main_row(found)
    if _is_same_game(found):
        return ["A and B are the same game: every difference is exactly zero.", *stall_findings(found)]
    if main.low is None:
        return [f"{found.games} pairs are too few for an interval.", *stall_findings(found)]
    others = [row for row in found.rows if row.significant and row is not main]
    sentences = [_difference(main), *map(_difference, others[:_NAMED_AT_MOST])]
    if len(others) > _NAMED_AT_MOST:
        sentences.append(f"{len(others) - _NAMED_AT_MOST} more rows are significant too.")
    sentences += stall_findings(found)
    if not any(row.differing_pairs for row in found.rows):
        sentences.append("No pair differed in any measure. The bot may never use what you changed.")
    if main.games_needed:
        ratio = main.variance_ratio
        saved = f" Pairing cut its variance {ratio:.1f}×." if ratio and ratio >= 1.05 else ""
        sentences.append(
            f"To find a difference of {difference:g} in {_in_sentence(main)}, "
            f"four times in five, takes about {main.games_needed:,} pairs.{saved}"
        )
    return sentences + precision_findings(found)


def _difference(row: DifferenceRow) -> str:
    digits = digits_of(row)
    verdict = f"{_direction(row.significant, row.difference)} in A" if row.significant else "no clear difference"
    return (
        f"{label(row)}: {verdict}, {level(row, row.a)} against {level(row, row.b)} in B. "
        f"A − B is {signed(row.difference, digits)} ({interval(row.low, row.high, digits)})."
    )


def stall_findings(found: Comparison) -> list[str]:
    a, b = found.abandoned.a, found.abandoned.b
    counts = f"{a:,} of A's {found.games:,} games and {b:,} of B's hit the turn cap."
    return [f"{counts} Each counts at that length, and as won by nobody."] if a or b else []


def precision_findings(found: Comparison | Ranking) -> list[str]:
    if found.precision_reached is not False:
        return []
    return [f"Not every interval reached the precision: a run stops at {MAX_GAMES:,} deals, or if a card never comes."]


def leading_cards(found: Ranking) -> list[WorthRow]:
    """What a report shows unfolded: the two ends of the ranking, and every card that stands out."""
    ranked = found.ranked()
    if found.typical_worth is None:
        return ranked
    measured = [row for row in ranked if row.shrunk is not None]
    ends = measured[:_ENDS_SHOWN] + measured[-_ENDS_SHOWN:]
    return [row for row in measured if row.stands_out or row in ends]


def best_estimate(row: WorthRow) -> tuple[float | None, float | None, float | None]:
    return (row.worth, row.low, row.high) if row.shrunk is None else (row.shrunk, row.shrunk_low, row.shrunk_high)


def ranking_verdict(found: Ranking) -> str:
    def named(rows: Sequence[WorthRow]) -> str:
        more = [f"{len(rows) - _NAMED_AT_MOST} more"] if len(rows) > _NAMED_AT_MOST else []
        return listed([f"{row.name} ({signed(best_estimate(row)[0])})" for row in rows[:_NAMED_AT_MOST]] + more)

    typical = found.typical_worth
    if all(row.low is None for row in found.rows):
        return "Too few deals to tell."
    against = "a blank" if typical is None else f"the typical card ({signed(typical)})"
    clear = [row for row in found.ranked() if (row.significant if typical is None else row.stands_out)]
    above = [row for row in clear if (best_estimate(row)[0] or 0) > (typical or 0)]
    if not clear:
        return f"No card stands out from {against} in these {found.games:,} deals."
    sides = ("Stronger", above), ("Weaker", [row for row in clear[::-1] if row not in above])
    return " ".join(f"{word} than {against}: {named(rows)}." for word, rows in sides if rows)


def ranking_findings(found: Ranking) -> list[str]:
    def named(rows: Sequence[WorthRow]) -> str:
        figures = zip(rows[:_ENDS_SHOWN], map(best_estimate, rows), strict=False)
        return ", ".join(f"{row.name} {signed(worth)} ({interval(low, high)})" for row, (worth, low, high) in figures)

    clear = [row for row in found.ranked() if row.significant]
    good = [row for row in clear if (row.worth or 0) > 0 and (row.stands_out or row.shrunk is None)]
    bad = [row for row in clear[::-1] if (best_estimate(row)[2] or 0) < 0]
    sentences = []
    if good:
        sentences.append(f"{WORTH_MOST}: {named(good)}.")
    if bad:
        sentences.append(f"Worse to draw than a blank: {named(bad)}.")
    if found.noise_share is not None:
        sentences.append(
            f"About {found.noise_share:.0%} of the variance between the measured cards is noise, "
            "so each is shrunk toward the typical card."
        )
    if not clear:
        sentences.append(f"No card is clearly better or worse than a blank in these {found.games:,} deals.")
    if cheap := sorted((row for row in good if _above_the_line(row)), key=lambda row: -(row.over_cost or 0)):
        listed = ", ".join(f"{row.name} {signed(row.over_cost)}" for row in cheap[:3])
        sentences.append(f"Furthest above the usual worth of their cost: {listed}.")
    if found.abandoned:
        sentences.append(f"{found.abandoned:,} of {found.games:,} games hit the turn cap, and count as won by nobody.")
    return sentences + precision_findings(found)


def _above_the_line(row: WorthRow) -> bool:
    """Its whole interval is."""
    return row.over_cost is not None and row.over_cost > (row.worth or 0) - (row.low or 0)


def tuned_level(found: Tuning, row: TunedRow) -> tuple[str, str]:
    """The value and its interval."""
    if found.target.measure == "worth" or row.value is None:
        return signed(row.value), interval(row.low, row.high)
    return f"{row.value:.1%}", "no interval" if row.low is None else f"{row.low:.1%} to {row.high:.1%}"


def tuning_findings(found: Tuning, *, changed: bool) -> list[str]:
    """The first sentence is the verdict."""
    chosen, aim = found.chosen, found.target.value
    value, bounds = tuned_level(found, chosen)
    what = f"the worth of {chosen.card} is" if chosen.card else f"{TARGETS[found.target.measure].lower()} are"
    target = f"The target of {signed(aim) if chosen.card else format(aim, '.1%')}"
    verdict = "is met, within the interval" if found.on_target else "is not confirmed"
    sentences = [f"{target} {verdict}: on {chosen.games:,} fresh deals {what} {value} ({bounds})."]
    if not changed:
        sentences.append("The present values came nearest, so nothing is changed.")
    fitting = [row for row in found.rows if row.low is not None and row.low <= aim <= (row.high or 0)]
    if others := [row for row in fitting if row.values != chosen.values]:
        sentences.append(f"{len(others)} of the other values tried may meet it too. More deals would tell them apart.")
    elif not found.on_target:
        sentences.append("Try other values, or vary another number too.")
    return sentences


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
