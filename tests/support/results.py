"""Files of results, and their answers in short."""

import json
from datetime import UTC, datetime, timedelta
from random import Random


def send(app, file, **query):
    return app.post("/v1/results", file.encode() if isinstance(file, str) else file, **query)


def outcomes(answer):
    """Such as `Ida* 10, Jon 7`, where the star is a win."""
    return [", ".join(_seat(each, seat) for seat in range(len(each["players"]))) for each in answer["results"]]


def _seat(result, seat):
    scores = result["result"]["exact_scores"]
    score = f" {scores[seat]}" if scores and scores[seat] is not None else ""
    return result["players"][seat]["name"] + "*" * (seat in result["winners"]) + score


def history(plays, seed=0):
    """An export of BG Stats: 40 players, four at a table, and 100 games. A longer one begins with the shorter."""
    luck, start = Random(seed), datetime(2010, 1, 1, 19, tzinfo=UTC)
    export = {
        "players": [{"id": n, "uuid": f"p-{n}", "name": f"Player {n}", "isAnonymous": False} for n in range(1, 41)],
        "games": [{"id": n, "name": f"Game of {n} towers", "highestWins": True} for n in range(1, 101)],
        "plays": [],
    }
    for number in range(plays):
        seats = dict(zip(luck.sample(range(1, 41), 4), luck.sample(range(100), 4), strict=True))
        scores = [{"playerRefId": n, "score": str(s), "winner": s == max(seats.values())} for n, s in seats.items()]
        play = {"uuid": f"{seed}-{number}", "playDate": f"{start + timedelta(hours=5 * number):%Y-%m-%d %H:%M:%S}"}
        export["plays"].append(play | {"gameRefId": luck.randint(1, 100), "playerScores": scores})
    return json.dumps(export).encode()
