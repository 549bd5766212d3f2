"""How lists show a game's title and scores, whether it was played here or is only a result."""

from collections.abc import Mapping
from typing import Protocol

from domain.match.exact_scores import Score, as_text
from domain.match.results import ResultView
from domain.registry import GAMES


class ShownGame(Protocol):
    game: str
    scores: list[int]
    result: ResultView | None


def game_title(name: str) -> str:
    return GAMES[name].title if name in GAMES else f"{name} (not installed)"


def title_of(shown: ShownGame) -> str:
    return (shown.result and shown.result.title) or game_title(shown.game)


def game_choices(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    return [*({name: game.title for name, game in GAMES.items()} | dict(titles)).items()]


def score(value: Score) -> str:
    return "" if value is None else as_text(value)


def scores_of(shown: ShownGame) -> list[str]:
    """Empty for a seat whose score is not known."""
    if shown.result and shown.result.exact_scores:
        return list(map(score, shown.result.exact_scores))
    return [str(each) if any(shown.scores) else "" for each in shown.scores]
