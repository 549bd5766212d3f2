import hmac

import pytest

from domain.match.chance import SeededDealer
from domain.match.state import Pile

CARDS = ["AS", "10H", "JOKER", "JOKER#2", "t-cell", "t-cell#2", "lymphocyte é", "2C", "KD"]


def by_the_formula(seed, shuffles):
    return sorted(CARDS, key=lambda card: hmac.digest(seed, f"card|well/1|{shuffles}|{card}".encode(), "sha256"))


def deal_out(dealer, pile, *, bottom=False, shrinking=False):
    dealt = []
    while pile.instances:
        dealt.append(dealer.card(0, "well/1", pile, bottom))
        pile.instances.remove(dealt[-1])
        if shrinking:
            dealer.shrink()
    return dealt


@pytest.mark.parametrize("seed_bytes", [32, 64, 65])
@pytest.mark.parametrize("shrinking", [False, True])
def test_cards_come_in_the_order_of_their_hmacs(seed_bytes, shrinking):
    seed = bytes(range(seed_bytes))
    dealer = SeededDealer(b"secret", [seed])
    assert deal_out(dealer, Pile(1, CARDS.copy()), shrinking=shrinking) == by_the_formula(seed, 1)
    assert deal_out(dealer, Pile(2, CARDS.copy()), bottom=True, shrinking=shrinking) == by_the_formula(seed, 2)[::-1]


def test_cards_that_an_undo_puts_back_come_again_from_a_dealer_that_never_saw_them():
    dealer = SeededDealer(b"secret")
    order = by_the_formula(dealer.seed(0), 1)
    assert deal_out(dealer, Pile(1, sorted(order[3:]))) == order[3:]
    assert deal_out(dealer, Pile(1, CARDS.copy())) == order
