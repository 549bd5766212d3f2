"""Tasks for a `WorkerPool`. A worker imports them by name, which it cannot do from a test's own module."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from service.problems import Problem


def die_at_first(marker):
    if not Path(marker).exists():
        Path(marker).touch()
        die()
    return "survived"


def die_once_after(marker, task):
    """The first worker to finish a task dies before it can say so."""
    result = task()
    with suppress(FileExistsError):
        Path(marker).touch(exist_ok=False)
        die()
    return result


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def refuse():
    raise Problem(422, "refused", "It was refused.", version=7)


def hang():
    signal.pause()


def read_pipe(path):
    """Runs until the test writes to this named pipe."""
    return Path(path).read_text(), os.getpid()


def note_process(folder):
    Path(folder, str(os.getpid())).touch()
