"""A model with structured errors as the probes see it: least squares on the errors' innovations.

A repair changes the rows before they are whitened, and the structure is then estimated anew. Otherwise a missed curve,
having once passed for carry-over, would leave the opposite pattern in the residuals.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property
from linecheck.models.mixed.random_part import RandomPart
from linecheck.models.mixed.solver import MixedSolver
from linecheck.models.solver import PlainSolver, Solver
from linecheck.models.structured.carry_over import CarryOver
from linecheck.models.structured.estimation import Uncertainty, factors_of, reestimate
from linecheck.models.structured.likelihood import Problem, StructuredProfile
from linecheck.models.whitening import Whitener
from linecheck.stats import box_cox
from linecheck.stats.deletion import Deletion, precision_among
from linecheck.stats.outcome import Outcome
from linecheck.stats.sandwich import Covariance


def solver_at(profile: StructuredProfile, unit: float, uncertainty: Uncertainty | None = None) -> "StructuredSolver":
    ordinary, carry_over = profile.problem.ordinary, profile.carry_over
    own_unit = unit if profile.mixed is None else ordinary.unit
    plain = StructuredPlainSolver(
        ordinary.frame,
        profile.solved[:-1].T,
        profile.solved[-1] * (ordinary.unit / own_unit),
        ordinary.weighted(1 / profile.row_sds),
        own_unit,
        ordinary.kept,
        () if carry_over is None else (Whitener(carry_over.apply),),
        carry_over=carry_over,
    )
    solver: StructuredSolver = plain
    if profile.mixed is not None:
        part = RandomPart(
            ordinary.frame.random, profile.mixed, ordinary.unit, uncertainty.satterthwaite if uncertainty else None
        )
        solver = StructuredMixedSolver.of(plain, part, unit)
    return replace(solver, profile=profile, uncertainty=uncertainty, carry_over=carry_over)


@dataclass(frozen=True, kw_only=True)
class StructuredSolver(Solver):
    carry_over: CarryOver | None = None
    profile: StructuredProfile | None = None
    """None where the structure is held as it is, and repairs act on the whitened rows."""
    uncertainty: Uncertainty | None = None
    """For the model as given only."""

    def unweighted(self, values: Floats) -> Floats:
        return super().unweighted(values if self.carry_over is None else self.carry_over.undo(values))

    def qualified(self, covariance: Covariance) -> Covariance:
        """Weights that were estimated make the estimates less sure, which whitened rows cannot show."""
        if (uncertainty := self.uncertainty) is None or self.frame.spec.standard_errors == "classical":
            return super().qualified(covariance)
        wider, own_df = covariance.plus(uncertainty.added_variance * self.unit**2), uncertainty.satterthwaite.df
        return replace(wider, df=lambda contrasts: np.minimum(covariance.df(contrasts), own_df(contrasts)))

    def clustered(self, residuals: Floats, codes: Ints, sampling: Floats | None, fill_absorbed: bool) -> Covariance:
        return super().clustered(residuals, codes, None, fill_absorbed)

    def fitted_to(self, values: Floats) -> Floats:
        return super().fitted_to(values) if self.profile is None else self.profile.problem.ordinary.fitted_to(values)

    def box_cox(self, powers: Floats) -> Floats:
        """The structure stays as it is, whatever the power."""
        return box_cox.profile(lambda y: self.residuals_of(self.treated(y)), self.frame.observed, None, powers)

    # Leaving out rows. An innovation holds a part of the row before it, so it is the rows themselves that must go.

    def by_rows(self, whitened: Floats) -> Floats:
        """Multiplies by the transpose of the whitening."""
        return whitened if self.carry_over is None else self.carry_over.transposed(whitened)

    def from_rows(self, weighted: Floats) -> Floats:
        for whitener in self.whiteners:
            weighted = whitener.apply(weighted)
        return weighted

    @property
    def precisions(self) -> Floats:
        """The diagonal of the inverse of the weighted rows' covariance."""
        return np.ones(self.n) if self.carry_over is None else self.carry_over.precisions

    @cached_property
    def pulls(self) -> Floats:
        """How each row's response moves the coordinates."""
        return self.by_rows(self.basis.T).T

    def deletion(self, rows: Ints) -> Deletion:
        if self.profile is None or self.carry_over is None:
            return super().deletion(rows)
        precision = precision_among(rows, self.n, lambda values: self.by_rows(self.from_rows(values)))
        return Deletion.of(self.pulls, self.by_rows(self.residuals), rows, np.eye(len(rows)) - precision)

    def residuals_after(self, deletion: Deletion) -> Floats:
        if self.profile is None or self.carry_over is None:
            return super().residuals_after(deletion)
        misses = np.zeros(self.n)
        misses[deletion.rows] = deletion.misses
        return self.residuals + self.basis @ deletion.pull - self.from_rows(misses)

    # Repairs.

    def without(self, positions: Ints) -> Self:
        if self.profile is None or not len(positions):
            return super().without(positions)
        problem, rows = self.profile.problem, np.flatnonzero(~np.isin(self.positions(np.arange(self.n)), positions))
        designs = tuple(design.take(rows) for design in problem.designs)
        return self._solving(Problem(problem.ordinary.without(positions), designs, problem.structure.take(rows)))

    def adding(self, columns: Floats) -> Self:
        if self.profile is None:
            return super().adding(columns)
        return self._solving(replace(self.profile.problem, ordinary=self.profile.problem.ordinary.adding(columns)))

    def rescaled(self, spread: Floats) -> Self:
        if self.profile is None:
            return super().rescaled(spread)
        problem = self.profile.problem
        ordinary = problem.ordinary.rescaled(spread)
        factors = problem.ordinary.unweighted(ordinary.weighted(np.ones(self.n)))
        return self._solving(Problem(ordinary, tuple(d.weighted(factors) for d in problem.designs), problem.structure))

    def whitened(self, whitener: Whitener) -> Self:
        return super().whitened(whitener) if self.profile is None else self.held.whitened(whitener)

    @property
    def held(self) -> Self:
        return replace(self, profile=None, uncertainty=None)

    def _solving(self, problem: Problem, factors: Sequence[Floats] | None = None) -> Self:
        assert self.profile is not None
        ordinary = problem.ordinary
        if ordinary.is_exhausted:
            # No variance can be estimated, and no probe will look.
            rows = {"basis": ordinary.basis, "residuals": ordinary.residuals, "root_weights": ordinary.root_weights}
            return replace(self.held, **rows, kept=ordinary.kept, whiteners=(), carry_over=None)  # type: ignore[arg-type]
        profile = reestimate(problem, self.profile, factors or factors_of(self.profile))
        return cast(Self, solver_at(profile, self.unit))


@dataclass(frozen=True, kw_only=True)
class StructuredPlainSolver(StructuredSolver, PlainSolver):
    @property
    def farthest_row(self) -> float:
        return float(np.sum(self.unweighted(self.basis.T) ** 2, axis=0).max())

    def missed_without(self, columns: Floats) -> Floats:
        repaired = self.adding(columns)
        return (self.unweighted(self.residuals) - repaired.unweighted(repaired.residuals)) * self.unit


@dataclass(frozen=True, kw_only=True)
class StructuredMixedSolver(StructuredSolver, MixedSolver):
    def by_rows(self, whitened: Floats) -> Floats:
        return super().by_rows(self.part.profile.rows.finish_solving(whitened))

    @property
    def precisions(self) -> Floats:
        if (carry_over := self.carry_over) is None:
            return self.part.precisions
        designs = [replace(d, columns=carry_over.transposed(d.columns.T).T) for d in self.part.designs]
        return np.maximum(carry_over.precisions - self.part.profile.rows.conditional_variances(designs), 1e-14)

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        return super().refit_test(columns) if self.profile is None else self.held.refit_test(columns)

    def with_random_slopes(self, codes: Ints, column: Floats) -> Self:
        """Slopes that were missed have passed for carry-over, so that is estimated anew beside them."""
        wider = super().with_random_slopes(codes, column)
        if self.profile is None or wider is self:
            return wider
        problem = self.profile.problem
        designs = tuple(
            replace(design, columns=problem.ordinary.weighted(self.unweighted(design.columns.T)).T)
            for design in wider.part.designs
        )
        return self._solving(replace(problem, designs=designs), wider.part.profile.rows.factors)
