"""A lake's files in S3, at `<url>/<lake>/<segment>/<table>.parquet`. obstore is an extra, so it is imported late."""

import logging
import os
import re
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from domain.ids import UUID
from projections.lake.folder import LakeUnavailable

logger = logging.getLogger("tablelog.lake")

_OUR_KEY = re.compile(rf"(?:{UUID.pattern})/[^/]+-[0-9a-f]{{16}}/\w+\.parquet")
_RETRIES: Any = {"max_retries": 4, "retry_timeout": timedelta(seconds=10)}  # a longer outage is left to the next pass
_PROBE = "versioning-probe"
# obstore has few kinds of error, but quotes the store's own code. The first that matches counts.
_CAUSES = {
    "NoSuchBucket": "The bucket that TABLELOG_LAKE_URL names does not exist.",
    "PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraint|incorrectly configured region": (
        "The lake's bucket is in another region than AWS_REGION says."
    ),
    "ExpiredToken|InvalidToken|TokenRefreshRequired": (
        "The lake's store says that AWS_SESSION_TOKEN has expired or is not valid."
    ),
    "RequestTimeTooSkewed": "The lake's store says that this machine's clock is wrong.",
    "PermissionDeniedError|UnauthenticatedError|403 Forbidden|AccessDenied": (
        "The lake's store refused access, to {action} files. Check the AWS_* settings and what the key may do."
    ),
    r"status code: [45]\d\d|DeleteObjects request failed": (
        "The lake's store answered with an error, when asked to {action} files. The server's log has it."
    ),
}


class Bucket:
    def __init__(self, url: str) -> None:
        with _explained("open"):
            self._store = _connect(url)

    def sizes(self) -> dict[str, int]:
        """Of every lake's files, by key. Whatever else lies there is not ours, and is never deleted."""
        with _explained("list"):
            found = (each for page in self._store.list(chunk_size=1000) for each in page)
            return {each["path"]: each["size"] for each in found if _OUR_KEY.fullmatch(each["path"])}

    def upload(self, key: str, file: Path) -> None:
        with _explained("put"):  # in one piece: the pieces of an upload that was cut short would outlast an erasure
            self._store.put(key, file.read_bytes(), use_multipart=False)

    def download(self, key: str, file: Path, size: int) -> None:
        with _explained("get"):
            try:
                data = self._store.get(key).bytes()
            except FileNotFoundError:
                data = None
        if data is None or len(data) != size:
            raise LakeUnavailable("One of the lake's files was replaced while it was being read. Try again.")
        file.write_bytes(data)

    def delete(self, keys: Collection[str]) -> None:
        if keys:
            with _explained("delete"):
                self._store.delete(list(keys))

    def keeps_old_versions(self) -> bool:
        """As it does once versioning has been on. Asking the bucket itself would need a further permission."""
        probe = f"{_PROBE}-{uuid.uuid4().hex}"
        with _explained("put"):
            self._store.put(probe, b"")
        with _explained("get"):
            version = self._store.head(probe)["version"]
        self.delete([probe])
        return version is not None


@cache
def _connect(url: str) -> Any:
    from obstore.store import S3Store

    endpoint = next(filter(None, map(os.environ.get, ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"))), "")
    options: Any = {"allow_http": endpoint.startswith("http://"), "timeout": "60s"}
    where: Any = {"endpoint": endpoint} if endpoint else {}
    return S3Store.from_url(url, config=where, client_options=options, retry_config=_RETRIES)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    """The cause names hosts, so it goes to the log and not to a caller."""
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, FileNotFoundError, ValueError) as error:
        cause = str(error).partition("\n\nDebug source")[0]
        logger.warning("The lake's store failed to %s: %s", action, cause)
        found = (words for signs, words in _CAUSES.items() if re.search(signs, f"{type(error).__name__} {cause}"))
        raise LakeUnavailable(next(found, "The lake's store did not answer.").format(action=action)) from None
