"""The statistics of one game, grouped by the question that they answer."""

from collections.abc import Mapping

from projections.stats.catalogue import StatisticEntry

_HOW_IT_PLAYS = "How does the game play?"  # and any statistic that is not named below, such as a game's own
_QUESTIONS = {
    "What decides a game?": ("immunity-rate", "card-impact"),
    "Who plays well?": ("leaderboard", "head-to-head", "player-history", "strength", "luck-and-play"),
    "Is it fair?": ("seat-advantage", "turn-order", "draw-fairness", "dice-fairness"),
    _HOW_IT_PLAYS: ("game-length", "score-spread", "comebacks"),
    "How are games run?": ("endings", "disputes"),
}


def by_question(entries: Mapping[str, StatisticEntry]) -> dict[str, list[StatisticEntry]]:
    others = dict(entries)
    groups = {asked: [others.pop(name) for name in names if name in others] for asked, names in _QUESTIONS.items()}
    groups[_HOW_IT_PLAYS] += others.values()
    return {asked: group for asked, group in groups.items() if group}
