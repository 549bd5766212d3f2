from domain.extras.statistic import Measure, Split, Statistic, in_parts

# The 52 plain cards are alike, so the page of card impact opens at joker against plain card.
OPENS_BY = {"card-impact": ["type"]}
NOTES = {
    "card-impact": "In Immunity every card is drawn in the end, so this is the effect of drawing a card sooner, "
    "not of having it. A card below zero is better drawn later."
}

_BY_ROUND = Split("round", "Round")

STATISTICS = in_parts(
    Statistic(
        "immunity-rate",
        "Immunity rate",
        "The share of the time that seats spend immune: at the end of every turn, each seat still in the game is "
        "counted once. `immune_seat_rounds` counts, out of `seat_rounds`, those in which the seat was immune at any "
        "moment (by turn: at the end of any of those turns).",
        sql="rate",
        splits=(_BY_ROUND, Split("turn", "The mover's turn of the round, 1 to 12", sql="rate_by_turn")),
        measures=(Measure("rate", "Time spent immune", "immune_seat_turns", "seat_turns"),),
        counts=("seat_turns", "immune_seat_turns", "seat_rounds", "immune_seat_rounds"),
    ),
    Statistic(
        "immunity-changes",
        "How immunity is gained and lost",
        "Of the times that a seat gained or lost immunity, the share caused by its own card or joker, "
        "and by an opponent's. The end of a round is not counted as a loss.",
        sql="changes",
        dimensions=("change", "cause"),
        measures=(
            Measure("share", "Share of gains or losses", "times", "changes"),
            Measure("per_round", "Times for a seat in a round", "times", "seat_rounds", "times"),
        ),
        counts=("times",),
    ),
    Statistic(
        "immunity-duration",
        "How long immunity lasts",
        "The average number of turns, anyone's, that end during one spell of immunity. "
        "An unbroken spell was cut short by the end of its round, or by its seat leaving.",
        sql="duration",
        dimensions=("player_count",),
        splits=(_BY_ROUND,),
        measures=(
            Measure("mean_turns", "Turns in a spell", "immune_seat_turns", "spells", "turns"),
            Measure("unbroken_rate", "Unbroken spells", "unbroken_spells", "spells"),
        ),
        counts=("spells", "unbroken_spells"),
    ),
    Statistic(
        "immunity-wins",
        "Win rate by time spent immune",
        "How often seats won, by the share of the game that they spent immune. This is an association, not the worth "
        "of immunity: a seat mostly becomes immune because its opponents have just scored on it.",
        sql="wins",
        dimensions=("player_count", "time_immune"),
        measures=(Measure("win_rate", "Win rate", "wins", "seats", descriptive=True),),
        counts=("seats", "wins"),
    ),
    Statistic(
        "waste",
        "Waste",
        "The cards left in a seat's waste when a round ends, each costing 2 points. Beside it, the water cards that "
        "it wasted in the round, and the share of its waste, jokers included, that it played out again.",
        sql="waste",
        dimensions=("player_count",),
        splits=(_BY_ROUND,),
        measures=(
            Measure("mean_left", "Cards left in the waste", "left_over", "seat_rounds", "cards"),
            Measure("mean_wasted", "Water cards wasted", "wasted", "seat_rounds", "cards"),
            Measure("recovery_rate", "Waste played out again", "recovered", "arrived"),
        ),
        counts=("seat_rounds", "left_over", "wasted", "recovered"),
    ),
    Statistic(
        "jokers",
        "Joker use",
        "What became of the jokers that were turned up: played on the seat's own camp or an opponent's, "
        "sideways or straight, or left unplayed in the waste.",
        sql="jokers",
        dimensions=("use",),
        measures=(Measure("share", "Share of jokers", "times", "jokers"),),
        counts=("times", "jokers"),
    ),
    Statistic(
        "targets",
        "Who plays on whom",
        "Of the cards that a seat put on camps, the share that went on each seat's, its own included. "
        "`by=player,opponent` gives the same between players.",
        sql="targets",
        dimensions=("player_count", "seat", "target"),
        splits=(Split("player", "Player", replaces="seat"), Split("opponent", "Player played on", replaces="target")),
        measures=(Measure("share", "Share of the seat's cards", "cards", "all_cards"),),
        counts=("cards",),
    ),
)
