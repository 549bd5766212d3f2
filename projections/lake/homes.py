"""The folder in which DuckDB finds one lake's segments, and in which new ones are written."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from projections.lake.bucket import Bucket
from projections.lake.copies import Cache, private_folder
from projections.lake.folder import LakeUnavailable
from projections.lake.manifest import Segment

_TRANSFERS_AT_ONCE = 8


class Home:
    """The lake's own folder. As text, a home is the address from which `task_home` opens it again."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    def fetch(self, segments: Iterable[Segment], table: str | None = None) -> None:
        """Before their files are read: that table's, or all."""

    def publish(self, segments: Iterable[Segment]) -> None:
        """After they are written, and before a manifest names them."""

    def for_one_step(self) -> AbstractContextManager["Home"]:
        """The same lake. What is fetched or written there takes no room once the block ends."""
        return nullcontext(self)


class BucketHome(Home):
    """A private folder with copies of some files of the lake at `address`, which is `<url>/<lake>`."""

    def __init__(self, path: Path, address: str, cache: Cache | None) -> None:
        super().__init__(path)
        self._address, self._cache = address, cache
        self._url, _, self._lake = address.rpartition("/")

    def __str__(self) -> str:
        return self._address

    def fetch(self, segments: Iterable[Segment], table: str | None = None) -> None:
        missing = {}
        # The small ones first, since a merge may be about to replace them.
        for file, size in self._files(sorted(segments, key=lambda segment: segment.events), table):
            file.parent.mkdir(exist_ok=True)
            if not file.exists() and not (self._cache and self._cache.copy_to(file, size)):
                missing[file] = size
        if missing:
            bucket = Bucket(self._url)
            with ThreadPoolExecutor(_TRANSFERS_AT_ONCE) as pool:
                list(pool.map(lambda file: bucket.download(self._key(file), file, missing[file]), missing))
        if self._cache:
            self._cache.add(missing)

    def publish(self, segments: Iterable[Segment]) -> None:
        bucket, files = Bucket(self._url), [file for file, _ in self._files(segments, None)]
        with ThreadPoolExecutor(_TRANSFERS_AT_ONCE) as pool:
            list(pool.map(lambda file: bucket.upload(self._key(file), file), files))
        if self._cache:
            self._cache.add(files)

    def for_one_step(self) -> AbstractContextManager[Home]:
        return bucket_home(self._address, self._cache)

    def _files(self, segments: Iterable[Segment], only: str | None) -> Iterator[tuple[Path, int]]:
        for segment in segments:
            for table, size in segment.sizes.items():
                if only in (None, table):
                    yield self.path / segment.name / f"{table}.parquet", size

    def _key(self, file: Path) -> str:
        return f"{self._lake}/{file.parent.name}/{file.name}"


@contextmanager
def bucket_home(address: str, cache: Cache | None) -> Iterator[Home]:
    with private_folder(cache.path if cache else None) as path:
        yield BucketHome(path, address, cache)


def task_home(address: str) -> AbstractContextManager[Home]:
    """For a task, which may be running on another machine. It keeps no copy there for an erasure to miss."""
    if address.startswith("s3://"):
        return bucket_home(address, None)
    if not Path(address).is_dir():
        raise LakeUnavailable(
            f"A worker cannot reach the lake in {Path(address).parent}. "
            "Set TABLELOG_LAKE_URL, or give every worker that folder at the same path."
        )
    return nullcontext(Home(Path(address)))
