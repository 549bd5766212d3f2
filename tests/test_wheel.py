"""The wheel, really built and installed beside another project's top-level `sql`."""

import gzip
import os
import shutil
import subprocess
import sys
import zipfile

from tests.support import server as servers
from tests.support.server import ROOT, ok

UV = shutil.which("uv") or ROOT / ".tools" / "uv" / "bin" / "uv"
RECORD = ROOT / "tests" / "compatibility" / "0.1.0" / "immunity.jsonl.gz"


def test_it_works_beside_a_foreign_sql_package(start_server, tmp_path, monkeypatch):
    site = tmp_path / "site"
    # Only what docker/Dockerfile is given, so that its build cannot lack a file.
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            source, copy = ROOT / line[1:], tmp_path / "source" / line[1:]
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
    monkeypatch.chdir(tmp_path)
    subprocess.run([UV, "build", "-q", "--wheel", "-p", sys.executable, "-o", ".", "source"], check=True)
    [wheel] = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert len(names) == len(set(names))
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {
        "domain",
        "projections",
        "service",
        "tablelog",
    }
    subprocess.run([UV, "pip", "install", "-q", "-p", sys.executable, "--no-deps", "--target", site, wheel], check=True)
    (site / "sql").mkdir()
    (site / "sql" / "__init__.py").write_text("raise SystemExit('The foreign sql was imported.')")

    monkeypatch.setattr(servers, "TABLELOG", [os.fspath(site / "bin" / "tablelog")])
    ours = servers.environment
    monkeypatch.setattr(servers, "environment", lambda **settings: ours(**settings) | {"PYTHONPATH": str(site)})
    server = start_server()
    ok(server.admin.post("/v1/records", gzip.decompress(RECORD.read_bytes())))
    # A statistic and a rebuild each start processes of their own.
    assert ok(server.admin.get("/v1/stats/immunity/game-length", fresh=True))["games"] == 1
    rebuilt = server.run("rebuild", process=True)
    assert rebuilt.returncode == 0, rebuilt.stderr
    assert "Don Smith" in ok(server.admin.get("/v1/rules/immunity"))["text"]  # a link in the checkout
    assert "tablelog/py.typed" in names
    assert "game_over" in ok(server.http.get("/openapi.json"))["components"]["schemas"]["ErrorCode"]["enum"]
