"""How a worker settles in, and learns that it must stop."""

import asyncio
import gc
import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from types import FrameType
from typing import Any

from service.observe.metrics import FOLDER_VARIABLE


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def tune_garbage_collector() -> None:
    """Requests that wait for a commit outlive Python's default collection, which then walks every cached game."""
    gc.freeze()
    gc.set_threshold(20_000)


def stop_on_hangup() -> None:
    """A closed terminal stops us as SIGTERM does, unless `nohup` has asked for it to be ignored."""
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def on_stop_signal(callback: Callable[[], None]) -> None:
    """uvicorn ends the lifespan only after the last response, so streams must hear of a stop sooner."""
    if threading.current_thread() is not threading.main_thread():
        return
    loop = asyncio.get_running_loop()
    stop_on_hangup()
    for number in (signal.SIGINT, signal.SIGTERM):
        uvicorns = signal.getsignal(number)

        def handle(signum: int, frame: FrameType | None, then: Any = uvicorns) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(callback)
            then(signum, frame)

        if callable(uvicorns):
            signal.signal(number, handle)


def stop_with_parent() -> None:
    """A worker whose parent was killed would otherwise hold the port for ever."""
    parent = multiprocessing.parent_process()
    folder = os.environ.get(FOLDER_VARIABLE)
    if parent is None or folder is None:
        return

    def watch() -> None:
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()
