"""How a board is played: the auction, the tricks and claims."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import astuple

from tablelog.game import (
    UNNAMED,
    CardSet,
    Fact,
    HiddenHands,
    Move,
    PlayCard,
    Refusal,
    RoundScored,
    Setup,
    StandardPack,
    Step,
    standard_cards,
)
from tablelog_bridge import auction, facts
from tablelog_bridge.auction import SEATS, left_of, partner_of, side_of
from tablelog_bridge.moves import AcceptClaim, BridgeOptions, Call, ClaimTricks, RejectClaim
from tablelog_bridge.scoring import score
from tablelog_bridge.state import TRICKS, BridgeState, evolve, winning_card


class BridgePlay(StandardPack[BridgeState], HiddenHands[BridgeState]):
    min_seats = max_seats = SEATS
    hand_size = TRICKS
    # The order in which hands are shown: from the ace down, with red and black suits in turn.
    pack = tuple(rank + suit for suit in "SHCD" for rank in ("A", *reversed(standard_cards.RANKS[1:])))

    partnerships = ((0, 2), (1, 3))
    ends_when_seat_leaves = True
    shared_deals = True
    waivable = {"revoke": "a revoke"}
    refusal_codes = (
        *("insufficient_bid", "double_not_allowed", "redouble_not_allowed", "auction_over", "auction_not_over"),
        *("impossible_claim", "claim_pending", "no_claim"),
    )

    options_type = BridgeOptions
    state_type = BridgeState
    move_types = (Call, PlayCard, ClaimTricks, AcceptClaim, RejectClaim)
    fact_types = (
        *(facts.Called, facts.PassedOut, facts.ContractReached, facts.TrickWon),
        *(facts.Claimed, facts.ClaimAnswered, facts.PlayEnded),
    )

    def __init__(self, setup: Setup, card_set: CardSet | None) -> None:
        super().__init__(setup, card_set)
        self.options = msgspec.convert(setup.options, BridgeOptions)

    def evolve(self, state: BridgeState, fact: Fact) -> None:
        super().evolve(state, fact)
        evolve(state, fact)

    def advance(self, state: BridgeState, step: Step) -> None:
        if not state.turn and self.chance(state) is None:
            step.begin_turn(self.options.dealer)

    def to_act(self, state: BridgeState) -> list[int]:
        if state.claim is None or state.contract is None:
            return [state.active]
        declarer = state.contract.declarer
        first = left_of(declarer) if state.claim.seat == declarer else declarer
        return [first, partner_of(first)]

    def legal_moves(self, state: BridgeState, seat: int) -> list[Move]:
        if seat not in self.to_act(state):
            return []
        if state.contract is None:
            return [Call(call) for call in auction.legal_calls(state.calls)]
        if state.claim is not None:
            return [AcceptClaim(), RejectClaim()]
        the_rest = state.possible_tricks[-1 if seat == state.contract.declarer else 0]
        return [*map(PlayCard, self._cards_that_follow(state)), ClaimTricks(the_rest)]

    def conceivable_moves(self, state: BridgeState, seat: int) -> Iterable[Move]:
        return map(PlayCard, self.playable_cards(state, state.on_turn)) if seat == state.active else ()

    def play(self, state: BridgeState, seat: int, move: Move, step: Step) -> None:
        self._check_moment(state, seat, move)
        match move:
            case Call():
                self._call(state, seat, move, step)
            case PlayCard():
                self._play_to_trick(state, move.card, step)
            case ClaimTricks():
                self._claim(state, seat, move.tricks, step)
            case _:
                assert state.claim is not None
                tricks, accepted = state.claim.tricks, isinstance(move, AcceptClaim)
                step.emit(facts.ClaimAnswered(seat, accepted))
                if accepted:
                    self._end_play(state, tricks, step)

    def score_round_in_play(self, state: BridgeState, step: Step) -> None:
        """A board that is not played out has no score. The referee can assign one by an adjustment."""
        step.emit(RoundScored(1, (0,) * SEATS))

    def _check_moment(self, state: BridgeState, seat: int, move: Move) -> None:
        if isinstance(move, AcceptClaim | RejectClaim):
            if state.claim is None:
                raise Refusal("no_claim", "There is no claim to answer.")
            if seat not in self.to_act(state):
                raise Refusal("not_your_turn", "A claim is answered by the other side.")
        elif state.claim is not None:
            raise Refusal("claim_pending", "First {seat}'s claim must be accepted or rejected.", seat=state.claim.seat)
        elif isinstance(move, Call) and state.contract is not None:
            raise Refusal("auction_over", "The auction has ended, so no more calls can be made.")
        elif not isinstance(move, Call) and state.contract is None:
            raise Refusal("auction_not_over", "The auction has not ended, so play has not begun.")
        elif state.contract is not None and seat == state.contract.dummy:
            raise Refusal("not_your_turn", "Declarer, {seat}, plays dummy's cards.", seat=state.contract.declarer)
        elif seat != state.active:
            raise Refusal("not_your_turn", "It is {seat}'s turn.", seat=state.active)

    def _call(self, state: BridgeState, seat: int, move: Call, step: Step) -> None:
        auction.check_call(state.calls, move.call)
        step.emit(facts.Called(seat, move.call))
        if not auction.is_over(state.calls):
            step.begin_turn(left_of(seat))
        elif contract := auction.contract_of(state.calls, self.options.dealer):
            step.emit(facts.ContractReached(*astuple(contract)))
            step.begin_turn(state.player)
        else:
            step.emit(facts.PassedOut())
            self._finish(0, step)

    def _cards_that_follow(self, state: BridgeState) -> list[str]:
        """The cards that the hand on turn can play with no revoke, as far as its named cards and its play show."""
        hand = state.hands[state.on_turn]
        cards = self.sort_hand(self.playable_cards(state, state.on_turn))
        if UNNAMED in hand:
            cards = [card for card in cards if card in hand or card not in state.hands[state.player]]
            voids = [suit for seat, suit in state.shown_out if seat == state.on_turn]
            cards = [card for card in cards if card in hand or card[-1] not in voids] or cards
        must_follow = any(card[-1] == state.suit_led for card in hand)
        return [card for card in cards if card[-1] == state.suit_led] if must_follow else cards

    def _play_to_trick(self, state: BridgeState, card: str, step: Step) -> None:
        contract, holder = state.contract, state.on_turn
        assert contract is not None
        self.check_held(state, holder, card, step)
        plainly_follows = card in state.hands[holder] and state.suit_led in (None, card[-1])
        if not plainly_follows and card not in self._cards_that_follow(state):
            step.refuse_unless_waived(_revoke(state, card))
        self.play_card(state, holder, card, step)
        if contract.dummy not in state.shown:
            self.show_hand(state, contract.dummy, step)
        if len(state.trick) == SEATS:
            step.emit(facts.TrickWon(winning_card(state.trick, contract.strain).seat, sum(state.tricks_won) + 1))
        if sum(state.tricks_won) == TRICKS:
            self._end_play(state, state.tricks_won[side_of(contract.declarer)], step)
        else:
            step.begin_turn(state.player)

    def _claim(self, state: BridgeState, seat: int, tricks: int, step: Step) -> None:
        possible = state.possible_tricks
        if tricks not in possible:
            why = "Declarer can end with {least} to {most} tricks in all, so {tricks} cannot be claimed."
            raise Refusal("impossible_claim", why, least=possible[0], most=possible[-1], tricks=tricks)
        step.emit(facts.Claimed(seat, tricks))

    def _end_play(self, state: BridgeState, tricks: int, step: Step) -> None:
        contract = state.contract
        assert contract is not None
        step.emit(facts.PlayEnded(contract.declarer, tricks, tricks - contract.tricks_needed))
        points = score(contract, tricks, vulnerable=self.options.is_vulnerable(contract.declarer))
        self._finish(-points if side_of(contract.declarer) else points, step)

    def _finish(self, north_south: int, step: Step) -> None:
        step.emit(RoundScored(1, (north_south, -north_south) * 2))
        step.finish_on_points()


def _revoke(state: BridgeState, card: str) -> Refusal:
    seat, led = state.on_turn, state.suit_led
    if led not in (None, card[-1]) and any(held[-1] == led for held in state.hands[seat]):
        suit = standard_cards.SUITS[state.trick[0].card[-1]]
        return Refusal("revoke", "{Seat} holds {suit} and must follow suit.", seat=seat, suit=suit)
    suit = standard_cards.SUITS[card[-1]]
    why = "{Seat} did not follow to {suit} earlier, so {card} shows a revoke."
    return Refusal("revoke", why, seat=seat, suit=suit, card=card)
