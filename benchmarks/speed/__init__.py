"""Speed beside the peers, in one run. Each module prints one table."""

import statistics
import time
from collections.abc import Callable


def median_seconds(*tasks: Callable[[], object], repeats: int = 5) -> list[float]:
    """Runs the tasks in turn, so that a busy moment costs all alike. The first round only loads code."""

    def seconds(task: Callable[[], object]) -> float:
        started = time.perf_counter()
        task()
        return time.perf_counter() - started

    rounds = [list(map(seconds, tasks)) for _ in range(repeats + 1)]
    return [statistics.median(own) for own in zip(*rounds[1:], strict=True)]
