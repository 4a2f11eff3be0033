"""The textbook tests of linearity."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.data.column import Category, Numeric
from linecheck.stats import straightness
from linecheck.stats.outcome import CannotRun, Outcome, t_test


def _reset(given: ModelAsGiven) -> Outcome:
    working, fitted = given.working, given.fitted
    centre = fitted.quartiles[1] * given.context.model.spans_constant
    scaled = (fitted.column.values - centre) / max(fitted.high - centre, centre - fitted.low)
    squares = scaled * scaled
    return working.solver.columns_test(np.array([squares, squares * scaled]))


def _curvature(given: ModelAsGiven) -> Iterator[Variant]:
    frame, working = given.context.frame, given.working
    columns = {}
    for node in frame.formula.variables:
        if isinstance(value := frame.variables[node.text], Numeric):
            # Centring keeps digits, and changes nothing when the model has the variable and a constant.
            can_centre = given.context.model.spans_constant and (node,) in frame.formula.terms
            columns[node.title] = (value.values, value.values.sum() / frame.n * can_centre)
    if not columns:
        return
    gains = working.solver.gains(
        lambda rows: np.square([x[rows] - centre for x, centre in columns.values()])[:, None], (len(columns), 1)
    )

    def test(score: float, is_new: bool) -> Outcome:
        if not is_new or working.df < 2:
            raise CannotRun("its square adds nothing new to the model" if working.df > 1 else "too few rows")
        return t_test(score / math.sqrt(max(working.rss - score**2, 1e-16) / (working.df - 1)), working.df - 1)

    for name, score, is_new in zip(columns, gains.scores[:, 0].tolist(), gains.is_new[:, 0].tolist(), strict=True):
        yield name, None, partial(test, score, is_new)


def _pure_error(given: ModelAsGiven) -> Outcome:
    working, cells = given.working, np.zeros(given.context.frame.n, np.intp)
    for value in given.context.frame.variables.values():
        for column in np.atleast_2d(value.codes if isinstance(value, Category) else value.values):
            cells = np.unique(cells * working.n + np.unique(column, return_inverse=True)[1], return_inverse=True)[1]
            if cells.max() == working.n - 1:
                raise CannotRun("no two rows have the same predictors")
    return working.solver.group_intercepts(cells).test


def _rainbow(given: ModelAsGiven) -> Outcome:
    return straightness.rainbow(given.working.basis, given.working.residuals)


def _harvey_collier(given: ModelAsGiven) -> Outcome:
    return straightness.harvey_collier(given.working.basis, given.working.residuals)


TESTS = (
    TextbookTest("reset", "Ramsey's RESET with the fitted values squared and cubed", _reset),
    TextbookTest("curvature", "t test of adding the variable's square", _curvature, "two_sided"),
    TextbookTest("lack_of_fit", "Pure-error F test", _pure_error, is_default=False),
    TextbookTest("rainbow", "Rainbow test of the middle half of the rows, in order", _rainbow, is_default=False),
    TextbookTest(
        "harvey_collier",
        "Harvey-Collier test of recursive residuals, in order",
        _harvey_collier,
        "two_sided",
        is_default=False,
    ),
)
