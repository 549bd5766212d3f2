from domain.extras.statistic import Measure, Split, Statistic, in_parts

STATISTICS = in_parts(
    Statistic(
        "power-cards",
        "What each power card gains",
        "The cards that a King, Ace, Queen or Joker brought its seat, on average, each time it came off the pack, "
        "and how many of them the seat kept. Beside it, how often the power was used in full. "
        "For what it does to the chance of winning, see `card-impact?by=type`.",
        sql="powers",
        dimensions=("power",),
        splits=(Split("dealt", "Dealt at the start of the round, or drawn"),),
        measures=(
            Measure("mean_gained", "Cards gained", "gained", "powers", "cards"),
            Measure("mean_kept", "Cards kept", "kept", "powers", "cards"),
            Measure("use_rate", "Used in full", "used", "powers"),
        ),
        counts=("powers", "gained", "kept", "used", "declined", "no_target"),
    ),
    Statistic(
        "jacks",
        "What Jacks save",
        "The cards that a Jack protects, itself included, when its round is scored. Beside it, the cards that it "
        "saved when a Joker took the rest of its pile. The shares of piles that lead their suit, with a Jack and "
        "without, are an association: a larger pile is likelier to hold the Jack.",
        sql="jacks",
        dimensions=("player_count",),
        measures=(
            Measure("mean_protected", "Cards under a Jack", "protected", "jack_piles", "cards"),
            Measure("mean_saved", "Cards saved from a Joker", "saved", "raids", "cards"),
            Measure("lead_rate", "Piles with a Jack that lead", "jack_leads", "jack_piles", descriptive=True),
            Measure("other_lead_rate", "Other piles that lead", "other_leads", "other_piles", descriptive=True),
        ),
        counts=("jack_piles", "other_piles", "protected", "raids", "saved"),
    ),
    Statistic(
        "carried-cards",
        "The edge from carried cards",
        "From the second round on, how often a seat leads a suit, alone or tied, by the cards of that suit that it "
        "carried into the round. This is an association: the seats that carry cards have just won the suit, "
        "so they may also be the better players.",
        sql="carried",
        dimensions=("player_count", "carried"),
        measures=(
            Measure("lead_rate", "Leads the suit", "leads", "seat_suits", descriptive=True),
            Measure("mean_points", "Points from the suit", "points", "seat_suits", "points", descriptive=True),
            Measure("mean_cards", "Cards of the suit at the end", "cards", "seat_suits", "cards", descriptive=True),
        ),
        counts=("seat_suits", "leads"),
    ),
)
