"""Games at a real table, whose cards the test chooses."""

from tests.support.server import ok

# Ana's camps are 5S 9S KS 2S and her water is 6H 10H QH AH. Bo's camps are 7C 7D JC JD.
IMMUNITY_DEAL = ["5S 9S KS 2S 6H 10H QH AH", "7C 7D JC JD 3C 3D 4C 4D"]
DOMINATION_DEAL = ["2S 3S 4S", "2H 3H 4H", "2C 3C 4C"]


def reveal(cards):
    return {"type": "reveal", "cards": cards.split()}


def waste(card):
    return {"type": "waste", "card": card}


def entered(game, moves):
    if moves:
        ok(game.referee.post(f"{game.path}/moves/batch", {"moves": [{"move": move} for move in moves]}))
    return game


def immunity(app, *moves):
    return entered(app.new_game(dealing="table"), [*map(reveal, IMMUNITY_DEAL), *moves])


def domination(app, *moves, deal=DOMINATION_DEAL):
    return entered(app.new_game("domination", 3, "table"), [*map(reveal, deal), *moves])


def immunowars(app, anas_hand, *moves):
    """Ana starts, with 2 ATP. Bo's hand is unnamed."""
    rolls, draw = [{"type": "roll", "value": value} for value in (6, 1)], {"type": "draw", "deck": 0, "count": 4}
    opening = [*rolls, draw, reveal(" ".join(anas_hand)), draw, reveal("? ? ? ?")]
    return entered(app.new_game("immunowars", 2, "table"), [*opening, *moves])
