"""The processors and memory that linecheck may use. A container's limits come before the machine's."""

import math
import mmap
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path("/")
# In a worker, BLAS's own threads would take cores from other workers, whether or not those are idle.
ONE_THREAD_EACH = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def cpu_count(root: Path = ROOT) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    shares = [
        _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        for group in _cgroups("cpu", root)
    ]
    return min([cores, *(math.ceil(share[0] / share[1]) for share in shares if len(share) == 2)])


def memory_bytes(root: Path = ROOT) -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE]
    for group in _cgroups("memory", root):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits)


@cache
def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones rather than fault each in afresh."""
    bytes(2**25 - 2**14)


def _cgroups(controller: str, root: Path) -> Iterator[Path]:
    """The folders of this process's cgroup and of all those around it, since the limit of each one binds."""
    mount = root / "sys/fs/cgroup"
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        # Version 2 names no controller, and has one tree for them all.
        if not controllers or controller in controllers.split(","):
            tree, group = mount / controller if controllers else mount, Path(path.lstrip("/"))
            yield from (tree / folder for folder in (group, *group.parents))


def bytes_used_by(pid: int | None) -> int:
    """Return a process's resident memory, without mapped files. It is zero where there is no /proc."""
    pages = _numbers(Path(f"/proc/{pid}/statm"))
    return (pages[1] - pages[2]) * mmap.PAGESIZE if pages else 0


def _numbers(path: Path) -> list[int]:
    """The kernel writes "no limit" as `max` or -1, which are left out."""
    return [int(word) for word in _text(path).split() if word.isdecimal()]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
