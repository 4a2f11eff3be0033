"""A fitted model, with everything that it can be examined against: predictors, subgroups and candidate columns."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.cores import in_parallel
from linecheck.data.column import Category, Column, Numeric
from linecheck.errors import DataError, ModelError
from linecheck.formula.functions import curve_of
from linecheck.formula.lags import readings
from linecheck.formula.syntax import Call, Name, Node
from linecheck.limits import current_limits, limit_name
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.protocol import FittedModel
from linecheck.models.rows import order_as_written
from linecheck.models.terms import Comparisons, TermSpace, comparisons_of, term_spaces
from linecheck.models.variables import check_magnitudes
from linecheck.prose import quote
from linecheck.schemas.requests import Options

MAX_CANDIDATES = 100
# In a level with fewer rows, one large error enlarges all the residuals, and passes for a wider spread.
ROWS_A_LEVEL = 10
ORDER_KEEPING = frozenset({"log", "log2", "log10", "log1p", "sqrt", "scale"})
FITTED = "the fitted value"
OWN_FITTED = "the fitted value for the row's own group"
# Group effects that are this small beside the residuals, in SDs, hardly change the fitted values.
SLIGHT_EFFECTS = 0.5
ROW_ORDER = "the row index"


@dataclass(frozen=True)
class Context:
    model: FittedModel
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
                self.frame.table.require(name, f"/options/{field}")

    @cached_property
    def frame(self) -> ModelFrame:
        return self.model.frame

    @cached_property
    def terms(self) -> list[TermSpace]:
        return term_spaces(self.model.coefficients)

    @cached_property
    def comparisons(self) -> Comparisons:
        return comparisons_of(self.model.coefficients, self.model.working.basis, self.terms)

    @property
    def can_bend(self) -> bool:
        """Whether any predictor has the three values that a curve needs."""
        return any(predictor.distinct > 2 for predictor in self.predictors)

    def effect_of_deleting(self, positions: Ints) -> tuple[Floats, float]:
        """In the model as given. The same rows stand out under many repairs, and a GLM is refitted to measure them."""
        if (key := positions.tobytes()) not in self._deleted:
            self._deleted[key] = self.model.working.effect_of_deleting(positions)
        return self._deleted[key]

    @cached_property
    def _deleted(self) -> dict[bytes, tuple[Floats, float]]:
        return {}

    @cached_property
    def predictors(self) -> list[Predictor]:
        """One for each numeric column or expression in the model: x for x + I(x^2), log(x) for log(x)."""
        frame = self.frame
        found: dict[frozenset[str], tuple[str, Node, Numeric]] = {}
        for node in sorted(frame.formula.variables, key=lambda node: not isinstance(node, Name)):
            value = frame.variables[node.text]
            sources = frozenset(node.columns & frame.scope.columns.keys())
            if isinstance(value, Category) or sources in found or not sources:
                continue
            node = _axis_of(node, sources)
            column = frame.scope.evaluate(node)
            if isinstance(column, Numeric):
                found[sources] = node.title, node, column
        predictors = in_parallel(lambda parts: Predictor(*parts), list(found.values()), len(found) * frame.n)
        return [predictor for predictor in predictors if predictor.distinct > 1]

    @cached_property
    def factors(self) -> list[Grouping]:
        """The model's categories."""
        values = ((node, self.frame.variables[node.text]) for node in self.frame.formula.variables)
        return [Grouping(node.title, node, value) for node, value in values if isinstance(value, Category)]

    @cached_property
    def fitted(self) -> Predictor:
        frame = self.frame
        fitted = Predictor(FITTED, None, Numeric(self.model.linear_predictor))
        if fitted.high - fitted.low > 1e-12 * frame.observed_range + 1e-15 * abs(fitted.low):
            return fitted
        return Predictor(FITTED, None, Numeric(np.full(frame.n, fitted.low)))

    @property
    def fitted_label(self) -> str:
        """What an axis calls the fitted values, which lie on the scale of the link."""
        link = self.model.link.scale.format(self.frame.formula.response.short)
        label = "fitted value for an average group" if self.frame.random else "fitted value"
        return label + (f": {link}" if link != self.frame.formula.response.short else "")

    @cached_property
    def own_fitted(self) -> Predictor | None:
        """A mixed model's fitted values with the groups' effects, if those matter. `fitted` is the fixed part alone."""
        model = self.model
        if not self.frame.random:
            return None
        own = model.link.of_mean(model.fitted)
        is_slight = np.std(own - model.linear_predictor) < SLIGHT_EFFECTS * model.working.unit
        return None if is_slight else Predictor(OWN_FITTED, None, Numeric(own))

    @cached_property
    def axes(self) -> list[Predictor]:
        """The predictors, and the fitted values where they are more than one predictor again."""
        is_blend = self.model.working.rank - self.model.spans_constant > 1 or self.frame.offset is not None
        return [*self.predictors, self.fitted] if is_blend and self.fitted.distinct > 2 else self.predictors

    @cached_property
    def groupings(self) -> list[Grouping]:
        """The subgroups to check separately."""
        if self.options.group_by is None:
            few = [p for p in self.predictors if p.has_few_values]
            return self.factors + [Grouping(p.name, p.node, p.column.as_category()) for p in few if p.node]
        return [self._named_grouping(name) for name in dict.fromkeys(self.options.group_by)]

    @cached_property
    def large_levels(self) -> list[Grouping]:
        """The absorbed columns whose levels each have enough rows to show a spread of their own."""
        frame = self.frame
        most = min(frame.n // ROWS_A_LEVEL, current_limits().max_levels) if self.options.group_by is None else 0
        return [
            Grouping(groups.name, grouping.nodes[0], groups)
            for grouping, groups in zip(frame.formula.absorbed, frame.absorbed, strict=True)
            if len(grouping.nodes) == 1 and 1 < len(groups.levels) <= most
        ]

    @cached_property
    def candidates(self) -> dict[str, Column]:
        if self.options.candidates == "all":
            return self.spare_columns()
        frame = self.frame
        if len(self.options.candidates) > MAX_CANDIDATES:
            raise ModelError(f"Name at most {MAX_CANDIDATES} candidates.", "/options/candidates")
        if inside := frame.formula.response.columns.intersection(self.options.candidates):
            raise ModelError(f"{quote(min(inside))} is the response, so it is no candidate.", "/options/candidates")
        return {name: self._column(name) for name in self.options.candidates}

    @cached_property
    def timeline(self) -> Predictor | None:
        """The declared order."""
        frame = self.frame
        if frame.times is not None and (name := frame.spec.order_by) is not None:
            is_unpacked = frame.times.is_date and not order_as_written(frame.table, frame.spec, name).is_date
            return Predictor(name, None if is_unpacked else Name(name), frame.times)
        return Predictor(ROW_ORDER, None, Numeric(frame.rows.astype(float))) if frame.is_ordered else None

    def spare_columns(self) -> dict[str, Column]:
        """Columns outside the model that could be predictors: readable, mostly present, and not row names."""
        frame, found = self.frame, dict[str, Column]()
        used = {*frame.scope.columns, *frame.spec.design_columns, self.options.label}
        for name in frame.table.names:
            if name not in used and len(found) < MAX_CANDIDATES:
                with suppress(DataError):
                    column = self._column(name)
                    levels = len(column.levels) if isinstance(column, Category) else 0
                    if levels <= min(frame.n // 2, current_limits().max_levels) and column.missing().mean() < 0.5:
                        found[name] = column
        return found

    def labels(self, rows: Ints) -> list[str] | None:
        """The names of these rows of the data as sent."""
        return None if self.options.label is None else self.frame.table.texts(self.options.label, rows)

    def source_rows(self, rows: Ints) -> list[int] | None:
        """These rows of the data as sent, as a file's spreadsheet numbers them."""
        return None if self.frame.table.source_rows is None else self.frame.table.source_rows[rows].tolist()

    def rows_in_words(self, positions: Ints) -> str:
        return self.frame.table.rows_in_words(self.frame.rows[positions], self.options.label)

    def _column(self, name: str) -> Column:
        column = self.frame.table.column(name, (self.frame.spec.column_types or {}).get(name)).take(self.frame.rows)
        if isinstance(column, Category):
            return column.compact()
        check_magnitudes(np.nan_to_num(column.values)[:, None], [name])
        return column

    def _named_grouping(self, name: str) -> Grouping:
        category = self.frame.table.category(name).take(self.frame.rows).compact()
        if len(category.levels) > (limit := current_limits().max_levels):
            raise ModelError(
                f"{quote(name)} has {len(category.levels):,} values; the limit for a grouping is {limit:,} "
                f"({limit_name('max_levels')}).",
                "/options/group_by",
                cause="too_large",
            )
        return Grouping(name, Name(name), category.with_missing_level())


def _axis_of(variable: Node, sources: frozenset[str]) -> Node:
    """What to lay residuals out along: x for ns(x, 3) or I(x^2), but log(x) or diff(x) itself."""
    if (inner := curve_of(variable)) is not None and inner.columns:
        return inner
    if len(sources) > 1 or (isinstance(variable, Call) and variable.function in ORDER_KEEPING):
        return variable
    return next(reading.node for reading in readings([variable]) if reading.name in sources)
