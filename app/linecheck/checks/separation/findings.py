"""Separation, with the variable to blame, and too few events."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Finding, Threshold
from linecheck.checks.grading import Standard, is_alarm
from linecheck.data.column import Category, Numeric
from linecheck.formula.terms import Term
from linecheck.models.context import Context
from linecheck.models.glm.model import GlmModel
from linecheck.models.glm.separation import sides_of
from linecheck.models.working import WorkingModel
from linecheck.stats.multiway import cells_of

# The usual rule asks for ten events for each slope, but estimates are seldom much biased above five (Vittinghoff and
# McCulloch 2007). At two or fewer they nearly always are.
COEFFICIENTS_PER_EVENT = Threshold("coefficients_per_event", 0.2, 0.5)


@dataclass(frozen=True)
class PureCells:
    """Levels of a category, or cells of several, in each of which every row has the same extreme response."""

    term: Term
    cells: list[tuple[str, ...]]
    values: list[float]
    """The response in each."""
    rows: int


@dataclass(frozen=True)
class Split:
    """A number on either side of which the response is at an extreme."""

    term: Term
    below: float | None
    above: float | None
    """The rows up to the one, and from the other, are separated. Either is None if there are no such rows."""
    is_rising: bool
    rows: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Separated(Finding):
    positions: Ints
    culprit: PureCells | Split | None
    """The one term that accounts for most of the rows. It is None where it takes several together."""

    @property
    def allowance(self) -> str:
        return "the separation"

    def repair(self, working: WorkingModel) -> WorkingModel:
        return working.without(self.positions)


@dataclass(frozen=True, kw_only=True, eq=False)
class FewEvents(Finding):
    events: float
    are_failures: bool
    """Whether it is the failures that are scarce."""
    slopes: int


def judge(context: Context, standard: Standard) -> Judgement:
    model = context.model
    assert isinstance(model, GlmModel)
    scarcity = _few_events(model)
    found: list[Finding] = [scarcity] if scarcity else []
    status = (
        standard.size_status(COEFFICIENTS_PER_EVENT, scarcity.sizes[COEFFICIENTS_PER_EVENT]) if scarcity else "pass"
    )
    if model.separation:
        status, found = "fail", [_separated(model, model.separation.rows)]
    return Judgement(status if is_alarm(status) and not model.working.is_penalised else "pass", findings=found)


def _few_events(model: GlmModel) -> FewEvents | None:
    working, slopes = model.working, model.coefficients.rank - model.spans_constant
    if working.zero_part:
        # The zeros limit the zero part, and the other rows limit both.
        above, own = int(np.count_nonzero(working.observed)), working.zero_part.rank - 1
        parts = [_scarcity(above, np.inf, max(slopes, own)), _scarcity(above, working.n - above, own)]
        return max(parts, key=lambda part: part.sizes[COEFFICIENTS_PER_EVENT]) if slopes or own else None
    if not working.outcomes.is_whole or not slopes:
        return None
    counts = working.outcomes.trials
    if model.family.has_fixed_variance and not model.frame.weights.are_sampling:
        counts = working.point.problem.weights
    events = float(counts @ working.observed)
    failures = float(counts.sum()) - events if model.family.measures == "successes" else np.inf
    return _scarcity(events, failures, slopes)


def _scarcity(events: float, failures: float, slopes: int) -> FewEvents:
    sizes = {COEFFICIENTS_PER_EVENT: slopes / min(events, failures)}
    return FewEvents(
        key=("events",), p=0.0, sizes=sizes, events=min(events, failures), are_failures=failures < events, slopes=slopes
    )


def _separated(model: GlmModel, rows: Bools) -> Separated:
    culprit = max(_culprits(model, rows), key=lambda found: (found.rows, -len(found.term)), default=None)
    is_enough = culprit is not None and 2 * culprit.rows > np.count_nonzero(rows)
    positions = np.flatnonzero(rows)
    return Separated(key=("separated",), p=0.0, sizes={}, positions=positions, culprit=culprit if is_enough else None)


def _culprits(model: GlmModel, rows: Bools) -> Iterator[PureCells | Split]:
    sides = sides_of(model.working.point.problem) * rows
    for term in model.frame.formula.terms:
        values = [model.frame.variables[variable.text] for variable in term]
        categories = [value for value in values if isinstance(value, Category)]
        if len(categories) == len(values):
            yield _pure_cells(term, categories, sides)
        elif len(values) == 1 and isinstance(values[0], Numeric):
            yield from _splits(term, values[0].values, sides)


def _pure_cells(term: Term, categories: list[Category], sides: Floats) -> PureCells:
    codes = reduce(cells_of, (category.codes for category in categories), np.zeros(len(sides), np.intp))
    cells = np.empty((len(categories), codes.max() + 1), np.intp)
    cells[:, codes] = [category.codes for category in categories]
    sizes, totals = np.bincount(codes), np.bincount(codes, sides)
    pure = np.flatnonzero(np.abs(totals) == sizes)
    names = [tuple(category.levels[code] for category, code in zip(categories, cells[:, i], strict=True)) for i in pure]
    return PureCells(term, names, (1.0 * (totals[pure] > 0)).tolist(), int(sizes[pure].sum()))


def _splits(term: Term, values: Floats, sides: Floats) -> Iterator[Split]:
    for direction in (1, -1):
        is_below, is_above = sides == -direction, sides == direction
        low, high = values[~is_below].min(initial=np.inf), values[~is_above].max(initial=-np.inf)
        if high <= low:
            lower, upper = values[values < low], values[values > high]
            below, above = (float(lower.max()) if len(lower) else None), (float(upper.min()) if len(upper) else None)
            yield Split(term, below, above, direction > 0, len(lower) + len(upper))
