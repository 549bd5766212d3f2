import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from service.workers import PLACES_ASIDE, WorkerPool


def test_reviews_take_no_place_that_a_command_waits_for():
    async def scenario():
        pool, release = WorkerPool(1, lambda: ThreadPoolExecutor(1 + PLACES_ASIDE)), threading.Event()
        reviews = [asyncio.create_task(pool.run_aside(app, release.wait, 60)) for app in "aabbc"]
        await asyncio.sleep(0)  # each has now taken a place, or joined the queue
        assert await pool.run("a", int, "7") == 7
        assert not any(review.done() for review in reviews)
        release.set()
        assert await asyncio.gather(*reviews) == [True] * 5
        await pool.close()

    asyncio.run(scenario())
