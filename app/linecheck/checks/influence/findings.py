"""Rows that stand out, and what the fit would be without them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Finding
from linecheck.checks.influence.thresholds import COEFFICIENT_SHIFT, MODEST_SIZES, SD_INFLATION
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel

# Beyond this many rows, a refit is cheaper than deleting them one after another.
MOST_DELETED = 500


@dataclass(frozen=True, kw_only=True, eq=False)
class Outliers(Finding):
    is_measured_as_given = True
    positions: Ints
    """Most influential first."""
    change: Floats
    """How the coefficients' projections change without the rows."""
    is_apart: bool
    """A gap that an exponential tail would not leave, or a position that steers the fit, sets them off."""
    is_gross: bool = False
    """Not even a power-law tail would leave that gap."""
    steers: bool = False
    """The estimates hang on one of the rows, whether or not chance could have put it there."""

    @property
    def are_modest(self) -> bool:
        return all(self.sizes[threshold] < limit for threshold, limit in MODEST_SIZES.items())

    @property
    def allowance(self) -> str:
        return "the flagged row" + "s" * (len(self.positions) > 1)

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.without(self.positions)


@dataclass(frozen=True, kw_only=True, eq=False)
class SoleSupport(Finding):
    """Rows of leverage 1 on which a slope rests."""

    is_measured_as_given = True
    positions: Ints
    terms: list[str]


def outlying(context: Context, positions: Ints, p: float, is_apart: bool, is_gross: bool = False) -> Outliers:
    """Returns the finding on these rows. Its sizes are those of the model as given, whatever repairs found it."""
    model = context.model
    positions = positions[np.argsort(-np.nan_to_num(model.row_measures.cooks_distance[positions]), kind="stable")]
    change, sd_inflation = effect_of_deleting(model.working, positions)
    shift = float(np.abs(context.comparisons.directions @ change).max()) / model.working.unit
    return Outliers(
        key=("rows", *sorted(positions.tolist())),
        p=min(p, 1.0),
        sizes={COEFFICIENT_SHIFT: shift, SD_INFLATION: sd_inflation},
        positions=positions,
        change=change,
        is_apart=is_apart,
        is_gross=is_gross,
    )


def effect_of_deleting(working: WorkingModel, rows: Ints) -> tuple[Floats, float]:
    """Returns how the projections change without these rows, and the residual SD with them over that without."""
    if len(rows) > MOST_DELETED:
        others = np.delete(np.arange(working.n), rows)
        basis, residuals = working.basis[others], working.residuals[others]
        change: Floats = np.linalg.pinv(basis.T @ basis, 1e-10, hermitian=True) @ (residuals @ basis)
        left, gone = float(np.sum((residuals - basis @ change) ** 2)), len(rows)
    else:
        deletion = working.deletion(rows)
        change, left, gone = -deletion.pull, working.rss - float(deletion.scores @ deletion.scores), len(deletion.rows)
    return change * working.unit, working.sigma / math.sqrt(max(left, 1e-16 * working.rss) / max(working.df - gone, 1))


def steers(findings: Iterable[Finding]) -> bool:
    return any(isinstance(finding, Outliers) and finding.steers for finding in findings)


def moves_estimates(findings: list[Finding]) -> bool:
    """Whether the rows change a slope, and not just the residual SD."""
    # The rows inflate the standard errors too, so a move is measured in those of the fit without them.
    shifts = [f.sizes.get(COEFFICIENT_SHIFT, math.inf) * max(f.sizes.get(SD_INFLATION, 1), 1) for f in findings]
    return steers(findings) or max(shifts, default=0) >= COEFFICIENT_SHIFT.warn_at
