from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from domain.extras.statistic import Measure, Split, Statistic, in_parts

if TYPE_CHECKING:
    import polars as pl

_BY_CARD = Split("card", "Infection")


def _add_odds(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(rulebook_rate=rows["biohazard"] / 6, expected_rate=rows["expected"] / rows["rolls"])


_VACCINE_BLOCKS = Statistic(
    "vaccine-blocks",
    "Vaccine blocks",
    "The share of exposures that a vaccine stopped. A seat is exposed when it is attacked with an infection, "
    "or fails a co-infection roll. Attackers can avoid a vaccine that lies face up, which this does not count.",
    sql="vaccine_blocks",
    splits=(_BY_CARD, Split("cause", "Attack or co-infection")),
    measures=(Measure("rate", "Exposures blocked", "blocks", "exposures"),),
    counts=("exposures", "blocks"),
)

STATISTICS = in_parts(
    Statistic(
        "infections",
        "Damage and kills per infection",
        "The HP that an infection card took, and the seats that it killed, for each case: each time a seat caught it, "
        "by attack or co-infection. A card can come back to the seat that played it, so judge it by the HP taken "
        "from rivals: the figures that do not name rivals count its own player's too. Kills are an association: "
        "players choose their targets, and a kill goes to the card that took the last HP.",
        sql="infections",
        dimensions=("card",),
        splits=(
            Split("type", "Bacteria or virus", replaces="card"),
            Split("ability", "The ability that was played"),
            Split("atp", "ATP paid"),
        ),
        measures=(
            Measure("mean_damage", "HP taken in a case", "damage", "cases", "HP"),
            Measure("kill_rate", "Cases that kill", "kills", "cases", descriptive=True),
            Measure("mean_armour_damage", "Armour taken in a case", "armour_damage", "cases", "armour"),
            Measure("damage_per_atp", "HP taken for each ATP spent", "damage", "atp_spent", "HP"),
            Measure("mean_rival_damage", "HP taken from a rival in a case", "rival_damage", "rival_cases", "HP"),
            Measure("rival_damage_per_atp", "HP taken from rivals for each ATP", "rival_damage", "atp_spent", "HP"),
            Measure("rival_kill_rate", "Rivals' cases that kill", "rival_kills", "rival_cases", descriptive=True),
            Measure("own_damage_per_attack", "HP that its own player lost in an attack", "own_damage", "attacks", "HP"),
        ),
        counts=("attacks", "cases", "damage", "kills", "rival_cases", "rival_damage", "rival_kills", "own_damage"),
        lead="mean_rival_damage",
    ),
    Statistic(
        "co-infection",
        "Co-infection rate",
        "The share of co-infection rolls that failed, before any vaccine. The rulebook's odds are the biohazard in 6 "
        "(`rulebook_rate`); `expected_rate` allows for modifiers such as a mask. "
        "With a fair die the `ratio` of failed rolls to expected ones is near 1.",
        sql="co_infection",
        dimensions=("biohazard",),
        splits=(_BY_CARD, Split("modifier", "Modifier of the roll")),
        measures=(
            Measure("rate", "Rolls failed", "caught", "rolls"),
            Measure("ratio", "Failed ÷ expected", "caught", "expected", "ratio"),
        ),
        counts=("rolls", "caught", "expected"),
        finish=_add_odds,
    ),
    Statistic(
        "cures",
        "Cures",
        "The share of an infection's cases that were cured, and the Countdowns that the seat suffered first. "
        "Beside it, the shares that ran out of timers, and that the seat died with, of whatever cause. "
        "The rest were caught afresh, or lasted until the game ended or the seat left.",
        sql="cures",
        dimensions=("card",),
        splits=(Split("cure", "The card that cured", replaces="card", values_sql="curing_cards"),),
        measures=(
            Measure("cure_rate", "Cases cured", "cured", "cases"),
            Measure("mean_countdowns", "Countdowns before a cure", "countdowns_before_cure", "cured", "turns"),
            Measure("recovery_rate", "Cases that ran out", "recovered", "cases"),
            Measure("death_rate", "Cases that the seat died with", "died", "cases", descriptive=True),
        ),
        counts=("cases", "cured", "recovered", "died"),
    ),
    _VACCINE_BLOCKS,
    replace(
        _VACCINE_BLOCKS,
        name="immunity-rate",
        title="Immunity rate",
        definition=f"In ImmunoWars this is `vaccine-blocks`. {_VACCINE_BLOCKS.definition}",
    ),
    Statistic(
        "mass-mutation",
        "Mass mutation",
        "The share of games in which both decks ran out, so that mass mutation began. For those games: the turn in "
        "which it began, and the turns from then to the end. The HP lost in a turn, before and after, is an "
        "association: late turns differ in other ways too.",
        sql="mass_mutation",
        per_seat=False,
        dimensions=("player_count",),
        measures=(
            Measure("rate", "Games with mass mutation", "mutated_games", "one"),
            Measure("mean_turn", "Turn in which it began", "first_turn", "mutated_games", "turns"),
            Measure("mean_turns_after", "Turns from then on", "turns_after", "mutated_games", "turns"),
            Measure(
                "damage_before", "HP lost in a turn before", "damage_before", "turns_before", "HP", descriptive=True
            ),
            Measure("damage_after", "HP lost in a turn after", "damage_after", "turns_after", "HP", descriptive=True),
        ),
        counts=("mutated_games",),
    ),
)
