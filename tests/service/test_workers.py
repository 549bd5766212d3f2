import asyncio
import os
import time
from concurrent.futures import Executor, Future

import pytest

from projections.tasks import ordered_map
from service.problems import Problem
from service.settings import Settings
from service.workers import WorkerPool
from service.workers.executors import LocalProcesses
from service.workers.fair_queue import FairQueue
from service.workers.lane import Lane, TaskStopped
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
        queue, entered = FairQueue("tasks", 2, 8), []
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
        queue, entered = FairQueue("tasks", 2, 8), []
        waiting = entering(queue, "a" * (1 + 8), entered)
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


def test_a_wait_has_an_end():
    async def scenario():
        queue = FairQueue("tasks", 1, 8, max_wait_s=0.01)
        await queue.enter("a")
        with pytest.raises(Problem, match="are waiting"):
            await queue.enter("b")
        queue.leave("a")
        await queue.enter("c")

    asyncio.run(scenario())


def with_lane(scenario, **limits):
    async def run():
        lane = Lane("tests", 2, **limits)
        try:
            return await scenario(lane)
        finally:
            await lane.close()

    return asyncio.run(run())


async def cause_of(stopped):
    with pytest.raises(TaskStopped) as error:
        await stopped
    assert (error.value.status, error.value.code) == (503, "overloaded")
    return error.value.cause


@needs_proc
def test_tasks_survive_a_death_and_a_failure_and_no_process_outlives_the_lane(tmp_path):
    async def scenario(lane):
        assert await lane.run("a", tasks.die_at_first, tmp_path / "died") == "survived"
        with pytest.raises(Problem) as refused:
            await lane.run("a", tasks.refuse)
        assert (refused.value.status, refused.value.code, refused.value.extra) == (422, "refused", {"version": 7})
        with pytest.raises(RuntimeError, match="A task failed"):
            await lane.run("a", int, "a secret")
        assert await cause_of(lane.run("a", tasks.die)) == "death"
        return await lane.run("a", os.getpid)

    assert not is_running(with_lane(scenario, attempts=2))


@needs_proc
def test_a_task_past_a_cap_is_stopped_and_takes_no_other_with_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    async def scenario(lane):
        other = asyncio.create_task(lane.run("b", tasks.read_pipe, pipe))
        with await asyncio.to_thread(pipe.open, "w") as release:  # it opens once the task has begun
            assert await cause_of(lane.run("a", bytearray, (64 * os.cpu_count() + 200) * 2**20)) == "memory"
            hung = await lane.run("a", os.getpid)
            lane.timeout_s = 0.05
            assert await cause_of(lane.run("a", tasks.hang)) == "time"
            release.write("done")
        assert (await other)[0] == "done"
        eventually(lambda: not is_running(hung), "the hung process to end")

    with_lane(scenario, memory_mb=100, attempts=1)


def test_a_second_process_starts_only_for_a_second_app_which_returns_to_it_and_a_broadcast_reaches_both(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (noted := tmp_path / "noted").mkdir()

    async def scenario(lane):
        await lane.broadcast(tasks.note_process, noted)
        assert os.listdir(noted) == []
        [first] = set(await asyncio.gather(*(lane.run("a", os.getpid) for _ in range(3))))
        assert await lane.run("c", os.getpid) == first
        busy = asyncio.create_task(lane.run("a", tasks.read_pipe, pipe))
        with await asyncio.to_thread(pipe.open, "w"):
            second = await lane.run("b", os.getpid)
            broadcast = asyncio.create_task(lane.broadcast(tasks.note_process, noted))
        await broadcast
        assert (await busy)[1] == first != second
        assert set(os.listdir(noted)) == {str(first), str(second)}
        assert [await lane.run(app, os.getpid) for app in "bab"] == [second, first, second]

    with_lane(scenario)


@needs_proc
def test_an_idle_process_ends():
    async def scenario(lane):
        idle = await lane.run("a", os.getpid)
        await asyncio.to_thread(eventually, lambda: not is_running(idle), "the idle process to end")

    with_lane(scenario, idle_s=0.01)


def test_reviews_take_no_process_that_a_command_waits_for_and_closing_ends_those_that_wait():
    async def scenario():
        pool = WorkerPool(Settings(task_processes=1))
        reviews = [asyncio.create_task(pool.run_review("a", tasks.hang)) for _ in range(3)]
        await settle()
        try:
            assert await pool.run("a", int, "7") == 7
            assert not any(review.done() for review in reviews)
        finally:
            await pool.close()
        assert [await cause_of(review) for review in reviews] == ["death"] * 3

    asyncio.run(scenario())


def test_a_command_gets_results_in_order_and_a_tasks_own_error():
    with LocalProcesses(2) as executor:
        assert list(ordered_map(executor, pow, ((2, n) for n in range(9)), ahead=2)) == [2**n for n in range(9)]
        with pytest.raises(Problem, match="It was refused"):
            executor.submit(tasks.refuse).result()
        with pytest.raises(FileNotFoundError, match="nowhere"):
            executor.submit(os.stat, "/nowhere").result()
        executor.submit(tasks.hang)  # it does not hold up the end


class ByHand(Executor):
    """Finishes only the tasks whose argument is among `done`."""

    def __init__(self, done):
        self.done, self.futures = done, []

    def submit(self, task, number):
        self.futures.append(future := Future())
        if number in self.done:
            future.set_result(task(number))
        return future


def test_a_map_is_bounded_and_past_its_deadline_hands_over_what_is_done_and_cancels_the_rest():
    executor, unread = ByHand({0, 2}), {}
    calls = ((number,) for number in range(100))
    results = ordered_map(executor, str, calls, ahead=3, deadline=time.monotonic(), on_unread=unread.__setitem__)
    assert (next(results), len(executor.futures)) == ("0", 3)
    with pytest.raises(TimeoutError):
        next(results)
    assert unread == {(2,): "2"}
    assert [future.cancelled() for future in executor.futures] == [False, True, False, True]
