from tests.support.server import ok

PLAYERS = [{"id": name, "name": name.title()} for name in ("ana", "bo", "cy")]


def dare_at_a_table(app, **fields):
    """Ana scores 6 for a heart and then goes out. Bo scores 2 three times, and Cy 3."""
    game = app.new_game("dare", PLAYERS, "table", **fields)
    for seat, hand in enumerate(("AH 2H 3H", "4S 5S 6S", "7C 8C 9C")):
        ok(game.move(seat, {"type": "reveal", "cards": hand.split()}))
    stakes = [(0, "AH", 6), (1, "4S", 2), (2, "7C", 3), (0, "2H", 1), (1, "5S", 2), (2, "8C", 3), (1, "6S", 2)]
    for seat, card, face in [*stakes, (2, "9C", 3)]:
        ok(game.move(seat, {"type": "stake", "card": card}))
        ok(game.move(seat, {"type": "roll", "value": face}))
    return game
