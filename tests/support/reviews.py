from tests.support.server import ok
from tests.support.watching import eventually


def review_of(game, client=None):
    """Asks again for as long as the answer is 202."""

    def answered():
        response = (client or game.spectator).get(f"{game.path}/review")
        return response.status_code != 202 and ok(response)

    return eventually(answered, "the review", timeout_s=180)
