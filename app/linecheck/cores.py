"""Shares work on large arrays among idle cores. Threads are enough, as NumPy and Arrow let others run meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

# The threads take turns at the Python between array operations, so many would mostly wait for each other.
MOST_CORES = 4
# Work on fewer cells is over before another core has woken.
WORTH_SHARING_CELLS = 750_000

Item = TypeVar("Item")
Result = TypeVar("Result")
_cores = ContextVar("cores", default=1)
_helpers = ThreadPoolExecutor(MOST_CORES - 1)


@contextmanager
def using_cores(count: int) -> Iterator[None]:
    """Only the caller knows how many cores are idle, so work keeps to one unless told otherwise."""
    token = _cores.set(min(count, MOST_CORES))
    try:
        yield
    finally:
        _cores.reset(token)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """Returns the results in the order of the items, which hold about `cells` values in all.

    `work` must change nothing that its other calls can see.
    """
    threads = min(_cores.get(), len(items))
    if threads < 2 or cells < WORTH_SHARING_CELLS:
        return [work(item) for item in items]
    turns, results = iter(range(len(items))), dict[int, Result]()

    def take_turns() -> None:
        for turn in turns:
            results[turn] = work(items[turn])

    helpers = [_helpers.submit(copy_context().run, take_turns) for _ in range(threads - 1)]
    take_turns()
    for helper in helpers:
        # One that has not begun has nothing left to do.
        if not helper.cancel():
            helper.result()
    return [results[turn] for turn in range(len(items))]
