"""Too many or too few zeros."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Finding, Probe, Threshold
from linecheck.models.glm.distributions import Counts
from linecheck.models.glm.scatter import Scatter
from linecheck.models.glm.working import GlmWorking, distribution_of
from linecheck.models.working import WorkingModel
from linecheck.stats.counts import zeros_test
from linecheck.stats.groups import rough_order

# The share of the rows expected to be above zero that are zero instead.
EXCESS_ZEROS = Threshold("excess_zeros", 0.05, 0.1)
# The share of the zeros that the model does not expect. Zeros are counted as a tenth of the rows at least, as a handful
# matter little however unexpected they are.
UNEXPECTED_ZEROS, FEWEST_ZEROS = Threshold("unexpected_zeros", 0.1, None), 0.1
# The share of all rows that were expected to be zero and are not.
MISSING_ZEROS = Threshold("missing_zeros", 0.05, 0.15)
# The share of the rows above zero that were expected to be ones and are not.
MISSING_ONES = Threshold("missing_ones", 0.05, 0.15)
PLAINLY_P = 1e-4

# However much of the zeros' variance the estimates seem to take up, this share is left, as the sums are only rough.
LEAST_VARIANCE_LEFT = 0.1
# The step by which the derivatives in the extra variance are taken.
NUDGE = 0.01
METHOD = "Score test of the number of zeros against the number that the family expects"


@dataclass(frozen=True, kw_only=True, eq=False)
class WrongZeros(Finding):
    observed: int
    expected: float
    ones: tuple[int, float] | None = None
    """The observed and expected ones, where it is the lack of these that shows the zeros to be extra."""

    @property
    def is_excess(self) -> bool:
        return self.observed > self.expected or self.ones is not None

    @property
    def allowance(self) -> str:
        return "the extra zeros" if self.is_excess else ""

    @property
    def repair_key(self) -> Hashable:
        return self.key

    def repair(self, working: WorkingModel) -> WorkingModel:
        """Sets aside as many zeros as a zero-inflated fit holds to be extra, evenly along the fitted values."""
        working = distribution_of(working)
        if not self.is_excess or working.zero_part:
            return working
        order = rough_order(working.point.mean)
        is_set_aside = np.diff(np.cumsum(working.zero_inflated_fit.extra[order]).round(), prepend=0) > 0
        return working.without(working.solver.positions(order[is_set_aside]))


def probe_zeros(working: GlmWorking, share: float) -> tuple[Probe, WrongZeros]:
    scatter, observed = working.fitted_scatter, int(np.count_nonzero(working.observed == 0))
    chances = _chances_of_zero(scatter)
    if working.frame.absorbed:
        # A level's rows share out its total, so with leverage h each is zero with chance (1 - h)^(mean / h).
        shares = np.clip(working.solver.levels.leverage, 1e-300, 1 - 1e-9)
        chances **= -np.log1p(-shares) / shares
    expected, variance = float(chances.sum()), float(chances @ (1 - chances))
    left = max(variance - _variance_taken_up(working, scatter, chances), LEAST_VARIANCE_LEFT * variance)
    test, is_excess = zeros_test(observed - expected, left * working.design_effect), observed > expected
    if is_excess:
        sizes = {EXCESS_ZEROS: (observed - expected) / (working.n - expected)}
        sizes[UNEXPECTED_ZEROS] = (observed - expected) / max(observed, FEWEST_ZEROS * working.n)
    else:
        sizes = {MISSING_ZEROS: (expected - observed) / working.n}
    p = min(test.p / share, 1.0)
    found = WrongZeros(key=("zeros", is_excess), p=p, sizes=sizes, observed=observed, expected=expected)
    return min([(Probe("zeros", METHOD, test), found), *_ones(working, found, chances, share)], key=_weakness)


def _weakness(probed: tuple[Probe, WrongZeros]) -> tuple[float, float]:
    """Among findings that are plainly beyond chance, the larger says more."""
    found = probed[1]
    return max(found.p, PLAINLY_P), -max(size / threshold.warn_at for threshold, size in found.sizes.items())


def _ones(working: GlmWorking, zeros: WrongZeros, of_zero: Floats, share: float) -> Iterator[tuple[Probe, WrongZeros]]:
    """A small theta can match any number of zeros, but only with many ones beside them."""
    frame, above = working.frame, working.n - zeros.observed
    has_theta = working.family.theta not in (None, math.inf) and not (
        working.zero_part or frame.absorbed or frame.random
    )
    counts = working.fitted_scatter.distribution
    if not (has_theta and isinstance(counts, Counts)) or zeros.observed < FEWEST_ZEROS * working.n or not above:
        return
    chances = of_zero * counts.recursion()[0]
    observed, expected = int(np.count_nonzero(working.observed == 1)), float(chances.sum())
    if observed < expected:
        test = zeros_test(observed - expected, float(chances @ (1 - chances)) * working.design_effect)
        sizes, p = {MISSING_ONES: (expected - observed) / above}, min(test.p / 2 / share, 1.0)
        probe = Probe("ones", "Test of the number of ones against the number that the family expects", test)
        yield probe, replace(zeros, key=("zeros", True), p=p, sizes=sizes, ones=(observed, expected))


def _chances_of_zero(scatter: Scatter) -> Floats:
    return np.exp(scatter.distribution.log_zero)


def _variance_taken_up(working: GlmWorking, scatter: Scatter, chances: Floats) -> float:
    """The fit leans towards the zeros that it saw, through the coefficients and through any variance it estimates."""
    covariances = chances * scatter.mean / np.sqrt(np.maximum(scatter.variance, scatter.least_variance))
    taken = (
        0.0
        if working.solver.whiteners
        else float(covariances @ (covariances - working.solver.residuals_of(covariances)))
    )
    if scatter.distribution.has_free_variance:
        wider = scatter.with_excess_times(1 + NUDGE)
        scores = wider.log_densities(working.observed) - working.log_densities
        taken += float(np.sum(_chances_of_zero(wider) - chances)) ** 2 / max(float(scores @ scores), 1e-300)
    return taken
