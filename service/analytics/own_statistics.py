"""What a player's token may ask of the statistics: what their app gets with `player` set to them."""

from collections.abc import Iterable

from projections.stats.question import Question
from service.access.callers import Caller, CallingPlayer
from service.analytics.analytics import question_of
from service.problems import forbidden


def own_question(
    player: CallingPlayer, game: str, name: str, parameters: Iterable[tuple[str, str]], default_format: str
) -> Question:
    own = ("player", player.id)
    others = [pair for pair in parameters if pair != own]
    if any(key == "player" for key, _ in others):
        raise forbidden("A player's token reads only that player's statistics.")
    return question_of(Caller("app", "player", app=player.app), game, name, [*others, own], default_format)
