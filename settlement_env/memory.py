"""This process's memory: how much it may use, and how often it looks for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # by controller: cgroups version 2, and 1


def memory_limit() -> int:
    """In bytes: the least of the machine's, its control groups' and what `ulimit` leaves.

    Past a container's limit, the process would be killed without a word.
    """
    return min([psutil.virtual_memory().total, *_group_limits(), *_left_by_ulimit()])


def _group_limits() -> Iterator[int]:
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, group = line.split(":", 2)
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents) if controller in _LIMIT_FILES else ():
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((_GROUPS / controller / folder / _LIMIT_FILES[controller]).read_text())


def _left_by_ulimit() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                yield max(limit - taken, 0)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For work that keeps most of the many objects that it makes, where looking through them again is wasted."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000, 1000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
