"""Rows that stand out, and what the fit would be without them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Finding
from linecheck.checks.influence.thresholds import COEFFICIENT_SHIFT, MODEST_SIZES, SD_INFLATION, SPOILED_SHAPE
from linecheck.models.context import Context
from linecheck.models.working import WorkingModel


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
        return "the flagged row" + ("s" if len(self.positions) > 1 else "")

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
    positions = positions[np.argsort(-np.fmax(model.row_measures.cooks_distance[positions], 0), kind="stable")]
    change, sd_inflation = model.working.effect_of_deleting(positions)
    shift = float(np.abs(context.comparisons.directions @ change).max()) / model.working.sd_of_shifts(sd_inflation)
    return Outliers(
        key=("rows", *sorted(positions.tolist())),
        p=min(p, 1.0),
        sizes={COEFFICIENT_SHIFT: shift, SD_INFLATION: sd_inflation},
        positions=positions,
        change=change,
        is_apart=is_apart,
        is_gross=is_gross,
    )


def steers(findings: Iterable[Finding]) -> bool:
    return any(isinstance(finding, Outliers) and finding.steers for finding in findings)


def spoil_only_the_shape(findings: Iterable[Finding]) -> bool:
    return all(SPOILED_SHAPE in finding.sizes for finding in findings)


def moves_estimates(findings: list[Finding]) -> bool:
    """Whether the rows change a slope, and not just the residual SD."""
    # The rows inflate the standard errors too, so a move is measured in those of the fit without them.
    shifts = [f.sizes.get(COEFFICIENT_SHIFT, math.inf) * max(f.sizes.get(SD_INFLATION, 1), 1) for f in findings]
    return steers(findings) or max(shifts, default=0) >= COEFFICIENT_SHIFT.warn_at
