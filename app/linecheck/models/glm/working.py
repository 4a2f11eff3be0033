"""A GLM's family over any solver. Its repairs refit the GLM, so that the probes stay score tests."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.glm.estimation import ROUGH_TOLERANCE
from linecheck.models.glm.families import Family, negative_binomial, quasi
from linecheck.models.glm.inflation import ConstantInflation, constant_inflation
from linecheck.models.glm.irls import Iterate, Problem, Solved, irls
from linecheck.models.glm.outcomes import Outcomes
from linecheck.models.glm.quantile_residuals import Tails
from linecheck.models.glm.scatter import Scatter
from linecheck.models.glm.theta import irls_with_theta
from linecheck.models.protocol import Predicted
from linecheck.models.refits import Refits
from linecheck.models.working import WorkingModel
from linecheck.stats.added import new_directions
from linecheck.stats.gram import gram
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import Outcome, f_test
from linecheck.stats.sandwich import Covariance

# One step from the fit shows what rows do, if it moves the fit by up to the first number of standard errors, or is
# within the second of a refit.
ONE_STEP_SUFFICES, SLIGHT_ERROR = 0.3, 0.01
# A refit that starts this close and still takes this many steps is running off along a separating direction.
SLOW_CONVERGENCE = 15
# A refit for the probes ends with a step of this many residual SDs a row, and of one standard error at most. Newton's
# next would be about its square.
LAST_STEP = 0.01
# One that leaves this share of the deviance goes on, until a complete separation would show.
NEARLY_SEPARATED, TOLERANCE_A_ROW = 0.01, 1e-7
# A refit whose deviance is this many times that of its starting point has gone astray, and is not used.
ASTRAY = 2
# The search for the likeliest dispersion starts from no more than this many times the mean deviance.
WILD_PEARSON = 30
# The variance that a family fixes is believed as much as an estimate with this many df would be.
DF_OF_FAMILY = 20


class RowVariation(NamedTuple):
    """What the score test of a Poisson's or a binomial's variance needs of each row."""

    pearson: Floats
    leverage: Floats
    skewness: Floats
    inverse_trials: Floats


@dataclass(frozen=True, kw_only=True)
class GlmWorking(WorkingModel):
    """The residuals are Pearson's. The weights average 1, so `unit` is an SD on the scale of the link."""

    columns: Floats
    """An orthonormal basis of the design without any weights."""
    point: Iterate
    outcomes: Outcomes
    claimed_dispersion: float
    """That of the model as given, by whose root the residuals are divided."""
    unbounded: Floats | None = None
    """Orthonormal rows in the basis: the directions along which separation leaves no finite estimate."""
    is_penalised: bool = False
    has_survey_weights: bool = False
    """Whether the prior weights hold any, which say nothing of how a row varies."""

    @property
    def family(self) -> Family:
        return self.point.problem.family

    @property
    def observed(self) -> Floats:
        return self.point.problem.observed

    @property
    def is_linearised(self) -> bool:
        """Whether a repair has whitened the rows, after which only the linear approximation is refitted."""
        return bool(self.solver.whiteners)

    @property
    def own_leverage(self) -> Floats:
        """How far each row's fitted value follows its own response."""
        return self.leverage

    @property
    def own_rss(self) -> float:
        """The sum of squares of the Pearson residuals, less what neighbours or clusters share."""
        return self.rss

    @cached_property
    def pearson_dispersion(self) -> float:
        return float(self.point.pearson @ self.point.pearson) / max(self.df, 1)

    @property
    def dispersion(self) -> float:
        """What the family would estimate from these rows."""
        return self.pearson_dispersion if self.family.estimates_dispersion else 1.0

    @cached_property
    def scatter(self) -> Scatter:
        """What the family claims of each row."""
        family, mean, outcomes = self.family, self.point.mean, self.outcomes
        weights = outcomes.trials if self.has_survey_weights else self.point.problem.weights
        variance = self.dispersion * family.variance(mean) / weights
        return Scatter(family.measures, outcomes.is_whole, outcomes.trials, mean, variance)

    def scatter_at(self, new: Predicted, weights: Floats) -> Scatter:
        """What it claims of new rows that have these trials or precisions."""
        family, mean = self.family, self.point.problem.mean_at(new.linear_predictor)
        variance = self.dispersion * family.variance(np.minimum(mean, 1e100)) / weights
        trials = weights if family.measures == "successes" else np.ones(len(mean))
        return Scatter(family.measures, self.outcomes.is_whole, trials, mean, variance)

    @cached_property
    def fitted_scatter(self) -> Scatter:
        if not self.family.estimates_dispersion:
            return self.scatter
        # One row with a tiny mean can put Pearson's estimate out by any factor, but not the deviance.
        factor = min(WILD_PEARSON * self.point.deviance / max(self.pearson_dispersion * self.df, 1e-300), 1)
        return replace(self.scatter, variance=factor * self.scatter.variance).fitted_to(self.observed)

    @property
    def log_likelihood(self) -> float:
        """Under the distribution that stands in for a quasi family, too."""
        return float(self.log_densities.sum())

    @cached_property
    def log_densities(self) -> Floats:
        return self.fitted_scatter.log_densities(self.observed)

    @cached_property
    def even_residuals(self) -> Floats:
        scatter = self.fitted_scatter
        return scatter.even_residuals(self.observed, self.tails if scatter is self.scatter else None)

    @cached_property
    def tails(self) -> Tails:
        """Of each row's response, as the family claims them."""
        return self.scatter.tails(self.observed)

    @cached_property
    def columns_in_basis(self) -> Floats:
        """Shape (k, k): a contrast times this is the same coefficient as a direction in `columns`."""
        return (self.solver.weighted(self.columns.T) @ self.basis).T

    @cached_property
    def design_effect(self) -> float:
        """How many times the dependence that has been whitened away inflates the variance of a mean."""
        # It is measured on the mean, and absorbed levels leave no mean to measure it on.
        if not self.solver.whiteners or self.frame.absorbed:
            return 1.0
        whitened = self.solver.treated(np.ones(self.n))
        return max(self.share_left * self.n / max(float(whitened @ whitened), 1e-9), 1.0)

    @property
    def own_residuals(self) -> Floats:
        """The residuals before any dependence was whitened away."""
        return self.point.pearson / math.sqrt(self.claimed_dispersion)

    @property
    def share_left(self) -> float:
        """The share of the residuals' variance that is the rows' own, and not shared with neighbours or clusters."""
        return self.rss / float(self.own_residuals @ self.own_residuals)

    @property
    def variation(self) -> RowVariation:
        family, point, weights = self.family, self.point, self.point.problem.weights
        skewness = (1 + 2 * family.quadratic_variance * point.mean) / np.sqrt(weights * family.variance(point.mean))
        pearson = point.pearson * math.sqrt(self.own_rss / (point.pearson @ point.pearson))
        return RowVariation(pearson, self.own_leverage, skewness, -family.quadratic_variance / weights)

    # What any working model answers.

    @property
    def reported_unit(self) -> float:
        return math.sqrt(self.claimed_dispersion)

    @property
    def scale(self) -> str:
        return self.point.problem.link.scale

    @cached_property
    def effect_scale(self) -> float:
        """A rare event's residual SD is so large that any curve would look slight, so the latent SD caps it."""
        latent = self.point.problem.link.latent_sd
        return latent if self.outcomes.is_binary and latent < math.inf else min(self._sd_in_tests * self.unit, latent)

    @property
    def is_exhausted(self) -> bool:
        is_separated = self.outcomes.is_whole and self.point.deviance < 1e-6 * self.n
        return super().is_exhausted or is_separated

    @property
    def is_only_rounding(self) -> bool:
        return False

    @property
    def is_lumpy(self) -> bool:
        return False

    @cached_property
    def has_known_variance(self) -> bool:
        return self.outcomes.is_binary and self.family.has_fixed_variance

    @property
    def least_variance(self) -> float:
        """The variance that the family estimates; or, where it estimates none, what the rows show beyond its own.

        A few rows that happen to lie close to the fit are no reason to doubt the family's own.
        """
        if not self.family.has_fixed_variance or not self.df:
            return self.unit**2
        return self.unit**2 * max(self.sigma**2 - 1, min(DF_OF_FAMILY / self.df, 1))

    @cached_property
    def on_normal_scale(self) -> Self:
        scores = self.even_residuals
        for whitener in self.solver.whiteners:
            scores = whitener.apply(scores)
        return self.with_residuals(self.solver.residuals_of(scores))

    def unexplained(self, gain: float, added: int) -> float:
        """Counts are never taken to vary less than their family says, and a yes or no varies exactly as it says."""
        left = self.rss - gain
        if self.is_linearised or not self.family.has_fixed_variance:
            return left
        return self.df - added if self.has_known_variance else max(left, self.df - added)

    def size_of(self, test: Outcome) -> float:
        gain = test.statistic * test.df[0] / (test.statistic * test.df[0] + test.df[1]) * self.rss
        left = max(self.unexplained(gain, int(test.df[0])) / max(self.df - test.df[0], 1), 1e-300)
        return super().size_of(test) * max(math.sqrt(left) * self.unit / self.effect_scale, 1)

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """The likelihood ratio, which a few rows of tiny expectation cannot inflate as they do a score."""
        if self.solver.whiteners:
            return super().refit_test(columns)
        fresh, point = self._fit_with(columns())
        added = len(fresh)
        if not added or added >= self.df or point.deviance > self.point.deviance:
            return None
        left = float(point.pearson @ point.pearson) / self.claimed_dispersion
        gain = (self.point.deviance - point.deviance) / self.claimed_dispersion
        return f_test(gain, added, self.unexplained(self.rss - left, added), self.df - added)

    def missed_without(self, columns: Floats) -> Floats:
        return self._fit_with(columns)[1].mean - self.point.mean

    def effect_of_deleting(self, rows: Ints) -> tuple[Floats, float]:
        change, sd_ratio = super().effect_of_deleting(rows)
        if not self._is_one_step_enough(change) and (point := self.fitted_without(rows)):
            change = self.solver.treated(point.linear - self.point.linear) @ self.basis
            left = np.delete(point.pearson, rows)
            rest = float(left @ left) / self.claimed_dispersion / max(self.df - len(rows), 1)
            sd_ratio = self.sigma / math.sqrt(max(rest, 1e-16 * self.sigma**2))
        if self.family.has_fixed_variance:
            sd_ratio = 1.0 if self.has_known_variance else min(sd_ratio, max(self.sigma, 1))
        return change, sd_ratio

    def sd_of_shifts(self, sd_ratio: float) -> float:
        """Under overdispersion the classical errors are too small a measure of any move."""
        return self.unit * (1.0 if self.has_known_variance else max(self.sigma / sd_ratio, 1))

    @property
    def cr2_weights(self) -> Floats | None:
        """The working weights are inverse variances. Taken for sampling weights, they would cost most of the df."""
        return self.frame.weights.roots if self.frame.weights.are_sampling else None

    def qualified(self, covariance: Covariance) -> Covariance:
        """The rows that a penalty holds back have residuals near zero, which would pass for certainty."""
        if self.is_penalised:
            covariance = covariance.at_least(self.unit**2)
        return replace(super().qualified(covariance), unbounded=self.unbounded)

    # Repairs.

    def without(self, positions: Ints) -> Self:
        if not len(positions):
            return self
        rows = np.flatnonzero(np.isin(self.take(np.arange(self.frame.n)), positions, invert=True))
        if len(rows) < 2:
            return self.with_residuals(np.zeros(self.n))  # Nothing is left to fit.
        linear, columns = super().without(positions), self.columns.T.take(rows, axis=1).T
        point = Iterate(self.point.problem.take(rows), self.point.linear[rows], self.point.mean[rows])
        fewer = replace(linear, point=point, outcomes=self.outcomes.take(rows), columns=columns)
        return fewer if fewer.is_exhausted else fewer.refitted(point.problem, orthonormal(columns))

    def adding(self, columns: Floats) -> Self:
        if self.solver.whiteners:
            return replace(super().adding(columns), columns=self._with_columns(columns))
        fresh, point = self._fit_with(columns)
        wider = self._beside(fresh)
        if _has_free_theta(point.problem):
            point = replace(self, point=point, columns=wider).solve(point.problem, wider, estimates_theta=True).point
        return self._moved_to(point, wider) or replace(super().adding(columns), columns=wider)

    def rescaled(self, spread: Floats) -> Self:
        problem = self.point.problem
        family = replace(self.family, estimates_dispersion=True)
        weighted = replace(problem, family=family, weights=problem.weights / self.take(spread) ** 2)
        return super().rescaled(spread) if self.is_linearised else self.refitted(weighted)

    def without_sampling_weights(self) -> Self:
        """A penalty, too, says nothing of the assumptions."""
        problem = self.point.problem
        if self.frame.weights.are_sampling:
            return replace(self, has_survey_weights=False).refitted(replace(problem, weights=self.outcomes.trials))
        return self.refitted(problem) if self.is_penalised else self

    def refitted(self, problem: Problem, columns: Floats | None = None) -> Self:
        """Returns the working model of another fit to these rows. Whitened rows keep their linear approximation."""
        if columns is None and self._has_same_estimates(problem):
            same = replace(self, point=self.point.under(problem))
            vars(same)["_refits"] = self._refits
            return same
        columns = self.columns if columns is None else columns
        moved = not self.solver.whiteners and self._moved_to(self.solve(problem, columns, True).point, columns)
        return moved or replace(self, columns=columns)

    @cached_property
    def as_quasi(self) -> Self:
        return self.refitted(replace(self.point.problem, family=quasi(self.family)))

    @cached_property
    def as_negative_binomial(self) -> Self:
        return self.refitted(replace(self.point.problem, family=negative_binomial(self.family.theta or math.inf)))

    @cached_property
    def zero_inflated_fit(self) -> ConstantInflation:
        return constant_inflation(self.point, self.scatter, self.solver.projection(self.columns))

    def _has_same_estimates(self, problem: Problem) -> bool:
        """As it has under a quasi family, which changes only the dispersion."""
        own = self.point.problem
        is_same_data = problem.observed is own.observed and problem.weights is own.weights
        is_same_variance = problem.family.theta is None and own.family.theta is None
        return is_same_data and is_same_variance and not (self.is_penalised or self.solver.whiteners)

    def _moved_to(self, point: Iterate, columns: Floats) -> Self | None:
        """None if that fit has gone astray."""
        if not point.deviance <= ASTRAY * self.point.under(point.problem).deviance:
            return None
        average = float(point.working_weights.mean())
        roots = np.sqrt(point.working_weights / average)
        solver = self.solver.refitted(
            columns.T * roots,
            point.weighted_residuals / math.sqrt(self.claimed_dispersion),
            root_weights=roots,
            unit=math.sqrt(self.claimed_dispersion / average),
        )
        return replace(self, solver=solver, columns=columns, point=point, is_penalised=False)

    def solve(self, problem: Problem, columns: Floats, estimates_theta: bool = False, is_close: bool = False) -> Solved:
        """Fits these rows on these columns, starting from this fit and, if that leads nowhere, afresh.

        Only a fit that `is_close` has a deviance to report, or shows that it runs off along a separating direction.
        """
        solve = irls_with_theta if estimates_theta and _has_free_theta(problem) else irls
        project = self.solver.projection(columns)
        tolerance = ROUGH_TOLERANCE * max(self.n, 1000) if is_close else min(LAST_STEP**2 * self.n, 1)
        # A design that has lost no column still reaches this fit.
        start = self.point if columns.shape[1] >= self.columns.shape[1] else self.point.linear
        solved = solve(problem, project, start, tolerance=tolerance)
        solved = solved if solved.has_converged else solve(problem, project, tolerance=tolerance)
        if not is_close and solved.point.deviance < NEARLY_SEPARATED * self.point.deviance:
            return solve(solved.point.problem, project, solved.point, tolerance=TOLERANCE_A_ROW * self.n)
        return solved

    def fitted_without(self, rows: Ints) -> Iterate | None:
        """Returns every row under the fit made without these; None if they alone keep the data from separating."""
        if self.unbounded is not None or self.is_penalised:
            return None
        problem, weights, columns = self.point.problem, self.point.problem.weights.copy(), self.columns
        weights[rows] = 0
        if problem.is_bounded:
            # The others' fit may leave these rows no valid mean, so they stay where they are until it is found.
            columns = columns.copy("K")
            columns[rows] = 0
        solved = self.solve(replace(problem, weights=weights), columns, is_close=True)
        if not solved.has_converged or solved.iterations >= SLOW_CONVERGENCE:
            return None
        if not problem.is_bounded:
            return Iterate(problem, solved.point.linear, solved.point.mean)
        move = np.linalg.lstsq(gram(columns.T), (solved.point.linear - self.point.linear) @ columns, 1e-10)[0]
        linear = self.point.linear + self.columns @ move
        return problem.at(linear) or Iterate(problem, linear, solved.point.mean)

    def _is_one_step_enough(self, change: Floats) -> bool:
        size = float(np.linalg.norm(change)) / self.unit
        if size <= ONE_STEP_SUFFICES:
            return True
        if self.point.problem.is_bounded:
            return False
        # On the scale of a log, a step is off by at most about half the share by which it changes any row's mean.
        return size * np.abs(self.solver.unweighted(self.basis @ change)).max() / 2 < SLIGHT_ERROR

    def _with_columns(self, columns: Floats) -> Floats:
        return self._beside(new_directions(self.columns, np.asarray(self.take(columns), float)))

    def _beside(self, fresh: Floats) -> Floats:
        return np.vstack([self.columns.T, fresh]).T

    def _fit_with(self, columns: Floats) -> tuple[Floats, Iterate]:
        """Returns the directions that these columns add, and the fit with them at the same theta."""

        def refit(columns: Floats) -> tuple[Floats, Iterate]:
            fresh = new_directions(self.columns, np.asarray(self.take(columns), float))
            return fresh, self.solve(self.point.problem, self._beside(fresh)).point

        fresh, point = self._refits.adding(columns, refit)
        return fresh, point.under(self.point.problem)

    @cached_property
    def _refits(self) -> Refits[tuple[Floats, Iterate]]:
        return Refits()

    @property
    def _sd_in_tests(self) -> float:
        return math.sqrt(max(self.unexplained(0, 0), 1e-30) / max(self.df, 1))


def _has_free_theta(problem: Problem) -> bool:
    return problem.family.theta is not None and not problem.family.estimates_dispersion


def distribution_of(working: WorkingModel) -> GlmWorking:
    """For what needs `Capability.DISTRIBUTION`: the model's account of how each row varies."""
    if not isinstance(working, GlmWorking):
        raise TypeError("This model gives its rows no distribution.")
    return working
