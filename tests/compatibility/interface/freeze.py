"""Freezes what a release offers to programs. Run it once for each release, and never again for the same one:

    python tests/compatibility/interface/freeze.py CHECKOUT_OF_THE_RELEASE VERSION

The product and the test server come from that checkout, and only the tour from this one.
"""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main(checkout, version):
    os.chdir(checkout)
    sys.path[0] = str(checkout)
    import tests.compatibility

    tests.compatibility.__path__ = [str(HERE.parent)]
    import service
    from tests.compatibility.interface.promises import of_command_line
    from tests.compatibility.interface.tour import SETTINGS, Tour
    from tests.support.postgres import fresh_database, temporary_cluster
    from tests.support.server import ok, running_server

    assert Path(service.__file__).is_relative_to(checkout)
    tours = []
    with temporary_cluster() as cluster:
        for _ in range(2):
            with (
                tempfile.TemporaryDirectory() as data,
                running_server(fresh_database(cluster), data, **SETTINGS) as server,
            ):
                document = ok(server.http.get("/openapi.json"))
                statistics = {each["name"]: each["path"] for each in ok(server.admin.get("/v1/stats"))["statistics"]}
                tours.append(Tour(server, statistics.values()).answers)
    assert tours[0] == tours[1], [name for name in tours[0] if tours[0][name] != tours[1][name]]
    frozen = {
        "openapi": document,
        "command_line": sorted(of_command_line()),
        "answers": {name: sorted(promises) for name, promises in tours[0].items()},
    }
    (HERE / version).mkdir(exist_ok=True)
    for name, content in frozen.items():
        with open(HERE / version / f"{name}.json.gz", "xb") as file:
            file.write(gzip.compress(json.dumps(content, indent=1).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
