"""The interface that a game implements. docs/adding-a-game.md walks through it."""

from typing import Any

import msgspec

from domain.cardsets.base import CardSet
from domain.field_errors import field_error
from domain.match.parts.bots import BotPart, RandomSource
from domain.match.parts.play import Options, S
from domain.match.parts.review import ReviewPart
from domain.match.parts.statistics import StatisticsPart
from domain.match.parts.wording import ScorePart, WordingPart
from domain.refusal import Refusal

# Games written against 0.1.0 import `Luck`, `Options` and `ScorePart` from here.
__all__ = ["Luck", "Options", "Rules", "ScorePart", "read_options"]
Luck = RandomSource


class Rules(WordingPart[S], StatisticsPart[S], BotPart[S], ReviewPart[S]):
    """A whole game. It may implement each part in a class of its own, or all of them in one."""


def read_options(game: type[Rules[Any]], given: dict[str, Any], seats: int, card_set: CardSet | None) -> dict[str, Any]:
    """A game's options as the log stores them: checked, and with every default filled in."""
    try:
        options = msgspec.convert(given, game.options_type)
    except msgspec.ValidationError as error:
        why, known = field_error(error, game.options_type, "options"), game.options_type.__struct_fields__
        said = "{why} The options of {game} are: {options}."
        raise Refusal("invalid_options", said, why=why, game=game.title, options=known) from None
    filled = game.fill_options(options, seats, card_set)
    return msgspec.json.decode(msgspec.json.encode(filled), type=dict[str, Any])
