"""The textbook tests of normality."""

from collections.abc import Iterator
from functools import partial

from linecheck.arrays import Floats
from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.stats import normal


def _ordered(given: ModelAsGiven) -> Floats:
    return given.context.model.residuals.ordered / given.working.reported_unit


def _shapiro_wilk(given: ModelAsGiven) -> Iterator[Variant]:
    yield None, None, partial(normal.shapiro_wilk, _ordered(given))
    for grouping, residuals in zip(given.context.groupings, given.by_group, strict=True):
        for code, ordered in zip(grouping.partition.groups.tolist(), residuals, strict=True):
            yield grouping.name, grouping.category.levels[code], partial(normal.shapiro_wilk, ordered)


TESTS = (
    TextbookTest("shapiro_wilk", "Shapiro-Wilk test", _shapiro_wilk),
    TextbookTest("anderson_darling", "Anderson-Darling test", lambda given: normal.anderson_darling(_ordered(given))),
    TextbookTest("jarque_bera", "Jarque-Bera test", lambda given: normal.jarque_bera(given.working.residuals)),
)
