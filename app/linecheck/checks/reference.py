"""Textbook tests on the model as given, equal to R's. They decide nothing. A new one is a function and a line below."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.candidates import adding_candidate
from linecheck.checks.collinearity import term_vifs
from linecheck.data.column import Category, Numeric
from linecheck.memo import cached_property
from linecheck.models.context import Context, Predictor
from linecheck.models.view import View
from linecheck.prose import listing
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import Skipped, TestResult
from linecheck.stats import normal, serial, spread
from linecheck.stats.added import added_columns_test, added_groups
from linecheck.stats.groups import SortedGroups
from linecheck.stats.least_squares import orthonormal
from linecheck.stats.outcome import CannotRun, Outcome, t_test

Case = tuple[str | None, str | None, Callable[[], Outcome]]
"""A variable, a level, and the test for them."""


class Given:
    """The fit as the textbook tests want it."""

    def __init__(self, context: Context) -> None:
        self.context, self.fit = context, context.fit

    @cached_property
    def view(self) -> View:
        if self.fit.is_perfect:
            raise CannotRun("the fit is perfect, so the residuals are rounding noise")
        return View.of(self.context)

    @cached_property
    def ordered(self) -> Floats:
        return self.fit.ordered_residuals * math.sqrt(self.view.rss / self.fit.rss / self.fit.weight_unit)

    @cached_property
    def fitted(self) -> Predictor:
        """Less any offset."""
        fit = self.fit
        fitted = self.context.fitted if fit.offset is None else Predictor("", None, Numeric(fit.fitted - fit.offset))
        if fitted.high - fitted.low <= 1e-10 * fit.sigma + 1e-14 * abs(fitted.low):
            raise CannotRun("the fitted values are all the same")
        return fitted

    @cached_property
    def regressors(self) -> Floats:
        weights = self.view.root_weights
        return self.view.q if weights is None else orthonormal(self.view.q / weights[:, None])


def _reset(given: Given) -> Outcome:
    view, fitted = given.view, given.fitted
    centre = fitted.quartiles[1] * given.fit.spans_constant
    u = (fitted.column.values - centre) / max(fitted.high - centre, centre - fitted.low)
    return added_columns_test(view.q, view.e, view.treated(np.array([u * u, u * u * u])))


def _curvature(given: Given) -> Iterator[Case]:
    fit, view = given.fit, given.view
    columns = {}
    for node in fit.formula.variables:
        if isinstance(value := fit.frame[node.text], Numeric):
            # Centring keeps digits, and changes nothing when the model has the variable and a constant.
            can_centre = fit.spans_constant and (node,) in fit.formula.terms
            columns[node.title] = (value.values, value.values.sum() / fit.n * can_centre)
    if not columns:
        return
    gains = view.gains(
        lambda rows: np.square([x[rows] - centre for x, centre in columns.values()])[:, None], (len(columns), 1)
    )

    def test(score: float, is_new: bool) -> Outcome:
        if not is_new or view.df < 2:
            raise CannotRun("its square adds nothing new to the model" if view.df > 1 else "too few rows")
        return t_test(score / math.sqrt(max(view.rss - score**2, 1e-16) / (view.df - 1)), view.df - 1)

    for name, score, is_new in zip(columns, gains.scores[:, 0].tolist(), gains.is_new[:, 0].tolist(), strict=True):
        yield name, None, partial(test, score, is_new)


def _lack_of_fit(given: Given) -> Outcome:
    view, codes = given.view, np.zeros(given.fit.n, np.intp)
    for value in given.fit.frame.values():
        for column in np.atleast_2d(value.codes if isinstance(value, Category) else value.values):
            codes = np.unique(codes * view.n + np.unique(column, return_inverse=True)[1], return_inverse=True)[1]
            if codes.max() == view.n - 1:
                raise CannotRun("no two rows have the same predictors")
    return added_groups(view.q, view.e, codes, view.root_weights).test


def _variance_ratio(given: Given) -> Outcome:
    e, fitted, split = given.view.e, given.fitted, given.context.options.variance_split
    values, split = fitted.column.values, fitted.quartiles[1] if split is None else split
    rounding = 1e-9 * (fitted.high - fitted.low)
    is_low = values < split - rounding if fitted.low < split - rounding else values <= split + rounding
    return spread.variance_ratio(e, is_low)


def _goldfeld_quandt(given: Given) -> Outcome:
    view, fitted = given.view, given.fitted
    order = np.argsort(fitted.column.values)
    ties = np.append(0, np.cumsum(np.diff(fitted.ordered) > 1e-9 * (fitted.high - fitted.low)))
    return spread.goldfeld_quandt(view.q, view.e, order[np.lexsort((order, ties))])


def _levene(given: Given) -> Iterator[Case]:
    for grouping in given.context.groupings:
        yield grouping.name, None, partial(spread.levene, given.view.e, grouping.category.codes)


def _cluster_effect(given: Given) -> Iterator[Case]:
    if given.fit.clusters is not None:
        yield given.fit.spec.cluster_by, None, partial(adding_candidate, given.view, given.fit.clusters)


def _omitted_variable(given: Given) -> Iterator[Case]:
    for name, column in given.context.candidates.items():
        yield name, None, partial(adding_candidate, given.view, column)


def _shapiro_wilk(given: Given) -> Iterator[Case]:
    yield None, None, partial(normal.shapiro_wilk, given.ordered)
    for grouping in given.context.groupings:
        groups = SortedGroups.of(given.view.e, grouping.category.codes)
        for i, code in enumerate(groups.groups.tolist()):
            test = partial(normal.shapiro_wilk, groups.values[groups.span(i)])
            yield grouping.name, grouping.category.levels[code], test


def _bonferroni_outlier(given: Given) -> Outcome:
    fit = given.fit
    if given.view.df < 2:
        raise CannotRun("it needs 2 residual degrees of freedom")
    t = fit.studentized[fit.is_free]
    test = t_test(t[np.abs(t).argmax()], fit.df - 1)
    return Outcome(test.statistic, min(test.p * len(t), 1.0), test.df)


def _vif(given: Given) -> Iterator[Case]:
    if not (vifs := term_vifs(given.fit)):
        raise CannotRun("it needs at least two terms")
    for term, (vif, df) in vifs.items():
        yield term, None, partial(Outcome, vif, None, (df,))


@dataclass(frozen=True)
class Reference:
    check: CheckName
    name: str
    method: str
    run: Callable[[Given], Outcome | Iterator[Case]]
    alternative: str | None = None
    is_default: bool = True


# fmt: off
REFERENCES = [
    Reference("linearity", "reset", "Ramsey's RESET with the fitted values squared and cubed", _reset),
    Reference("linearity", "curvature", "t test of adding the variable's square", _curvature, "two_sided"),
    Reference("linearity", "lack_of_fit", "Pure-error F test", _lack_of_fit, is_default=False),
    Reference("equal_variance", "breusch_pagan", "Koenker's studentized Breusch-Pagan test",
              lambda g: spread.breusch_pagan(g.regressors, g.view.e)),
    Reference("equal_variance", "variance_ratio", "F test of residual variance below against above the split",
              _variance_ratio, "two_sided"),
    Reference("equal_variance", "levene", "Levene's test about the medians (Brown-Forsythe)", _levene),
    Reference("equal_variance", "score", "Cook-Weisberg score test against the fitted values",
              lambda g: spread.score_test(g.fitted.column.values, g.view.e), is_default=False),
    Reference("equal_variance", "white", "White's test, with squares and products",
              lambda g: spread.white(g.regressors, g.view.e), is_default=False),
    Reference("equal_variance", "goldfeld_quandt", "Goldfeld-Quandt test, ordered by the fitted values",
              _goldfeld_quandt, "greater", is_default=False),
    Reference("independence", "durbin_watson", "Durbin-Watson test, exact below 100 rows",
              lambda g: serial.durbin_watson(g.view.q, g.view.e), "greater"),
    Reference("independence", "breusch_godfrey", "Breusch-Godfrey test at lag 1",
              lambda g: serial.breusch_godfrey(g.view.q, g.view.e)),
    Reference("independence", "ljung_box", "Ljung-Box test", lambda g: serial.ljung_box(g.view.e), is_default=False),
    Reference("independence", "runs", "Runs test on the residuals' signs",
              lambda g: serial.runs(g.view.e), "two_sided", is_default=False),
    Reference("independence", "cluster_effect", "F test of adding the cluster as a factor", _cluster_effect),
    Reference("independence", "omitted_variable", "F test of adding the candidate", _omitted_variable),
    Reference("normality", "shapiro_wilk", "Shapiro-Wilk test", _shapiro_wilk),
    Reference("normality", "anderson_darling", "Anderson-Darling test", lambda g: normal.anderson_darling(g.ordered)),
    Reference("normality", "jarque_bera", "Jarque-Bera test", lambda g: normal.jarque_bera(g.view.e)),
    Reference("influence", "bonferroni_outlier", "The largest studentized residual, Bonferroni-adjusted",
              _bonferroni_outlier, "two_sided"),
    Reference("collinearity", "vif", "Generalised variance inflation factor", _vif),
]
# fmt: on


def run_references(given: Given, check: CheckName) -> tuple[list[TestResult], list[Skipped]]:
    tests, skipped = [], []
    for reference in REFERENCES:
        if reference.check != check or not (reference.is_default or given.context.options.tests == "all"):
            continue
        failures: dict[str, list[str]] = {}
        for variable, level, outcome in _outcomes(reference, given):
            if isinstance(outcome, CannotRun):
                failures.setdefault(str(outcome), []).append(" = ".join(filter(None, (variable, level))))
            else:
                tests.append(
                    as_result(reference.name, reference.method, outcome, variable, level, reference.alternative)
                )
        for reason, places in failures.items():
            where = f" for {listing([place or 'all rows' for place in places])}" if any(places) else ""
            skipped.append(Skipped(name=reference.name, reason=f"Not run{where}: {reason}."))
    return tests, skipped


def _outcomes(reference: Reference, given: Given) -> Iterator[tuple[str | None, str | None, Outcome | CannotRun]]:
    try:
        result = reference.run(given)
        if isinstance(result, Outcome):
            yield None, None, result
            return
        for variable, level, test in result:
            try:
                yield variable, level, test()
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
