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


def immunowars(app, anas_hand, *moves, bos_hand="? ? ? ?", players=2, **options):
    """Ana starts, with 2 ATP. Bo's hand is unnamed, unless given."""
    rolls, draw = [{"type": "roll", "value": value} for value in (6, 1)], {"type": "draw", "deck": 0, "count": 4}
    opening = [*rolls, draw, reveal(" ".join(anas_hand)), draw, reveal(bos_hand)]
    return entered(app.new_game("immunowars", players, "table", options=options), [*opening, *moves])


def at_deaths_door(app, bos_hand="adrenaline house-call budget-cut plague"):
    """Three of Bo's 6 HP are gone, and Dengue's 3 damage waits for his answer."""
    stab, end = {"type": "play", "card": "syringe", "target": 1, "ability": 1}, {"type": "end_turn"}
    first = [stab, stab, {"type": "play", "card": "sneeze"}, end, end]
    second = [{"type": "infect", "card": "dengue", "target": 1}, {"type": "roll", "value": 6}, end, end]
    hand = ["syringe", "syringe", "sneeze", "dengue"]
    return immunowars(app, hand, *first, *second, bos_hand=bos_hand, mode="blitzkrieg", responses="lethal")
