"""A tiny game with hidden hands, to break on purpose. Seats bury their cards face down and ask after others'."""

from msgspec import Struct
from msgspec.structs import replace

from domain import standard_cards
from domain.match.chance import CardRequest
from domain.match.facts import Drawn, Fact, Finished
from domain.match.moves import UNNAMED, CardMove, Move
from domain.match.parts.play import Options
from domain.match.rules import Rules
from domain.match.state import State
from domain.refusal import Refusal

HAND = 4


class Bury(CardMove, tag="bury", frozen=True):
    pass


class Ask(Move, tag="ask", frozen=True):
    """Does the next seat hold a heart? The answer shows one if so."""


class Buried(Fact, tag="buried", frozen=True):
    seat: int
    card: str

    def seen_by(self, viewer):
        return self if viewer.sees(self.seat) else replace(self, card=UNNAMED)


class Answered(Fact, tag="answered", frozen=True):
    hearts: tuple[str, ...]


class BluffState(State, kw_only=True):
    hands: list[list[str]]
    buried: list[str] = []


class BluffTable(Struct):
    hands: list[list[str]]


class Bluff(Rules):
    name, title, version = "bluff", "Bluff", 1
    min_seats, max_seats, max_turns = 3, 3, 1000
    hidden_cards, won_on_points = True, False
    options_type, state_type, table_type = Options, BluffState, BluffTable
    move_types, fact_types = (Bury, Ask), (Buried, Answered)

    read_card = staticmethod(standard_cards.read_card)
    card_title = staticmethod(standard_cards.card_title)

    def blank(self):
        return BluffState(hands=[[] for _ in range(self.seats)])

    def start(self, state, step):
        step.shuffle("pack", self.stock())

    def evolve(self, state, fact):
        if isinstance(fact, Drawn):
            state.hands[fact.seat].append(fact.card)
        elif isinstance(fact, Buried):
            state.hands[fact.seat].remove(fact.card)
            state.buried.append(fact.card)

    def chance(self, state):
        short = [seat for seat, hand in enumerate(state.hands) if len(hand) < HAND]
        return CardRequest(short[0], "pack", "hand", secret=True) if short else None

    def play(self, state, seat, move, step):
        if seat != state.active:
            raise Refusal("not_your_turn", self.whose_turn(state))
        after = (seat + 1) % self.seats
        if isinstance(move, Ask):
            self.before_answer(step)
            step.emit(Answered(tuple(card for card in state.hands[after] if card.endswith("H"))))
        elif move.card in state.hands[seat]:
            step.emit(Buried(seat, move.card))
        else:
            raise Refusal("card_not_held", f"You do not hold {move.card}.")
        if state.piles["pack"].size:
            step.begin_turn(after)
        else:
            step.emit(Finished((seat,)))

    def whose_turn(self, state):
        return f"It is seat {state.active}'s turn."

    def before_answer(self, step):
        step.reach_hidden()

    def leave(self, state, seat, step):
        step.emit(Finished(tuple(self.seated(state))))

    def to_act(self, state):
        return [state.active]

    def legal_moves(self, state, seat):
        return [Ask(), *map(Bury, dict.fromkeys(state.hands[seat]))] if seat == state.active else []

    def stock(self):
        return standard_cards.PACK

    def census(self, state):
        return state.buried + [card for hand in state.hands for card in hand]

    def table(self, state, viewer):
        return BluffTable(
            [[c if viewer.sees(seat) else UNNAMED for c in hand] for seat, hand in enumerate(state.hands)]
        )

    def public_move(self, move, facts):
        return move.map_cards(lambda _: UNNAMED)

    def phrase(self, fact, names):
        return None

    def card_traits(self, card):
        return {"type": "card"}

    def score_parts(self, state, fact):
        return ()

    def greedy_move(self, state, seat, moves, luck):
        return moves[-1]
