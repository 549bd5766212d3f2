"""Partial sums, as a test needs them."""

import uuid

from projections.lake import parts


def forget_sums(monkeypatch):
    """As if other code had been installed, and the process started again."""
    version = uuid.uuid4().hex
    monkeypatch.setattr(parts, "PARTIAL_SUMS", parts.PartialSumCache())
    monkeypatch.setattr(parts, "code_version", lambda: version)


def sums_on_disk(lake_path):
    return b"".join(file.read_bytes() for file in (lake_path / "sums").glob("*/*.sums"))
