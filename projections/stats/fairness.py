"""Dice and draws against their odds.

A flag here can read as an accusation, and a referee may ask after one game or again after every game. So it does not
rest on the interval, which needs many games, but on a test that holds at any size and however often it is asked.
"""

from __future__ import annotations

from math import exp
from typing import TYPE_CHECKING

from domain.extras.statistic import Measure, Split, Statistic, in_parts

if TYPE_CHECKING:
    import polars as pl

# The logarithms of the ratios that are tried: from 1% off, which takes very many games to show, to 55 times.
_TILTS = [sign * 2.0**power for sign in (1, -1) for power in range(-7, 3)]


def flag_unfair(rows: pl.DataFrame) -> pl.DataFrame:
    """For any r, under fair odds r^times · e^((1 − r) · expected) never grows on average, and starts at 1.

    So does its mean over several r. By Ville's inequality the chance that it ever reaches 1 ÷ p is at most p, and
    Benjamini and Hochberg's procedure on such values holds however the rows depend on each other.
    Tables that play one deal had one piece of luck between them, so a deal gives the mean of its games.
    """
    import polars as pl

    from projections.stats.intervals import flag_discoveries

    times, expected = pl.col("times per deal"), pl.col("expected per deal")
    evidence = pl.mean_horizontal((tilt * times - (exp(tilt) - 1) * expected).exp() for tilt in _TILTS)
    tested = rows.with_columns(p_value=(1 / evidence).clip(upper_bound=1)).drop("^.* per deal$")
    return flag_discoveries(tested, ["simulated", "ruleset"])


_RATIO = Measure("ratio", "Times ÷ expected", "times", "expected", "ratio")
_FLAG = (
    "`significant` marks a row that luck hardly explains: with fair odds, at most 1 ruleset in 20 has any. "
    "It needs no minimum of games. Ask with `dealing=table`, and `by=player` for each player's own luck."
)

STATISTICS = in_parts(
    Statistic(
        "dice-fairness",
        "Fairness of the dice",
        f"How often each face came up, against how often a fair die would show it; 1 is fair. {_FLAG}",
        sql="fairness/dice",
        applies_to=lambda game: game.rolls_dice,
        dimensions=("sides", "face"),
        splits=(Split("half", "Low or high faces", replaces="face"), Split("purpose", "What the roll was for")),
        measures=(_RATIO,),
        counts=("times", "expected"),
        counts_per_deal=("times", "expected"),
        no_effect=1.0,
        finish=flag_unfair,
    ),
    Statistic(
        "draw-fairness",
        "Fairness of the draws",
        "How often each card was drawn, against the sum of its odds in every hand; 1 is fair. A card that comes "
        f"sooner than it should is above 1, even where every card is drawn in the end. {_FLAG}",
        sql="fairness/draws",
        dimensions=("card",),
        splits=(
            Split("type", "Card type", replaces="card"),
            Split("rank", "Rank", replaces="card"),
            Split("suit", "Suit", replaces="card"),
        ),
        measures=(_RATIO,),
        counts=("times", "expected"),
        counts_per_deal=("times", "expected"),
        no_effect=1.0,
        needs_odds=True,
        finish=flag_unfair,
    ),
)
