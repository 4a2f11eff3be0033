"""Independence between rows of one cluster: a shared level, and a shared slope."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.working import WorkingModel
from linecheck.stats.outcome import CannotRun

INTRACLASS_CORRELATION = Threshold("intraclass_correlation", 0.1, 0.3)
# An honest standard error over the classical one. In large clusters even a faint likeness makes it large.
STANDARD_ERROR_INFLATION = Threshold("standard_error_inflation", 1.1, 1.3)


@dataclass(frozen=True, kw_only=True, eq=False)
class Clustered(Finding):
    is_dependence = True
    name: str
    codes: Ints

    def is_allowed_for(self, inference: Inference) -> bool:
        return inference.allows_within(self.codes)


@dataclass(frozen=True, kw_only=True, eq=False)
class SharedLevel(Clustered):
    plot_kinds = ("residuals_by_group",)
    variance_ratio: float
    design_effect: float

    @property
    def allowance(self) -> str:
        return f"the level of each {self.name}"

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.with_random_intercepts(self.codes, self.variance_ratio)


@dataclass(frozen=True, kw_only=True, eq=False)
class SharedSlope(Clustered):
    variable: Predictor | Grouping

    @property
    def along(self) -> tuple[Predictor | Grouping, ...]:
        return (self.variable,)

    @property
    def within(self) -> tuple[str, Ints]:
        return self.name, self.codes


def shared_level(working: WorkingModel, name: str, codes: Ints, share: float) -> tuple[Probe, SharedLevel] | None:
    try:
        effect = working.solver.group_intercepts(codes)
    except CannotRun:
        return None
    sizes = np.bincount(working.take(codes))
    correlation = effect.variance_ratio / (1 + effect.variance_ratio)
    design_effect = 1 + (float(sizes @ sizes) / working.n - 1) * correlation
    return Probe("shared_level", "F test of giving each cluster its own intercept", effect.test, (name,)), SharedLevel(
        key=("cluster", name),
        p=min(effect.test.p / share, 1.0),
        sizes={INTRACLASS_CORRELATION: correlation, STANDARD_ERROR_INFLATION: math.sqrt(design_effect)},
        name=name,
        codes=codes,
        variance_ratio=effect.variance_ratio,
        design_effect=design_effect,
    )


def shared_slopes(
    context: Context, working: WorkingModel, name: str, codes: Ints, share: float, skipped: frozenset[str] = frozenset()
) -> Iterator[tuple[Probe, SharedSlope]]:
    """Slopes that differ between clusters make the common slope less certain, even with no shared level."""
    slopes = working.solver.group_slopes(codes)
    every: list[Predictor | Grouping] = [
        *context.predictors,
        *(f for f in context.factors if len(f.category.levels) == 2),
    ]
    predictors = [variable for variable in every if not (variable.node and variable.node.columns & skipped)]
    for predictor in predictors:
        try:
            test = slopes.test(working.take(slope_values(predictor)))
        except CannotRun:
            continue
        excess = max(test.statistic - 1, 0) * (test.df[0] + 1) / working.n
        yield (
            Probe("shared_slope", "F test of giving each cluster its own slope", test, (predictor.name,)),
            SharedSlope(
                key=("slope", predictor.name, name),
                p=min(test.p * len(predictors) / share, 1.0),
                sizes={STANDARD_ERROR_INFLATION: math.sqrt(max(test.statistic / (1 + excess), 1))},
                name=name,
                codes=codes,
                variable=predictor,
            ),
        )


def slope_values(variable: Predictor | Grouping) -> Floats:
    return variable.scores if isinstance(variable, Predictor) else variable.category.codes.astype(float)
