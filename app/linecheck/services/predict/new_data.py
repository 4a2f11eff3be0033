"""`new_data`, read as the fitted data were."""

from contextlib import suppress
from itertools import chain

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.cells import ANSWERS, is_gap
from linecheck.data.column import Category, Column, Numeric
from linecheck.data.table import Table, type_of
from linecheck.errors import DataError, InputError
from linecheck.formula.evaluate import Scope
from linecheck.formula.lags import Reading, readings
from linecheck.formula.syntax import ROW_NUMBER, Node
from linecheck.formula.values import Value, as_category, numbers
from linecheck.limits import check_answer_size
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.mixed.forecast import within_groups
from linecheck.models.new_rows import is_unlike_fitted_rows
from linecheck.models.predictors import Grouping
from linecheck.models.row_numbers import rows_in_order
from linecheck.models.rows import as_levels, find_level
from linecheck.models.specification import blaming
from linecheck.prose import quote, suggestion
from linecheck.schemas.base import Note
from linecheck.services.predict.earlier_values import EarlierValues

BYTES_A_PREDICTION = 200


class NewData:
    """Arrays here are for the complete rows only; `spread_out` gives them back their places."""

    def __init__(self, context: Context, table: Table) -> None:
        self.context, self.table, frame = context, table, context.frame
        self._earlier = EarlierValues(frame.history, table, self._read_as) if frame.history else None
        self._lacking: dict[Reading, Bools] = {}
        nodes = [
            *frame.formula.variables,
            *frame.formula.every_offset,
            *(variable for term in frame.formula.random for variable in term.variables),
            *(n for g in frame.formula.absorbed for n in g.nodes),
        ]
        needed = [reading for reading in readings(nodes) if reading.name in frame.scope.columns]
        for name in (reading.column for reading in needed if not reading.steps):
            if table.find(name) is None and name != ROW_NUMBER.name:
                hint = suggestion(name, table.names, "columns given")
                raise DataError(
                    f"The new rows have no column {quote(name)}, which the model needs. {hint}",
                    "/new_data",
                    cause="unknown_column",
                )
        columns = {reading.name: self._column(reading) for reading in needed}
        check_answer_size(table.n_rows * BYTES_A_PREDICTION)
        missing = np.zeros(table.n_rows, bool)
        with blaming("/new_data"):
            every_row = Scope(columns, table.n_rows, frame.scope.learned)
            for _, gaps in chain.from_iterable(map(every_row.gaps, nodes)):
                missing |= gaps
        self.rows: Ints = np.flatnonzero(~missing)
        if not len(self.rows):
            message = self._earlier_values_needed() or "Every new row lacks a value that the model needs."
            raise DataError(message, "/new_data")
        self._columns = {name: column.take(self.rows) for name, column in columns.items()}
        self.scope = Scope(self._columns, len(self.rows), frame.scope.learned, table.row_name)
        with blaming("/new_data"):
            self.average = context.model.predict(self.scope, self.rows)
            """The prediction before any random effects."""
            self.forecast = within_groups(context.model, self.average, self.scope, self.rows, self.value)
        self.predicted = self.forecast.predicted
        self._load(frame.formula.response)

    @property
    def notes(self) -> list[Note]:
        """Says where earlier values came from, and which were not found."""
        notes = self._earlier.notes() if self._earlier else []
        if ROW_NUMBER.name in self._columns and not self.table.find(ROW_NUMBER.name):
            message = "For row_number(), the new rows were taken to follow the data's last row, in order."
            notes.append(Note(code="new_rows_follow", message=message))
        if needed := self._earlier_values_needed():
            notes.append(Note(code="earlier_values_needed", message=needed))
        return notes

    def _earlier_values_needed(self) -> str:
        if self._earlier is None or not self._lacking:
            return ""
        return self._earlier.needs(list(self._lacking), int(np.any(list(self._lacking.values()), axis=0).sum()))

    def _column(self, reading: Reading) -> Column:
        frame, name = self.context.frame, reading.column
        if name == ROW_NUMBER.name and name not in frame.table:
            return Numeric(self._row_numbers - reading.steps)
        declared, fitted = (frame.spec.column_types or {}).get(name), frame.scope.columns.get(name)
        if not reading.steps or self._earlier is None:
            return self._read_as(name, fitted or frame.table.column(name, declared))
        # A column inside factor() may have been read as a category without being declared one.
        is_category = isinstance(fitted, Category) and not fitted.is_boolean
        column = self._earlier.column(reading, frame.table.column(name, "category" if is_category else declared))
        if column.missing().any():
            self._lacking[reading] = column.missing()
        return column

    @cached_property
    def _row_numbers(self) -> Floats:
        """Unless they are given outright, the new rows follow the last row of their series in the data."""
        frame = self.context.frame
        if given := self.table.find(ROW_NUMBER.name):
            return numbers(self.table.column(given, "number"), ROW_NUMBER)
        history = rows_in_order(frame.table, frame.specification)
        if lacking := [name for name in history.unit if not self.table.find(name)]:
            raise DataError(
                f"To carry row_number() on, the new rows need a column {quote(lacking[0])}, or one named row_number().",
                "/new_data",
            )
        units = [self._read_as(name, frame.table.category(name)).as_category() for name in history.unit]
        return history.timeline_of(units, None, self.table.n_rows).times + 1

    def _read_as(self, name: str, fitted: Column) -> Column:
        declared, given = (self.context.frame.spec.column_types or {}).get(name), self.table.find(name) or name
        if isinstance(fitted, Category) and not fitted.is_boolean:
            return _on_fitted_levels(self.table.as_written(given), fitted)
        if isinstance(fitted, Numeric) and fitted.is_date:
            column = self.table.column(given, declared)
        else:
            column = self.table.column(given, "number" if isinstance(fitted, Numeric) else None)
        if type_of(column) != type_of(fitted) and not column.missing().all():
            raise DataError(
                f"{quote(name)} is a {type_of(fitted)} in data but a {type_of(column)} in the new rows.", "/new_data"
            )
        return column

    def _load(self, node: Node) -> None:
        """Adds to the scope whatever `new_data` can give of the columns that `node` reads."""
        for reading in readings([node]):
            is_given = reading.steps or self.table.find(reading.column) is not None
            if is_given and reading.name not in self._columns and reading.column in self.context.frame.table:
                with suppress(InputError):
                    self._columns[reading.name] = self._column(reading).take(self.rows)

    def value(self, node: Node | None) -> Value | None:
        """An expression that the model's terms may not need; None if `new_data` lacks its columns."""
        if node is None:
            return None
        self._load(node)
        if any(name in self.context.frame.table for name in node.columns - self._columns.keys()):
            return None  # Even a column called pi must not fall back on the constant.
        with suppress(InputError):
            return self.scope.evaluate(node)
        return None

    def numbers(self, node: Node | None) -> Floats | None:
        value = self.value(node)
        return None if node is None or value is None else numbers(value, node)

    def codes(self, grouping: Grouping) -> Ints | None:
        """On the grouping's fitted levels, with -1 for any other."""
        if (value := self.value(grouping.node)) is None:
            return None
        given = as_category(value, grouping.node)
        known = [find_level(level, grouping.category.levels) for level in given.levels]
        return np.array([-1 if code is None else code for code in [*known, None]])[given.codes]

    @cached_property
    def leverage(self) -> Floats:
        return (
            np.einsum("ij,ij->i", self.predicted.coordinates, self.predicted.coordinates)
            + self.predicted.further_variance
        )

    def is_extrapolated(self) -> Bools:
        outside = is_unlike_fitted_rows(self.context.model, self.average)
        for predictor in self.context.predictors:
            if (x := self.numbers(predictor.node)) is not None:
                outside |= (x < predictor.low) | (x > predictor.high)
        return outside

    def spread_out(self, values: Floats) -> Floats:
        every = np.full(self.table.n_rows, np.nan)
        every[self.rows] = values
        return every


def _on_fitted_levels(given: Category, fitted: Category) -> Category:
    """Spelt as the fitted levels are. A gap mark is missing unless it is one of them."""
    known = set(fitted.levels)
    names = as_levels(given.levels, fitted.levels)
    names = ["" if name not in known and is_gap(name) and name.lower() not in ANSWERS else name for name in names]
    return Category(given.codes, names).recoded(list(dict.fromkeys([*fitted.levels, *filter(None, names)])))
