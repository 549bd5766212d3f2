"""`tablelog tune`: which values of some cards' numbers come nearest to a target."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from itertools import product
from math import inf, prod
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from domain.cardsets.base import CardSet
from domain.refusal import Refusal
from projections.shipped_sets import shipped_sets
from projections.tasks import in_chunks, ordered_map
from service.cardsets.read import read_card_set
from service.experiments.changes import Path, cards_by_id, numbers_of
from service.experiments.deals import Deal, Variant, new_variant
from service.experiments.plan import OnProgress, Plan
from service.experiments.tally import Estimate, Tally
from service.experiments.worth import chosen_cards, deals_needed, play_blanks
from service.problems import EXPLAINED

TargetMeasure = Literal["worth", "first_mover_wins", "team_wins"]

MAX_CANDIDATES = 64
_DEALS_PER_TASK = 10
_NUMBER = r"[-+]?[0-9]{1,9}"


class Target(Struct, frozen=True):
    measure: TargetMeasure
    value: float


class Varied(NamedTuple):
    """One number of one card, and the values to try."""

    label: str
    card: str
    path: Path
    present: int
    values: Sequence[int]


class Candidate(NamedTuple):
    values: dict[str, int]
    variant: Variant
    change: int  # the sum of its distances from the present values


class TunedRow(Struct):
    values: dict[str, int]
    value: float | None
    low: float | None
    high: float | None
    games: int
    card: str | None  # whose worth this is: of the varied cards, the one furthest from the target


class Tuning(Struct):
    bot: str
    games: int  # the deals in all, with those that confirmed the choice
    target: Target
    rows: list[TunedRow]
    chosen: TunedRow  # measured again, on deals that had no part in choosing it
    on_target: bool  # the target lies in its interval


def _refused(cause: str) -> Refusal:
    return Refusal("invalid_field", cause)


def read_target(variant: Variant, text: str) -> Target:
    wins: TargetMeasure = "team_wins" if variant.game.cooperative else "first_mover_wins"
    name, _, number = (part.strip() for part in text.lower().replace("−", "-").partition("="))
    name = re.sub("[ -]", "_", name)
    if name not in ("worth", wins):
        raise _refused(f"{variant.game.title} takes worth=NUMBER or {wins}=NUMBER, not {text[:40]!r}.")
    least = -1 if name == "worth" else 0
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = inf
    if not least <= value <= 1:
        raise _refused(f"{name} is a share of a win, from {least} to 1, such as 0.04 or 4%, not {number[:40]!r}.")
    return Target("worth" if name == "worth" else wins, value)


def read_varied(variant: Variant, text: str) -> Varied:
    """`CARD.FIELD=VALUES`. The field is any part of the number's path that no other number of the card shares."""
    label, equals, listed = (part.strip() for part in text.rpartition("="))
    name, dot, field = label.partition(".")
    if not (equals and dot):
        raise _refused(f"it is written CARD.FIELD=VALUES, such as gas-mask.armour=1..5, not {text[:60]!r}.")
    cards, card = cards_by_id(variant), variant.rules().read_card(name.strip())
    if card not in cards:
        raise _refused(f"the set has no card {name[:40]!r}.")
    numbers, wanted = dict(numbers_of(cards[card])), tuple(part.strip() for part in field.lower().split("."))
    fitting = [path for path in numbers if path[-1] == wanted[-1] and _is_within(wanted, path)]
    paths = [wanted] if wanted in numbers else fitting
    if len(paths) != 1:
        known = ", ".join(".".join(path) for path in paths or numbers)
        said = "has several numbers called" if paths else "has no number"
        raise _refused(f"{card} {said} {field[:40]!r}. Name one of: {known}.")
    return Varied(f"{card}.{'.'.join(wanted)}", card, paths[0], numbers[paths[0]], _read_values(listed))


def _is_within(parts: Path, path: Path) -> bool:
    rest = iter(path)
    return all(part in rest for part in parts)


def _read_values(text: str) -> Sequence[int]:
    if span := re.fullmatch(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})", text):
        first, last = sorted(map(int, span.groups()))
        return range(first, last + 1)
    if not re.fullmatch(rf"{_NUMBER}(\s*,\s*{_NUMBER})*", text):
        raise _refused(f"the values are whole numbers, written 1..5 or 1,2,4, not {text[:40]!r}.")
    return sorted(set(map(int, text.split(","))))


def candidates(variant: Variant, varied: Sequence[Varied]) -> list[Candidate]:
    """Every combination of the values. Refuses one that is no valid set."""
    if len({(each.card, each.path) for each in varied}) < len(varied):
        raise _refused("one number is varied twice.")
    if (count := prod(len(each.values) for each in varied)) > MAX_CANDIDATES:
        raise _refused(f"these values make {count:,} combinations, and at most {MAX_CANDIDATES} are tried.")
    found = []
    for values in product(*(each.values for each in varied)):
        given = list(zip(varied, values, strict=True))
        named = {each.label: value for each, value in given}
        try:
            changed = new_variant(variant.game, variant.setup.seats, _with(variant, given), variant.setup.options)
        except EXPLAINED as error:
            raise _refused(f"with {in_words(named)} the set is not valid. {error.detail}") from None
        found.append(Candidate(named, changed, sum(abs(value - each.present) for each, value in given)))
    return found


def in_words(values: Mapping[str, int]) -> str:
    return ", ".join(f"{label}={value}" for label, value in values.items())


def _with(variant: Variant, given: Sequence[tuple[Varied, int]]) -> CardSet:
    document = msgspec.json.decode(msgspec.json.encode(variant.card_set))
    cards = {card["id"]: card for card in document["cards"]}
    for each, value in given:
        holder: Any = cards[each.card]
        for name in each.path[:-1]:
            holder = holder[int(name) - 1] if isinstance(holder, list) else holder.setdefault(name, {})
        holder[each.path[-1]] = value
    return read_card_set(msgspec.json.encode(document))


def next_version(variant: Variant) -> CardSet:
    """Its set, named so that it can be published: a shipped set's name is not the designer's to use."""
    cards = variant.card_set
    assert cards is not None
    if any(each.name == cards.name for each in shipped_sets(variant.game)):
        return replace(cards, name=f"{cards.name[:42]}-tuned", version=1)
    return replace(cards, version=cards.version + 1)


def tune(
    executor: Executor,
    tried: Sequence[Candidate],
    varied: Sequence[Varied],
    target: Target,
    plan: Plan,
    on_progress: OnProgress = lambda *_: None,
) -> Tuning:
    """The nearest of many noisy figures looks nearer than it is, so the choice is measured again on later deals."""
    wanted = [each.card for each in varied]
    cards = [card.id for card in chosen_cards(tried[0].variant, wanted)] if target.measure == "worth" else []
    rows = _race(executor, tried, cards, target, plan, 0, on_progress)
    if all(row.low is None for row in rows):
        raise _refused(f"{rows[0].games:,} deals were too few for any interval, so nothing was chosen. Play more.")
    best = min(range(len(rows)), key=lambda at: (_distance(rows[at], target), tried[at].change))
    used = max(row.games for row in rows)
    [chosen] = _race(executor, [tried[best]], cards, target, plan, used, on_progress)
    on_target = chosen.low is not None and _distances(chosen, target)[0] == 0
    return Tuning(plan.bot, used + chosen.games, target, rows, chosen, on_target)


def _race(
    executor: Executor,
    tried: Sequence[Candidate],
    cards: Sequence[str],
    target: Target,
    plan: Plan,
    first_deal: int,
    on_progress: OnProgress,
) -> list[TunedRow]:
    """All play the same deals. One stops when it is precise enough, or clearly further from the target than another."""
    tallies = [Tally(len(cards) or 1) for _ in tried]
    running, numbers = list(range(len(tried))), plan.first_round()
    needed, rows = len(numbers), []
    while numbers:
        deals = range(first_deal + numbers.start, first_deal + numbers.stop)
        work = [(at, chunk) for chunk in in_chunks(deals, plan.chunk(_DEALS_PER_TASK)) for at in running]
        calls = ((tried[at].variant, cards, plan.bot, plan.seed, chunk) for at, chunk in work)
        for (at, _), part in zip(work, ordered_map(executor, play_candidate, calls), strict=True):
            tallies[at].add(part)
            on_progress(first_deal + tallies[at].played, first_deal + max(needed, numbers.stop))
        estimates = [[tally.estimate(at) for at in range(len(cards) or 1)] for tally in tallies]
        rows = [_row(*each, cards, target) for each in zip(tried, estimates, tallies, strict=True)]
        widths = [max(each.stopping_width for each in own) for own in estimates]
        to_beat = min(_distances(row, target)[1] for row in rows)
        running = [at for at in running if widths[at] > plan.precision and _distances(rows[at], target)[0] <= to_beat]
        needed = max((deals_needed(plan, numbers.stop, widths[at]) for at in running), default=0)
        numbers = plan.next_round(numbers.stop, needed)
    return rows


def play_candidate(variant: Variant, cards: Sequence[str], bot: str, seed: int, numbers: range) -> Tally:
    """The worth of these cards or, with none, the first mover's or the team's wins."""
    if cards:
        return play_blanks(variant, cards, bot, seed, numbers)
    tally = Tally(1)
    for number in numbers:
        deal = Deal(variant, bot, seed, number)
        tally.add_pair(np.array([[deal.win(deal.first_mover or 0), 0, 1]]), np.array([[0.0, 0, 1]]))
    return tally


def _row(
    candidate: Candidate, estimates: Sequence[Estimate], tally: Tally, cards: Sequence[str], target: Target
) -> TunedRow:
    rows = [
        TunedRow(candidate.values, each.difference, each.low, each.high, tally.played, cards[at] if cards else None)
        for at, each in enumerate(estimates)
    ]
    row = max(rows, key=lambda row: _distance(row, target))
    if not cards and row.low is not None and row.high is not None:
        row.low, row.high = max(row.low, 0), min(row.high, 1)
    return row


def _distance(row: TunedRow, target: Target) -> float:
    return inf if row.value is None or row.low is None else round(abs(row.value - target.value), 12)


def _distances(row: TunedRow, target: Target) -> tuple[float, float]:
    """The least and the most that its interval allows."""
    if row.low is None or row.high is None:
        return 0, inf
    below, above = row.low - target.value, row.high - target.value
    return max(below, -above, 0), max(-below, above)
