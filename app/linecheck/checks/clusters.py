"""Independence between rows of one cluster: a shared level, and a shared slope."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.evidence import Finding, Probe
from linecheck.models.view import View
from linecheck.models.whitening import for_clusters
from linecheck.stats.added import added_groups
from linecheck.stats.outcome import CannotRun, f_test


@dataclass(frozen=True, kw_only=True, eq=False)
class SharedLevel(Finding):
    name: str
    codes: Ints
    variance_ratio: float
    design_effect: float

    @property
    def intraclass_correlation(self) -> float:
        return self.variance_ratio / (1 + self.variance_ratio)

    @property
    def allowance(self) -> str:
        return f"the level of each {self.name}"

    def repair(self, view: View) -> View:
        return view.whitened(for_clusters(view.take(self.codes), view.root_weights, self.variance_ratio))


@dataclass(frozen=True, kw_only=True, eq=False)
class SharedSlope(Finding):
    name: str
    predictor: str


def shared_level(view: View, name: str, codes: Ints, share: float) -> tuple[Probe, SharedLevel] | None:
    own = view.take(codes)
    try:
        effect = added_groups(view.q, view.e, own, view.root_weights)
    except CannotRun:
        return None
    sizes = np.bincount(own)
    correlation = effect.variance_ratio / (1 + effect.variance_ratio)
    design_effect = 1 + (float(sizes @ sizes) / view.n - 1) * correlation
    return Probe("shared_level", "F test of giving each cluster its own intercept", effect.test, name), SharedLevel(
        key=("cluster", name),
        p=min(effect.test.p / share, 1.0),
        effects={"intraclass_correlation": correlation, "standard_error_inflation": math.sqrt(design_effect)},
        name=name,
        codes=codes,
        variance_ratio=effect.variance_ratio,
        design_effect=design_effect,
    )


def shared_slopes(view: View, name: str, codes: Ints, share: float) -> Iterator[tuple[Probe, Finding]]:
    """Slopes that differ between clusters make the common slope less certain, even with no shared level."""
    codes = view.take(codes)
    weights = np.ones(view.n) if view.root_weights is None else view.root_weights**2
    roots, counts = np.sqrt(weights), np.bincount(codes)
    totals = np.where(counts, np.bincount(codes, weights), 1)
    e = view.e - roots * (np.bincount(codes, roots * view.e) / totals)[codes]
    predictors = {predictor.name: predictor.scores for predictor in view.context.predictors}
    predictors |= {f.name: f.category.codes.astype(float) for f in view.context.factors if len(f.category.levels) == 2}
    for predictor, values in predictors.items():
        x = view.take(values)
        x = roots * (x - (np.bincount(codes, weights * x) / totals)[codes])
        squares, products = np.bincount(codes, x * x), np.bincount(codes, x * e)
        varies = squares > 1e-9
        slopes = int(varies.sum())
        df = view.df - int(np.count_nonzero(counts)) - slopes + 2
        if slopes < 2 or df < 5:
            continue
        squares, products = squares[varies], products[varies]
        own = float(np.sum(products**2 / squares))
        test = f_test(own - products.sum() ** 2 / squares.sum(), slopes - 1, float(e @ e) - own, df)
        excess = max(test.statistic - 1, 0) * slopes / view.n
        yield (
            Probe("shared_slope", "F test of giving each cluster its own slope", test, predictor),
            SharedSlope(
                key=("slope", predictor),
                p=min(test.p * len(predictors) / share, 1.0),
                effects={"standard_error_inflation": math.sqrt(max(test.statistic / (1 + excess), 1))},
                name=name,
                predictor=predictor,
            ),
        )
