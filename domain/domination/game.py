from domain.domination.bot import DominationBots
from domain.domination.evaluator import DominationEvaluator
from domain.domination.state import DominationState
from domain.domination.statistics import DominationStatistics
from domain.domination.words import DominationWording
from domain.match.rules import Rules


class Domination(DominationWording, DominationStatistics, DominationBots, Rules[DominationState]):
    """The whole game. Each of these parts builds on `DominationPlay`."""

    evaluator_type = DominationEvaluator
