from typing import Any

from domain.extras.statistic import IMPACT, Measure, Split, Statistic, in_parts
from domain.immunomon.options import ImmunomonOptions


def _set_by(difficulty: Any) -> dict[str, str]:
    """The options that a difficulty sets, as a ruleset writes them."""
    options = ImmunomonOptions(difficulty=difficulty).filled()
    numbers = "_".join(map(str, options.pathogen_numbers or ()))
    return {"difficulty": difficulty, "hp": str(options.hp), "pathogen_numbers": numbers}


def without_difficulty(ruleset: str) -> str:
    """A house rule for HP or pathogen numbers stays in, so it is never taken for the effect of a difficulty."""
    parts = ruleset.split("/")
    if "then" in parts:  # the rules changed during play, so no one difficulty describes the game
        return ruleset
    options = _set_by("normal") | dict(part.split("=", 1) for part in parts if "=" in part)
    implied = _set_by(options["difficulty"])
    house_rules = [f"{name}={value}" for name, value in sorted(options.items()) if implied.get(name) != value]
    return "/".join([part for part in parts if "=" not in part] + house_rules)


_BY_DIFFICULTY = Split("difficulty", "Difficulty", rest_of_ruleset=without_difficulty)

STATISTICS = in_parts(
    Statistic(
        "win-rate",
        "Win rate",
        "The share of games that the players won, by difficulty and size of table, and the share of seats that were "
        "still fighting at the end. Where people chose these themselves, a difference is an association: "
        "better teams may choose harder games.",
        sql="win_rate",
        per_seat=False,
        dimensions=("difficulty", "player_count"),
        splits=(_BY_DIFFICULTY,),
        measures=(
            Measure("win_rate", "Games won", "games_won", "one"),
            Measure("survival_rate", "Seats still fighting", "survivors", "seats"),
        ),
        counts=("games_won",),
    ),
    Statistic(
        "pathogens",
        "The deadliest pathogens",
        "The HP that a pathogen took from the seats, for each time it entered the battlefield. Beside it, the seats "
        "that it defeated, the cards that it destroyed, and how often it was beaten. Defeats are an association: one "
        "goes to the pathogen that took the last HP. For cause and effect, see `pathogen-impact`.",
        sql="pathogens",
        per_seat=False,
        dimensions=("card",),
        splits=(_BY_DIFFICULTY,),
        measures=(
            Measure("mean_damage", "HP taken", "damage", "entries", "HP"),
            Measure("mean_defeats", "Seats defeated", "defeats", "entries", "seats", descriptive=True),
            Measure("mean_cards_destroyed", "Cards destroyed", "cards_destroyed", "entries", "cards"),
            Measure("beaten_rate", "Beaten", "beaten", "entries"),
        ),
        counts=("entries", "damage", "defeats", "cards_destroyed", "beaten"),
    ),
    Statistic(
        "pathogen-impact",
        "Pathogen impact",
        "How much turning up this pathogen, and not another from the deck, changes the players' chance of winning. "
        "As with `card-impact`, each draw is a random experiment, so this is cause and effect. "
        "A team must face every pathogen to win, so it measures facing this one sooner.",
        sql="pathogen_impact",
        per_seat=False,
        dimensions=("card",),
        splits=(_BY_DIFFICULTY,),
        measures=(IMPACT,),
        baseline="SELECT game, (len(winners) > 0)::INTEGER AS outcome FROM games",
        counts=("draws",),
        no_effect=0.0,
        needs_odds=True,
    ),
    Statistic(
        "offensive",
        "When the offensive starts",
        "The turn in which a seat first chose to play a pathogen from the deck, counted over all seats and among that "
        "seat's own turns, and the share of games in which any did. The win rate, with `by=start`, is an association: "
        "teams go on the offensive when they are strong.",
        sql="offensive",
        per_seat=False,
        dimensions=("difficulty", "player_count"),
        splits=(_BY_DIFFICULTY, Split("start", "The seat's own turn in which it started; null if it never did")),
        measures=(
            Measure("mean_turn", "Turn of the game", "first_turn", "offensives", "turns"),
            Measure("mean_seat_turn", "The seat's own turn", "seat_turn", "offensives", "turns"),
            Measure("offensive_rate", "Games with an offensive", "offensives", "one"),
            Measure("win_rate", "Games won", "games_won", "one", descriptive=True),
        ),
        counts=("offensives", "games_won"),
    ),
)
