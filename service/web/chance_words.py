"""Chances of winning, and changes in them, as people read them."""


def chance(share: float) -> str:
    """Only a result is called certain."""
    if 0 < share <= 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def points(share: float, digits: int = 0, *, signed: bool = False) -> str:
    """In percentage points."""
    rounded = round(100 * share, digits) + 0.0
    return f"{rounded:{'+' * (signed and rounded != 0)}.{digits}f}".replace("-", "−")
