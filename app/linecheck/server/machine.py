"""The processors and memory that the service may use. A container's limits come before the machine's."""

import math
import os
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


def cpu_count(cgroup: Path = CGROUP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    share = _numbers(cgroup / "cpu.max") or [
        *_numbers(cgroup / "cpu/cpu.cfs_quota_us"),
        *_numbers(cgroup / "cpu/cpu.cfs_period_us"),
    ]
    return min(cores, math.ceil(share[0] / share[1])) if len(share) == 2 else cores


def memory_bytes(cgroup: Path = CGROUP) -> int:
    limits = _numbers(cgroup / "memory.max") + _numbers(cgroup / "memory/memory.limit_in_bytes")
    return min([os.sysconf("SC_PHYS_PAGES") * PAGE_BYTES, *limits])


def bytes_used_by(pid: int | None) -> int:
    """Return a process's resident memory, without mapped files. It is zero where there is no /proc."""
    pages = _numbers(Path(f"/proc/{pid}/statm"))
    return (pages[1] - pages[2]) * PAGE_BYTES if pages else 0


def _numbers(path: Path) -> list[int]:
    """The kernel writes "no limit" as `max` or -1, which are left out."""
    try:
        return [int(word) for word in path.read_text().split() if word.isdecimal()]
    except OSError:
        return []
