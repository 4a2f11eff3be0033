"""Probes the size of the variance where the family fixes it, and its pattern where the family estimates it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from linecheck.checks.equal_variance import probes as equal_variance
from linecheck.checks.evidence import Evidence, Finding, Probe, Threshold
from linecheck.checks.quantile_probes import on_quantile_residuals
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.glm.families import quasi
from linecheck.models.glm.working import GlmWorking, distribution_of
from linecheck.models.working import WorkingModel
from linecheck.stats.counts import dispersion_test
from linecheck.stats.outcome import CannotRun

# The variance over the family's. At these sizes the standard errors should be 10% and 30% larger.
OVERDISPERSION = Threshold("overdispersion", 1.2, 1.7)
# The family's variance over the real one. Intervals that are too wide mislead less, so this can only warn.
UNDERDISPERSION = Threshold("underdispersion", 1.5, None)
# Too much variation is commoner and does more harm than too little, so it gets this part of the budget.
OVER_SHARE = 0.85
# Robust intervals cover once the counts are worth this many equal ones.
EVEN_COUNTS = 30
METHOD = "Score test of the variance against the family's, corrected for small counts"


@dataclass(frozen=True, kw_only=True, eq=False)
class WrongDispersion(Finding):
    ratio: float
    """The variance seen, over the family's."""
    standard_error: float
    is_of_counts: bool = False
    needs_quasi_family: bool = False
    """Whether only a variance in proportion to the mean, and no negative binomial, accounts for the zeros."""

    @property
    def pattern(self) -> tuple[object, ...]:
        return *self.key, self.needs_quasi_family

    @property
    def allowance(self) -> str:
        return "the overdispersion" if self.ratio > 1 else "the underdispersion"

    def repair(self, working: WorkingModel) -> GlmWorking:
        """Lets the variance be a multiple of the family's, or grow faster than that, whichever is more likely."""
        working = distribution_of(working)
        problem, trials = working.point.problem, working.outcomes.trials
        multiple = working.as_quasi
        if self.ratio < 1:
            return multiple
        if self.is_of_counts:
            faster = working.as_negative_binomial
        else:
            # Williams's (1982) weights, for trials that are correlated within a row.
            correlation = min((self.ratio - 1) / float(np.mean(trials - 1)), 1)
            weights = problem.weights / (1 + (trials - 1) * correlation)
            faster = working.refitted(replace(problem, family=quasi(problem.family), weights=weights))
        return max(multiple, faster, key=lambda fit: fit.log_likelihood)

    @property
    def repair_key(self) -> Hashable:
        """Only the repair for trials rests on the ratio. That for counts estimates its own."""
        return self.key if self.is_of_counts else self

    def is_allowed_for(self, inference: Inference) -> bool:
        return inference.method.allows_for_spread


def rests_on_few_counts(context: Context, finding: Finding) -> bool:
    """Whether a few large counts hold most of the events, so that even robust errors come out too small."""
    counts, working = context.frame.observed, distribution_of(context.model.working)
    if not isinstance(finding, WrongDispersion) or finding.ratio < 2 or working.family.measures != "counts":
        return False
    return bool(counts.sum() ** 2 / (counts @ counts) < min(EVEN_COUNTS, working.n / 3))


def has_fixed_variance(working: WorkingModel) -> bool:
    return isinstance(working, GlmWorking) and working.family.has_fixed_variance


def examine(context: Context, working: WorkingModel) -> Evidence:
    working = distribution_of(working)
    family = working.family
    # A negative binomial that found no extra variation is a Poisson, and may have too little.
    if not (family.has_fixed_variance or family.theta == math.inf):
        return on_quantile_residuals(equal_variance.examine, context, working)
    try:
        found = dispersion_test(*working.variation)
    except CannotRun as obstacle:
        return Evidence(obstacle=f"The dispersion cannot be checked: {obstacle}.")
    is_over = found.ratio > 1
    p = found.test.p / 2 / (OVER_SHARE if is_over else 1 - OVER_SHARE) if is_over or not working.is_linearised else 1.0
    finding = WrongDispersion(
        key=("dispersion", is_over),
        p=min(p, 1.0),
        sizes={OVERDISPERSION: found.ratio} if is_over else {UNDERDISPERSION: 1 / max(found.ratio, 1e-3)},
        ratio=found.ratio,
        standard_error=found.standard_error,
        is_of_counts=family.measures == "counts",
    )
    return Evidence([Probe("dispersion", METHOD, found.test)], [finding])
