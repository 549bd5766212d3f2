"""Bots finish every game, and nothing is lost on the way."""

from collections import Counter

from msgspec.structs import replace

from domain.match.facts import Drawn, Fact, Rolled
from domain.match.moves import Reveal, Roll
from domain.match.scoring import score_entries
from domain.refusal import Refusal
from tablelog.checks.candidates import fields_of, values_of
from tablelog.checks.playthrough import Playthrough, check_cards, check_ending
from tablelog.checks.subject import BOTS, Check, Subject, Tried, ways_of
from tablelog.checks.table import ALL_SEEING


def table_sizes(subject: Subject) -> Tried:
    """Bots finish a game at every size of table."""
    for seats in subject.sizes:
        # Over the ways of dealing, each size meets both bots.
        bot = BOTS[(seats + ways_of(subject.game).index(subject.way)) % len(BOTS)]
        check_ending(subject.new(seats, offset=seats - 1).play_on(bot))
    return Tried(len(subject.sizes), "games")


def options(subject: Subject) -> Tried:
    """Bots finish a game with each value of each option."""
    games, ways = 0, ways_of(subject.game)
    untried: list[str] = []
    for field in fields_of(subject.game.options_type):
        others = {} if field.name in subject.game.options_type.length_only else subject.short_options
        values = [value for value in values_of(field.type) if value is not None and value != field.default]
        tables = [
            each for value in values if subject.accepts(each := others | {field.encode_name: value}, subject.seats)
        ]
        untried += [] if tables else [field.name]
        for chosen in tables:
            table = subject.new(way=ways[games % len(ways)], options=chosen, offset=-1)
            check_ending(table.play_on(BOTS[games // 2 % len(BOTS)]))
            games += 1
    return Tried(games, "games", "No value to try was found for these options", frozenset(untried))


def cards_conserved(subject: Subject) -> None:
    """No card is lost or copied."""
    for whole in subject.both_bots:
        for event in whole.events:
            check_cards(whole.at(event.version))


def same_at_a_table(subject: Subject) -> None:
    """A dealt game goes the same way when it is entered again at a real table."""
    for dealt in subject.both_bots:
        entered = subject.new(way="table", offset=98)
        try:
            for event in dealt.events:
                if event.version > 1:
                    entered.do(event.seat, event.move)
                for fact in event.facts:
                    if isinstance(fact, Drawn | Rolled):
                        entered.do(fact.seat, Reveal((fact.card,)) if isinstance(fact, Drawn) else Roll(fact.value))
        except Refusal as refusal:
            entered.fail(f"What happened in a dealt game is refused at a real table: {refusal.detail}")
        entered.require_same(_story(entered), _story(dealt), "The facts differ from those of the dealt game")
        tables = (each.view_of(ALL_SEEING).table for each in (entered, dealt))
        entered.require_same(next(tables), next(tables), "The table differs from that of the dealt game")
        check_ending(entered)


def _story(game: Playthrough) -> list[Fact]:
    """Every fact. Nobody at a real table can tell two copies of a card apart."""
    facts = (fact for event in game.events for fact in event.facts)
    return [replace(fact, copy=1) if isinstance(fact, Drawn) else fact for fact in facts]


def scores(subject: Subject) -> None:
    """The parts of a score add up to it."""
    for whole in subject.both_bots:
        check_score_entries(whole)


def check_score_entries(game: Playthrough) -> None:
    rules, state = game.rules, game.state
    sums: Counter[tuple[int | None, int]] = Counter()
    for entry in score_entries(rules, game.events):
        game.require(entry.why, f"A part of seat {entry.seat}'s score at version {entry.version} has no `why`.")
        sums[entry.round, entry.seat] += entry.points
    for number, round_scores in enumerate(state.round_scores, 1):
        for seat, points in enumerate(round_scores):
            parts = sums.pop((number, seat), 0)
            message = f"Seat {seat} scored {points} in round {number}, but its `score_parts` add up to {parts}."
            game.require(parts == points, message)
    game.require(not any(sums.values()), "`score_parts` gives points in a round that no `RoundScored` ended.")
    cut_short = state.left and (rules.ends_when_seat_leaves or rules.partnerships)
    game.require(
        state.round_scores or cut_short or not rules.won_on_points,
        "The game ended with no `RoundScored`. Emit one, or set `won_on_points = False`.",
    )


CHECKS = (
    Check(table_sizes),
    Check(options, ("server",)),
    Check(cards_conserved),
    Check(scores),
    Check(same_at_a_table, ("server",)),
)
