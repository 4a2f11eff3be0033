"""The textbook tests of normality."""

from collections.abc import Iterator
from functools import partial

from linecheck.arrays import Floats
from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.stats import normal
from linecheck.stats.groups import SortedGroups


def _ordered(given: ModelAsGiven) -> Floats:
    return given.context.model.residuals.ordered / given.working.reported_unit


def _shapiro_wilk(given: ModelAsGiven) -> Iterator[Variant]:
    yield None, None, partial(normal.shapiro_wilk, _ordered(given))
    for grouping in given.context.groupings:
        groups = SortedGroups.of(given.working.residuals, grouping.category.codes)
        for i, code in enumerate(groups.groups.tolist()):
            test = partial(normal.shapiro_wilk, groups.values[groups.span(i)])
            yield grouping.name, grouping.category.levels[code], test


TESTS = (
    TextbookTest("shapiro_wilk", "Shapiro-Wilk test", _shapiro_wilk),
    TextbookTest("anderson_darling", "Anderson-Darling test", lambda given: normal.anderson_darling(_ordered(given))),
    TextbookTest("jarque_bera", "Jarque-Bera test", lambda given: normal.jarque_bera(given.working.residuals)),
)
