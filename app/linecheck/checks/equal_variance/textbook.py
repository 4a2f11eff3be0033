"""The textbook tests of equal variance."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.stats import spread
from linecheck.stats.outcome import Outcome


def _variance_ratio(given: ModelAsGiven) -> Outcome:
    residuals, fitted, split = given.working.residuals, given.fitted, given.context.options.variance_split
    values, split = fitted.column.values, fitted.quartiles[1] if split is None else split
    is_low = values < split - fitted.tie if fitted.low < split - fitted.tie else values <= split + fitted.tie
    return spread.variance_ratio(residuals, is_low)


def _goldfeld_quandt(given: ModelAsGiven) -> Outcome:
    working, fitted = given.working, given.fitted
    order = np.argsort(fitted.column.values)
    ties = np.append(0, np.cumsum(fitted.is_step))
    return spread.goldfeld_quandt(given.basis, working.residuals, order[np.lexsort((order, ties))])


def _levene(given: ModelAsGiven) -> Iterator[Variant]:
    for grouping, residuals in zip(given.context.groupings, given.by_group, strict=True):
        yield grouping.name, None, partial(spread.levene, residuals)


# fmt: off
TESTS = (
    TextbookTest("breusch_pagan", "Koenker's studentized Breusch-Pagan test",
                 lambda given: spread.breusch_pagan(given.regressors, given.working.residuals)),
    TextbookTest("variance_ratio", "F test of residual variance below against above the split",
                 _variance_ratio, "two_sided"),
    TextbookTest("levene", "Levene's test about the medians (Brown-Forsythe)", _levene),
    TextbookTest("score", "Cook-Weisberg score test against the fitted values",
                 lambda given: spread.score_test(given.fitted.column.values, given.working.residuals),
                 is_default=False),
    TextbookTest("white", "White's test, with squares and products",
                 lambda given: spread.white(given.regressors, given.working.residuals), is_default=False),
    TextbookTest("goldfeld_quandt", "Goldfeld-Quandt test, ordered by the fitted values",
                 _goldfeld_quandt, "greater", is_default=False),
)
# fmt: on
