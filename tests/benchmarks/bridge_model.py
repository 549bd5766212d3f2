"""How the installed bridge package's model does on people's boards. Give it a file of import lines."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from domain.match.review.chances import win_chances
from tablelog.checks.table import Table


def main(path):
    forecasts = defaultdict(list)
    for line in map(json.loads, path.read_text().splitlines()):
        if not line["scores"][0]:
            continue
        table = Table("bridge", 4, dealing="table", options=line["options"])
        moves = [each["move"] for each in line["moves"] if each["move"]["type"] in ("reveal", "call")]
        for number, move in enumerate(moves, 1):
            table.do(table.view().to_act[0], move)
            if moment := {4: "After the deal", len(moves): "After the auction"}.get(number):
                chance = win_chances(table.rules, table.state)[0]
                forecasts[moment].append((max(chance, 1 - chance), (chance > 0.5) == (line["scores"][0] > 0)))
    for moment, pairs in forecasts.items():
        given, won = (mean(column) for column in zip(*pairs, strict=True))
        print(f"{moment}, in {len(pairs):,} boards, the favourite was given {given:.1%} and won {won:.1%}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
