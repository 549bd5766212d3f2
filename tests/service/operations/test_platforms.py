"""Terminals, Kubernetes, macOS and Windows. The last two are stood in for: their tests run on any system."""

import json
import os
import signal
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from service.settings import load_settings
from tests.support.long_games import abandoned_record, entries
from tests.support.server import ROOT, environment, running_server
from tests.support.watching import children, eventually, is_running, needs_proc, postmaster


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=120)


@needs_proc
@pytest.mark.parametrize("workers", [1, 2])
def test_a_closed_terminal_stops_the_server_and_its_postgres(tmp_path, workers):
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
    try:
        with running_server(None, tmp_path, workers=workers) as server:
            processes = [postmaster(tmp_path), *children(server.process.pid)]
            os.killpg(server.process.pid, signal.SIGHUP)
            assert server.process.wait(60) == 0
            eventually(lambda: not any(map(is_running, processes)), "its processes to end")
    finally:
        signal.signal(signal.SIGHUP, before)


def test_under_nohup_a_closed_terminal_is_ignored(start_server):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        server = start_server()
    finally:
        signal.signal(signal.SIGHUP, before)
    server.process.send_signal(signal.SIGHUP)
    assert server.admin.new_game().play(3)[-1]["version"] == 4
    assert server.http.get("/readyz").status_code == 200


def test_the_port_that_kubernetes_sets_for_a_service_is_not_taken_for_ours(monkeypatch):
    monkeypatch.setenv("TABLELOG_PORT", "tcp://192.0.2.1:80")
    assert (load_settings().port, load_settings(port=9000).port) == (8000, 9000)


def test_on_macos_the_log_is_flushed_through_the_drives_cache():
    code = (
        "import sys, importlib, service.postgres.cluster as c; sys.platform = 'darwin'; importlib.reload(c);"
        "print(c.FIXED_SETTINGS['wal_sync_method'])"
    )
    assert python(code).stdout == "fsync_writethrough\n"


def test_windows_can_install_and_verify_and_is_told_what_it_cannot_do(tmp_path):
    needs = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    [uvloop] = [need for need in needs if need.name == "uvloop"]
    assert [uvloop.marker.evaluate({"sys_platform": name}) for name in ("win32", "linux")] == [False, True]
    code = (
        "import sys; from service.cli.main import main;"
        "sys.modules.update(dict.fromkeys(['fcntl', 'pwd', 'resource', 'uvloop'])); main()"
    )
    (tmp_path / "record").write_bytes(abandoned_record(entries(5)))
    assert python(code, "verify", tmp_path / "record").stdout.startswith("OK.")
    assert "Check an exported record" in python(code, "--help").stdout
    assert "needs Linux or macOS" in python(code, "serve", "--port", "0").stderr


def test_composes_postgres_keeps_rows_out_of_its_log():
    lines = (ROOT / "docker/compose.yaml").read_text().splitlines()
    [command] = [json.loads(line.partition(":")[2]) for line in lines if line.strip().startswith("command:")]
    assert command == ["postgres", "-c", "log_error_verbosity=terse"]
