"""The duplicate scoring table, of Law 77."""

from tablelog.game import counted
from tablelog_bridge.auction import NO_TRUMP, Contract

TRICK_VALUE = {"C": 20, "D": 20, "H": 30, "S": 30, NO_TRUMP: 30}
FACTOR = {"": 1, "X": 2, "XX": 4}
GAME = 100  # the trick score that earns a game bonus


def score_lines(contract: Contract, tricks: int, *, vulnerable: bool) -> dict[str, int]:
    """The parts of the declaring side's score, by what each is for."""
    over = tricks - contract.tricks_needed
    if over < 0:
        return {counted(-over, "undertrick"): -_penalty(contract, -over, vulnerable)}
    factor, doubles = FACTOR[contract.doubled], len(contract.doubled)
    trick_score = factor * (contract.level * TRICK_VALUE[contract.strain] + (10 if contract.strain == NO_TRUMP else 0))
    lines = {"the tricks bid and made": trick_score}
    if over:
        each = doubles * (200 if vulnerable else 100) if doubles else TRICK_VALUE[contract.strain]
        lines[counted(over, "overtrick")] = over * each
    if trick_score >= GAME:
        lines["the game bonus"] = 500 if vulnerable else 300
    else:
        lines["the part-score bonus"] = 50
    if contract.level == 6:
        lines["the small slam bonus"] = 750 if vulnerable else 500
    if contract.level == 7:
        lines["the grand slam bonus"] = 1500 if vulnerable else 1000
    if doubles:
        lines["making a doubled contract" if doubles == 1 else "making a redoubled contract"] = 50 * doubles
    return lines


def score(contract: Contract, tricks: int, *, vulnerable: bool) -> int:
    return sum(score_lines(contract, tricks, vulnerable=vulnerable).values())


def _penalty(contract: Contract, undertricks: int, vulnerable: bool) -> int:
    if not contract.doubled:
        return undertricks * (100 if vulnerable else 50)
    first_three = (200, 300, 300) if vulnerable else (100, 200, 200)
    return len(contract.doubled) * (sum(first_three[:undertricks]) + 300 * max(0, undertricks - 3))
