"""Statistics about players. Each belongs to one app, and an erased one has no rows."""

from domain.extras.statistic import LOSS, WIN_CHANCE, Measure, Parameter, Statistic, in_parts

POOL = Parameter("pool", "Pool", choices=("none", "card_sets"))
_WIN_RATE = Measure("win_rate", "Win rate", "wins", "one")
_RATING = (
    "`rating` starts at 25, and `sigma` is its uncertainty. The rank goes by `cautious_rating`, three sigmas lower, so "
    "a few lucky games do not top the board. Each app has its own board, and games with a bot are on a board apart. "
    "Ratings move game by game, so the latest games weigh most: `strength` says better who is stronger."
)


def _leaderboard(how: str, *, cooperative: bool) -> Statistic:
    return Statistic(
        "leaderboard",
        "Leaderboard",
        f"Each player's skill, by Weng and Lin's Plackett-Luce update, {how} {_RATING}",
        sql="players/leaderboard",
        also_counts=("results",),
        applies_to=lambda game: game.cooperative == cooperative,
        per_seat=False,
        dimensions=("player",),
        counts=("wins",),
        value=("rating", "Rating", "rating"),
        rated="in_order",
        parameters=(POOL,),
        needs_play=True,
    )


def _strength(meaning: str, *, cooperative: bool) -> Statistic:
    return Statistic(
        "strength",
        "Player strength",
        f"How strong each player is, from all their games at once. 0 is the board's average. {meaning} "
        "Players with fewer than 10 games have no interval, and rank after the others. "
        "Each app has its own board, and games with a bot are on a board apart.",
        sql="players/leaderboard",
        also_counts=("results",),
        applies_to=lambda game: game.cooperative == cooperative,
        per_seat=False,
        dimensions=("player",),
        counts=("wins",),
        value=("strength", "Strength", "strength"),
        rated="at_once",
        parameters=(POOL,),
        needs_play=True,
    )


STATISTICS = in_parts(
    _strength(
        "It allows for who the opponents were. A player who is 0.4 stronger than another finishes ahead of them "
        "60% of the time, and one who is 1 stronger 73%. "
        "Partners are as strong as their average.",
        cooperative=False,
    ),
    _strength(
        "It allows for who the partners were. A team whose players average 1 wins 73% of the games that an average "
        "team wins half of. Players who always play together cannot be told apart.",
        cooperative=True,
    ),
    _leaderboard("from the places in which they finished, with partners as one team.", cooperative=False),
    _leaderboard(
        "with the table as one team against the game, which has a rating of its own for each size of table. "
        "Players who always play together cannot be told apart.",
        cooperative=True,
    ),
    Statistic(
        "head-to-head",
        "Head to head",
        "For each two opponents, the share of their games in which the first finished ahead of "
        "the other, a tie counting half. Beside it, how often each of them won.",
        sql="players/head_to_head",
        also_counts=("results",),
        applies_to=lambda game: not game.cooperative,
        dimensions=("player", "opponent"),
        measures=(
            Measure("ahead_rate", "Finished ahead", "points", "one"),
            _WIN_RATE,
            Measure("opponent_win_rate", "The opponent's win rate", "opponent_wins", "one"),
        ),
        counts=("ahead", "level", "behind", "wins"),
        parameters=(Parameter("opponent", "Only against this player", "player"), POOL),
        needs_play=True,
    ),
    Statistic(
        "head-to-head",
        "Side by side",
        "Nobody finishes ahead in a cooperative game, so this is a player's win rate with each partner, who is in "
        "the column `opponent`. It is an association: the rest of the table counts too.",
        sql="players/head_to_head",
        also_counts=("results",),
        applies_to=lambda game: game.cooperative,
        dimensions=("player", "opponent"),
        measures=(Measure("win_rate", "Win rate", "wins", "one", descriptive=True),),
        counts=("wins",),
        parameters=(Parameter("opponent", "Only with this player", "player"), POOL),
        needs_play=True,
    ),
    Statistic(
        "player-history",
        "A player's history",
        "One row for each seat of each game, the latest first, with its place, score and share of the win. "
        "Choose a player with `player`.",
        sql="players/history",
        also_counts=("results", "byes"),
        dimensions=("player", "game_id"),
        parameters=(
            Parameter("limit", "Rows to give", "integer", minimum=1, maximum=10_000, default="100"),
            Parameter("offset", "Rows to skip", "integer", maximum=100_000_000, default="0"),
        ),
        chart="table",
    ),
)
# Reviews come in after their games' files are written, so no sum of a file could be kept.
STATISTICS += (
    Statistic(
        "luck-and-play",
        "Skill, luck and play",
        "From the reviews of games between people. Compare players by skill: a move scores 100% if it was the best "
        "that the search found, and less the more it lowered the odds of winning, in a decided game too. "
        "Luck is how much the cards and dice added to a player's chance of winning in a game, on average: over many "
        "games it tends to 0. Mean loss is how much of that chance a decision gave away, by what the player could "
        "see, and a mistake gives away 4 points or more. Those two fall against a much weaker or stronger rival. "
        "Games with a card drawn as `?` count for no luck. "
        "Chances of winning are estimates, and a game's review says where its model came from. "
        "The intervals allow for the number of games, and not for that model's errors.",
        sql="players/luck_and_play",
        dimensions=("player",),
        measures=(
            Measure("luck", "Luck in a game", "luck", "luck_known", WIN_CHANCE, signed=True),
            Measure("mean_loss", "Mean loss in a decision", "loss", "decisions", LOSS),
            Measure("mistake_rate", "Decisions that were mistakes", "mistakes", "decisions"),
            Measure("skill", "Skill", "skill", "skill_decisions"),
        ),
        lead="skill",
        counts=("decisions", "mistakes"),
        needs_reviews=True,
    ),
)
