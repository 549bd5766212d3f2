"""The CPU and memory that it takes to read or refuse a hostile score sheet of 63 MiB, each in a process of its own."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

from domain.strict_json import Malformed
from service.sheets.heading import Heading
from service.sheets.read import read_sheet, record_text

SIZE = 63 << 20
HEADER = b"game,immunity\nplayers,Ana,Bo\nseat,type\n"
FILES = {
    "One row of cells": (b"", b"ab,"),
    "One row of commas": (HEADER, b","),
    "Rows of commas": (HEADER, b"," * 16_000 + b"\n"),
    "Blank lines": (HEADER, b"\r\n"),
    "Wide rows": (HEADER[:-1] + b"".join(b",c%d" % n for n in range(198)) + b"\n", b"ab," * 199 + b"ab\n"),
    "Accented cells": (b"", b"\xe9,"),
    "A JSON array": (b"[{}", b",0"),
}


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def attempt(start, repeated):
    before, data = peak_mb(), start + repeated * (SIZE // len(repeated))
    started = time.process_time()
    try:
        record_text(data) or read_sheet(data, Heading())
        outcome = "Read"
    except Malformed as error:
        outcome = error.detail
    return f"{time.process_time() - started:.1f} s | {(peak_mb() - before) / 63:.1f}× | {outcome}"


if __name__ == "__main__":
    print("| File | CPU | Memory, against its size | Outcome |\n|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, parts in FILES.items():
            print(f"| {name} | {pool.submit(attempt, *parts).result()} |")
