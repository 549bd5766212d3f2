"""Chart what each rank adds to its holder's chance of winning a board, beside the 4-3-2-1 count.

curl -H "Authorization: Bearer $KEY" "$URL/v1/stats/bridge/card-impact?by=rank&fresh=true" > impact.json
python chart_card_impact.py impact.json chart.png
"""

import json
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from tablelog_bridge.bot import HIGH_CARD_POINTS

RANKS = ["A", "K", "Q", "J", *map(str, range(10, 1, -1))]
SMALL = RANKS[-6:]  # 7 down to 2, which count as nothing


def main(answer: Path, picture: Path) -> None:
    rows: dict[str, Any] = {row["rank"]: row for row in json.loads(answer.read_bytes())["rows"]}
    impact, low, high = ([100 * rows[rank][column] for rank in RANKS] for column in ("impact", "low", "high"))
    # The count has no unit. Its zero is put at the small cards, and its ten points are shared out as the honours' are.
    zero = mean(impact[-len(SMALL) :])
    point = (sum(impact[:4]) - 4 * zero) / sum(HIGH_CARD_POINTS.values())

    print("| Rank | Impact | 95% interval | In points | The count |\n|---|---|---|---|---|")
    for rank, value, least, most in zip(RANKS, impact, low, high, strict=True):
        points = f"{(value - zero) / point:.1f} | {HIGH_CARD_POINTS.get(rank, 0)}"
        print(f"| {rank} | {value:+.1f} | {least:+.1f} to {most:+.1f} | {points} |")

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    errors = [
        [at - least for at, least in zip(impact, low, strict=True)],
        [most - at for at, most in zip(impact, high, strict=True)],
    ]
    axes.errorbar(RANKS, impact, errors, fmt="o", color="#12906c", capsize=3, label="Measured, with its 95% interval")
    count = [zero + point * HIGH_CARD_POINTS.get(rank, 0) for rank in RANKS]
    axes.step(RANKS, count, where="mid", color="#d55e00", linestyle="--", label="The 4-3-2-1 count, scaled to fit")
    axes.axhline(0, color="#999999", linewidth=0.6)
    axes.set(title="What a card adds to its holder's chance of winning a board", ylabel="Percentage points")
    axes.spines["top"].set_visible(False)
    in_points = axes.secondary_yaxis("right", (lambda y: (y - zero) / point, lambda y: zero + y * point))
    in_points.set_ylabel("High-card points")
    axes.legend(frameon=False)
    figure.savefig(picture, dpi=130)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
