"""The statistics that every game has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from domain.extras.statistic import IMPACT, Measure, Parameter, Quantile, Split, Statistic, in_parts

if TYPE_CHECKING:
    import polars as pl

ADJUST = Parameter("adjust", "Take out", choices=("none", "luck"))


def _win_rate(when: str, title: str) -> Measure:
    return Measure(f"win_rate_{when}", f"Win rate {title}", f"wins_{when}", f"seats_{when}", descriptive=True)


def _add_difference(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(win_rate_difference=rows["win_rate_in_hand"] - rows["win_rate_not_seen"])


def _endings_seen(rows: pl.DataFrame) -> pl.DataFrame:
    counts = rows["games_ended_so"]
    return rows.with_columns(games=counts, all_games=rows["games"]).drop("games_ended_so").filter(counts > 0)


STATISTICS = in_parts(
    Statistic(
        "card-impact",
        "Card impact",
        "How much drawing this card, and not another from the same pile, changes the seat's chance of winning. "
        "Each draw is a random experiment with known odds, so this is cause and effect. Cards that arrive together "
        "count as one draw, in whatever order they were typed. It is relative to the pile, "
        "and less than the worth of having the card at all, since the seat may still draw it later. "
        "With `adjust=luck` the luck of later cards and dice is taken out, which narrows the intervals. "
        "`significant` keeps false discoveries across the cards to 5%. "
        "The win rates beside it are descriptive, and can err either way: how long a seat lasts decides what it draws.",
        sql="card_impact",
        dimensions=("card",),
        splits=(
            Split("type", "Card type", replaces="card"),
            Split("rank", "Rank", replaces="card"),
            Split("suit", "Suit", replaces="card"),
            Split("timing", "Early (up to the seat's fifth turn of the round) or late draw"),
        ),
        measures=(
            IMPACT,
            _win_rate("opening", "in the opening hand"),
            _win_rate("drawn", "when drawn later"),
            _win_rate("in_hand", "when ever in hand"),
            _win_rate("not_seen", "when never in hand"),
            _win_rate("played", "when played"),
        ),
        counts=("draws", "seats_opening", "seats_drawn", "seats_in_hand", "seats_not_seen", "seats_played"),
        parameters=(ADJUST,),
        no_effect=0.0,
        needs_odds=True,
        baseline="SELECT game, win AS outcome FROM seats",
        finish=_add_difference,
    ),
    Statistic(
        "seat-advantage",
        "Seat advantage",
        "How often each seat wins, at each size of table. Each of k shared winners counts 1/k, so with no advantage "
        "a seat wins 1 ÷ the number of sides. Partners each have the whole win, as do the seats of a cooperative game. "
        "Where the first mover is chosen by chance, a seat is not a place in the order of play: see `turn-order`.",
        sql="seat_advantage",
        dimensions=("player_count", "seat"),
        measures=(Measure("win_rate", "Win rate", "wins", "seats"),),
        needs_play=True,
        counts=("wins",),
    ),
    Statistic(
        "turn-order",
        "Turn order",
        "How often the seat that had the game's first turn wins (`turn_order` 0), and each seat after it, at each size "
        "of table. Each of k shared winners counts 1/k. "
        "Partners each have the whole win, as do the seats of a cooperative game.",
        sql="turn_order",
        dimensions=("player_count", "turn_order"),
        measures=(Measure("win_rate", "Win rate", "wins", "seats"),),
        needs_play=True,
        counts=("wins",),
    ),
    Statistic(
        "endings",
        "How games end",
        "The share of games that were played out, ended by a resignation, a forfeit or time, are known only by their "
        "result, hit the turn cap, or were abandoned. No other statistic counts the last two. "
        "A void game counts nowhere.",
        sql="endings",
        per_seat=False,
        dimensions=("ended",),
        measures=(Measure("share", "Share of games", "games_ended_so", "one"),),
        counts=("games_ended_so",),
        also_counts=("results", "abandoned"),
        finish=_endings_seen,
    ),
    Statistic(
        "game-length",
        "Game length",
        "How long a game lasts on average: in turns of all seats together, in moves, in rounds and, "
        "for games that people recorded here, in minutes from creation to the last move. "
        "Games that hit the turn cap never finished and are left out, so read `endings` beside it.",
        sql="game_length",
        per_seat=False,
        dimensions=("player_count",),
        measures=(
            Measure("mean_turns", "Turns", "turns", "one", "turns"),
            Measure("mean_moves", "Moves", "moves", "one", "moves"),
            Measure("mean_rounds", "Rounds", "rounds", "one", "rounds"),
            Measure("mean_minutes", "Minutes", "minutes", "timed", "minutes"),
        ),
        quantiles=(
            Quantile("median_turns", "Median turns", 0.5),
            Quantile("p10_turns", "Turns that 10% stay within", 0.1),
            Quantile("p90_turns", "Turns that 90% stay within", 0.9),
        ),
    ),
    Statistic(
        "score-spread",
        "Score spread",
        "The average gap between the best and the worst side at the end, and between the best and the second. "
        "It is in points or, in a game with no score, in health left. A side with a seat that left is not counted.",
        sql="score_spread",
        per_seat=False,
        dimensions=("player_count",),
        measures=(
            Measure("spread", "First to last", "first_to_last", "one", "points"),
            Measure("margin", "First to second", "first_to_second", "one", "points"),
            Measure("mean_score", "Average score", "average", "one", "points", signed=True),
        ),
    ),
    Statistic(
        "comebacks",
        "Comebacks",
        "The share of games won by a seat that was behind when half the turns had been played; in a deep comeback "
        "it was last. In a cooperative game: the share of wins in which the team had been down to half its health, "
        "or for a deep comeback to a quarter.",
        sql="comebacks",
        per_seat=False,
        dimensions=("player_count",),
        measures=(
            Measure("comeback_rate", "Comebacks", "comebacks", "one"),
            Measure("deep_comeback_rate", "Deep comebacks", "deep_comebacks", "one"),
        ),
        counts=("comebacks", "deep_comebacks"),
    ),
    Statistic(
        "disputes",
        "Undos and disputes",
        "The share of games with a dispute: an undo, a correction, a proposal, a ruling or an adjusted score. "
        "Beside it, the share with an undo or a correction, and the share of all entered moves that stand undone.",
        sql="disputes",
        per_seat=False,
        measures=(
            Measure("dispute_rate", "Games with a dispute", "games_with_dispute", "one"),
            Measure("undo_rate", "Games with an undo", "games_with_undo", "one"),
            Measure("undone_move_rate", "Moves undone", "undone_moves", "entered_moves"),
        ),
        counts=("undos", "corrections", "proposals", "rulings", "adjustments", "undone_moves"),
    ),
)
