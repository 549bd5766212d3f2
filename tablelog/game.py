"""All that a game's package needs from tablelog. Later releases keep these names working."""

from domain import standard_cards
from domain.cardsets.base import Card, CardSet, Data, Slug, Title, card_problem, plain_name
from domain.cardsets.description import CardDescription, CardRule, sentence, unslugged
from domain.cardsets.effects import Amount, Count, Damage, Discard, Draw, Effect, Heal
from domain.extras.statistic import IMPACT, SHARE, WIN_CHANCE, Measure, Parameter, Quantile, Split, Statistic, in_parts
from domain.extras.taps import Prompt, Shortcut, TableContext, Tap, TapSequence, default_prompt, default_sequence, use
from domain.extras.words import capital, heading, words
from domain.match.chance import CardRequest, ChanceRequest, DieRequest, pile_owner
from domain.match.commands import Setup
from domain.match.facts import (
    Drawn,
    Fact,
    Finished,
    Named,
    Rolled,
    RoundScored,
    SeatLeft,
    Shuffled,
    Taken,
    TurnBegan,
    Waived,
)
from domain.match.hands import (
    CardPlayed,
    DealBegan,
    FaceDownMove,
    HandShown,
    HandsState,
    HandsTable,
    HandView,
    LaidFaceDown,
    PickedUp,
    PlayCard,
)
from domain.match.hidden_hands import HiddenHands
from domain.match.moves import UNNAMED, CardMove, CardName, Move, SeatNumber
from domain.match.narration import counted, listed
from domain.match.option_words import options_in_words
from domain.match.parts.bots import BotPart, RandomSource, best_move
from domain.match.parts.play import Options, PlayPart
from domain.match.parts.review import Evaluator, Features, ReviewPart
from domain.match.parts.statistics import StatisticsPart
from domain.match.parts.wording import ScorePart, WordingPart
from domain.match.review.training import TrainingPlan
from domain.match.rules import Rules
from domain.match.standard_pack import StandardPack
from domain.match.state import Pile, State, card_of, instance_of, instances
from domain.match.step import Step, find_in_pile
from domain.match.viewer import Viewer
from domain.match.views import View
from domain.message import Message, message
from domain.refusal import Refusal

__all__ = [
    "IMPACT",
    "SHARE",
    "UNNAMED",
    "WIN_CHANCE",
    "Amount",
    "BotPart",
    "Card",
    "CardDescription",
    "CardMove",
    "CardName",
    "CardPlayed",
    "CardRequest",
    "CardRule",
    "CardSet",
    "ChanceRequest",
    "Count",
    "Damage",
    "Data",
    "DealBegan",
    "DieRequest",
    "Discard",
    "Draw",
    "Drawn",
    "Effect",
    "Evaluator",
    "FaceDownMove",
    "Fact",
    "Features",
    "Finished",
    "HandShown",
    "HandView",
    "HandsState",
    "HandsTable",
    "Heal",
    "HiddenHands",
    "LaidFaceDown",
    "Measure",
    "Message",
    "Move",
    "Named",
    "Options",
    "Parameter",
    "PickedUp",
    "Pile",
    "PlayCard",
    "PlayPart",
    "Prompt",
    "Quantile",
    "RandomSource",
    "Refusal",
    "ReviewPart",
    "Rolled",
    "RoundScored",
    "Rules",
    "ScorePart",
    "SeatLeft",
    "SeatNumber",
    "Setup",
    "Shortcut",
    "Shuffled",
    "Slug",
    "Split",
    "StandardPack",
    "State",
    "Statistic",
    "StatisticsPart",
    "Step",
    "TableContext",
    "Taken",
    "Tap",
    "TapSequence",
    "Title",
    "TrainingPlan",
    "TurnBegan",
    "View",
    "Viewer",
    "Waived",
    "WordingPart",
    "best_move",
    "capital",
    "card_of",
    "card_problem",
    "counted",
    "default_prompt",
    "default_sequence",
    "find_in_pile",
    "heading",
    "in_parts",
    "instance_of",
    "instances",
    "listed",
    "message",
    "options_in_words",
    "pile_owner",
    "plain_name",
    "sentence",
    "standard_cards",
    "unslugged",
    "use",
    "words",
]
