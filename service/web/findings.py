"""What a statistic's rows say, in a sentence or a few. A sentence claims only what the intervals bear out."""

from collections.abc import Sequence
from statistics import NormalDist

from domain.extras.statistic import LOSS, WIN_CHANCE
from domain.extras.words import capital, words
from domain.match.narration import counted, listed
from projections.stats.catalogue import NO_VARIATION, STRATA, StatisticEntry, ValueColumn, note_on
from projections.stats.question import Question
from service.web.figures import Row, dimensions_of, figure, label_of, panels_of

MAX_SENTENCES = 4
MAX_NAMED = 3
_NORMAL = NormalDist()
_OF_A_PAIR = {
    "ahead_rate": "{player} finished ahead of {opponent} in {amount} of their {games}",
    "win_rate": "{player} won {amount} of their {games} with {opponent}",
    "opponent_win_rate": "{opponent} won {amount} of their {games} with {player}",
}


def findings(
    entry: StatisticEntry, question: Question, rows: Sequence[Row], shown: ValueColumn, games: int
) -> list[str]:
    panels, columns = panels_of(rows, shown), dimensions_of(question, rows)
    tested = "significant" in rows[0] and shown.low == "low"
    found = []
    for title, own in panels.items():
        if not any(row.get(shown.low) is not None or row.get("significant") or _constant(row, shown) for row in own):
            continue
        where = title.replace("\nRules", ", rules") if len(panels) > 1 else ""
        among = _among(question, own, games if len(panels) == 1 else None)
        if tested:
            found.append(_placed(where, _discoveries(entry, own, columns, shown, among)))
            continue
        if entry.name == "head-to-head" and not question.compare:
            found += [_placed(where, sentence) for sentence in _pairs(own, columns, shown)]
            continue
        # Rows are set against each other along the last column that varies. A table's size is never crossed.
        varying = [column for column in columns if len({row[column] for row in own}) > 1]
        along = [column for column in (varying or columns)[-1:] if column != "player_count" and not question.compare]
        apart = [column for column in varying if column not in along]
        groups: dict[str, list[Row]] = {}
        for row in own:
            if row.get(shown.low) is not None or _constant(row, shown):
                groups.setdefault(label_of(row, apart) if apart else "", []).append(row)
        for label, group in groups.items():
            sentence = _difference(question, group[0], shown) if question.compare else _contrast(group, along, shown)
            found.append(_placed(", ".join(filter(None, (where, label))), sentence))
    if len(found) > MAX_SENTENCES:
        found[MAX_SENTENCES - 1 :] = [f"The table has {counted(len(found) - MAX_SENTENCES + 1, 'more group')}."]
    if found and (note := note_on(question.game, entry.name)):
        found.append(note)
    return found or [f"Too few games to say: no figure from {_these(games)} has an interval yet."]


def _pairs(rows: Sequence[Row], columns: Sequence[str], shown: ValueColumn) -> list[str]:
    """Those who met most often come first. Each pair is told once, from the side that did better."""
    further = [column for column in columns if column not in ("player", "opponent")]
    told: dict[tuple[object, ...], str] = {}
    known = [row for row in rows if row.get(shown.low) is not None or _constant(row, shown)]
    for row in sorted(known, key=lambda row: (-row["games"], -row[shown.column])):
        names = {column: label_of(row, [column]) for column in ("player", "opponent")}
        amount = _amount(row, shown).removesuffix(" in every game")
        sentence = _OF_A_PAIR[shown.column].format(**names, amount=amount, games=counted(row["games"], "game"))
        ties = ", a tie counting half" if shown.column == "ahead_rate" and row["level"] else ""
        where = label_of(row, further) if further else ""
        told.setdefault((frozenset((row["player"], row["opponent"])), where), _placed(where, f"{sentence}{ties}."))
    return list(told.values())


def _these(games: int) -> str:
    return "this one game" if games == 1 else f"these {games:,} games"


def _among(question: Question, rows: Sequence[Row], games: int | None) -> str:
    """With several panels, a panel's games are known only where its groups share none."""
    if games is None and not question.compare and set(question.by) <= {*STRATA, "type", "card"}:
        most: dict[tuple[object, ...], int] = {}
        for row in rows:
            group = tuple(row[name] for name in question.by if name in STRATA)
            most[group] = max(most.get(group, 0), row["games"])
        games = sum(most.values())
    return "" if games is None else f" in {_these(games)}"


def _placed(where: str, sentence: str) -> str:
    return f"{capital(where)}: {sentence}" if where else sentence


def _constant(row: Row, shown: ValueColumn) -> bool:
    return shown.low == "low" and row.get("reason") == NO_VARIATION and row[shown.column] is not None


def _amount(row: Row, shown: ValueColumn) -> str:
    value = figure(row[shown.column], shown.unit) + " points" * (shown.unit in (WIN_CHANCE, LOSS))
    if row.get(shown.low) is None:
        return f"{value} in every game" if _constant(row, shown) else value
    return f"{value} ({figure(row[shown.low], shown.unit)} to {figure(row[shown.high], shown.unit)})"


def _discoveries(
    entry: StatisticEntry, rows: Sequence[Row], columns: Sequence[str], shown: ValueColumn, among: str
) -> str:
    noun = words(columns[-1]) if columns else "group"
    noun = f"card {noun}" if noun in ("type", "rank", "suit") else noun if noun in ("card", "face") else "group"
    even = 0.0 if shown.column == "difference" else entry.no_effect or 0.0
    flagged = sorted((row for row in rows if row["significant"]), key=lambda row: -abs(row[shown.column] - even))
    if not flagged:
        return f"No {noun} stands out{among}."
    named = [f"{label_of(row, columns)} at {_amount(row, shown)}" for row in flagged[:MAX_NAMED]]
    more = [f"{len(flagged) - MAX_NAMED} more"] if len(flagged) > MAX_NAMED else []
    return f"What stands out{among}: {listed([*named, *more])}."


def _difference(question: Question, row: Row, shown: ValueColumn) -> str:
    assert question.compare is not None
    a, b = question.compare
    if row.get(shown.low) is None or row[shown.low] <= 0 <= row[shown.high]:
        return f"No clear difference between {a} and {b}: {_amount(row, shown)}."
    return f"{capital(a)} is {'above' if row[shown.column] > 0 else 'below'} {b}: {_amount(row, shown)}."


def _contrast(rows: Sequence[Row], along: Sequence[str], shown: ValueColumn) -> str:
    if len(rows) == 1:
        which = f" for {label_of(rows[0], along)}" if along else ""
        return f"{shown.title}{which}: {_amount(rows[0], shown)}."
    # Some two of many rows differ by luck alone. So their intervals, widened for every pair, must not meet.
    widening = _NORMAL.inv_cdf(1 - 0.05 / (len(rows) * (len(rows) - 1))) / _NORMAL.inv_cdf(0.975)

    def widened(row: Row, bound: str) -> float:
        value: float = row[shown.column]
        return value if row[bound] is None else value + widening * float(row[bound] - value)

    upper = max(rows, key=lambda row: widened(row, shown.low))
    lower = min(rows, key=lambda row: widened(row, shown.high))
    if widened(upper, shown.low) > widened(lower, shown.high):
        higher, than = (f"{label_of(row, along)}, at {_amount(row, shown)}" for row in (upper, lower))
        return f"{shown.title}: clearly higher for {higher}, than for {than}."
    low, high = (figure(end(row[shown.column] for row in rows), shown.unit) for end in (min, max))
    return (
        f"{shown.title}: {low if low == high else f'{low} to {high}'}, with no clear difference by {words(along[0])}."
    )
