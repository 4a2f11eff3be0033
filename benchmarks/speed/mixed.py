"""The processor time of a whole report on a mixed model, beside that of lmerTest's or glmer's fit and summary alone."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from benchmarks.verdicts import line
from linecheck.server import jobs

REPEATS = 3
FAMILIES = {"y": "gaussian", "yes": "binomial", "count": "poisson"}
# Each has a name, the rows, the numbers of groups and of raters, and a formula, whose response sets the family.
CASES = [
    ("a random slope", 50_000, 2_000, 1, "y ~ x + z + (x | group)"),
    ("a missing slope", 50_000, 2_000, 1, "y ~ x + z + (1 | group)"),
    ("nested", 50_000, 5_000, 1, "y ~ x + z + (1 | site) + (x | group)"),
    ("crossed", 50_000, 2_000, 300, "y ~ x + z + (x | group) + (1 | rater)"),
    ("yes or no", 20_000, 2_000, 1, "yes ~ x + z + (x | group)"),
    ("counts, crossed", 20_000, 1_000, 100, "count ~ x + z + (x | group) + (1 | rater)"),
    ("small", 200, 20, 1, "y ~ x + z + (x | group)"),
]


def simulate(n: int, groups: int, raters: int, has_sites: bool) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    group, rater, (x, z, error) = rng.integers(groups, size=n), rng.integers(raters, size=n), rng.normal(size=(3, n))
    level, slope, by_site = rng.normal(size=(3, groups))
    random = level[group] + 0.5 * slope[group] * x + rng.normal(size=raters)[rater] + has_sites * by_site[group // 10]
    linear = x + z + random
    drawn = {"y": linear + error, "yes": 1 * (linear > rng.logistic(size=n)), "count": rng.poisson(np.exp(linear / 2))}
    return drawn | {"x": x, "z": z, "group": group, "site": group // 10, "rater": rater}


def ours(data: dict[str, np.ndarray], formula: str) -> float:
    body = orjson.dumps(
        {"data": data, "model": {"formula": formula, "family": FAMILIES[formula.split()[0]]}},
        option=orjson.OPT_SERIALIZE_NUMPY,
    )
    start = time.process_time()
    answer = jobs.answer(jobs.Job("diagnose", body))
    seconds = time.process_time() - start
    assert orjson.loads(answer.body)["fit"]["random_effects"]
    return seconds


def lmer_test(data: dict[str, np.ndarray], formula: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(data).to_csv(path := Path(folder, "data.csv"), index=False)
        command = [
            "Rscript",
            Path(__file__).parents[1] / "peers/with_lmer.R",
            path,
            formula,
            str(REPEATS),
            FAMILIES[formula.split()[0]],
        ]
        return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def report(alone: bool) -> None:
    line("model", "rows", "groups", "linecheck", "R", "share of its time")
    for name, n, groups, raters, formula in CASES:
        data = simulate(n, groups, raters, "site" in formula)
        seconds = statistics.median(ours(data, formula) for _ in range(REPEATS))
        peer = np.nan if alone else lmer_test(data, formula)
        line(name, f"{n:,}", f"{groups:,}", f"{seconds:.3f} s", f"{peer:.3f} s", seconds / peer)
