"""The whole game: its play, with what viewers see, its words and its bots."""

from collections.abc import Iterable, Sequence

from tablelog.game import Fact, Move, PlayCard, RandomSource, ScorePart, Viewer, best_move
from tablelog_bridge import bot, words
from tablelog_bridge.auction import SEATS, side_of
from tablelog_bridge.evaluator import BridgeEvaluator
from tablelog_bridge.facts import PlayEnded
from tablelog_bridge.moves import AcceptClaim, Call, RejectClaim
from tablelog_bridge.play import BridgePlay
from tablelog_bridge.scoring import score_lines
from tablelog_bridge.state import BridgeState
from tablelog_bridge.table import BridgeSeat, BridgeTable


class Bridge(BridgePlay):
    name = "bridge"
    title = "Bridge"
    version = 1
    table_type = BridgeTable
    evaluator_type = BridgeEvaluator

    def table(self, state: BridgeState, viewer: Viewer) -> BridgeTable:
        return BridgeTable(
            seats=[BridgeSeat(self.hand_seen(state, seat, viewer)) for seat in range(SEATS)],
            calls=state.calls.copy(),
            contract=state.contract,
            dummy=state.shown[0] if state.shown else None,
            on_turn=state.on_turn if state.contract and state.status == "playing" else None,
            trick=state.trick.copy(),
            last_trick=state.last_trick.copy(),
            tricks_won=state.tricks_won,
            claim=state.claim,
        )

    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        said = words.phrase(fact, names)
        return super().phrase(fact, names) if said is None else said

    def score_parts(self, state: BridgeState, fact: Fact) -> Iterable[ScorePart]:
        if not isinstance(fact, PlayEnded) or state.contract is None:
            return ()
        lines = score_lines(state.contract, fact.tricks, vulnerable=self.options.is_vulnerable(fact.declarer))
        return [
            ScorePart(seat, points if side_of(seat) == side_of(fact.declarer) else -points, why)
            for seat in range(SEATS)
            for why, points in lines.items()
        ]

    def greedy_move(self, state: BridgeState, seat: int, moves: list[Move], rng: RandomSource) -> Move:
        if state.contract is None:
            return Call(bot.choose_call(state.hands[seat], state.calls))
        if state.claim is not None:
            return AcceptClaim() if bot.is_concession(state, seat) else RejectClaim()
        plays = [move for move in moves if isinstance(move, PlayCard)]
        return best_move([*plays], [bot.card_worth(state, play.card) for play in plays], rng)

    def random_move(self, state: BridgeState, seat: int, moves: list[Move], rng: RandomSource) -> Move:
        """An even choice would bid to the seven level and claim at once. So it mostly passes, and seldom claims."""
        if state.contract is None:
            return moves[0] if rng.random() < 0.5 else rng.choice(moves[:6])
        plays = [move for move in moves if isinstance(move, PlayCard)]
        return rng.choice(plays) if plays and rng.random() < 0.99 else rng.choice(moves)
