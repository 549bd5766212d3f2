"""The shared lake when its store refuses, or the holder of its lock vanishes."""

import os
import time
from contextlib import nullcontext
from uuid import uuid4

import pytest

from projections.lake import storage
from projections.lake.bucket import Bucket
from projections.lake.folder import Folder, LakeUnavailable, Shared
from tests.support.canned import answering
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import fresh_database
from tests.support.watching import eventually

KEY_DENIED = "<DeleteResult><Error><Key>a</Key><Code>AccessDenied</Code><Message>No</Message></Error></DeleteResult>"


def error(code):
    return f"<Error><Code>{code}</Code></Error>"


@pytest.mark.parametrize(
    ("status", "body", "told"),
    [
        (301, error("PermanentRedirect"), "another region than AWS_REGION"),
        (400, error("AuthorizationHeaderMalformed"), "another region than AWS_REGION"),
        (400, error("ExpiredToken"), "AWS_SESSION_TOKEN has expired"),
        (403, error("RequestTimeTooSkewed"), "clock is wrong"),
        (403, error("AccessDenied"), "refused access, to delete"),
        (200, KEY_DENIED, "refused access, to delete"),
        (400, error("InvalidRequest"), "answered with an error"),
    ],
)
def test_each_refusal_of_the_store_has_its_own_words(monkeypatch, status, body, told):
    for name in [name for name in os.environ if name.startswith("AWS_") or name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)
    with answering(status, body) as (url, _):
        for name, value in {"ENDPOINT_URL": url, "ACCESS_KEY_ID": "key", "SECRET_ACCESS_KEY": "secret"}.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        with pytest.raises(LakeUnavailable, match=told):
            Bucket(f"s3://{uuid4().hex}").delete(["a"])


def test_behind_pgbouncer_the_lock_lasts_while_its_holder_lives_and_no_longer(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_SILENCE_S", 2.0)
    with pgbouncer(fresh_database(cluster)) as url:
        lakes = storage.storage_of(None, Folder(tmp_path, Shared("s3://lakes/unused", url, 1)))

        def is_free(lake):
            with lakes.building(lake) as held:
                return held

        with lakes.building("alive"):
            began_s = time.monotonic()
            monkeypatch.setattr(storage, "_kept_alive", lambda _: nullcontext())  # connected, but silent
            with lakes.building("vanished") as held:
                assert held
                eventually(lambda: is_free("vanished"), "the lock to be freed")
            assert time.monotonic() - began_s >= 2.0
            assert not is_free("alive")
