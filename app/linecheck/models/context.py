"""A fit together with everything it can be examined against: its predictors, subgroups and candidate columns."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import DataError, ModelError
from linecheck.formula.syntax import Call, Name, Node
from linecheck.limits import current_limits, limit_name
from linecheck.memo import cached_property
from linecheck.models.fit import Fit
from linecheck.models.response_kind import ResponseKind
from linecheck.models.terms import Effects, TermSpace, effects_of, term_spaces
from linecheck.models.variables import check_magnitudes
from linecheck.prose import quote
from linecheck.schemas.requests import Options
from linecheck.stats.groups import sorted_quantiles

FEW_VALUES = 8
ROWS_PER_VALUE = 5
MAX_CANDIDATES = 100
ORDER_KEEPING = frozenset({"log", "log2", "log10", "log1p", "sqrt", "scale"})
FITTED = "the fitted value"
ROW_ORDER = "the row index"


class Predictor:
    """A number that the residuals can be laid out along. `node` is None for one that no formula can name."""

    def __init__(self, name: str, node: Node | None, column: Numeric) -> None:
        self.name, self.node, self.column = name, node, column
        self.ordered = ordered = column.values.copy()
        ordered.sort()
        self.low, *self.quartiles, self.high = sorted_quantiles(ordered, (0, 0.25, 0.5, 0.75, 1))
        self.distinct = 1 + int(np.count_nonzero(ordered[1:] - ordered[:-1] > 1e-9 * (self.high - self.low)))
        self.has_few_values = 2 <= self.distinct <= min(FEW_VALUES, len(ordered) // ROWS_PER_VALUE)

    def quantiles(self, *shares: float) -> list[float]:
        return sorted_quantiles(self.ordered, shares)

    @cached_property
    def spread(self) -> float:
        """An SD that outliers cannot inflate."""
        first, median, third = self.quartiles
        if third - first < 0.2 * (self.high - self.low):
            deviation = float(np.abs(self.ordered - median).sum()) / len(self.ordered)
            if third - first <= 0.2 * deviation:
                return deviation * 1.25
        return (third - first) / 1.349 or 1.0

    @cached_property
    def unit(self) -> float:
        """`spread`, negative if the longer tail is on the left."""
        median = self.quartiles[1]
        return -self.spread if median - self.low > (self.high - median) * (1 + 1e-9) else self.spread

    @cached_property
    def scores(self) -> Floats:
        """Robust z-scores, with the longer tail positive."""
        return (self.column.values - self.quartiles[1]) / self.unit


@dataclass(frozen=True)
class Grouping:
    name: str
    node: Node
    category: Category


@dataclass(frozen=True)
class Context:
    fit: Fit
    options: Options

    def __post_init__(self) -> None:
        options = self.options
        named: dict[str, list[str]] = {
            "label": [] if options.label is None else [options.label],
            "group_by": options.group_by or [],
            "candidates": [] if options.candidates == "all" else options.candidates,
        }
        for field, names in named.items():
            for name in names:
                self.fit.table.require(name, f"/options/{field}")

    @property
    def response_kind(self) -> ResponseKind:
        return self.fit.response_kind

    @cached_property
    def terms(self) -> list[TermSpace]:
        return term_spaces(self.fit)

    @cached_property
    def effects(self) -> Effects:
        return effects_of(self.fit, self.terms)

    @cached_property
    def predictors(self) -> list[Predictor]:
        """One for each numeric column or expression in the model: x for x + I(x^2), log(x) for log(x)."""
        fit = self.fit
        found: dict[frozenset[str], Predictor] = {}
        for node in sorted(fit.formula.variables, key=lambda node: not isinstance(node, Name)):
            value = fit.frame[node.text]
            sources = frozenset(node.columns & fit.scope.columns.keys())
            if isinstance(value, Category) or sources in found or not sources:
                continue
            if isinstance(node, Call) and node.function == "poly":
                node = node.children()[0] if node.children()[0].columns else Name(min(sources))
            elif len(sources) == 1 and not (isinstance(node, Call) and node.function in ORDER_KEEPING):
                node = Name(min(sources))
            column = fit.scope.evaluate(node)
            if isinstance(column, Numeric) and (predictor := Predictor(node.title, node, column)).distinct > 1:
                found[sources] = predictor
        return list(found.values())

    @cached_property
    def factors(self) -> list[Grouping]:
        """The model's categories."""
        values = ((node, self.fit.frame[node.text]) for node in self.fit.formula.variables)
        return [Grouping(node.title, node, value) for node, value in values if isinstance(value, Category)]

    @cached_property
    def fitted(self) -> Predictor:
        fit = self.fit
        fitted = Predictor(FITTED, None, Numeric(fit.fitted))
        if fitted.high - fitted.low > 1e-12 * fit.observed_range + 1e-15 * abs(fitted.low):
            return fitted
        return Predictor(FITTED, None, Numeric(np.full(fit.n, fitted.low)))

    @cached_property
    def axes(self) -> list[Predictor]:
        """The predictors, and the fitted values where they are more than one predictor again."""
        is_blend = self.fit.rank - self.fit.spans_constant > 1 and self.fitted.distinct > 2
        return self.predictors + [self.fitted] * is_blend

    @cached_property
    def groupings(self) -> list[Grouping]:
        """The subgroups to check separately."""
        if self.options.group_by is None:
            few = [p for p in self.predictors if p.has_few_values]
            return self.factors + [Grouping(p.name, p.node, p.column.as_category()) for p in few if p.node]
        return [self._named_grouping(name) for name in dict.fromkeys(self.options.group_by)]

    @cached_property
    def candidates(self) -> dict[str, Column]:
        if self.options.candidates == "all":
            return self.spare_columns()
        fit = self.fit
        if len(self.options.candidates) > MAX_CANDIDATES:
            raise ModelError(f"Name at most {MAX_CANDIDATES} candidates.", "/options/candidates")
        if inside := fit.formula.response.columns.intersection(self.options.candidates):
            raise ModelError(f"{quote(min(inside))} is the response, so it is no candidate.", "/options/candidates")
        return {name: self._column(name) for name in self.options.candidates}

    @cached_property
    def timeline(self) -> Predictor | None:
        """The declared order."""
        fit = self.fit
        if fit.times is not None and fit.spec.order_by is not None:
            return Predictor(fit.spec.order_by, Name(fit.spec.order_by), fit.times)
        return Predictor(ROW_ORDER, None, Numeric(fit.rows.astype(float))) if fit.is_ordered else None

    def spare_columns(self) -> dict[str, Column]:
        """Columns outside the model that could be predictors: readable, mostly present, and not row names."""
        fit, found = self.fit, dict[str, Column]()
        used = {*fit.scope.columns, fit.spec.cluster_by, fit.spec.one_per, self.options.label}
        for name in fit.table.names:
            if name not in used and len(found) < MAX_CANDIDATES:
                with suppress(DataError):
                    column = self._column(name)
                    levels = len(column.levels) if isinstance(column, Category) else 0
                    if levels <= min(fit.n // 2, current_limits().max_levels) and column.missing().mean() < 0.5:
                        found[name] = column
        return found

    def labels(self, rows: Ints) -> list[str] | None:
        """The names of these rows of the data as sent."""
        return None if self.options.label is None else self.fit.table.texts(self.options.label, rows)

    def source_rows(self, rows: Ints) -> list[int] | None:
        """These rows of the data as sent, as a file's spreadsheet numbers them."""
        return None if self.fit.table.source_rows is None else self.fit.table.source_rows[rows].tolist()

    def rows_in_words(self, positions: Ints) -> str:
        return self.fit.table.rows_in_words(self.fit.rows[positions], self.options.label)

    def _column(self, name: str) -> Column:
        column = self.fit.table.column(name, (self.fit.spec.column_types or {}).get(name)).take(self.fit.rows)
        if isinstance(column, Category):
            return column.compact()
        check_magnitudes(np.nan_to_num(column.values)[:, None], [name])
        return column

    def _named_grouping(self, name: str) -> Grouping:
        category = self.fit.table.category(name).take(self.fit.rows).compact()
        if len(category.levels) > (limit := current_limits().max_levels):
            raise ModelError(
                f"{quote(name)} has {len(category.levels):,} values; the limit for a grouping is {limit:,} "
                f"({limit_name('max_levels')}).",
                "/options/group_by",
            )
        return Grouping(name, Name(name), category.with_missing_level())
