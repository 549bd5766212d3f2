from msgspec import Struct

from domain import standard_cards
from domain.match.chance import CardRequest, DieRequest
from domain.match.facts import Drawn, Fact, Finished, Rolled, RoundScored
from domain.match.moves import CardMove
from domain.match.parts.play import Options, PlayPart
from domain.match.state import State
from domain.refusal import Refusal

HAND = 3


class Stake(CardMove, tag="stake", frozen=True):
    pass


class Staked(Fact, tag="staked", frozen=True):
    seat: int
    card: str


class Gained(Fact, tag="gained", frozen=True):
    seat: int
    card: str
    points: int


class Busted(Fact, tag="busted", frozen=True):
    seat: int
    card: str


class DareState(State, kw_only=True):
    hands: list[list[str]]
    points: list[int]
    staked: list[str] = []
    rolling: bool = False
    busted: list[int] = []


class DareSeat(Struct):
    hand: list[str]
    points: int


class DareTable(Struct):
    seats: list[DareSeat]


class DarePlay(PlayPart[DareState]):
    name, title, version = "dare", "Dare", 2
    heart_factor = 2
    min_seats, max_seats, max_turns = 2, 4, 100
    won_on_points = False
    options_type, state_type, table_type = Options, DareState, DareTable
    move_types, fact_types = (Stake,), (Staked, Gained, Busted)

    read_card = staticmethod(standard_cards.read_card)

    def blank(self):
        return DareState(hands=[[] for _ in range(self.seats)], points=[0] * self.seats)

    def start(self, state, step):
        step.shuffle("pack", self.stock())

    def evolve(self, state, fact):
        match fact:
            case Drawn():
                state.hands[fact.seat].append(fact.card)
            case Staked():
                state.hands[fact.seat].remove(fact.card)
                state.staked.append(fact.card)
                state.rolling = True
            case Gained():
                state.points[fact.seat] += fact.points
            case Busted():
                state.busted.append(fact.seat)
        if isinstance(fact, Rolled) or state.active in state.left:
            state.rolling = False

    def chance(self, state):
        if state.rolling:
            return DieRequest(state.active, 6, "stake")
        short = [] if state.turn else [seat for seat in self.seated(state) if len(state.hands[seat]) < HAND]
        return CardRequest(short[0], "pack", "hand", opening=True) if short else None

    def play(self, state, seat, move, step):
        if seat != state.active:
            raise Refusal("not_your_turn", f"It is seat {state.active}'s turn.")
        if move.card not in state.hands[seat]:
            raise Refusal("card_not_held", f"Seat {seat} does not hold {move.card}.")
        step.emit(Staked(seat, move.card))

    def on_chance(self, state, outcome, step):
        if isinstance(outcome, Rolled):
            seat, card = outcome.seat, state.staked[-1]
            points = outcome.value * (self.heart_factor if card.endswith("H") else 1)
            step.emit(Busted(seat, card) if outcome.value == 1 else Gained(seat, card, points))
            self._next_turn(state, step)

    def advance(self, state, step):
        if not state.turn and not self.chance(state):
            step.begin_turn(self.seated(state)[0])

    def leave(self, state, seat, step):
        if len(self.in_play(state)) == 1 or (state.turn and seat == state.active):
            self._next_turn(state, step)

    def _next_turn(self, state, step):
        still_in = self.in_play(state)
        holding = [seat for seat in still_in if state.hands[seat]]
        if holding and len(still_in) > 1:
            step.begin_turn(next((seat for seat in holding if seat > state.active), holding[0]))
        else:
            best = max(state.points[seat] for seat in still_in)
            step.emit(RoundScored(1, tuple(state.points)))
            step.emit(Finished(tuple(seat for seat in still_in if state.points[seat] == best)))

    def in_play(self, state):
        return [seat for seat in self.seated(state) if seat not in state.busted]

    def to_act(self, state):
        return [state.active]

    def legal_moves(self, state, seat):
        return [Stake(card) for card in dict.fromkeys(state.hands[seat])] if seat == state.active else []

    def stock(self):
        return standard_cards.PACK

    def census(self, state):
        return state.staked + [card for hand in state.hands for card in hand]

    def table(self, state, viewer):
        return DareTable([DareSeat([*hand], points) for hand, points in zip(state.hands, state.points, strict=True)])
