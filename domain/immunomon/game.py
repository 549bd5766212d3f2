from domain.immunomon.bot import ImmunomonBots
from domain.immunomon.evaluator import ImmunomonEvaluator
from domain.immunomon.state import ImmunomonState
from domain.immunomon.statistics import ImmunomonStatistics
from domain.immunomon.words import ImmunomonWording
from domain.match.rules import Rules


class Immunomon(ImmunomonWording, ImmunomonStatistics, ImmunomonBots, Rules[ImmunomonState]):
    """The whole game. Each of these parts builds on `ImmunomonPlay`."""

    evaluator_type = ImmunomonEvaluator
