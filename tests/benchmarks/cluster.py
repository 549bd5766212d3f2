"""The overhead of a Dask cluster against the local pool, with as many workers as the pool has processes.

    python -m tests.benchmarks.cluster

Both run on this machine, in turns, once warm. CPU time is summed over the command, the scheduler and the workers.
"""

import argparse
import os
import time
from statistics import median

import psutil

from domain.registry import GAMES
from projections.shipped_sets import starter_set
from projections.tasks import in_chunks, ordered_map
from service.cluster import Cluster
from service.experiments.compare import _PAIRS_PER_TASK, play_pairs
from service.experiments.deals import new_variant
from service.games.commands.simulation import GAMES_PER_TASK, Simulation, play_games
from service.workers.executors import LocalProcesses
from tests.support.dask_cluster import dask_cluster
from tests.support.watching import children


def workloads(tasks):
    game = GAMES["immunowars"]
    cards = starter_set(game)
    a, b = (new_variant(game, 2, cards, {}) for _ in "ab")
    simulation = Simulation(game.name, 2, ["greedy"], 1)
    pairs, games = (in_chunks(range(tasks * size), size) for size in (_PAIRS_PER_TASK, GAMES_PER_TASK))
    return {
        "an empty task": (abs, [(number,) for number in range(tasks * 20)]),
        "simulate": (play_games, [(simulation, cards, numbers) for numbers in games]),
        "experiment": (play_pairs, [(a, b, "greedy", 1, numbers) for numbers in pairs]),
    }


def measure(executor, task, calls, processes):
    """For each task, in ms: the wall time, and the CPU time of each group of processes."""

    def clocks():
        used = {name: sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids) for name, pids in processes.items()}
        return used | {"all": sum(used.values()), "wall": time.perf_counter()}

    before = clocks()
    assert sum(1 for _ in ordered_map(executor, task, calls)) == len(calls)
    return {name: 1000 * (now - before[name]) / len(calls) for name, now in clocks().items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--tasks", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with dask_cluster(given.workers) as dask, Cluster(dask.address) as remote, LocalProcesses(given.workers) as local:
        for name, (task, calls) in workloads(given.tasks).items():
            for executor in (local, remote):
                list(ordered_map(executor, task, calls[: 2 * given.workers]))
            own = {"command": [os.getpid()]}
            here = own | {"workers": children(os.getpid(), b"lane=")}
            there = own | {"scheduler": [dask.scheduler.pid], "workers": [each.pid for each in dask.workers]}
            rounds = [
                (measure(local, task, calls, here), measure(remote, task, calls, there)) for _ in range(given.rounds)
            ]
            print(f"{name}: {len(calls)} tasks; ms for each, as the median of {given.rounds} rounds")
            for side, found in zip(("pool", "cluster"), zip(*rounds, strict=True), strict=True):
                print(f"  {side:8}", *(f"{key} {median(each[key] for each in found):.2f} " for key in found[0]))
            for key, label in (("all", "CPU"), ("wall", "wall time")):
                ratios = sorted(cluster[key] / pool[key] for pool, cluster in rounds)
                print(f"  {label}, cluster ÷ pool: {median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
