from domain.immunowars.bot import ImmunoWarsBots
from domain.immunowars.evaluator import ImmunoWarsEvaluator
from domain.immunowars.state import ImmunoWarsState
from domain.immunowars.statistics import ImmunoWarsStatistics
from domain.immunowars.words import ImmunoWarsWording
from domain.match.rules import Rules


class ImmunoWars(ImmunoWarsWording, ImmunoWarsStatistics, ImmunoWarsBots, Rules[ImmunoWarsState]):
    """The whole game. Each of these parts builds on `ImmunoWarsPlay`."""

    evaluator_type = ImmunoWarsEvaluator
