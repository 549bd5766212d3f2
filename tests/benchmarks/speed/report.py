"""The figures, as Markdown."""

from statistics import median

TITLES = {
    "few": "Four games and the feed, {connections} tables",
    "many": "Four games and the feed, {tables:,} tables",
    "elsewhere": "Four games and the feed, last move on another server",
    "eventsourcing_few": "Four games on eventsourcing, {connections} tables",
    "eventsourcing_many": "Four games on eventsourcing, {tables:,} tables",
    "empty": "Empty Litestar route",
    "moves": "Immunity, {connections} tables",
    "against": "Immunity in the other checkout",
    "view": "Immunity, with the view",
    "eventsourcing": "Immunity on eventsourcing",
    "big": "Immunity on a large log",
    "late": "Immunity, late in a 12-seat game",
}
MAX_OTHERS = 0.2
SATURATED = 0.9
LEGEND = """\
Medians over the rounds. CPU is in µs a move. `Later`, a mean that no ratio counts, is what the server then spent to
bring its lake up to date, with the query that asks it to.
`Busy` is the server's share of one core, and `Others` that of processes outside the benchmark.
`MB` is the sum of the peaks of the server's processes."""


def title(name, options):
    return TITLES[name].format_map(vars(options))


def table(head, rows):
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _row(title, rounds, lone=None, peak_mb=None):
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
        f"{lone.p50_s * 1e3:.2f}, {lone.p99_s * 1e3:.2f}" if lone else "",
        f"{middle(lambda r: r.answer_bytes / r.moves):,.0f}",
        f"{peak_mb:.0f}" if peak_mb else "",
    ]


def figures(sides, memory, options):
    head = ["Side", "Moves/s", "Server CPU", "Later", "Postgres", "Generator", "Busy", "Others", "p50 ms", "p99 ms"]
    rows = []
    for name, side in sides.items():
        rows.append(_row(title(name, options), side.rounds, side.lone, side.peak_mb))
        if name == "many":
            rows.append(_row("The same, first moves after a restart", [first for first, _ in side.restart]))
        if side.sustained:
            rows.append(_row(f"{title(name, options)}, {side.sustained.elapsed_s:.0f} s on end", [side.sustained]))
    if memory:
        rows.append(_row("First move, game not in memory", [memory.moves]))
    return table([*head, "Alone p50, p99 ms", "Answer bytes", "MB"], rows)


def _paired(top, bottom, figure):
    return _ratio(zip(top.rounds, bottom.rounds, strict=True), figure)


def _ratio(pairs, figure):
    """Each round is compared with its neighbour in time. Returns the median, and it in words with the range."""
    ratios = [figure(a) / figure(b) if figure(b) else float("inf") for a, b in pairs]
    return median(ratios), f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"


def targets(sides, big_events, rebuild, memory, crowd, options):
    rows = []

    def add(measure, result, target, met):
        rows.append([measure, result, target, "met" if met else "MISSED"])

    def faster(measure, top, bottom, least):
        if top in sides and bottom in sides:
            ratio, words = _paired(sides[top], sides[bottom], lambda r: r.rate)
            add(measure, words, f"{least}× or more", ratio >= least)

    few, many = f"{options.connections} tables", f"{options.tables:,} tables"
    faster(f"Moves/s at {many} against {few}", "many", "few", 0.85)
    if "many" in sides:
        serving_mb, peak_mb = sides["many"].serving_mb, sides["many"].peak_mb
        result = f"peak {serving_mb:.0f} MB; {peak_mb:.0f} MB with statistics"
        add(f"Memory at {many}", result, "under 500 MB", serving_mb < 500)
        ratio, words = _ratio(sides["many"].restart, lambda r: r.rate)
        add(f"First moves after a restart against warm ones at {few}", words, "0.4× or more", ratio >= 0.4)
    if "elsewhere" in sides:
        ratio, words = _paired(sides["elsewhere"], sides["many"], lambda r: r.cost_s)
        add("CPU (with Postgres) of a move that follows another server's", words, "at most 2.5×", ratio <= 2.5)
    faster(f"Moves/s against an empty Litestar route: Immunity, {few}", "moves", "empty", 0.5)
    faster(f"Moves/s against an empty Litestar route: four games and the feed, {many}", "many", "empty", 0.25)
    faster(f"Moves/s against eventsourcing: Immunity, {few}", "moves", "eventsourcing", 4)
    faster(f"Moves/s against eventsourcing: four games and our feed, {few}", "few", "eventsourcing_few", 3)
    faster(f"Moves/s against eventsourcing: four games and our feed, {many}", "many", "eventsourcing_many", 3)
    if crowd:
        ratio, words = _ratio(((watched_s, lone_s) for lone_s, watched_s in crowd.rounds), float)
        add(f"A move reaching {crowd.spectators:,} spectators, against a lone move", words, "at most 50×", ratio <= 50)
    if "empty" in sides and sides["empty"].sustained:
        ratio = sides["moves"].sustained.rate / sides["empty"].sustained.rate
        add("Moves/s against the empty route, one long round", f"{ratio:.2f}×", "0.5× or more", ratio >= 0.5)
    if "against" in sides:
        for kind, figure in (
            ("Moves/s", lambda r: r.rate),
            ("Moves for each second of CPU", lambda r: 1 / (r.cost_s or 1)),
        ):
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


def watched(crowd):
    lone_s, watched_s = map(median, zip(*crowd.rounds, strict=True))
    return (
        f"A move reached {crowd.spectators:,} spectators in {watched_s * 1e3:.1f} ms, "
        f"with {crowd.server_s * 1e3:.1f} ms of the server's CPU. A lone move took {lone_s * 1e3:.2f} ms."
    )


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
