"""One part of a two-part model as the probes see it. Its repairs refit both parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.estimating import Block
from linecheck.models.glm.irls import Iterate, Problem
from linecheck.models.glm.links import LOG, LOGIT
from linecheck.models.glm.working import ONE_STEP_SUFFICES, GlmWorking, RowVariation
from linecheck.models.protocol import Predicted
from linecheck.models.solver import Solver
from linecheck.models.zeros.estimation import TwoPartFit, maximise
from linecheck.models.zeros.likelihood import MAIN, SHAPE, ZERO
from linecheck.models.zeros.scatter import TwoPartScatter
from linecheck.stats.added import new_directions
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import Outcome, f_test

# A score test stands if one step of the refit already gains this share of what it promises.
BORNE_OUT = 0.8
# A refit ends with a step that gains this little, as Newton's next would gain about its square. One that takes more
# steps than these is creeping along a ridge, or off to infinity.
ROUGH_GAIN_A_ROW, CLOSE_GAIN, MOST_STEPS = 2e-4, 1e-4, 10


def as_glm(problem: Problem, fit: TwoPartFit) -> Iterate:
    """Returns the mean of both parts together, which is what plots set beside the response."""
    problem = replace(problem, link=LOG, observed=fit.observed, weights=fit.weights, offset=0.0)
    return Iterate(problem, np.log(fit.parts.mean), fit.parts.mean)


def weighted_scores(fit: TwoPartFit, part: int) -> tuple[Floats, Floats, float]:
    """Returns a part's scores over their SDs, the roots of its weights, which average 1, and its unit."""
    weights = fit.weights * fit.parts.information[part]
    average = float(weights.mean())
    return fit.weights * fit.derivatives.first[part] / np.sqrt(weights), np.sqrt(weights / average), average**-0.5


@dataclass(frozen=True, kw_only=True)
class TwoPartWorking(GlmWorking):
    """The residuals are the part's scores. Every row has one, weighted by what it was expected to tell of that part."""

    fit: TwoPartFit
    blocks: tuple[Block, ...]
    """Those of the model as given."""
    precisions: Floats
    """What a repair has multiplied each row's shape by."""
    part: int = MAIN

    @cached_property
    def zero_part(self) -> Self | None:
        if self.part == ZERO:
            return None
        return replace(self, solver=replace(self.solver, frame=self.blocks[ZERO].frame), part=ZERO)._at(self.fit)

    @property
    def scale(self) -> str:
        if self.part == MAIN:
            return self.fit.parts.link.scale + (
                " above zero" if self.fit.parts.is_hurdle else " without its extra zeros"
            )
        return "the log odds that {} is " + ("above zero" if self.fit.parts.is_hurdle else "an extra zero")

    @property
    def has_known_variance(self) -> bool:
        return self.part == ZERO

    @property
    def effect_scale(self) -> float:
        return LOGIT.latent_sd if self.part == ZERO else super().effect_scale

    def unexplained(self, gain: float, added: int) -> float:
        if self.part == ZERO and not self.solver.whiteners:
            return self.df - added if self.fit.parts.is_hurdle else max(self.rss - gain, self.df - added)
        return super().unexplained(gain, added)

    @property
    def scatter(self) -> TwoPartScatter:
        return self.fit.parts.scatter

    @cached_property
    def fitted_scatter(self) -> TwoPartScatter:
        return self.scatter.fitted_to(self.observed)

    @np.errstate(all="ignore")  # A row far outside the data may have no finite mean.
    def scatter_at(self, new: Predicted, weights: Floats) -> TwoPartScatter:
        """A repair that changes the family moves both parts, and new rows follow."""
        parts, predictors = self.fit.parts, []
        for block, own, now in zip(self.blocks[:SHAPE], new.blocks, parts.predictors, strict=False):
            moves = np.linalg.lstsq(block.coefficients.fitted_coordinates(block.frame), now - block.linear_predictor)[0]
            predictors.append(own.linear_predictor + own.coordinates @ moves)
        return parts.at(np.array([*predictors, np.log(parts.shape[0] / self.precisions[0] * weights)])).scatter

    @cached_property
    def own_residuals(self) -> Floats:
        return weighted_scores(self.fit, self.part)[0]

    @cached_property
    def on_normal_scale(self) -> Self:
        """A zero has no size or shape to be wrong about, and would only dilute the evidence of the other rows."""
        if self.solver.whiteners:
            return super().on_normal_scale
        rows, solver = self._above_zero
        scores = self.fitted_scatter.above_zero(rows).even_residuals(self.observed[rows])
        return self.solved_by(replace(solver, residuals=solver.residuals_of(scores)))

    @property
    def variation(self) -> RowVariation:
        """Above zero, hurdle and inflated counts alike follow the zero-truncated Poisson."""
        rows, solver = self._above_zero
        rate = self.fit.parts.base_mean[rows]
        # Its cumulants are the successive derivatives of its mean by the log of the rate.
        mean = rate / -np.expm1(-rate)
        gap = mean - rate
        variance = np.maximum(mean * (1 - gap), 1e-12)
        third = variance * (1 - gap) - mean * (variance - rate)
        fourth = third * (1 - gap) - 2 * variance * (variance - rate) - mean * (third - rate)
        skewness = third / variance**1.5
        pearson = (self.observed[rows] - mean) / np.sqrt(variance) * math.sqrt(self.share_left)
        return RowVariation(pearson, solver.leverage, skewness, np.clip(skewness**2 - fourth / variance**2, -1, 0) / 2)

    @cached_property
    def _above_zero(self) -> tuple[Ints, Solver]:
        rows, solver = np.flatnonzero(self.observed), self.solver
        roots = np.sqrt(self.fit.parts.information_above_zero[rows])
        roots /= math.sqrt(roots @ roots / len(rows))
        columns, residuals = self.fit.columns[MAIN][rows].T * roots, self.residuals[rows]
        return rows, solver.refitted(columns, residuals, root_weights=roots, kept=solver.positions(rows), whiteners=())

    # What a change would do.

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """The likelihood ratio of adding the columns to this part alone, unless one step bears the score test out."""
        if self.solver.whiteners:
            return self.solver.refit_test(columns)
        lacking = columns()
        fresh = new_directions(self.basis, self.solver.treated(self.take(lacking)))
        scores = fresh @ self.residuals
        step = self.solver.unweighted(scores * self.unit @ fresh)
        ahead = replace(self.fit, parts=self.fit.parts.moved([step] if self.part == MAIN else [0, step]))
        if 2 * (ahead.log_likelihood - self.fit.log_likelihood) > BORNE_OUT * (scores @ scores):
            return None
        wider = self._with_own(lacking)
        added = wider.columns[self.part].shape[1] - self.fit.columns[self.part].shape[1]
        if not 0 < added < self.df:
            return None
        left, gain = weighted_scores(wider, self.part)[0], 2 * (wider.log_likelihood - self.fit.log_likelihood)
        return f_test(max(gain, 0), added, self.unexplained(self.rss - float(left @ left), added), self.df - added)

    def missed_without(self, columns: Floats) -> Floats:
        """The zero part's fitted values are its chances."""
        before, after = self.fit.parts, self._with_own(columns).parts
        return after.chance - before.chance if self.part == ZERO else after.mean - before.mean

    def effect_of_deleting(self, rows: Ints) -> tuple[Floats, float]:
        change, sd_ratio = self.solver.effect_of_deleting(rows)
        if np.linalg.norm(change) > ONE_STEP_SUFFICES * self.unit and (fit := self.fit_without(rows)):
            moves = fit.parts.predictors[self.part] - self.fit.parts.predictors[self.part]
            change = self.solver.treated(moves) @ self.basis
        if self.part == ZERO:
            return change, 1.0
        return change, min(sd_ratio, max(self.sigma, 1)) if self.family.has_fixed_variance else sd_ratio

    def fit_without(self, rows: Ints) -> TwoPartFit | None:
        """Returns every row under the fit made without these; None if they alone keep the estimates finite."""
        weights = self.fit.weights.copy()
        weights[rows] = 0
        found = maximise(replace(self.fit, weights=weights), CLOSE_GAIN, MOST_STEPS)
        return replace(found.fit, weights=self.fit.weights) if found.runaway is None else None

    # Repairs.

    def without(self, positions: Ints) -> Self:
        if not len(positions):
            return self
        rows, fit = np.flatnonzero(np.isin(self.take(np.arange(self.frame.n)), positions, invert=True)), self.fit
        if np.count_nonzero(fit.observed[rows]) <= fit.columns[MAIN].shape[1]:
            return self.with_residuals(np.zeros(self.n))  # Nothing is left to fit.
        main, zero = (orthonormal(columns[rows]) for columns in fit.columns)
        solver, outcomes = self.solver.without(positions), self.outcomes.take(rows)
        fewer = replace(self, solver=solver, outcomes=outcomes, precisions=self.precisions[rows])
        return fewer._refit(TwoPartFit(fit.parts.take(rows), fit.observed[rows], fit.weights[rows], (main, zero)))

    def adding(self, columns: Floats) -> Self:
        """What one part lacks, the other may well lack too, so both get the columns."""
        return self._refit(self._widened(columns, MAIN, ZERO))

    def rescaled(self, spread: Floats) -> Self:
        factor = self.take(spread) ** -2.0
        fit = replace(self.fit, parts=self.fit.parts.moved([0, 0, np.log(factor)]))
        return replace(self, precisions=self.precisions * factor)._refit(fit)

    def without_sampling_weights(self) -> Self:
        if not self.has_survey_weights:
            return self
        return replace(self, has_survey_weights=False)._refit(replace(self.fit, weights=np.ones(self.n)))

    def refitted(self, problem: Problem, columns: Floats | None = None) -> Self:
        """Takes up the problem's family. A quasi family has no chance of a zero to build on, so it changes nothing."""
        if problem.family.theta is None:
            return self
        fit = replace(self.fit, parts=self.fit.parts.with_shape(1.0))
        return replace(self, point=replace(self.point, problem=problem), precisions=np.ones(self.n))._refit(fit)

    def _maximised(self, fit: TwoPartFit) -> TwoPartFit:
        return maximise(fit, ROUGH_GAIN_A_ROW * self.n, MOST_STEPS).fit

    def _with_own(self, columns: Floats) -> TwoPartFit:
        """Refits with these columns in this part alone. A hurdle's other part has no reason to move, and is held."""
        fit = self._widened(columns, self.part)
        if fit.parts.is_hurdle:
            main, zero = (own if part == self.part else own[:, :0] for part, own in enumerate(fit.columns))
            fit = replace(fit, columns=(main, zero))
        return self._maximised(fit)

    def _widened(self, columns: Floats, *parts: int) -> TwoPartFit:
        main, zero = (
            np.vstack([own.T, new_directions(own, 1.0 * self.take(columns))]).T if part in parts else own
            for part, own in enumerate(self.fit.columns)
        )
        return replace(self.fit, columns=(main, zero))

    def _refit(self, fit: TwoPartFit) -> Self:
        """Whitened rows keep their linear approximation."""
        return self._at(fit if self.solver.whiteners else self._maximised(fit))

    def _at(self, fit: TwoPartFit) -> Self:
        residuals, roots, unit = weighted_scores(fit, self.part)
        solver = replace(self.solver, root_weights=roots, unit=unit)
        solver = solver.refitted(solver.treated(fit.columns[self.part].T), solver.treated(residuals / roots))
        problem = self.point.problem
        if problem.family.theta is not None:
            problem = replace(problem, family=replace(problem.family, theta=float(fit.parts.shape.min())))
        return replace(self, solver=solver, fit=fit, columns=fit.columns[self.part], point=as_glm(problem, fit))
