"""Natural splines, with the fewest degrees of freedom that follow the curve."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Category
from linecheck.edits import scales
from linecheck.edits.changes import replacing, with_formula
from linecheck.edits.step import Cost, Step
from linecheck.errors import InputError, LimitError
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Call, Constant, Node, call, without_call
from linecheck.formula.terms import Formula, Term
from linecheck.formula.values import Basis
from linecheck.models.context import Context
from linecheck.models.fitting import fit_model
from linecheck.models.predictors import Predictor
from linecheck.models.working import WorkingModel
from linecheck.prose import listing
from linecheck.stats.outcome import f_test

FEWEST_DF, MOST_DF = 2, 12
# With fewer residual degrees of freedom than this for each of its own, a spline follows single rows.
ROWS_PER_DF = 5
# Several richer splines are tested at each df, so each gets less than the usual 5%.
LEVEL_FOR_MORE_DF = 0.02
# Knots at quantiles do not nest, so one more of them can fit worse where two more fit far better.
LOOK_AHEAD = 2


@dataclass(frozen=True)
class Requirement:
    """What the check asks of a curve."""

    smallest_miss: float
    """A miss below this many residual SDs does not matter."""
    with_errors_repaired: Callable[[WorkingModel], WorkingModel]
    is_met: Callable[[WorkingModel], bool]


class Spline(NamedTuple):
    leaves_alarm: bool
    df: int
    node: Node


def own_terms(context: Context, x: Node) -> dict[Term, list[int]]:
    """Return the terms that shape the curve along x alone, each with its coefficients. Seasons are not among them."""
    return {
        block.term: places
        for block, places in context.model.coefficients.by_term
        if [variable.columns for variable in block.term] == [x.columns] and not _is_season(context, block.term[0])
    }


def _is_season(context: Context, variable: Node) -> bool:
    is_wave = isinstance(variable, Call) and variable.function in ("sin", "cos")
    return is_wave or isinstance(context.frame.variables[variable.text], Category)


def splines(context: Context, predictor: Predictor, requirement: Requirement | int) -> Iterator[Step]:
    """Yield a spline in the predictor, or in its log if that needs fewer degrees of freedom. These may be given."""
    formula, x = context.frame.formula, predictor.node
    if x is None or not (own := own_terms(context, x)):
        return
    first, *others = (term[0] for term in own)
    if any(variable in others for term in formula.terms if len(term) > 1 for variable in term):
        return
    rest = replace(formula, terms=tuple(term for term in formula.terms if term == (first,) or term not in own))
    found: list[Spline | None] = []
    for axis in [x, call("log", without_call("scale", x))] if scales.suits_log_scale(context, predictor) else [x]:
        if isinstance(requirement, int):
            found.append(Spline(False, requirement, _natural_spline(axis, requirement)))
        elif (straight := _working_model(context, replacing(rest, {first: axis}))) is not None:
            straight = requirement.with_errors_repaired(straight)
            most = min(MOST_DF, predictor.distinct - 2, (straight.df + 1) // ROWS_PER_DF)
            found.append(_Sizing(straight, axis, most, requirement).fewest_df())
    if (best := min(filter(None, found), key=lambda spline: (spline.leaves_alarm, spline.df), default=None)) is None:
        return
    yield Step(
        "transform_predictor",
        f"use the spline {best.node.short} in place of {listing([term[0].short for term in own])}",
        f"The effect of {x.short} is now a smooth curve: read it from effects or predictions, not from its "
        "coefficients one by one.",
        Cost.SPLINE + best.df,
        with_formula(replacing(rest, {first: best.node})),
        ("curve", x.text),
    )


def _natural_spline(x: Node, df: int) -> Node:
    return Call("ns", ((None, x), ("df", Constant(float(df)))))


def _working_model(context: Context, formula: Formula) -> WorkingModel | None:
    """Return that of this formula on the same rows, which takes a refit unless it is the model's own."""
    frame = context.frame
    if formula.terms == frame.formula.terms:
        return context.model.working
    with suppress(InputError):
        model = fit_model(frame.table, frame.spec.model_copy(update=with_formula(formula)), context.options.seed)
        return model.working if np.array_equal(model.frame.rows, frame.rows) else None
    return None


@dataclass(frozen=True)
class _Sizing:
    """Tries splines in x on a working model with a straight line in x, which every natural spline contains."""

    straight: WorkingModel
    x: Node
    most: int
    requirement: Requirement
    _rss: dict[int, float | None] = field(default_factory=dict)

    def fewest_df(self) -> Spline | None:
        """Return the first that no richer one beats and the check accepts or, failing that, the first unbeaten."""
        unbeaten = None
        for df in range(FEWEST_DF, self.most + 1):
            richer = [self.most, *range(df + 1, min(df + LOOK_AHEAD + 1, self.most))] if df < self.most else []
            if (left := self.rss(df)) is None or any(self._is_beaten(df, left, more) for more in richer):
                continue
            if self.requirement.is_met(self.straight.adding(self._columns(df))):
                return Spline(False, df, self._node(df))
            unbeaten = unbeaten or Spline(True, df, self._node(df))
        return unbeaten

    def rss(self, df: int) -> float | None:
        """None where ties put a knot on the boundary, or the design would be past its limit."""
        if df not in self._rss:
            self._rss[df] = None
            with suppress(LimitError):
                columns = self.straight.take(self._columns(df))
                gains = self.straight.solver.gains(lambda rows: columns[None, :, rows], (1, df))
                if gains.is_new.sum() >= df - 1:
                    self._rss[df] = max(self.straight.rss - float(np.sum(gains.scores**2)), 0.0)
        return self._rss[df]

    def _is_beaten(self, df: int, left: float, richer: int) -> bool:
        if (least := self.rss(richer)) is None:
            return False
        test = f_test(left - least, richer - df, least, self.straight.df + 1 - richer)
        return test.p < LEVEL_FOR_MORE_DF and self.straight.size_of(test) >= self.requirement.smallest_miss

    def _node(self, df: int) -> Node:
        return _natural_spline(self.x, df)

    def _columns(self, df: int) -> Floats:
        scope = self.straight.frame.scope
        basis = Scope(scope.columns, scope.n, dict(scope.learned)).evaluate(self._node(df))
        assert isinstance(basis, Basis)
        return basis.values
