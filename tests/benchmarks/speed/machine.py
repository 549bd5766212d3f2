"""What Linux says about processes and the hardware."""

import os
import platform
import re
from contextlib import suppress
from pathlib import Path

TICK_S = 1 / os.sysconf("SC_CLK_TCK")


def tree(*roots):
    """The fields of /proc/PID/stat from the state on, for these processes and all their descendants."""
    stats = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            if fields := file.read().rpartition(b")")[2].split():
                stats[int(pid)] = fields
    family = list(roots)
    for parent in family:
        family += [pid for pid, fields in stats.items() if int(fields[1]) == parent]
    return {pid: stats[pid] for pid in family if pid in stats}


def cpu_s(*roots):
    """User and system time of the trees, with that of their children that have ended."""
    return TICK_S * sum(int(ticks) for fields in tree(*roots).values() for ticks in fields[11:15])


def machine_cpu_s():
    user, nice, system, _, _, irq, softirq, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return TICK_S * (user + nice + system + irq + softirq + stolen)


def memory_mb(root, without=()):
    """Resident memory of the tree, now and as the sum of each process's own peak. A MB is 10**6 bytes."""
    now = peak = 0
    for pid in tree(root).keys() - without:
        with suppress(OSError):
            sizes = dict(re.findall(r"(VmRSS|VmHWM):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
            now, peak = now + int(sizes.get("VmRSS", 0)), peak + int(sizes.get("VmHWM", 0))
    return now * 1024 / 1e6, peak * 1024 / 1e6


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {memory_gb:.0f} GB, "
        f"Linux {platform.release()}, Python {platform.python_version()}"
    )
