"""Freezes what this release offers to programs: `python -m tests.compatibility.interface.freeze`.

It writes a folder named after the package's version, and never replaces one. The tour runs twice, so that nothing is
promised that came about by chance.
"""

import gzip
import json
import tempfile
from pathlib import Path

from tests.compatibility.interface.promises import of_command_line, routes_never_served
from tests.compatibility.interface.tour_0_3 import SETTINGS, ThirdTour
from tests.compatibility.release import this_version
from tests.support.postgres import fresh_database, temporary_cluster
from tests.support.server import ok, running_server


def toured(cluster):
    with tempfile.TemporaryDirectory() as data, running_server(fresh_database(cluster), data, **SETTINGS) as server:
        document = ok(server.http.get("/openapi.json"))
        statistics = {each["name"]: each["path"] for each in ok(server.admin.get("/v1/stats"))["statistics"]}
        return document, ThirdTour(server, statistics.values()).answers


def main():
    folder = Path(__file__).parent / this_version()
    assert not folder.exists(), f"{folder.name} is frozen already."
    with temporary_cluster() as cluster:
        document, answers = toured(cluster)
        assert not (left_out := routes_never_served(document, answers)), f"Add these to the tour: {left_out}"
        _, again = toured(cluster)
    assert answers == again, {name: answers[name] ^ again[name] for name in answers if answers[name] != again[name]}
    frozen = {
        "openapi": document,
        "command_line": sorted(of_command_line()),
        "answers": {name: sorted(promises) for name, promises in answers.items()},
    }
    folder.mkdir()
    for name, content in frozen.items():
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(content, indent=1).encode(), mtime=0))


if __name__ == "__main__":
    main()
