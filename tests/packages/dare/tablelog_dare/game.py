from tablelog.game import BotPart, Rules, ScorePart, StatisticsPart, WordingPart, standard_cards
from tablelog_dare.play import Busted, DarePlay, DareState, Gained, Staked


class DareWording(DarePlay, WordingPart[DareState]):
    card_title = staticmethod(standard_cards.card_title)

    def phrase(self, fact, names):
        match fact:
            case Staked():
                return f"{names[fact.seat]} staked {self.card_title(fact.card)}"
            case Gained():
                return f": {fact.points} points"
            case Busted():
                return ", and is out"
        return None

    def score_parts(self, state, fact):
        return [ScorePart(fact.seat, fact.points, self.card_title(fact.card))] if isinstance(fact, Gained) else []


class DareStatistics(DarePlay, StatisticsPart[DareState]):
    gaining_draws = frozenset({"hand"})
    playing_moves = frozenset({"stake"})
    eliminating_facts = frozenset({"busted"})
    rolls_dice = True

    def card_traits(self, card):
        return {"type": "heart" if card.endswith("H") else "plain"}

    def standing(self, state):
        return list(state.points)


class DareBots(DarePlay, BotPart[DareState]):
    def greedy_move(self, state, seat, moves, rng):
        return max(moves, key=lambda move: move.card.endswith("H"))


class Dare(DareWording, DareStatistics, DareBots, Rules[DareState]):
    pass
