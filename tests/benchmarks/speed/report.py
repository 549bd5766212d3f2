"""The figures, as Markdown."""

from statistics import median

TITLES = {
    "empty": "Empty Litestar route",
    "moves": "Move",
    "against": "Move in the other checkout",
    "view": "Move with its view",
    "eventsourcing": "Move on eventsourcing",
    "big": "Move on a large log",
    "late": "Move late in a 12-seat game",
}
MAX_OTHERS = 0.2
SATURATED = 0.9
LEGEND = """\
Medians over the rounds. CPU is in µs a move. `Later`, a mean that no ratio counts, is what the server then spent to
bring its lake up to date, with the query that asks it to.
`Busy` is the server's share of one core, and `Others` that of processes outside the benchmark."""


def table(head, rows):
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _row(title, rounds, lone=""):
    def middle(figure):
        return median(map(figure, rounds))

    return [
        title,
        f"{middle(lambda r: r.rate):,.0f}",
        f"{middle(lambda r: r.server_s / r.moves) * 1e6:.0f}",
        f"{sum(r.later_s for r in rounds) / sum(r.moves for r in rounds) * 1e6:.0f}",
        f"{middle(lambda r: r.postgres_s / r.moves) * 1e6:.0f}",
        f"{middle(lambda r: r.generator_s / r.moves) * 1e6:.0f}",
        f"{middle(lambda r: r.server_s / r.elapsed_s):.0%}",
        f"{middle(lambda r: r.others_s / r.elapsed_s):.0%}",
        f"{middle(lambda r: r.p50_s) * 1e3:.1f}",
        f"{middle(lambda r: r.p99_s) * 1e3:.1f}",
        lone,
        f"{middle(lambda r: r.answer_bytes / r.moves):,.0f}",
    ]


def figures(sides, memory):
    head = ["Side", "Moves/s", "Server CPU", "Later", "Postgres", "Generator", "Busy", "Others", "p50 ms", "p99 ms"]
    rows = []
    for name, side in sides.items():
        rows.append(_row(TITLES[name], side.rounds, f"{side.lone.p50_s * 1e3:.2f}, {side.lone.p99_s * 1e3:.2f}"))
        if side.sustained:
            rows.append(_row(f"{TITLES[name]}, {side.sustained.elapsed_s:.0f} s on end", [side.sustained]))
    if memory:
        rows.append(_row("First move, game not in memory", [memory.moves]))
    return table([*head, "Alone p50, p99 ms", "Answer bytes"], rows)


def _paired(top, bottom, figure):
    """Each round is compared with its neighbour in time. Returns the median, and it in words with the range."""
    pairs = zip(top.rounds, bottom.rounds, strict=True)
    ratios = [figure(a) / figure(b) if figure(b) else float("inf") for a, b in pairs]
    return median(ratios), f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"


def targets(sides, big_events, rebuild, memory):
    rows = []

    def add(measure, result, target, met):
        rows.append([measure, result, target, "met" if met else "MISSED"])

    for name, against, least in (("empty", "an empty Litestar route", 0.5), ("eventsourcing", "eventsourcing", 4)):
        if name in sides:
            ratio, words = _paired(sides["moves"], sides[name], lambda r: r.rate)
            add(f"Moves/s against {against}", words, f"{least}× or more", ratio >= least)
    if "empty" in sides and sides["empty"].sustained:
        ratio = sides["moves"].sustained.rate / sides["empty"].sustained.rate
        add("Moves/s against the empty route, one long round", f"{ratio:.2f}×", "0.5× or more", ratio >= 0.5)
    if "against" in sides:
        for kind, figure in (("Moves/s", lambda r: r.rate), ("Moves for each second of CPU", lambda r: 1 / r.cost_s)):
            ratio, words = _paired(sides["moves"], sides["against"], figure)
            add(f"{kind} against the other checkout", words, "0.97× or more", ratio >= 0.97)
    costs = (
        ("view", "with its view", 2),
        ("big", f"after {big_events:,} events", 1.2),
        ("late", "late, 12 seats", 1.2),
    )
    for name, which, most in costs:
        if name in sides:
            for kind, figure in (("CPU (with Postgres)", lambda r: r.cost_s), ("Time", lambda r: 1 / r.rate)):
                ratio, words = _paired(sides[name], sides["moves"], figure)
                add(f"{kind} of a move {which}", words, f"at most {most}×", ratio <= most)
    if rebuild:
        ratio = rebuild.events / rebuild.elapsed_s / median(each.rate for each in sides["moves"].rounds)
        add("Rebuilt events/s against moves/s", f"{ratio:.2f}×", "10× or more", ratio >= 10)
    if memory:
        result = f"{memory.final_mb:.0f} MB, peak {memory.peak_mb:.0f} MB"
        add(f"Memory, {memory.games:,} games, {memory.streams:,} streams", result, "under 500 MB", memory.peak_mb < 500)
    return table(["Measure", "Result (range over rounds)", "Target", "Verdict"], rows) if rows else ""


def doubts(sides):
    """What would make the ratios of this run mislead."""
    found = []
    rounds = [each for side in sides.values() for each in side.rounds]
    if rounds and (others := median(each.others_s / each.elapsed_s for each in rounds)) > MAX_OTHERS:
        found.append(f"Other processes used {others:.0%} of a core, so these figures are unreliable.")
    if "empty" in sides and median(each.server_s / each.elapsed_s for each in sides["empty"].rounds) < SATURATED:
        found.append("The empty route was not saturated, so the ratio against it may be too high.")
    return [f"Warning: {each}" for each in found]


def trials(tried):
    rows = [[*(str(value).lower() for value in tuning.values()), f"{rate:,.0f}"] for rate, tuning in tried]
    return (
        "Settings tried for eventsourcing, with its aggregate cache on and a connection for each thread. The first is\n"
        "used. It checks tokens, versions and rules, but has no idempotency keys, hashes, snapshots or projections.\n\n"
    ) + table([*tried[0][1], "Moves/s"], rows)


def rebuilt(rebuild):
    return (
        f"`tablelog rebuild` took {rebuild.elapsed_s:.1f} s for {rebuild.events:,} events in {rebuild.games:,} games: "
        f"{rebuild.events / rebuild.elapsed_s:,.0f} events/s.\n"
        f"That is the whole command on all cores, with its start-up ({rebuild.start_up_s:.1f} s on an empty log).\n"
        f"CPU an event: {rebuild.command_s / rebuild.events * 1e6:.1f} µs, "
        f"and {rebuild.postgres_s / rebuild.events * 1e6:.1f} µs in Postgres."
    )


def remembered(memory):
    return (
        f"Resident memory of the server's process tree, without Postgres: {memory.idle_mb:.0f} MB at the start, "
        f"{memory.final_mb:.0f} MB at the end, {memory.peak_mb:.0f} MB at the peak."
    )
