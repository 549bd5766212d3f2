"""The moves that a referee could let stand, for a form that offers them."""

from domain.match.chance import SeededDealer
from domain.match.decide import decide
from domain.match.facts import Waived
from domain.match.match import Match
from domain.match.moves import Move
from domain.refusal import Refusal


def breaches(match: Match, seat: int) -> dict[Move, list[str]]:
    """Each with the codes of the rules that it breaks. They are dry runs, so they rest on what the seat can see."""
    rules, state = match.rules, match.state
    if rules.setup.dealing != "table" or match.over or seat in state.left or rules.chance(state) is not None:
        return {}
    table = Match(rules)  # with no pause or proposal, which a correction would set aside too
    table.state, table.version = state, match.version
    dealer = SeededDealer(bytes(32))  # a real table asks it for nothing
    legal, found = set(rules.legal_moves(state, seat)), {}
    for move in dict.fromkeys(rules.conceivable_moves(state, seat)):
        if move in legal:
            continue
        try:
            _, facts = decide(table.copy_table(), seat, move, dealer, dry_run=True, waiver=True)
        except Refusal:
            continue
        if codes := [fact.code for fact in facts if isinstance(fact, Waived)]:
            found[move] = codes
    return found
