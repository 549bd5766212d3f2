"""A real S3 server, SeaweedFS, on the loopback address alone."""

import json
import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

import pytest

from tests.support.dask_cluster import free_ports, is_listening
from tests.support.server import ROOT
from tests.support.watching import eventually

KEY, SECRET, BUCKET = "the-tests-key", "the-tests-secret", "lakes"
PORTS = [f"-{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]


class S3Server:
    """It keeps its files and its address from one `start` to the next."""

    def __init__(self, program, folder):
        self._program, self._folder, self._ports = program, folder, free_ports(len(PORTS))
        self.endpoint, self._process = f"http://127.0.0.1:{self._ports[0]}", None
        identity = {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def start(self):
        if self._process:
            return
        options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"]
        options += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-dir=.", "-volume.minFreeSpace=0"]
        options += ["-master.volumeSizeLimitMB=64", "-volume.max=50"]
        options += [f"-{part}.localSocket={self._folder}/{part}.sock" for part in ("s3", "filer")]
        options += [f"{name}={port}" for name, port in zip(PORTS, self._ports, strict=True)]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [self._program, "-logtostderr", "server", *options],
                cwd=self._folder,
                env={"HOME": str(self._folder), "TMPDIR": str(self._folder)},
                stdout=log,
                stderr=log,
            )
        eventually(self._stores, "SeaweedFS", 120)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process = None
        # With the state of its last election, it would wait a quarter of a minute for peers.
        shutil.rmtree(self._folder / f"m{self._ports[2]}", ignore_errors=True)
        for port in self._ports:  # it has no flag to put these elsewhere
            for socket in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                socket.unlink()

    def new_url(self):
        return f"s3://{BUCKET}/{uuid.uuid4().hex}/lake"

    def set_versioning(self, bucket, status):
        body = f"<VersioningConfiguration><Status>{status}</Status></VersioningConfiguration>"
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY}:{SECRET}"]
        signed += ["-H", f"x-amz-content-sha256: {sha256(body.encode()).hexdigest()}"]
        subprocess.run(
            ["curl", "-fsS", *signed, "-XPUT", "-d", body, f"{self.endpoint}/{bucket}?versioning="], check=True
        )

    def at(self, url):
        from obstore.store import S3Store

        retries = {"max_retries": 0, "retry_timeout": timedelta(seconds=1)}
        return S3Store.from_url(url, client_options={"allow_http": True}, retry_config=retries)

    def files(self, url):
        store = self.at(url)
        return {each["path"]: bytes(store.get(each["path"]).bytes()) for each in store.list().collect()}

    def _stores(self):
        from obstore.exceptions import BaseError

        assert self._process.poll() is None, (self._folder / "log").read_text()
        with suppress(BaseError, FileNotFoundError):
            # An admin's first upload makes the bucket. A small file would not wait for the volume server.
            return is_listening(self._ports[0]) and self.at(f"s3://{BUCKET}").put("ready", bytes(100_000))


@contextmanager
def s3_server():
    """Meanwhile the only AWS settings are its address and its key, so no client looks for either anywhere else."""
    program = shutil.which("weed", path=f"{os.environ['PATH']}:{ROOT / '.tools' / 'seaweedfs' / 'bin'}")
    if program is None:
        pytest.skip("SeaweedFS is not installed; `./run test` installs it.")
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        server = S3Server(program, Path(folder))
        for name in [name for name in os.environ if name.startswith("AWS_") or name.upper().endswith("_PROXY")]:
            patch.delenv(name)
        settings = {"ENDPOINT_URL": server.endpoint, "ACCESS_KEY_ID": KEY, "SECRET_ACCESS_KEY": SECRET}
        for name, value in (settings | {"REGION": "us-east-1"}).items():
            patch.setenv(f"AWS_{name}", value)
        try:
            server.start()
            yield server
        finally:
            server.kill()
