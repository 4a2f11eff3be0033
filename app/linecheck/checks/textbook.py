"""Runs textbook tests on the model as given. They equal R's, and decide nothing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.predictors import Predictor
from linecheck.models.protocol import Capability
from linecheck.models.working import WorkingModel
from linecheck.prose import listing
from linecheck.schemas.checks import Skipped, TestResult
from linecheck.stats.groups import SortedGroups
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import CannotRun, Outcome

Variant = tuple[str | None, str | None, Callable[[], Outcome]]
"""A variable, a level, and the test for them."""


@dataclass(frozen=True)
class ModelAsGiven:
    """What several textbook tests share. Each part raises `CannotRun` where the model lacks it."""

    context: Context

    @cached_property
    def working(self) -> WorkingModel:
        if self.context.model.is_perfect:
            raise CannotRun("the fit is perfect, so the residuals are rounding noise")
        return self.context.model.working

    @cached_property
    def fitted(self) -> Predictor:
        """The fitted values less any offset."""
        model, offset = self.context.model, self.context.frame.offset
        fitted = self.context.fitted if offset is None else Predictor("", None, Numeric(model.fitted - offset))
        if fitted.high - fitted.low <= 1e-10 * model.working.unit + 1e-14 * abs(fitted.low):
            raise CannotRun("the fitted values are all the same")
        return fitted

    @cached_property
    def by_group(self) -> list[SortedGroups]:
        """The residuals within each of the context's groupings."""
        return [grouping.partition.sorted(self.working.residuals) for grouping in self.context.groupings]

    @cached_property
    def basis(self) -> Floats:
        """An orthonormal basis of the weighted design, with a column for any absorbed level."""
        if (levels := self.working.solver.levels.basis) is None:
            raise CannotRun("it needs a column for each absorbed level, and they are too many")
        return np.hstack([self.working.basis, levels]) if levels.size else self.working.basis

    @cached_property
    def regressors(self) -> Floats:
        """An orthonormal basis of the design without its weights."""
        working = self.working
        return (
            self.basis
            if working.solver.root_weights is None
            else orthonormal(working.solver.unweighted(self.basis.T).T)
        )


@dataclass(frozen=True)
class TextbookTest:
    name: str
    method: str
    run: Callable[[ModelAsGiven], Outcome | Iterator[Variant]]
    alternative: str | None = None
    is_default: bool = True
    needs: Capability = Capability.ONE_VARIANCE


def run_tests(tests: Iterable[TextbookTest], given: ModelAsGiven) -> tuple[list[TestResult], list[Skipped]]:
    results, skipped, context = [], [], given.context
    for test in tests:
        if test.needs not in context.model.capabilities or not (test.is_default or context.options.tests == "all"):
            continue
        failures: dict[str, list[str]] = {}
        for variable, level, outcome in _outcomes(test, given):
            if isinstance(outcome, CannotRun):
                failures.setdefault(str(outcome), []).append(" = ".join(filter(None, (variable, level))))
            else:
                results.append(as_result(test.name, test.method, outcome, variable, level, test.alternative))
        for reason, places in failures.items():
            where = f" for {listing([place or 'all rows' for place in places])}" if any(places) else ""
            skipped.append(Skipped(name=test.name, reason=f"Not run{where}: {reason}."))
    return results, skipped


def _outcomes(test: TextbookTest, given: ModelAsGiven) -> Iterator[tuple[str | None, str | None, Outcome | CannotRun]]:
    try:
        result = test.run(given)
        if isinstance(result, Outcome):
            yield None, None, result
            return
        for variable, level, run in result:
            try:
                yield variable, level, run()
            except CannotRun as obstacle:
                yield variable, level, obstacle
    except CannotRun as obstacle:
        yield None, None, obstacle


def as_result(
    name: str,
    method: str,
    outcome: Outcome,
    variable: str | None,
    level: str | None,
    alternative: str | None = None,
    decisive: bool = False,
) -> TestResult:
    return TestResult(
        name=name,
        variable=variable,
        level=level,
        method=method,
        statistic=outcome.statistic,
        df=list(outcome.df),
        p_value=outcome.p_value,
        alternative=alternative,
        decisive=decisive,
    )
