from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import click
import msgspec

from domain.match.events import Event
from domain.match.moves import Move
from domain.match.narration import counted, listed, narrate
from domain.match.review.game import review_game
from domain.match.review.report import MISTAKES, Review, turning_points
from domain.match.rules import Rules
from domain.record.check import Checker
from domain.record.format import MAX_RECORD_BYTES, Fault
from domain.record.verify import verify_record
from domain.strict_json import Malformed
from service.files.text import json_lines, read_text

MAX_MISTAKES = 3  # shown for each seat
MAX_THEN = 5  # moves of a better line, after its first


@click.command()
@click.argument("record", type=click.File("rb"))
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
def review(record: BinaryIO, form: str) -> None:
    """Review an exported game, with no server: each player's skill, where it was won, its luck and its mistakes."""
    checked = _read(record)
    if not checked.match.over:
        raise click.ClickException("This game was still in play. Export its record again once it is over.")
    rules = checked.match.rules
    reviewed = review_game(rules, checked.events)
    if form == "json":
        click.echo(msgspec.json.encode(reviewed))
    else:
        click.echo("\n".join(map(_printable, _lines(rules, checked.events, reviewed, _names(checked)))))


def _read(record: BinaryIO) -> Checker:
    data = record.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise click.ClickException(f"A record holds at most {MAX_RECORD_BYTES // 2**20} MiB.")
    try:
        return verify_record(line for _, line in json_lines(read_text(data))).checked
    except (Fault, Malformed) as error:
        raise click.ClickException(f"This is not a whole tablelog record. {error}") from None


def _names(checked: Checker) -> list[str]:
    texts = [checked.entries[0].texts.get(f"name:{seat}") for seat in range(checked.match.rules.seats)]
    return [text.text if text else f"Erased player {seat}" for seat, text in enumerate(texts)]


def _printable(line: str) -> str:
    """So that a name can neither forge a line nor steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in line)


def _lines(rules: Rules[Any], events: Sequence[Event], reviewed: Review, names: list[str]) -> Iterator[str]:
    width = max(len("Player"), *map(len, names))
    yield f"{rules.title} game {rules.setup.id}, {counted(len(events), 'event')}."
    yield "Skill is 100 if every move was the best that the search found. Compare players by it."
    yield "Other figures are percentage points of a win: start + luck + play = end."
    yield ""
    yield f"{'Player':{width}}  Skill   Start     Luck     Play     End  Judged  Mistakes  Mean loss"
    for seat, each in enumerate(reviewed.seats):
        start, end = reviewed.start[seat], reviewed.events[-1].win_chance[seat]
        loss = "-" if each.mean_loss is None else f"{100 * each.mean_loss:.2f}"
        skill = "-" if each.skill is None else f"{100 * each.skill:.0f}"
        yield (
            f"{names[seat]:{width}} {skill:>6} {100 * start:7.1f} {100 * each.luck:+8.1f} {100 * each.play:+8.1f} "
            f"{100 * end:7.1f} {each.decisions:7} {each.mistakes:9} {loss:>10}"
        )
    for name, each in zip(names, reviewed.seats, strict=True):
        if abs(each.off_table) >= 0.0005:
            yield f"Of {name}'s play, {100 * each.off_table:+.1f} came from no move, but from how the game was run."
    if turns := turning_points(reviewed):
        yield from ("", "Turning points")
    for point in turns:
        cause = "luck" if point.by_luck else "play"
        change = f"{names[point.seat]} went from {point.before:.0%} to {point.after:.0%}, mostly by {cause}"
        yield f"  Version {point.version}: {change}. {narrate(rules, events[point.version - 1], names)}"
    for seat, name in enumerate(names):
        mistakes = [each for each in reviewed.events if each.seat == seat and each.judgement in MISTAKES]
        if mistakes:
            yield from ("", f"{name}'s worst mistakes")
        for worst in sorted(mistakes, key=lambda each: -each.loss)[:MAX_MISTAKES]:
            sentence = narrate(rules, events[worst.version - 1], names)
            yield f"  Version {worst.version}, lost {100 * worst.loss:.1f}: {sentence}"
            yield f"    Better: {_move(worst.best)}"
            yield from (f"      then {_move(move)}" for move in worst.line[1 : 1 + MAX_THEN])
            if (more := len(worst.line) - 1 - MAX_THEN) > 0:
                yield f"      and {counted(more, 'more move')}"
            if again := [str(each.version) for each in reviewed.events if each.counted_at == worst.version]:
                yield f"    Also missed at version {listed(again)}, and counted once."
    yield from ("", *reviewed.notes)


def _move(move: Move | None) -> str:
    fields = msgspec.to_builtins(move)
    kind = fields.pop("type").replace("_", " ")
    return ", ".join([kind, *(f"{name.replace('_', ' ')} {value}" for name, value in fields.items())])
