"""A mixed model as the probes see it: least squares on rows that the random part has whitened.

A repair changes the rows before they are whitened, and the variances are then estimated anew. Otherwise a curve or an
outlier, having once inflated the residual variance, would leave the groups' own likeness in the residuals.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.errors import LimitError
from linecheck.memo import cached_property
from linecheck.models.glm.irls import Projection
from linecheck.models.mixed.estimation import reestimate
from linecheck.models.mixed.likelihood import Profile
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.mixed.random_part import RandomPart
from linecheck.models.mixed.row_covariance import CrossProducts, RowCovariance
from linecheck.models.mixed.series import share_left_to_lag
from linecheck.models.refits import Refits
from linecheck.models.solver import Solver
from linecheck.models.whitening import Whitener
from linecheck.stats import added, box_cox
from linecheck.stats.autoregressive import MAX_CORRELATION, LagCorrelation
from linecheck.stats.clustered import cr2
from linecheck.stats.deletion import Deletion
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.multiway import is_nested
from linecheck.stats.outcome import CannotRun, Outcome, f_test
from linecheck.stats.sandwich import Covariance

# A lag cannot be told from the random effects when they leave less than this share of the information on it.
LEAST_LAG_SHARE = 0.2
# A column rests on the groups, and not on the rows, when it has less than this share of the rows' df.
FEW_DF_SHARE = 0.5


@dataclass(frozen=True, kw_only=True)
class MixedSolver(Solver):
    plain: Solver
    """The same rows and columns by least squares, before the random part whitens them."""
    part: RandomPart

    @classmethod
    def of(cls, plain: Solver, part: RandomPart, unit: float) -> Self:
        profile = part.profile
        whitened = profile.rows.whiten(np.vstack([plain.basis.T, plain.residuals - plain.basis @ profile.coefficients]))
        basis, residuals = (profile.inverse_root.T @ whitened[:-1]).T, whitened[-1] * (plain.unit / unit)
        # With a large ratio of variances, the sums leave a little rounding for a second pass to take out.
        basis = orthonormal(basis)
        residuals -= basis @ (residuals @ basis)
        whiteners = (*plain.whiteners, Whitener(profile.rows.whiten))
        return cls(
            plain.frame, basis, residuals, plain.root_weights, unit, plain.kept, whiteners, plain=plain, part=part
        )

    @cached_property
    def conditional_residuals(self) -> Floats:
        """What the groups' estimated effects leave of each row, weighted and in multiples of `unit`."""
        return self.part.profile.rows.finish_solving(self.residuals)

    @property
    def marginal_residuals(self) -> Floats:
        """The response less the fixed part."""
        plain = self.plain
        return plain.unweighted(plain.residuals - plain.basis @ self.part.profile.coefficients) * plain.unit

    @property
    def farthest_row(self) -> float:
        coordinates = self.unweighted(self.part.profile.inverse_root.T @ self.plain.basis.T)
        return float(np.sum(coordinates**2, axis=0).max())

    def unmixed(self, coordinates: Floats) -> tuple[Floats, Floats]:
        part = self.plain.basis @ (self.part.profile.inverse_root @ coordinates)
        return self.unweighted(part), self.unweighted(self.conditional_residuals * self.unit)

    def qualified(self, covariance: Covariance) -> Covariance:
        """Whitened rows hide how few groups a variance rests on, so no errors get more df than the model's own."""
        errors = self.part.satterthwaite
        if errors is None:
            return covariance
        return replace(covariance, df=lambda contrasts: np.minimum(covariance.df(contrasts), errors.df(contrasts)))

    # What a change would gain, without making it.

    def fitted_to(self, values: Floats) -> Floats:
        return self.plain.fitted_to(values)

    def df_along(self, values: Floats) -> float:
        """The variances took up whatever was missed between the groups, so a probe needs no fewer df to be honest."""
        return min([self.df, *(whitener.df_along(self.take(values)) for whitener in self.plain.whiteners)])

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        """Only columns that rest on the groups need one, as what they miss hides in the variance between groups."""
        fresh = added.new_directions(self.basis, self.treated(self.take(wanted := columns())))
        df = min((self.part.df_of(direction, self.df) for direction in fresh), default=self.df) - len(fresh)
        if not 1 <= df < FEW_DF_SHARE * self.df:
            return None
        wider, profile = self._refits.adding(wanted, self._estimated_with)
        if profile is None or wider.width == self.width:
            return None
        # Wald's test of the added columns' coefficients, at the variances of the model that has them.
        new = slice(self.width, None)
        coefficients = profile.coefficients[new] + self.plain.residuals @ wider.basis[:, new]
        scores = np.linalg.solve(profile.inverse_root[new, new], coefficients)
        return f_test(float(scores @ scores) / profile.variance, len(scores), df, df)

    def cluster_test(self, columns: Callable[[], Floats]) -> None:
        """The random effects already allow for the groups."""

    def projection(self, columns: Floats) -> Projection:
        """Fits the fixed part alone, so the problem's offset must hold the groups' effects."""
        return self.plain.projection(columns)

    def size_of(self, test: Outcome) -> float:
        """A test with the groups' df is sized by the groups, in SDs of what is left between them."""
        pieces = sum(test.df) + 1
        return super().size_of(test) * (math.sqrt(self.n / pieces) if pieces < FEW_DF_SHARE * self.df else 1)

    def missed_without(self, columns: Floats) -> Floats:
        if (repaired := self.adding(columns)).is_exhausted:
            return self.plain.missed_without(columns)
        return self.marginal_residuals - repaired.marginal_residuals

    def deletion(self, rows: Ints) -> Deletion:
        """Leaves out the rows themselves. Their whitened counterparts each hold a little of the whole group."""
        shared = self.part.profile.rows.shared_among(rows)
        return Deletion.of(self.solved_basis, self.conditional_residuals, rows, shared)

    def residuals_after(self, deletion: Deletion) -> Floats:
        misses = np.zeros(self.n)
        misses[deletion.rows] = deletion.misses
        return super().residuals_after(deletion) - self.part.profile.rows.whiten(misses)

    @cached_property
    def solved_basis(self) -> Floats:
        """How each row's response moves the coordinates."""
        return self.part.profile.rows.finish_solving(self.basis.T).T

    def clustered(self, residuals: Floats, codes: Ints, sampling: Floats | None, fill_absorbed: bool) -> Covariance:
        """The whitened rows are alike if the model is right, which makes this unbiased then, weights and all."""
        return cr2(self.basis, residuals, codes, None, fill_absorbed)

    def reach_within(self, codes: Ints) -> Floats | None:
        """Groups that cross the clusters take up most of what one cluster's rows would do to an effect between them."""
        pairs = zip(self.part.designs, self.part.profile.rows.factors, strict=True)
        if not (crossing := [(design, factor) for design, factor in pairs if not is_nested(design.codes, codes)]):
            return None
        designs, factors = zip(*crossing, strict=True)
        return RowCovariance(CrossProducts(designs, np.zeros((self.n, 1))), factors).whiten(self.basis.T).T

    def autocorrelation(self, lag: int) -> LagCorrelation:
        """The random effects take up part of any likeness between neighbours, which hides that much of it."""
        found, series = super().autocorrelation(lag), self.series
        own = (d for d in self.part.designs if series.clusters is not None and _same(d, series.clusters))
        share = share_left_to_lag(design, *series.pairs(lag)) if (design := next(own, None)) else 1.0
        if share < LEAST_LAG_SHARE:
            raise CannotRun("the random effects leave nothing by which to tell this lag")
        rho = min(max(found.rho / share, -MAX_CORRELATION), MAX_CORRELATION)
        return LagCorrelation(found.observed, rho, found.z / math.sqrt(share))

    def box_cox(self, powers: Floats) -> Floats:
        """The variances keep their ratios, whatever the power."""
        return box_cox.profile(
            lambda values: self.residuals_of(self.treated(values)), self.frame.observed, None, powers
        )

    # Repairs.

    def without(self, positions: Ints) -> Self:
        if not len(positions):
            return self
        rows = np.flatnonzero(~np.isin(self.positions(np.arange(self.n)), positions))
        return self._refitted_as(self.plain.without(positions), [design.take(rows) for design in self.part.designs])

    def reestimated(self) -> Self:
        return self._refitted_as(self.plain, self.part.designs)

    def adding(self, columns: Floats) -> Self:
        return self._moved_to(*self._refits.adding(columns, self._estimated_with))

    def rescaled(self, spread: Floats) -> Self:
        plain = self.plain.rescaled(spread)
        factors = self.unweighted(plain.weighted(np.ones(self.n)))
        return self._refitted_as(plain, [design.weighted(factors) for design in self.part.designs])

    def whitened(self, whitener: Whitener) -> Self:
        """This is exact for the groups within which the whitener mixes rows, and a fair likeness for any others."""
        designs = [replace(design, columns=whitener.apply(design.columns.T).T) for design in self.part.designs]
        return self._refitted_as(self.plain.whitened(whitener), designs)

    def with_random_intercepts(self, codes: Ints, variance_ratio: float) -> Self:
        return self.with_random_slopes(codes, np.ones(len(codes)))

    def with_random_slopes(self, codes: Ints, column: Floats) -> Self:
        codes, column = self.take(codes), self.plain.treated(self.take(column / np.sqrt(np.mean(column**2))))
        try:
            return self._refitted_as(self.plain, with_effect(self.part.designs, codes, column))
        except LimitError:
            return self  # The finding stands, but it can excuse no other.

    def _refitted_as(self, plain: Solver, designs: Sequence[RandomDesign]) -> Self:
        return self._moved_to(plain, self._estimated(plain, designs))

    def _estimated(self, plain: Solver, designs: Sequence[RandomDesign]) -> Profile | None:
        return None if plain.is_exhausted else reestimate(designs, plain.basis, plain.residuals, self.part.profile)

    def _estimated_with(self, columns: Floats) -> tuple[Solver, Profile | None]:
        return (wider := self.plain.adding(columns)), self._estimated(wider, self.part.designs)

    @cached_property
    def _refits(self) -> Refits[tuple[Solver, Profile | None]]:
        return Refits()

    def _moved_to(self, plain: Solver, profile: Profile | None) -> Self:
        if profile is None:
            # No variance can be estimated, and no probe will look.
            return replace(self, basis=plain.basis, residuals=plain.residuals, kept=plain.kept, plain=plain)
        return self.of(plain, RandomPart(self.part.groupings, profile, plain.unit), self.unit)


def with_effect(designs: Sequence[RandomDesign], codes: Ints, column: Floats) -> list[RandomDesign]:
    """Add an independent effect of this column for these groups, last in their design or in a new last one."""
    if (i := next((i for i, design in enumerate(designs) if _same(design, codes)), None)) is None:
        return [*designs, RandomDesign("", codes, int(codes.max()) + 1, column[:, None], (1,))]
    return [*designs[:i], designs[i].with_term(column), *designs[i + 1 :]]


def _same(design: RandomDesign, codes: Ints) -> bool:
    """Tell whether two numberings make the same groups."""
    return is_nested(design.codes, codes) and is_nested(codes, design.codes)
