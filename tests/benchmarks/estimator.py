"""Proves the estimate of card impact by simulation, through the product's own rows, SQL and intervals.

    python -m tests.benchmarks.estimator

The game, Runs: each of two seats in turn draws from one deck and rolls a die after every card, until it rolls a 1.
The longer run wins. So winners draw more, and no card matters, unless the `star` is set to add to its holder's run.

The game Aces tests hands: the whole pack is dealt to two pairs and written down sorted, and two tables play each deal.
"""

import argparse
import random
import tempfile
import uuid
from contextlib import closing
from itertools import groupby, product, starmap
from math import comb
from pathlib import Path
from statistics import mean

import polars as pl
from msgspec.structs import replace

from domain.match.chance import CardRequest, DieRequest
from domain.match.decide import decide
from domain.match.events import EventOf, canonical
from domain.match.facts import Drawn, Finished, Rolled
from domain.match.match import Match
from domain.match.rules import Options, Rules
from domain.match.state import State
from domain.opening import new_setup
from projections.lake import manifest as manifests
from projections.lake.caps import Caps
from projections.lake.source import GameLog
from projections.lake.writer import SegmentWriter
from projections.stats.intervals import flag_discoveries
from service.access.callers import ADMIN_APP
from tests.support.logs import Log
from tests.support.made_up import HAND, PACK, Aces, registered
from tests.support.postgres import fresh_database, temporary_cluster

DECK = ["star", *(f"single-{n}" for n in range(39)), *(f"double-{n}" for n in range(10) for _ in range(2))]
SIDES = 8
LONGEST_RUN = 20
STAR_BONUS = 6
_GAMES_PER_SEGMENT = 4_000


class RunsOptions(Options, frozen=True, kw_only=True):
    star_bonus: int = 0


class RunsState(State, kw_only=True):
    runs: list[int]
    bonuses: list[int]
    runner: int = 0
    rolling: bool = False


class Runs(Rules):
    name = title = "runs"
    version = 1
    min_seats = max_seats = max_turns = 2
    gaining_draws = frozenset({"hand"})
    options_type, state_type = RunsOptions, RunsState
    move_types = fact_types = ()

    def blank(self):
        return RunsState(runs=[0, 0], bonuses=[0, 0])

    def start(self, state, step):
        step.shuffle("deck", DECK)

    def chance(self, state):
        return DieRequest(state.runner, SIDES, "run") if state.rolling else CardRequest(state.runner, "deck", "hand")

    def evolve(self, state, fact):
        if isinstance(fact, Drawn):
            state.runs[fact.seat] += 1
            state.bonuses[fact.seat] += self.setup.options["star_bonus"] * (fact.card == "star")
            state.rolling = True
        elif isinstance(fact, Rolled):
            state.runner += fact.value == 1 or state.runs[fact.seat] == LONGEST_RUN
            state.rolling = False

    def advance(self, state, step):
        if state.runner == 2:
            totals = [run + bonus for run, bonus in zip(state.runs, state.bonuses, strict=True)]
            step.emit(Finished(tuple(seat for seat in (0, 1) if totals[seat] == max(totals))))

    def card_traits(self, card):
        return {}


Runs.__abstractmethods__ = frozenset()  # it has no moves to list, show or phrase


class RandomDealer(random.Random):
    def card(self, epoch, key, pile, bottom):
        return self.choice(pile.instances)

    def die(self, epoch, seat, rolled, sides):
        return self.randint(1, sides)


def true_impact_of_the_star():
    """Exactly, from the rules alone: over every pair of runs, every draw, and every place where the star can lie."""

    def chance_of(run):
        return (1 - 1 / SIDES) ** (run - 1) * (1 if run == LONGEST_RUN else 1 / SIDES)

    gain = weight = 0.0
    for runs in product(range(1, LONGEST_RUN + 1), repeat=2):
        drawer = [0] * runs[0] + [1] * runs[1] + [None] * (len(DECK) - sum(runs))
        leads = [runs[0] - runs[1] + STAR_BONUS * ((holder == 0) - (holder == 1)) for holder in drawer]
        first_seat_wins = [1.0 if lead > 0 else 0.5 if lead == 0 else 0.0 for lead in leads]
        for draw in range(sum(runs)):
            left = len(DECK) - draw
            now_or_later = first_seat_wins[draw] - mean(first_seat_wins[draw + 1 :])
            counts = chance_of(runs[0]) * chance_of(runs[1]) * left / len(DECK) * (1 / left) * (1 - 1 / left)
            gain += counts * (now_or_later if drawer[draw] == 0 else -now_or_later)
            weight += counts
    return gain / weight


class SortedDealer(RandomDealer):
    """Reports each hand in order, as people do."""

    def shuffle_pack(self):
        pack = self.sample(PACK, len(PACK))
        self.order = [card for at in range(0, len(pack), HAND) for card in sorted(pack[at : at + HAND])]

    def card(self, epoch, key, pile, bottom):
        return self.order[-len(pile.instances)]


def true_impact_in_aces(card):
    """Exactly: a seat's chance with the card, less its chance without. It holds the card one time in four."""
    held = int(card[0] == "A")
    wins = 0.0
    for more, own, other in product(range(5 - held), range(1, 7), range(1, 7)):
        chance = comb(4 - held, more) * comb(15 + held, 9 - more) / comb(19, 9) / 36
        lead = (other - (4 - held - more)) - (own - held - more)
        wins += chance * (1.0 if lead > 0 else 0.5 if lead == 0 else 0.0)
    return wins - (1 / 2 - wins / 4) / (3 / 4)


def write_lake(log, stored):
    """Puts these games in the place of the lake's, with no log behind them."""
    log.catch_up()
    manifest = replace(manifests.load(log.connection, log.folder.current()), segments=())
    for _, some in groupby(stored, lambda game: game.number // _GAMES_PER_SEGMENT):
        writer = SegmentWriter(log.folder.path / manifest.lake)
        for game in some:
            assert writer.add(game)
        manifest = replace(manifest, segments=(*manifest.segments, *writer.write({})[0]))
    manifests.commit(log.connection, manifest)


def _card_impact(log, game, options, dealers, games, by):
    """Plays a game with each dealer, in studies of that many games."""
    blank = new_setup(game, game_id="", seats=game.max_seats, dealing="server", options=options, commitment="")

    def played(number, dealer):
        setup = replace(blank, id=str(uuid.UUID(int=number)))
        _, facts = decide(Match(game(setup, None)), None, setup, dealer)
        body = canonical(EventOf(1, "create", None, "simulator", "2026-01-01T00:00:00Z", setup, facts))
        study, players = [f"study {number // games}"], [f"{number}/{seat}" for seat in range(setup.seats)]
        return GameLog(setup.id, number, ADMIN_APP, False, study, players, None, body)

    with registered(game):
        write_lake(log, starmap(played, enumerate(dealers)))
        caps = Caps(timeout_s=600, memory_mb=2000)
        return [log.ask(f"{game.name}/card-impact?by=tag,{each}", caps=caps).rows.to_dicts() for each in by]


def impacts(log, *, studies, games, star_bonus, seed):
    """The rows of `card-impact` in Runs for that many separate studies, each of that many games."""
    dealers = [RandomDealer(seed)] * (studies * games)
    return _card_impact(log, Runs, {"star_bonus": star_bonus}, dealers, games, ["card"])[0]


def impacts_in_aces(log, *, studies, deals, seed):
    """The rows for each card, and for each seat and card, with the true impact taken off `low` and `high`."""

    def dealers(dealer):
        for _ in range(studies * deals):
            dealer.shuffle_pack()
            yield from (dealer, dealer)

    answers = _card_impact(log, Aces, {}, dealers(SortedDealer(seed)), 2 * deals, ["card", "seat"])
    truth = {card: true_impact_in_aces(card) for card in PACK}
    bounded = ([row for row in rows if row["low"] is not None] for rows in answers)
    return [
        [row | {name: row[name] - truth[row["card"]] for name in ("low", "high")} for row in rows] for rows in bounded
    ]


def covering(rows, value):
    """The share of the intervals that hold the value."""
    return mean(row["low"] <= value <= row["high"] for row in rows)


def misled_studies(rows):
    """How many of the studies, each asked about alone, would flag some card."""
    flagged = flag_discoveries(pl.DataFrame(rows).select("tag", "p_value"), ["tag"])
    return flagged.filter("significant")["tag"].n_unique()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--games", type=int, default=400, help="in each study")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    size = {"studies": given.studies, "games": given.games}
    with (
        temporary_cluster() as url,
        tempfile.TemporaryDirectory() as folder,
        closing(Log(fresh_database(url), Path(folder) / "lake")) as log,
    ):
        idle = [row for row in impacts(log, **size, star_bonus=0, seed=given.seed) if row["low"] is not None]
        stars = [
            row
            for row in impacts(log, **size, star_bonus=STAR_BONUS, seed=given.seed + 1)
            if row["card"] == "star" and row["low"] is not None
        ]
        cards, seats = impacts_in_aces(log, studies=given.studies, deals=given.games // 4, seed=given.seed + 2)
    truth = true_impact_of_the_star()
    print(f"No card matters: {given.studies} studies of {given.games} games, {len(idle)} intervals")
    print(f"  intervals that cover zero     {covering(idle, 0):.1%}")
    print(f"  mean impact                   {mean(row['impact'] for row in idle):+.4f}")
    print(f"  mean descriptive difference   {mean(row['win_rate_difference'] for row in idle):+.4f}")
    print(f"  studies that flag some card   {misled_studies(idle)}")
    print(f"The star adds {STAR_BONUS} to its holder's run: {len(stars)} studies")
    print(f"  true impact                   {truth:+.4f}")
    print(f"  mean impact                   {mean(row['impact'] for row in stars):+.4f}")
    print(f"  intervals that cover it       {covering(stars, truth):.1%}")
    print(f"  mean descriptive difference   {mean(row['win_rate_difference'] for row in stars):+.4f}")
    print(f"Aces: {given.studies} studies of {given.games // 4} deals at two tables, {len(cards)} intervals")
    print(f"  true impact of an ace         {true_impact_in_aces('AS'):+.4f}")
    for key, rows, values in (("card", cards, PACK[:4]), ("seat", seats, range(4))):
        aces = [row for row in rows if row["card"][0] == "A"]
        means = (mean(row["impact"] for row in aces if row[key] == value) for value in values)
        print(f"  mean impact of aces, by {key}  {' '.join(f'{each:+.4f}' for each in means)}")
        print(f"  intervals that hold the truth {covering(rows, 0):.1%}")
    if not (all(0.93 <= covering(rows, 0) <= 0.97 for rows in (idle, cards, seats)) and covering(stars, truth) >= 0.88):
        raise SystemExit("The intervals do not hold.")


if __name__ == "__main__":
    main()
