"""Maximum likelihood for both parts at once, by Newton's method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.memo import cached_property
from linecheck.models.glm.irls import TOLERANCE
from linecheck.models.zeros.likelihood import MAIN, SHAPE, ZERO, Derivatives, TwoParts
from linecheck.stats.gram import weighted_gram
from linecheck.stats.patterns import Pools

MOST_ITERATIONS, MOST_HALVINGS = 200, 30
# No step moves a log mean or log odds by more than this, as the likelihood is far from quadratic over such a range.
LONGEST_STEP = 5.0
# At a maximum the steps vanish with the gains. Steps that stay this long are on their way to infinity.
RUNAWAY_STEP = 0.05
# When theta is this many times the largest mean, the counts are Poisson to within the rounding of its score.
LARGEST_THETA_OVER_MEAN = 1e4


@dataclass(frozen=True)
class TwoPartFit:
    parts: TwoParts
    observed: Floats
    weights: Floats
    columns: tuple[Floats, Floats]
    """Orthonormal bases of the two designs, without any weights."""

    @cached_property
    def derivatives(self) -> Derivatives:
        return self.parts.derivatives(self.observed)

    @cached_property
    @np.errstate(all="ignore")  # A step that overflows is halved.
    def log_likelihood(self) -> float:
        """A gamma's lacks the terms that depend on its shape alone."""
        # Over many equal rows the rounding of a dot product adds up, until it stops steps that do go uphill.
        return float((self.weights * self.parts.log_densities(self.observed)).sum())

    @property
    def designs(self) -> list[Floats]:
        """One for each predictor that is estimated."""
        constant = np.full((len(self.observed), 1), len(self.observed) ** -0.5)
        return [*self.columns, constant] if self.parts.has_theta else list(self.columns)

    def observed_information(self, designs: Sequence[Floats]) -> Floats:
        blocks = [[np.zeros((left.shape[1], right.shape[1])) for right in designs] for left in designs]
        for (i, j), bend in self.derivatives.second.items():
            weights = -self.weights * bend
            if i == j and designs[i].size and weights.min() >= 0:
                blocks[i][j] = weighted_gram(designs[i], weights)
            elif blocks[i][j].size:
                blocks[i][j] = designs[i].T @ (designs[j] * weights[:, None])
            blocks[j][i] = blocks[i][j].T
        return np.block(blocks)


class Maximum(NamedTuple):
    fit: TwoPartFit
    last_steps: list[Floats]
    """For each predictor that is estimated."""
    has_stopped_rising: bool

    @property
    def runaway(self) -> int | None:
        """The predictor whose estimates have no finite limit, if one has none. Theta takes the others with it."""
        scales = {MAIN: float(self.fit.parts.is_count), ZERO: 1.0, SHAPE: 1.0}
        steps = [scales[part] * np.abs(step).max() for part, step in enumerate(self.last_steps)]
        return next((part for part in reversed(range(len(steps))) if steps[part] > RUNAWAY_STEP), None)


def maximise(fit: TwoPartFit, tolerance: float = TOLERANCE, most_steps: int = MOST_ITERATIONS) -> Maximum:
    """Moves the predictors within the spans of their designs, so that offsets stay as they are."""
    steps = list[Floats]()
    for _ in range(most_steps):
        steps, gain = _newton_step(fit)
        parts, is_last = fit.parts, gain <= tolerance
        is_poisson = gain <= TOLERANCE or parts.shape.min() > LARGEST_THETA_OVER_MEAN * max(parts.base_mean.max(), 1)
        if parts.has_theta and steps[SHAPE][0] > RUNAWAY_STEP and is_poisson:
            fit = replace(fit, parts=parts.with_shape(math.inf))
            continue
        ahead = _uphill(fit, steps)
        if is_last or ahead is None:
            return Maximum(ahead or fit, steps, is_last)
        fit = ahead
    return Maximum(fit, steps, False)


def maximise_over(copies: Pools, fit: TwoPartFit) -> Maximum:
    """The same maximum, from one of each row's copies with the weight of them all."""
    rows, (main, zero) = copies.members, fit.columns
    weights = np.bincount(copies.codes, fit.weights).astype(float)
    found = maximise(TwoPartFit(fit.parts.take(rows), fit.observed[rows], weights, (main[rows], zero[rows])))
    steps = [step[copies.codes] for step in found.last_steps]
    return Maximum(replace(fit, parts=found.fit.parts.take(copies.codes)), steps, found.has_stopped_rising)


def _newton_step(fit: TwoPartFit) -> tuple[list[Floats], float]:
    """Where a mixture's likelihood bends the wrong way, the bend is reversed, so that the step still goes uphill."""
    designs, scores = fit.designs, fit.derivatives.first
    information = fit.observed_information(designs)
    scales = np.sqrt(np.abs(np.diagonal(information))) + 1e-150
    gradient = np.concatenate([(fit.weights * scores[part]) @ design for part, design in enumerate(designs)]) / scales
    bends, axes = np.linalg.eigh(information / scales / scales[:, None])
    step = axes @ (gradient @ axes / np.maximum(np.abs(bends), 1e-14))
    pieces = np.split(step / scales, np.cumsum([design.shape[1] for design in designs[:-1]]))
    return [design @ piece for design, piece in zip(designs, pieces, strict=True)], float(gradient @ step)


def _uphill(fit: TwoPartFit, steps: list[Floats]) -> TwoPartFit | None:
    on_log_scale = steps if fit.parts.link.name == "log" else steps[ZERO:]
    length = LONGEST_STEP / max(LONGEST_STEP, *(np.abs(step).max() for step in on_log_scale))
    rounding = 1e-13 * (abs(fit.log_likelihood) + float(fit.weights @ (1 + fit.observed * fit.parts.is_count)))
    for halvings in range(MOST_HALVINGS):
        ahead = replace(fit, parts=fit.parts.moved([step * length / 2**halvings for step in steps]))
        if ahead.log_likelihood >= fit.log_likelihood - rounding and ahead.parts.is_in_range:
            return ahead
    return None
