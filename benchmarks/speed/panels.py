"""The whole report on a large panel beside pyfixest's fit alone, and on a large map. Each runs in a fresh process."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.servers import megabytes

FIRMS, YEARS, YEARS_SEEN, PLACES = 20_000, 20, 10, 100_000
RUNS = 5


def panel(predictors: int) -> tuple[pd.DataFrame, str]:
    rng = np.random.default_rng(0)
    firm = np.repeat(np.arange(FIRMS), YEARS_SEEN)
    year = np.argsort(rng.uniform(size=(FIRMS, YEARS)), axis=1)[:, :YEARS_SEEN].ravel()
    columns = {f"x{j}": rng.normal(size=len(firm)) + rng.normal(size=FIRMS)[firm] for j in range(predictors)}
    y = sum(columns.values()) + rng.normal(size=FIRMS)[firm] + rng.normal(size=YEARS)[year] + rng.normal(size=len(firm))
    return pd.DataFrame(
        columns | {"y": y, "firm": firm, "year": 2000 + year}
    ), f"y ~ {' + '.join(columns)} | firm + year"


def our_report(predictors: int) -> Callable[[], object]:
    import linecheck

    data, formula = panel(predictors)
    return lambda: linecheck.diagnose(data, formula, cluster_by="firm", order_by="year")


def pyfixest_fit(predictors: int) -> Callable[[], object]:
    import pyfixest

    data, formula = panel(predictors)
    return lambda: pyfixest.feols(formula, data, vcov={"CRV1": "firm"})


def our_map(predictors: int) -> Callable[[], object]:
    import linecheck

    rng = np.random.default_rng(0)
    east, north = rng.uniform(0, 40, (2, PLACES))
    columns = {f"x{j}": rng.normal(size=PLACES) + np.sin(east + j) for j in range(predictors)}
    y = sum(columns.values()) + np.sin(2 * east) * np.cos(north) + rng.normal(size=PLACES)
    data, coordinates = columns | {"y": y, "east": east, "north": north}, {"longitude": "east", "latitude": "north"}
    return lambda: linecheck.diagnose(data, f"y ~ {' + '.join(columns)}", coordinates=coordinates)


def measure(prepare: Callable[[int], Callable[[], object]], predictors: int) -> str:
    """The first run is left out, as it loads and compiles code."""
    run, seconds = prepare(predictors), []
    for _ in range(RUNS + 1):
        start = time.process_time()
        run()
        seconds.append(time.process_time() - start)
    return f"{np.median(seconds[1:]):.2f} s, {megabytes(os.getpid(), 'VmHWM'):.0f} MB"


def report(alone: bool) -> None:
    tasks = [our_report, our_map] if alone else [our_report, pyfixest_fit, our_map]
    print("| predictors |", " | ".join(task.__name__.replace("_", " ") for task in tasks), "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for predictors in (1, 3, 10):
            cells = [pool.submit(measure, task, predictors).result() for task in tasks]
            print(f"| {predictors} |", " | ".join(cells), "|", flush=True)
