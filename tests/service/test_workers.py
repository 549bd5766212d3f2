import asyncio
import os

import pytest

from service import workers
from service.problems import Problem
from service.workers import FairQueue, WorkerPool
from tests.support import tasks
from tests.support.watching import eventually, is_running, needs_proc


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


def entering(queue, apps, entered):
    async def enter(app):
        await queue.enter(app)
        entered.append(app)

    return [asyncio.create_task(enter(app)) for app in apps]


def test_apps_take_turns_and_none_gets_the_last_place():
    async def scenario():
        queue, entered = FairQueue(2), []
        waiting = entering(queue, "aaaabbc", entered)
        await settle()
        assert entered == ["a", "b"]
        for done in range(6):
            queue.leave(entered[done])
            await settle()
        await asyncio.gather(*waiting)
        assert "".join(entered) == "abcabaa"

    asyncio.run(scenario())


def test_an_app_with_too_many_waiting_is_refused_alone_and_those_who_leave_free_their_turn():
    async def scenario():
        queue, entered = FairQueue(2), []
        waiting = entering(queue, "a" * (1 + workers.MAX_WAITING_PER_APP), entered)
        await settle()
        with pytest.raises(Problem, match="Too many of this app's"):
            await queue.enter("a")
        await queue.enter("b")
        for each in waiting[1:-1]:
            each.cancel()
        await settle()
        queue.leave("a")
        await waiting[-1]
        assert entered == ["a", "a"]

    asyncio.run(scenario())


def test_a_wait_has_an_end(monkeypatch):
    monkeypatch.setattr(workers, "MAX_WAIT_S", 0.01)

    async def scenario():
        queue = FairQueue(1)
        await queue.enter("a")
        with pytest.raises(Problem, match="are waiting"):
            await queue.enter("b")
        queue.leave("a")
        await queue.enter("c")

    asyncio.run(scenario())


@needs_proc
def test_tasks_survive_a_death_a_hang_and_a_failure_and_no_worker_outlives_the_pool(tmp_path, monkeypatch):
    async def scenario():
        pool = WorkerPool(2)
        try:
            assert await pool.run("a", tasks.die_at_first, tmp_path / "died") == "survived"
            with pytest.raises(Problem) as refused:
                await pool.run("a", tasks.refuse)
            assert (refused.value.status, refused.value.code, refused.value.extra) == (422, "refused", {"version": 7})
            with pytest.raises(RuntimeError, match="A task failed"):
                await pool.run("a", int, "a secret")
            hung = await pool.run("a", os.getpid)
            with monkeypatch.context() as patch:
                patch.setattr(workers, "MAX_TASK_S", 0.1)
                with pytest.raises(Problem, match="out of time or memory"):
                    await pool.run("a", tasks.hang)
            with pytest.raises(Problem, match="out of time or memory"):
                await pool.run("a", tasks.die)
            return hung, await pool.run("a", os.getpid)
        finally:
            await pool.close()

    pids = asyncio.run(scenario())
    eventually(lambda: not any(map(is_running, pids)), "the workers to end")
