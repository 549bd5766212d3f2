"""A review in a few plain sentences."""

from collections.abc import Iterator
from typing import Any

from domain.match.narration import counted, listed
from domain.match.rules import Rules
from domain.match.views import View
from domain.match.winning import WinRule
from service.web.chance_words import chance, points
from service.web.review import ShownReview

COMEBACK = 0.5  # of its chance at the start: a winner that fell below this came back
MUCH_LUCK = 0.1


def summary(review: ShownReview, view: View, rules: Rules[Any]) -> list[str]:
    rule = rules.win_rule
    names = [player.name for player in view.players]
    return [
        *(f"{names[seat]} {how}." for seat, how in how_they_left(view.left, view.ended).items()),
        *_course(review, view, names, rule),
        *_skill(review, names),
        *(_luck(review, view, names, rule) if rules.review_evaluator else ()),  # the standings do not show the cards
        *_mistakes(review, names),
    ]


def how_they_left(left: list[int], ended: str | None) -> dict[int, str]:
    """By seat. A game's state tells how only of the seat whose leaving ended it."""
    last = {"forfeit": "forfeited", "resignation": "resigned"}.get(ended or "")
    return {seat: last if last and seat == left[-1] else "left before the end" for seat in left}


def _course(review: ShownReview, view: View, names: list[str], rule: WinRule) -> Iterator[str]:
    cooperative = rule.wins == "together"
    if view.status != "finished":
        yield "The game has no result."
    elif not view.winners:
        best = max(max(review.start), *map(max, review.chances))
        yield f"{'The team lost' if cooperative else 'Nobody won'}. At best the chance of winning was {chance(best)}."
    elif rule.shares(view.winners)[view.winners[0]] < 1:
        yield f"{listed([names[seat] for seat in view.winners])} shared the win."
    else:
        seat = view.winners[0]
        who, start = "The team" if cooperative else _side(names, rule, seat), review.start[seat]
        lowest, version = min((each[seat], version) for version, each in enumerate(review.chances, 1))
        if lowest < COMEBACK * start:
            yield f"{who} won, coming back from a chance of {chance(lowest)} at version {version}."
        else:
            yield f"{who} won, from a chance of {chance(start)} at the start."
        if review.decided_at and not cooperative:
            favourite = "was the favourite" if len(view.winners) == 1 else "were the favourites"
            if review.decided_at == 1:
                yield f"{who} {favourite} throughout."
            elif review.decided_at < len(review.chances):
                yield f"{who} {favourite} from version {review.decided_at} on."


def _skill(review: ShownReview, names: list[str]) -> Iterator[str]:
    rated = [(seat.skill, name) for name, seat in zip(names, review.seats, strict=True) if seat.skill is not None]
    if rated:
        best_first = sorted(rated, key=lambda pair: -pair[0])
        yield f"Skill out of 100: {listed([f'{name} {points(skill)}' for skill, name in best_first])}."


def _luck(review: ShownReview, view: View, names: list[str], rule: WinRule) -> Iterator[str]:
    cooperative = rule.wins == "together"
    seats = [seat for seat in range(len(names)) if seat not in view.left] if cooperative else range(len(names))
    luckiest = max(seats, key=lambda seat: review.seats[seat].luck, default=0)
    luck = review.seats[luckiest].luck
    known = "Luck" if review.luck_known else "The luck that can be known"
    if abs(luck) < MUCH_LUCK:
        yield f"{known} was about even."
    elif cooperative:
        yield f"{known} {'gave' if luck > 0 else 'cost'} the team {abs(luck):.0%} of a win."
    else:
        yield f"{known} was with {_side(names, rule, luckiest)}, and was worth {luck:.0%} of a win over the game."


def _side(names: list[str], rule: WinRule, seat: int) -> str:
    return listed([names[each] for each in rule.side_of(seat)])


def _mistakes(review: ShownReview, names: list[str]) -> Iterator[str]:
    if not any(seat.decisions for seat in review.seats):
        yield "No move could be judged."
    elif not review.mistakes:
        yield "Of the moves that were judged, none was a mistake."
    else:
        made = [
            f"{name} made {counted(seat.mistakes, 'mistake') if seat.mistakes else 'none'}"
            for name, seat in sorted(zip(names, review.seats, strict=True), key=lambda pair: -pair[1].mistakes)
            if seat.decisions
        ]
        worst = next(iter(review.mistakes.values()))
        which = "The worst was" if len(review.mistakes) > 1 else "It was"
        yield (
            f"{listed(made)}. {which} {names[worst.seat]}'s move at version {worst.version}, "
            f"which cost {chance(worst.loss)} of a win."
        )
