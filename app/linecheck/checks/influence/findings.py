"""Rows that stand out, and what the fit would be without them."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.checks.evidence import Finding
from linecheck.checks.influence.thresholds import COEFFICIENT_SHIFT, MODEST_SIZES, SD_INFLATION, SPOILED_SHAPE
from linecheck.models.context import Context
from linecheck.models.estimating import equations_of
from linecheck.models.protocol import FittedModel
from linecheck.models.working import WorkingModel
from linecheck.schemas.checks import CoefficientShift


@dataclass(frozen=True, kw_only=True, eq=False)
class Outliers(Finding):
    is_measured_as_given = True
    positions: Ints
    """Most influential first."""
    change: Floats
    """How the coefficients' projections change without the rows."""
    zero_shift: CoefficientShift | None = None
    """The coefficient of a zero part that moves most, if it moves further than anything in the main part."""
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

    @property
    def repair_key(self) -> Hashable:
        return self.key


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
    change, sd_inflation = context.effect_of_deleting(positions)
    shift = float(np.abs(context.comparisons.directions @ change).max()) / model.working.sd_of_shifts(sd_inflation)
    if (zero_shift := _in_zero_part(model, positions)) and abs(zero_shift.standard_errors or 0) <= shift:
        zero_shift = None
    shift = abs(zero_shift.standard_errors or 0) if zero_shift else shift
    return Outliers(
        key=("rows", *sorted(positions.tolist())),
        p=min(p, 1.0),
        sizes={COEFFICIENT_SHIFT: shift, SD_INFLATION: sd_inflation},
        positions=positions,
        change=change,
        zero_shift=zero_shift,
        is_apart=is_apart,
        is_gross=is_gross,
    )


def _in_zero_part(model: FittedModel, positions: Ints) -> CoefficientShift | None:
    if (working := model.working.zero_part) is None:
        return None
    equations = equations_of(model)
    coefficients = equations.blocks[1].coefficients
    moves = coefficients.contrasts @ (
        working.basis @ working.effect_of_deleting(positions)[0] @ coefficients.solution.q
    )
    sizes = moves / model.classical.standard_errors(equations.placed(1, coefficients.contrasts))
    j = max(range(coefficients.rank)[coefficients.slopes], key=lambda j: abs(sizes[j]))
    estimate = float(coefficients.estimates[j])
    return CoefficientShift(
        term=f"{coefficients.names[j]} in the zero part",
        estimate=estimate,
        estimate_without=estimate + float(moves[j]),
        standard_errors=float(sizes[j]),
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
