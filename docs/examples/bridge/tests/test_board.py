import pytest

from tablelog.checks.table import Table
from tablelog.game import PlayCard, Refusal, Viewer
from tablelog_bridge import Bridge
from tablelog_bridge.auction import Contract
from tablelog_bridge.bot import choose_call
from tablelog_bridge.moves import ClaimTricks

NORTH, EAST, SOUTH, WEST = range(4)
HANDS = [
    "AS KS QS JS 10S AH 2H AD 3D 2D 4C 3C 2C",
    "9S 8S KH QH JH 10H KD QD JD AC 7C 6C 5C",
    "7S 6S 5S 4S 3S 2S 5H 4H 3H 7D 6D 5D 4D",
    "9H 8H 7H 6H 10D 9D 8D KC QC JC 10C 9C 8C",
]


def call(name):
    return {"type": "call", "call": name}


def make(table, *moves):
    for move in moves:
        table.do(table.view().to_act[0], move)
    return table


def play(table, cards):
    return make(table, *map(PlayCard, cards.split()))


def board(calls="", hands=HANDS, **options):
    table = Table(Bridge, 4, dealing="table", options=options)
    return make(table, *({"type": "reveal", "cards": hand.split()} for hand in hands), *map(call, calls.split()))


def four_spades(**options):
    """By North, so East leads and South is dummy."""
    return board("1S P 4S P P P", **options)


@pytest.mark.parametrize(
    ("dealer", "calls", "contract"),
    [
        (NORTH, "1S P 4S P P P", Contract(NORTH, 4, "S", "")),
        (WEST, "P P P 1N P P P", Contract(SOUTH, 1, "N", "")),
        (NORTH, "1H 2H P 4H P P P", Contract(EAST, 4, "H", "")),  # North named hearts first, for the other side
        (EAST, "1C P 1D P 3N X P P P", Contract(EAST, 3, "N", "X")),
        (NORTH, "1S P P X P P XX P P P", Contract(NORTH, 1, "S", "XX")),
        (NORTH, "1S X XX 2C P P P", Contract(WEST, 2, "C", "")),  # a new bid ends a double
    ],
)
def test_the_auction_gives_the_contract_and_declarers_left_leads(dealer, calls, contract):
    view = board(calls, dealer=dealer).view()
    assert (view.table.contract, view.to_act) == (contract, [(contract.declarer + 1) % 4])


@pytest.mark.parametrize(
    ("calls", "name", "code"),
    [
        ("1S", "1H", "insufficient_bid"),
        ("1S", "1S", "insufficient_bid"),
        ("1S", "1N", None),
        ("", "X", "double_not_allowed"),
        ("1S P", "X", "double_not_allowed"),
        ("1S X P", "X", "double_not_allowed"),
        ("1S", "XX", "redouble_not_allowed"),
        ("1S X P", "XX", "redouble_not_allowed"),
        ("1S X XX", "XX", "redouble_not_allowed"),
        ("1S X XX", "X", "double_not_allowed"),
        ("1S P P P", "P", "auction_over"),
    ],
)
def test_a_call_against_the_laws_is_refused(calls, name, code):
    assert board(calls).refusal(len(calls.split()) % 4, call(name)) == code


def test_a_board_that_is_passed_out_is_a_tie():
    view = board("P P P P").view()
    assert (view.status, view.scores, view.winners) == ("finished", [0, 0, 0, 0], (0, 1, 2, 3))


def test_dummy_alone_is_shown_and_only_by_the_opening_lead():
    def seen(viewer):
        return [seat for seat, each in enumerate(table.view(viewer).table.seats) if "?" not in each.hand]

    table = four_spades()
    assert [seen(viewer) for viewer in (None, *range(4))] == [[], [0], [1], [2], [3]]
    assert "7S" not in str(table.dry_run(EAST, PlayCard("KH")))
    play(table, "KH")
    assert [seen(viewer) for viewer in (None, *range(4))] == [[2], [0, 2], [1, 2], [2], [2, 3]]
    assert table.sentence(viewer=Viewer(WEST)) == "Bo played the K♥. Cy laid down dummy."


def test_declarer_plays_dummys_cards():
    table = play(four_spades(), "KH")
    assert table.legal(NORTH) == [PlayCard("5H"), PlayCard("4H"), PlayCard("3H"), ClaimTricks(13)]
    assert (table.legal(SOUTH), table.refusal(SOUTH, PlayCard("3H"))) == ([], "not_your_turn")
    assert table.refusal(NORTH, PlayCard("AH")) == "card_not_held"


def test_a_trump_beats_the_suit_led_and_a_discard_does_not():
    shown = play(four_spades(), "AC 2S 8C 2C").view().table
    assert (shown.tricks_won, shown.on_turn) == ((1, 0), SOUTH)
    shown = play(board("1N P P P"), "5C 7S 8C 2C").view().table
    assert (shown.tricks_won, shown.on_turn) == ((0, 1), WEST)


def test_a_revoke_stands_only_with_a_waiver():
    table = play(four_spades(), "KH 3H")
    with pytest.raises(Refusal, match="Seat 3 holds hearts and must follow suit") as refused:
        table.do(WEST, PlayCard("KC"))
    assert (refused.value.code, refused.value.waivable) == ("revoke", True)
    table.do(WEST, PlayCard("KC"), waiver=True)
    assert table.sentence() == "The referee allowed a revoke. Di played the K♣."


def test_an_unnamed_hand_shows_its_revoke_when_it_plays_the_suit_later():
    table = play(board("1N P P P", hands=["? " * 13] * 4), "AH 2H 2C 3H KH 4H")
    assert [table.refusal(WEST, PlayCard(card)) for card in ("5H", "3C", "AH")] == ["revoke", None, "card_not_held"]


def test_a_board_that_is_played_out_scores_for_both_partners():
    """North and South lose a heart and two diamonds, and ruff the clubs."""
    tricks = [
        *("KH 3H 6H AH", "AS 8S 2S 7H", "KS 9S 3S 8H", "2C 5C 4S 8C", "4D 8D AD JD", "3C 6C 5S 9C", "4H 9H 2H 10H"),
        *("KD 5D 9D 2D", "QD 6D 10D 3D", "AC 6S 10C 4C", "5H JC 10S JH", "QS 7C 7S QC", "JS QH 7D KC"),
    ]
    view = play(four_spades(vulnerable="ns"), " ".join(tricks)).view()
    assert (view.table.tricks_won, view.scores, view.winners) == ((10, 3), [620, -620, 620, -620], (0, 2))


@pytest.mark.parametrize(("vulnerable", "score"), [("none", 300), ("ns", 300), ("ew", 500), ("both", 500)])
def test_an_accepted_claim_ends_the_board_and_declarers_vulnerability_counts(vulnerable, score):
    table = make(board("P 4H X P P P", vulnerable=vulnerable), ClaimTricks(8), {"type": "accept"})
    assert (table.view().scores, table.view().winners) == ([score, -score] * 2, (0, 2))


def test_a_claim_is_answered_by_the_other_side_and_play_goes_on_if_it_is_rejected():
    table = play(four_spades(), "KH 3H 6H 2H  QH 4H 7H AH")
    assert table.refusal(EAST, {"type": "accept"}) == "no_claim"
    impossible = [tricks for tricks in range(14) if table.refusal(NORTH, ClaimTricks(tricks)) == "impossible_claim"]
    assert impossible == [0, 13]
    table.do(NORTH, ClaimTricks(12))
    assert table.view().to_act == [EAST, WEST]
    assert [table.refusal(seat, {"type": "accept"}) for seat in range(4)] == ["not_your_turn", None] * 2
    assert table.refusal(NORTH, PlayCard("AS")) == "claim_pending"
    table.do(WEST, {"type": "reject"})
    assert play(table, "AS").view().to_act == [EAST]


@pytest.mark.parametrize(("tricks", "status"), [(0, "finished"), (1, "playing")])
def test_the_bot_accepts_only_a_claim_that_gives_it_every_trick_left(tricks, status):
    table = make(play(four_spades(), "KH"), ClaimTricks(tricks))
    table.bot_move("greedy")
    assert table.view().status == status


@pytest.mark.parametrize(
    ("seat", "calls", "name"),
    [(NORTH, "", "1N"), (NORTH, "1N", "2S"), (WEST, "", "P"), (WEST, "1H P", "2H"), (NORTH, "1S P", "4S")],
)
def test_the_bot_bids_by_its_points(seat, calls, name):
    """North has 18 points and five spades, and West 6 points and four hearts."""
    assert choose_call(HANDS[seat].split(), calls.split()) == name
