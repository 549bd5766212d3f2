from domain.immunity.bot import ImmunityBots
from domain.immunity.evaluator import ImmunityEvaluator
from domain.immunity.state import ImmunityState
from domain.immunity.statistics import ImmunityStatistics
from domain.immunity.words import ImmunityWording
from domain.match.rules import Rules


class Immunity(ImmunityWording, ImmunityStatistics, ImmunityBots, Rules[ImmunityState]):
    """The whole game. Each of these parts builds on `ImmunityPlay`."""

    evaluator_type = ImmunityEvaluator
