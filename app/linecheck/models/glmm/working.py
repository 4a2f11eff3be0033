"""A GLM's family over a mixed solver. Its repairs estimate the coefficients and the variances anew.

The solver's response is made so that its scores are exactly those of Laplace's approximation. Those at the modes alone
do not average zero where groups are small, and would show curves that are not there.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.errors import LimitError
from linecheck.memo import cached_property
from linecheck.models.glm.irls import Iterate, Problem
from linecheck.models.glm.scatter import Scatter
from linecheck.models.glm.working import GlmWorking
from linecheck.models.glmm.estimation import reestimate
from linecheck.models.glmm.laplace import LEAST_INFORMATION, MODES_NEAR, Laplace, RandomPrior
from linecheck.models.glmm.mixture import MixedScatter
from linecheck.models.glmm.solver import LaplaceSolver
from linecheck.models.mixed.estimation import STARTING_SD
from linecheck.models.mixed.groupings import RandomGrouping
from linecheck.models.mixed.likelihood import Profile, parameters_of
from linecheck.models.mixed.optimiser import NotConverged
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.random_part import RandomPart
from linecheck.models.mixed.row_covariance import CrossProducts
from linecheck.models.mixed.solver import FEW_DF_SHARE, MixedSolver, with_effect
from linecheck.models.protocol import Predicted
from linecheck.models.refits import Refits
from linecheck.models.solver import Solver
from linecheck.stats.added import new_directions
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import Outcome, f_test
from linecheck.stats.sandwich import Covariance

# A row this many SDs from what the others predict is kept from spoiling what is predicted for them.
WILD_SCORE = 4.0
# A step that gains within this share of what a parabola would has all but reached the best fit.
AS_PROMISED = 0.15
# No shape shows in the effects if over this share of the groups each say less than so many events would.
MANY_GROUPS, LITTLE_INFORMATION = 0.1, 1.5


@dataclass(frozen=True)
class Linearised:
    """The weighted linear mixed model that has the same scores as a fit."""

    laplace: Laplace

    @cached_property
    def weights(self) -> Floats:
        return np.maximum(self.laplace.point.working_weights, LEAST_INFORMATION)

    @property
    def unit(self) -> float:
        return float(self.weights.mean()) ** -0.5

    @property
    def roots(self) -> Floats:
        return np.sqrt(self.weights) * self.unit

    @property
    def misses(self) -> Floats:
        """The response, less the fixed part."""
        prior, scores = self.laplace.prior, self.laplace.scores
        return scores / self.weights + prior.along_rows(prior.spherical(prior.totals(scores)))

    def solver(self, plain: Solver, groupings: tuple[RandomGrouping, ...]) -> MixedSolver:
        """`plain` is the fit to the same rows by weighted least squares."""
        prior, unit = self.laplace.prior, self.unit
        if plain.is_exhausted:
            # No probe will look, but the sums cannot be factorised without some residuals.
            plain = replace(plain, residuals=1e-16 * plain.residuals_of(np.cos(np.arange(plain.n) ** 2.0)))
        designs = [design.weighted(plain.root_weights) for design in prior.designs]
        sums = CrossProducts(designs, np.column_stack([plain.basis, plain.residuals]))
        profile = Profile(sums, parameters_of([factor / unit for factor in prior.factors], designs), False)
        # The family has fixed the rows' variance, and the modes are the fit's own and not the linear model's.
        profile.variance = 1.0
        profile.modes = [effects / unit for effects in prior.effects(self.laplace.spherical)]
        totals = (np.bincount(design.codes, self.weights) for design in prior.designs)
        coarse = frozenset(
            design.name
            for design, total in zip(prior.designs, totals, strict=True)
            if np.mean(total[total > 0] < LITTLE_INFORMATION) > MANY_GROUPS
        )
        return LaplaceSolver.of(plain, RandomPart(groupings, profile, unit, coarse=coarse), unit)


@dataclass(frozen=True)
class Curvature:
    """What the exact curvature of the likelihood adds to a covariance that takes the weights and variances as known."""

    bread: Floats
    from_variances: Floats
    """A row for each independent error in the variances: how it moves the coordinates."""
    to_exact_fit: Floats
    """About how the coordinates would move without Laplace's approximation. Recommended errors count it as noise."""

    def applied_to(self, meat: Floats) -> Floats:
        return self.bread @ meat @ self.bread + self.from_variances.T @ self.from_variances


@dataclass(frozen=True, kw_only=True)
class GlmmWorking(GlmWorking):
    """`point` has the groups' likeliest effects, in its offset too."""

    laplace: Laplace
    curvature: Curvature | None = None
    """For the model as given only."""
    classical: Covariance | None = None

    @property
    def mixed(self) -> MixedSolver:
        assert isinstance(self.solver, MixedSolver)
        return self.solver

    @property
    def is_linearised(self) -> bool:
        return isinstance(self.solver, MixedSolver) and bool(self.solver.plain.whiteners)

    @cached_property
    def own_leverage(self) -> Floats:
        precisions, solved = self.mixed.part.precisions, self.mixed.solved_basis
        return np.minimum(1 - precisions + np.vecdot(solved, solved), 1)

    @property
    def own_rss(self) -> float:
        return self.pearson_dispersion * self._rows_df * (min(self.sigma**2, 1) if self.is_linearised else 1)

    @property
    def _rows_df(self) -> float:
        return max(self.n - float(self.own_leverage.sum()), 1)

    @cached_property
    def pearson_dispersion(self) -> float:
        return float(self.point.pearson @ self.point.pearson) / self._rows_df

    @property
    def dispersion(self) -> float:
        return self.claimed_dispersion

    @cached_property
    def scatter(self) -> Scatter:
        """What the other rows predict of each. Its own fitted value has been drawn towards it, most in small groups."""
        return self._from_other_rows(self.laplace)

    @property
    def fitted_scatter(self) -> Scatter:
        return self.scatter

    @cached_property
    def even_residuals(self) -> Floats:
        scores, laplace = self.scatter.even_residuals(self.observed), self.laplace
        if not len(wild := np.flatnonzero(np.abs(scores) > WILD_SCORE)):
            return scores
        wild = wild[np.argsort(-np.abs(scores[wild]), kind="stable")]
        problem, weights = laplace.point.problem, laplace.point.problem.weights.copy()
        weights[wild[np.unique(laplace.prior.designs[0].codes[wild], return_index=True)[1]]] = 0
        without = Laplace.at(replace(problem, weights=weights), laplace.prior, laplace.fixed, laplace.spherical)
        return self._from_other_rows(without).even_residuals(self.observed)

    def _from_other_rows(self, laplace: Laplace) -> Scatter:
        """Takes each row's own likelihood back out of the distribution of its linear predictor."""
        point, variances = laplace.point, laplace.variances
        left = np.maximum(1 - variances * laplace.information, 1e-12)
        shift = laplace.mean_shift + variances * (laplace.skews / 2 - point.scores)
        linear, variance = point.linear + shift / left, np.minimum(variances / left, laplace.prior.row_variances)
        return self.scatter_around(linear, variance, self.point.problem.weights, self.outcomes.trials)

    def scatter_around(self, linear: Floats, variance: Floats, weights: Floats, trials: Floats) -> MixedScatter:
        """Returns how rows scatter whose linear predictors are normal, with this mean and variance."""
        link = self.point.problem.link
        return MixedScatter.around(self.family, link, linear, variance, self.dispersion / weights, trials)

    @np.errstate(over="ignore", invalid="ignore")
    def scatter_at(self, new: Predicted, weights: Floats) -> Scatter:
        if new.unseen is None:
            return super().scatter_at(new, weights)
        trials = weights if self.family.measures == "successes" else np.ones(len(weights))
        scatter = self.scatter_around(new.unseen.typical, new.unseen.variance, weights, trials)
        # A variance from few groups is too small on average, and uncertain. This is about what Student's t would add.
        return replace(scatter, linear_variance=scatter.linear_variance * (1 + 4 / max(new.unseen.df, 2)))

    @cached_property
    def design_effect(self) -> float:
        """Each row helps to predict its neighbours, so that two rows of a pair may tell one thing twice."""
        shared = self.laplace.variances * self.laplace.information
        is_alone = self.laplace.variances >= (1 - 1e-6) * (1 - shared) * self.laplace.prior.row_variances
        return 1 + float(np.mean(np.minimum(shared / np.maximum(1 - shared, 1e-12), 1) * ~is_alone))

    @cached_property
    def on_normal_scale(self) -> Self:
        """The groups have been allowed for in the scores, so the solver no longer whitens."""
        plain = self.mixed.plain
        scores = self.even_residuals
        for whitener in plain.whiteners:
            scores = whitener.apply(scores)
        return self.solved_by(replace(plain, residuals=plain.residuals_of(scores)))

    def qualified(self, covariance: Covariance) -> Covariance:
        if self.curvature is None or covariance is self.classical:
            return covariance
        bias = self.curvature.to_exact_fit
        return replace(covariance, meat=self.curvature.applied_to(covariance.meat) + np.outer(bias, bias))

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """The likelihood ratio, on the df of the groups where the columns rest on them."""
        if self.is_linearised:
            return self.solver.refit_test(columns)
        fresh = new_directions(self.basis, self.solver.treated(self.take(wanted := columns())))
        df = min((self.mixed.part.df_of(direction, self.df) for direction in fresh), default=0) - len(fresh)
        if df < 1:
            return None
        rests_on_groups = df < FEW_DF_SHARE * self.df
        wider = None if rests_on_groups else self._after_one_step(self._with_columns(wanted))
        if (wider := wider or self._fitted_with(wanted)[1]) is None:
            return None
        gain, added = max(self.laplace.deviance - wider.deviance, 0), len(fresh)
        if rests_on_groups:
            return f_test(math.expm1(min(gain / (df + added), 50)), added, 1, df)
        return f_test(gain, added, self.unexplained(min(gain, self.rss / 2), added), self.df - added)

    def _after_one_step(self, columns: Floats) -> Laplace | None:
        """Returns the fit after one scoring step at these variances, if that gains about what it promised."""
        given, treated = self.laplace, self.solver.treated(columns.T)
        step = np.linalg.lstsq(treated @ treated.T, pulls := treated @ self.residuals)[0]
        try:
            ahead = Laplace.at(
                given.point.problem, given.prior, given.fixed + columns @ step * self.unit, given.spherical
            )
        except NotConverged:
            return None
        return ahead if abs(given.deviance - ahead.deviance - step @ pulls) < AS_PROMISED * (step @ pulls) else None

    def size_of(self, test: Outcome) -> float:
        """A curve between groups is sized on the scale of the link, as one within them is."""
        if sum(test.df) + 1 >= FEW_DF_SHARE * self.df:
            return super().size_of(test)
        between = math.sqrt(self.laplace.prior.row_variances.mean())
        return self.solver.size_of(test) * min(between / self.effect_scale, 1)

    def missed_without(self, columns: Floats) -> Floats:
        wider, inverse = self.adding(columns), self.point.problem.link.inverse
        return inverse(wider.laplace.fixed) - inverse(self.laplace.fixed)

    def fitted_without(self, rows: Ints) -> Iterate | None:
        """One step of the linear model must do, as the modes would follow any refit."""
        return None

    # Repairs.

    def without(self, positions: Ints) -> Self:
        if not len(positions):
            return self
        rows = np.flatnonzero(np.isin(self.take(np.arange(self.frame.n)), positions, invert=True))
        if len(rows) < self.rank + 3:
            return self.with_residuals(np.zeros(self.n))  # Nothing is left to fit.
        given, columns = self.laplace, orthonormal(self.columns[rows])
        prior = replace(given.prior, designs=tuple(design.take(rows) for design in given.prior.designs))
        if (laplace := self._fitted(given.point.problem.take(rows), columns, prior, given.fixed[rows])) is None:
            return self
        fewer = replace(self, outcomes=self.outcomes.take(rows))
        return fewer._as_fitted(laplace, columns, self.point.problem.take(rows), self.solver.positions(rows))

    def adding(self, columns: Floats) -> Self:
        if self.is_linearised:
            return self.solved_by(self.solver.adding(columns))
        if self.family.estimates_dispersion or self.width + len(columns) >= self.n:
            return self.refitted(self.point.problem, self._with_columns(columns))
        wider, laplace = self._fitted_with(columns)
        return self._as_fitted(laplace, wider, self.point.problem, self.solver.kept) if laplace else self

    def with_random_intercepts(self, codes: Ints, variance_ratio: float) -> Self:
        return self.with_random_slopes(codes, np.ones(len(codes)))

    def with_random_slopes(self, codes: Ints, column: Floats) -> Self:
        if self.is_linearised:
            return super().with_random_slopes(codes, column)
        designs = with_effect(self.laplace.prior.designs, self.take(codes), self.take(column / _size(column)))
        laplace = self._fitted(self.laplace.point.problem, self.columns, _widened(self.laplace.prior, designs))
        return self._as_fitted(laplace, self.columns, self.point.problem, self.solver.kept) if laplace else self

    def refitted(self, problem: Problem, columns: Floats | None = None) -> Self:
        """A free dispersion is Pearson's at this fit, and is then held."""
        if self.is_linearised:
            return self
        columns, dispersion = self.columns if columns is None else columns, 1.0
        if columns.shape[1] >= self.n:
            return self.with_residuals(np.zeros(self.n))  # The columns fit every row.
        if problem.family.estimates_dispersion:
            pearson = replace(self.point, problem=problem).pearson
            dispersion = max(float(pearson @ pearson) / self._rows_df, 1e-3)
        if (laplace := self._fitted(replace(problem, weights=problem.weights / dispersion), columns)) is None:
            return self
        return replace(self, claimed_dispersion=dispersion)._as_fitted(laplace, columns, problem, self.solver.kept)

    def _fitted_with(self, columns: Floats) -> tuple[Floats, Laplace | None]:
        """Returns the basis with these columns too, and the fit on it."""

        def refit(columns: Floats) -> tuple[Floats, Laplace | None]:
            return (wider := self._with_columns(columns)), self._fitted(self.laplace.point.problem, wider)

        return self._mixed_refits.adding(columns, refit)

    @cached_property
    def _mixed_refits(self) -> Refits[tuple[Floats, Laplace | None]]:
        return Refits()

    def _fitted(
        self, problem: Problem, columns: Floats, prior: RandomPrior | None = None, fixed: Floats | None = None
    ) -> Laplace | None:
        """Starts from this fit. None means that the repair cannot be made, and so explains nothing."""
        given = self.laplace
        prior, problem = prior or given.prior, replace(problem, offset=0.0)
        near = given.spherical if prior.factors is given.prior.factors else None
        try:
            start = Laplace.at(problem, prior, given.fixed if fixed is None else fixed, near, tolerance=MODES_NEAR)
            return reestimate(start, columns)
        except (NotConverged, LimitError, np.linalg.LinAlgError):
            return None

    def _as_fitted(self, laplace: Laplace, columns: Floats, problem: Problem, kept: Ints | None) -> Self:
        """`problem` has the weights before any dispersion divided them."""
        step = Linearised(laplace)
        roots, unit = step.roots, step.unit
        plain = self.mixed.plain.refitted(
            columns.T * roots, step.misses * roots / unit, root_weights=roots, unit=unit, kept=kept
        )
        return replace(
            self,
            solver=step.solver(plain, self.mixed.part.groupings),
            laplace=laplace,
            columns=columns,
            point=at_modes(laplace, problem.weights),
            curvature=None,
        )


def at_modes(laplace: Laplace, weights: Floats) -> Iterate:
    """With all of the fit in its offset, so that a GLM's own steps from here hold the groups' effects as they are."""
    point = laplace.point
    return replace(point, problem=replace(point.problem, weights=weights, offset=point.linear))


def _size(column: Floats) -> float:
    return math.sqrt(np.mean(column**2))


def _widened(prior: RandomPrior, designs: Sequence[RandomDesign]) -> RandomPrior:
    factors = [np.eye(design.width) * STARTING_SD / 2 for design in designs]
    for factor, known in zip(factors, prior.factors, strict=False):
        factor[: len(known), : len(known)] = known
    return RandomPrior(tuple(designs), factors)
