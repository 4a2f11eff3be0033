"""Weighted least squares within the absorbed levels, and its predictions at other rows.

The design keeps its intercept, unreported, as in Stata. So the basis holds the overall level as any other model's
does, and the levels add only their departures from it.
"""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.errors import DataError, ModelError
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.build import total_offset
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.groups import Groups, groups_of
from linecheck.models.new_rows import design_rows
from linecheck.models.protocol import Predicted
from linecheck.prose import count, listing, quote, suggestion
from linecheck.schemas.ways_out import NAME_CLUSTER
from linecheck.stats.absorption import Absorption
from linecheck.stats.least_squares import LeastSquares, least_squares
from linecheck.stats.outcome import CannotRun


@dataclass(frozen=True)
class WithinFit:
    frame: ModelFrame
    levels: Absorption
    solution: LeastSquares
    level_effects: Floats
    """Each level's part in each column of the design and, last, in the target."""
    total_weight: float
    within_squares: float
    """The target's sum of squares once the levels are taken out."""

    @classmethod
    def of(cls, frame: ModelFrame, target: Floats, root_weights: Floats | None) -> "WithinFit":
        roots = np.ones(frame.n) if root_weights is None else root_weights
        levels = Absorption.of([groups.codes for groups in frame.absorbed], root_weights)
        columns = np.vstack([frame.design_matrix().T, target])
        means = columns @ roots**2 / (roots @ roots)
        columns -= means[:, None]
        columns *= roots
        try:
            effects = levels.effects(columns)
            # The second pass removes what rounding left of the levels, which could pass for a new direction.
            columns = levels.residuals(levels.residuals(columns))
        except CannotRun as obstacle:
            raise ModelError(
                f"The fit did not converge: {obstacle}. Absorb fewer columns.", cause="not_converged"
            ) from None
        within_squares = float(columns[-1] @ columns[-1])
        columns /= roots
        columns[0] = 1
        solution = least_squares(columns[:-1].T, columns[-1] + means[-1], root_weights, intercept=True)
        _check_estimable(frame, len(solution.kept) - 1, levels.rank)
        effects = np.column_stack([effects, means])
        return cls(frame, levels, solution, effects, float(roots @ roots), within_squares)

    @property
    def df(self) -> int:
        return self.frame.n - self.levels.rank - len(self.solution.kept) + 1

    def predict(self, coefficients: Coefficients, scope: Scope, rows: Ints) -> Predicted:
        """`rows` are their indices as sent, for error messages."""
        frame = self.frame
        factors = [
            _on_fitted_levels(frame, groups_of(grouping, scope, rows), fitted, scope, rows)
            for grouping, fitted in zip(frame.formula.absorbed, frame.absorbed, strict=True)
        ]
        dummies = self.levels.dummies_at(factors)
        if len(factors) > 1 and not (is_estimable := np.abs(dummies @ self._undetermined) < 1e-4).all():
            raise DataError(
                f"No fitted rows link the levels of {absorbed_names(frame, 'and')} that meet at "
                f"{scope.row_name(int(rows[is_estimable.argmin()]))} of the new rows, so their sum is unknown."
            )
        carried = dummies @ self.level_effects[:, :-1].T
        design = design_rows(frame, scope, rows)
        design[:, 1:] -= carried[:, 1:-1] + self.level_effects[1:-1, -1]
        coordinates = coefficients.coordinates(design)
        linear = coefficients.linear_predictor(coordinates) + carried[:, -1]
        offset = total_offset(frame.formula.offsets, scope, rows)
        further = np.maximum(self.levels.variances_at(dummies) - 1 / self.total_weight, 0)
        return Predicted(design, coordinates, linear if offset is None else linear + offset, further)

    @cached_property
    def _undetermined(self) -> Floats:
        return self.levels.undetermined_effects()


def absorbed_names(frame: ModelFrame, last: str) -> str:
    return listing([quote(groups.name) for groups in frame.absorbed], last=last)


def _check_estimable(frame: ModelFrame, slopes: int, levels: int) -> None:
    if frame.n <= levels + slopes:
        raise ModelError(
            f"The {count(levels, 'absorbed level')} and {count(slopes, 'coefficient')} leave none of the "
            f"{frame.n:,} rows to measure the error by. Absorb only columns whose levels have several rows each.",
            cause="too_few_rows",
        )
    if len(frame.design.names) == 1:
        raise ModelError("Absorbed intercepts are not reported, so the model needs a predictor as well.")
    if not slopes:
        raise ModelError(
            f"Nothing is left of {listing([quote(name) for name in frame.design.names[1:]])} once each level of "
            f"{absorbed_names(frame, 'and')} has its own intercept: a predictor must vary within the levels. To "
            "compare between them, name the column as a cluster instead of absorbing it.",
            actions=[NAME_CLUSTER],
            cause="no_variation",
        )


def _on_fitted_levels(frame: ModelFrame, given: Groups, fitted: Groups, scope: Scope, rows: Ints) -> Ints:
    codes = given.recoded(fitted.levels).codes
    if (codes < 0).any():
        first = int(codes.argmin())
        level = given.levels[given.codes[first]]
        why = "has not seen"
        if any(drop.reason == "only_zeros" for drop in frame.selection.dropped):
            why = "has not seen, or left out for holding only zeros,"
        raise DataError(
            f"{quote(fitted.name)} is {quote(level)} at {scope.row_name(int(rows[first]))} of the new rows, a level "
            f"that the fit {why} and so has no intercept for. {suggestion(level, fitted.levels, 'levels')}",
            cause="unknown_level",
        )
    return codes
