"""The textbook test for an outlier."""

import numpy as np

from linecheck.checks.textbook import ModelAsGiven, TextbookTest
from linecheck.stats.outcome import CannotRun, Outcome, t_test


def _bonferroni_outlier(given: ModelAsGiven) -> Outcome:
    if given.working.df < 2:
        raise CannotRun("it needs 2 residual degrees of freedom")
    measures = given.context.model.row_measures
    studentized = measures.studentized[measures.has_residual]
    test = t_test(studentized[np.abs(studentized).argmax()], given.working.df - 1)
    return Outcome(test.statistic, min(test.p * len(studentized), 1.0), test.df)


TESTS = (
    TextbookTest(
        "bonferroni_outlier", "The largest studentized residual, Bonferroni-adjusted", _bonferroni_outlier, "two_sided"
    ),
)
