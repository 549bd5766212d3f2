"""How much `adjust=luck` lowers the variance of card impact, in simulated games.

    python -m tests.benchmarks.luck_variance immunowars --games 400

It asks the statistic both ways, and gives the median over the cards of (plain interval ÷ adjusted interval)².
"""

import argparse
import json
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import mean, median

from projections.lake.caps import Caps
from tests.support.logs import Log
from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.weighings import weigh_queued

CAPS = Caps(timeout_s=600, memory_mb=2000)


def variance_ratios(plain, adjusted):
    """Of each row that has both intervals."""
    pairs = zip(plain, adjusted, strict=True)
    bounded = [(a, b) for a, b in pairs if a["low"] is not None and b["low"] is not None]
    return [((a["high"] - a["low"]) / (b["high"] - b["low"])) ** 2 for a, b in bounded]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--options", type=json.loads, default={}, help='such as {"rounds": 1}')
    parser.add_argument("--bot", default="greedy")
    parser.add_argument("--seed", type=int, default=27_000, help="of the first game")
    given = parser.parse_args()
    with (
        temporary_cluster() as url,
        tempfile.TemporaryDirectory() as folder,
        closing(Log(fresh_database(url), Path(folder) / "lake")) as log,
    ):
        for seed in range(given.seed, given.seed + given.games):
            log.start(given.game, given.players, seed=seed, options=given.options).play(bot=given.bot).save()
        log.catch_up()
        path = f"{given.game}/card-impact"
        log.ask(f"{path}?adjust=luck", caps=CAPS)
        began_s = time.process_time()
        weigh_queued(log.connection)
        weighing_s = time.process_time() - began_s
        plain, adjusted = (log.ask(f"{path}?adjust={way}", caps=CAPS) for way in ("none", "luck"))
    rows = plain.rows.to_dicts(), adjusted.rows.to_dicts()
    ratios = sorted(variance_ratios(*rows))
    quartiles = ratios[len(ratios) // 4], ratios[3 * len(ratios) // 4]
    print(f"{given.game}, {given.players} seats, {given.bot}: {adjusted.games} games, {len(ratios)} cards")
    print(
        f"  variance, median over cards  {median(ratios):.2f}× lower (quartiles {quartiles[0]:.2f}, {quartiles[1]:.2f})"
    )
    print(
        f"  mean change of an impact     {mean(abs(a['impact'] - b['impact']) for a, b in zip(*rows, strict=True)):.3f}"
    )
    print(f"  CPU to weigh a game          {weighing_s / adjusted.games:.2f} s")


if __name__ == "__main__":
    main()
