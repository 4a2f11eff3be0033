"""The library's whole report on a GLM of 100,000 × 10, beside statsmodels' fit alone."""

from functools import partial

import numpy as np
from scipy import special

import linecheck
from benchmarks.servers import sound_columns
from benchmarks.speed import median_seconds
from benchmarks.verdicts import line


def statsmodels_fit(columns: dict[str, np.ndarray], family: str) -> object:
    import statsmodels.api as sm

    design = sm.add_constant(np.column_stack([values for name, values in columns.items() if name != "y"]))
    return sm.GLM(columns["y"], design, getattr(sm.families, family.title())()).fit()


def report(alone: bool) -> None:
    columns, rng = sound_columns(100_000, 10), np.random.default_rng(0)
    linear = 0.2 * sum(columns[f"x{j}"] for j in range(10))
    line("family", "linecheck", "statsmodels", "ratio")
    for family, y in [("binomial", rng.binomial(1, special.expit(linear))), ("poisson", rng.poisson(np.exp(linear)))]:
        data = columns | {"y": y}
        tasks = [partial(linecheck.diagnose, data, "y ~ .", family=family), partial(statsmodels_fit, data, family)]
        times = median_seconds(*tasks[: 2 - alone])
        line(family, *(f"{seconds:.2f} s" for seconds in times), f"{times[0] / times[-1]:.1f}")
