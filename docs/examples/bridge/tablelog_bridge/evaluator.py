"""What decides a board, for a review's chances of winning and luck. `tablelog games fit` writes the weights."""

from math import sqrt

from tablelog.game import UNNAMED, Evaluator, Features
from tablelog_bridge.auction import SEATS, side_of
from tablelog_bridge.bot import high_card_points
from tablelog_bridge.state import TRICKS, BridgeState, winning_card


class BridgeEvaluator(Evaluator[BridgeState]):
    """It has no `redeal`, so no move is judged: counts such as these cannot tell a good call or card from a bad one."""

    feature_names = ("points", "trumps", "declaring", "tricks_short", "tricks_left", "winning_the_trick")

    def features(self, state: BridgeState) -> Features:
        left = TRICKS - sum(state.tricks_won)
        rows = [self._row(state, side, left) for side in (0, 1)]
        stage = "play" if state.contract else "auction"
        return Features(stage, 1 / sqrt(left + 1), {seat: rows[side_of(seat)] for seat in range(SEATS)})

    def _row(self, state: BridgeState, side: int, left: int) -> list[float]:
        cards = [card for seat in (side, side + 2) for card in state.hands[seat] if card != UNNAMED]
        cards += [each.card for each in state.trick if side_of(each.seat) == side]
        points: float = high_card_points(cards)
        if unseen := state.piles["pack"].cards():  # a card that is not yet dealt or named counts as the mean of these
            points += (2 * left - len(cards)) * high_card_points(unseen) / len(unseen)
        if (contract := state.contract) is None:
            return [points, 0, 0, 0, 0, 0]
        trumps = sum(card[-1] == contract.strain for card in cards)
        winning = bool(state.trick) and side_of(winning_card(state.trick, contract.strain).seat) == side
        declaring = side == side_of(contract.declarer)
        short = contract.tricks_needed - state.tricks_won[side]
        return [points, trumps, declaring, declaring * short, declaring * left, winning * len(state.trick) / SEATS]

    def kind_of_card(self, card: str) -> str:
        """Cards are dealt before trumps are known, so only their points count."""
        return str(high_card_points([card]))
