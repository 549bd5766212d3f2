"""Proves `card-impact?adjust=luck` on a game that is solved exactly, through the product's own rows, SQL and intervals.

    python -m tests.benchmarks.luck_estimator

The game, Keep Two: the pack has two each of 0 to 3. Both seats are dealt a card. Each in turn then draws two more,
which it reports sorted, and drops one of its three. A die adds −1, 0 or 1 to the first seat's sum, and the higher wins.
A good player drops its lowest card. A poor one drops its highest whenever it holds a 0.
The good model goes by the sums. The poor one has them backwards, and is sure of itself.
"""

import argparse
import random
import tempfile
import uuid
from collections import Counter
from contextlib import closing
from functools import cache
from itertools import permutations, product
from pathlib import Path
from statistics import mean, variance

import msgspec

from domain.match.chance import CardRequest, DieRequest
from domain.match.events import canonical
from domain.match.facts import Drawn, Fact, Finished, Rolled
from domain.match.moves import Move
from domain.match.parts.review import Evaluator, Features
from domain.match.rules import Options, Rules
from domain.match.state import State
from projections.lake.caps import Caps
from projections.lake.source import GameLog
from projections.weighing import weigh_game, weighing_model
from service.access.callers import ADMIN_APP
from tests.benchmarks.estimator import write_lake
from tests.support.logs import Log
from tests.support.made_up import registered
from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.tables import Table

PACK = "00112233"
CARDS = sorted(set(PACK))
PLAYERS = {"good": min, "poor": lambda hand: max(hand) if "0" in hand else min(hand)}
CAPS = Caps(timeout_s=600, memory_mb=2000, threads=1)


class Drop(Move, frozen=True, tag="drop"):
    card: str


class Dropped(Fact, frozen=True, tag="dropped"):
    seat: int
    card: str


class KeepTwoState(State, kw_only=True):
    hands: list[list[str]]
    dropped: int = 0
    bonus: int | None = None


class GoodModel(Evaluator):
    feature_names = ("sum",)
    weights = {"all": {"sum": 1.2}}

    def features(self, state):
        def likely(seat):
            held = [*map(int, state.hands[seat]), 1.5, 1.5][: 2 if seat < state.dropped else 3]
            return sum(sorted(held)[-2:])

        return Features("all", 1.0, {seat: [likely(seat)] for seat in (0, 1)})


class PoorModel(GoodModel):
    weights = {"all": {"sum": -3.0}}


class KeepTwo(Rules):
    name = title = "keep-two"
    version = 1
    min_seats = max_seats = max_turns = 2
    gaining_draws = frozenset({"hand"})
    options_type, state_type, evaluator_type = Options, KeepTwoState, GoodModel
    move_types, fact_types = (Drop,), (Dropped,)

    def blank(self):
        return KeepTwoState(hands=[[], []])

    def start(self, state, step):
        step.shuffle("pack", PACK)

    def chance(self, state):
        if state.dropped == 2:
            return DieRequest(0, 3, "bonus")
        if not state.hands[1]:
            return CardRequest(len(state.hands[0]), "pack", "hand", opening=True)
        missing = 3 - len(state.hands[state.dropped])
        return CardRequest(state.dropped, "pack", "hand", missing) if missing else None

    def to_act(self, state):
        return [state.dropped]

    def play(self, state, seat, move, step):
        step.emit(Dropped(seat, move.card))

    def evolve(self, state, fact):
        if isinstance(fact, Drawn):
            state.hands[fact.seat].append(fact.card)
        elif isinstance(fact, Dropped):
            state.hands[fact.seat].remove(fact.card)
            state.dropped += 1
        elif isinstance(fact, Rolled):
            state.bonus = fact.value - 2

    def advance(self, state, step):
        if state.bonus is not None:
            lead = sum(map(int, state.hands[0])) + state.bonus - sum(map(int, state.hands[1]))
            step.emit(Finished((0,) if lead > 0 else (1,) if lead < 0 else (0, 1)))

    def card_traits(self, card):
        return {}

    def read_card(self, text):
        return text


class KeepTwoPoorlyJudged(KeepTwo):
    evaluator_type = PoorModel


KeepTwo.__abstractmethods__ = KeepTwoPoorlyJudged.__abstractmethods__ = frozenset()  # nothing is listed or shown
MODELS = {"good": KeepTwo, "poor": KeepTwoPoorlyJudged}


@cache
def deals():
    """Every way in which the cards and the die can come, with its chance."""
    orders = Counter((a, b, *sorted((c, d)), *sorted((e, f))) for a, b, c, d, e, f in permutations(PACK, 6))
    return {(cards, face): count / orders.total() / 3 for cards, count in orders.items() for face in (1, 2, 3)}


def true_impacts(player):
    """From the rules alone: Σ E[(drawn − expected) · win] ÷ Σ E[variance], and that denominator, for each card."""
    lifts, variances = Counter(), Counter()
    for (cards, face), chance in deals().items():
        hands = [cards[0], *cards[2:4]], [cards[1], *cards[4:]]
        first, second = (sum(map(int, hand)) - int(PLAYERS[player](hand)) for hand in hands)
        lead = first + face - 2 - second
        win = 1.0 if lead > 0 else 0.5 if lead == 0 else 0.0
        draws = (cards[:1], 0, win), (cards[1:2], 0, 1 - win), (cards[2:4], 2, win), (cards[4:], 4, 1 - win)
        for card, (drawn, gone, won) in product(CARDS, draws):
            left, size = len(PACK) - gone, len(drawn)
            share = (2 - cards[:gone].count(card)) / left
            lifts[card] += chance * (drawn.count(card) - size * share) * won
            variances[card] += chance * size * share * (1 - share) * (left - size) / (left - 1)
    return {card: (lifts[card] / variances[card], variances[card]) for card in CARDS}


class ScriptedDealer:
    def __init__(self, cards, face):
        self.cards, self.face = cards, face

    def card(self, epoch, key, pile, bottom):
        return pile.find(self.cards[len(PACK) - pile.size])

    def die(self, epoch, seat, rolled, sides):
        return self.face

    def commitment(self, epoch):
        return ""


@cache
def played(player, deal):
    table = Table(KeepTwo, 2, dealer=ScriptedDealer(*deal))
    for seat in (0, 1):
        table.do(seat, Drop(PLAYERS[player](table.state.hands[seat])))
    return table


@cache
def weighed(player, model, deal):
    table = played(player, deal)
    return weigh_game(MODELS[model](table.rules.setup, None), table.events)


def exact_biases(player, model):
    """For each card, how far the adjustment moves its impact over all the games that can be."""
    moved = Counter()
    for deal, chance in deals().items():
        offsets = weighed(player, model, deal)["card"]
        for card, early, late in zip(offsets.value, offsets.early, offsets.late, strict=True):
            moved[card] -= chance * (early + late)
    return {card: moved[card] / weight for card, (_, weight) in true_impacts(player).items()}


def studied(log, player, models, *, studies, games, seed):
    """The rows of that many separate studies: with luck left in (None), and taken out by each model."""
    drawn = random.Random(seed).choices(list(deals()), list(deals().values()), k=studies * games)
    ids = [str(uuid.UUID(int=number)) for number in range(len(drawn))]

    @cache
    def body(deal):
        return b"\n".join(map(canonical, played(player, deal).events))

    def stored(number, deal):
        own = body(deal).replace(played(player, deal).rules.setup.id.encode(), ids[number].encode())
        return GameLog(ids[number], number, ADMIN_APP, False, [f"study {number // games}"], [None, None], None, own)

    path = "keep-two/card-impact?by=tag"
    with registered(KeepTwo):
        write_lake(log, map(stored, range(len(drawn)), drawn))
        found = {None: log.ask(path, caps=CAPS).rows.to_dicts()}
        for model in models:
            log.connection.execute("DELETE FROM weighings")
            with log.connection.cursor().copy("COPY weighings (game, version, model, offsets) FROM STDIN") as copy:
                for game, deal in zip(ids, drawn, strict=True):
                    offsets = msgspec.json.encode(weighed(player, model, deal)).decode()
                    copy.write_row((game, 3, weighing_model(KeepTwo.name), offsets))
            answer = log.ask(f"{path}&adjust=luck", caps=CAPS)
            assert answer.games == len(drawn)
            found[model] = answer.rows.to_dicts()
    return found


def coverage(rows, player):
    truth = true_impacts(player)
    return mean(row["low"] <= truth[row["card"]][0] <= row["high"] for row in rows)


def spread(rows):
    """The variance of a card's impact from study to study."""
    return mean(variance(row["impact"] for row in rows if row["card"] == card) for card in CARDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--games", type=int, default=100, help="in each study")
    parser.add_argument("--seed", type=int, default=27)
    given, covered = parser.parse_args(), []
    print(f"{given.studies} studies of {given.games} games; {len(deals())} games can be")
    for number, player in enumerate(PLAYERS):
        with (
            temporary_cluster() as url,
            tempfile.TemporaryDirectory() as folder,
            closing(Log(fresh_database(url), Path(folder) / "lake")) as log,
        ):
            found = studied(log, player, MODELS, studies=given.studies, games=given.games, seed=given.seed + number)
        truths = " ".join(f"{impact:+.3f}" for impact, _ in true_impacts(player).values())
        print(
            f"{player} players: true impacts {truths}; with luck left in, coverage {coverage(found[None], player):.1%}"
        )
        for model in MODELS:
            bias = max(map(abs, exact_biases(player, model).values()))
            covered.append(coverage(found[model], player))
            ratio = spread(found[None]) / spread(found[model])
            print(f"  {model} model: largest exact bias {bias:.4f}, coverage {covered[-1]:.1%}, variance ÷ {ratio:.2f}")
    if not all(0.93 <= each <= 0.97 for each in covered):
        raise SystemExit("The intervals do not hold.")


if __name__ == "__main__":
    main()
