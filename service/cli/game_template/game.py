"""My game: follow suit, and take the most tricks. Change it into your own game."""

from collections.abc import Sequence

from msgspec import Struct

from tablelog.game import (
    CardPlayed,
    Fact,
    HandsState,
    HiddenHands,
    Move,
    PlayCard,
    Refusal,
    RoundScored,
    StandardPack,
    Step,
    Viewer,
    standard_cards,
)


class TrickWon(Fact, tag="trick_won", frozen=True):
    """Facts are stored for ever, and are all that changes the state."""

    seat: int


class TrickState(HandsState, kw_only=True):
    """`HandsState` has the hands, the seat whose turn it is, and the scores."""

    trick: list[CardPlayed] = []
    won_by: list[int] = []  # the seat that won each trick


class SeatView(Struct):
    hand: list[str]
    tricks: int


class TrickTable(Struct):
    """What one viewer sees."""

    trick: list[str]
    seats: list[SeatView]


class MyGame(StandardPack[TrickState], HiddenHands[TrickState]):
    """`HiddenHands` deals the hands and hides them, and takes a real table's report of `?`."""

    name = "my-game"
    title = "My game"
    version = 1
    min_seats, max_seats = 2, 4
    hand_size = 5
    ends_when_seat_leaves = True
    refusal_codes = ("must_follow_suit",)

    state_type = TrickState
    table_type = TrickTable
    move_types = (PlayCard,)
    fact_types = (TrickWon,)

    def legal_moves(self, state: TrickState, seat: int) -> list[Move]:
        if seat != state.active:
            return []
        cards = self.playable_cards(state, seat)
        led = standard_cards.suit_of(state.trick[0].card) if state.trick else None
        if led and any(card.endswith(led) for card in state.hands[seat]):
            cards = [card for card in cards if card.endswith(led)]
        return [PlayCard(card) for card in cards]

    def play(self, state: TrickState, seat: int, move: Move, step: Step) -> None:
        """Refuse the move before anything is emitted, or emit what it causes."""
        assert isinstance(move, PlayCard)
        if seat != state.active:
            raise Refusal("not_your_turn", "It is {seat}'s turn.", seat=state.active)
        self.check_held(state, seat, move.card, step)
        if move not in self.legal_moves(state, seat):
            raise Refusal("must_follow_suit", "{Seat} must follow suit.", seat=seat)
        self.play_card(state, seat, move.card, step)
        if len(state.trick) < self.seats:
            step.begin_turn((seat + 1) % self.seats)
            return
        followers = [each for each in state.trick if each.card[-1] == state.trick[0].card[-1]]
        winner = max(followers, key=lambda each: standard_cards.ace_high(each.card)).seat
        step.emit(TrickWon(winner))
        if state.hands[winner]:
            step.begin_turn(winner)
        else:
            self.score_round_in_play(state, step)
            step.finish_on_points()

    def advance(self, state: TrickState, step: Step) -> None:
        """What happens by itself: once the hands are dealt, seat 0 leads."""
        if not state.turn and self.chance(state) is None:
            step.begin_turn(0)

    def score_round_in_play(self, state: TrickState, step: Step) -> None:
        """The kernel also calls this when a seat leaves, or the referee calls time."""
        step.emit(RoundScored(1, tuple(state.won_by.count(seat) for seat in range(self.seats))))

    def evolve(self, state: TrickState, fact: Fact) -> None:
        super().evolve(state, fact)
        if isinstance(fact, CardPlayed):
            state.trick.append(fact)
        elif isinstance(fact, TrickWon):
            state.trick = []
            state.won_by.append(fact.seat)

    def table(self, state: TrickState, viewer: Viewer) -> TrickTable:
        seats = [SeatView(self.hand_seen(state, seat, viewer), state.won_by.count(seat)) for seat in range(self.seats)]
        return TrickTable([each.card for each in state.trick], seats)

    def phrase(self, fact: Fact, names: Sequence[str]) -> str | None:
        return f"{names[fact.seat]} won the trick" if isinstance(fact, TrickWon) else super().phrase(fact, names)

    def move_worth(self, state: TrickState, seat: int, move: Move) -> float:
        """The greedy bot plays its highest card."""
        assert isinstance(move, PlayCard)
        return standard_cards.ace_high(move.card)
