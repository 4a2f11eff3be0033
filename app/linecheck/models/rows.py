"""Which rows a model uses, and in what order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from linecheck.arrays import Bools, Ints
from linecheck.data.cells import cell_text, is_plain_number, read_boolean, read_date
from linecheck.data.column import Category, Numeric
from linecheck.data.number_dates import packing_of_times
from linecheck.data.spellings import respelt
from linecheck.data.table import Table
from linecheck.errors import DataError, ModelError, pointer_to
from linecheck.prose import count, listing, quote, suggestion
from linecheck.schemas.requests import Cell, ModelSpec
from linecheck.schemas.ways_out import ROWS_IN_ORDER


@dataclass(frozen=True)
class Drop:
    reason: str
    column: str | None
    rows: Ints
    observations: int
    """How many observations the rows stand for: more than there are rows only under frequency weights."""


@dataclass
class Selection:
    """The rows still in, as positions in the data as sent, and those dropped so far."""

    rows: Ints
    dropped: list[Drop] = field(default_factory=list)
    has_repeats: bool = False
    """Whether frequency weights have put a row into `rows` more than once."""

    @property
    def distinct_rows(self) -> int:
        return int(np.count_nonzero(np.bincount(self.rows))) if self.has_repeats else len(self.rows)

    def without_repeats(self, positions: Ints) -> Ints:
        """Of these positions in `rows`, the first of each row's copies."""
        if not self.has_repeats:
            return positions
        return positions[np.sort(np.unique(self.rows[positions], return_index=True)[1])]

    def repeat(self, times: Ints) -> None:
        self.rows, self.has_repeats = np.repeat(self.rows, times), bool((times > 1).any())

    def drop(self, unwanted: Bools, reason: str, column: str | None = None) -> None:
        if unwanted.any():
            rows = self.rows[unwanted]
            self.dropped.append(Drop(reason, column, np.unique(rows) if self.has_repeats else np.sort(rows), len(rows)))
            self.rows = self.rows[~unwanted]
        if not len(self.rows):
            raise ModelError(f"No rows are left to fit: {self.losses()}.", "/model", cause="too_few_rows")

    def losses(self) -> str:
        return listing([f"{count(len(drop.rows), 'row')} {describe_drop(drop)}" for drop in self.dropped])


def describe_drop(drop: Drop) -> str:
    column = quote(drop.column)
    return {
        "where": f"not matching the filter on {column}",
        "subset": "outside the subset",
        "excluded": "excluded",
        "subtotal": "summing up other rows",
        "no_earlier_value": f"with no earlier row for {column}",
        "missing": f"missing {column}",
        "zero_weight": "with zero weight",
        "only_zeros": "in absorbed levels that hold only zeros",
        "one_per": f"repeating a {column}",
        "every_nth": "between the rows kept",
    }[drop.reason]


def rows_matching_where(table: Table, spec: ModelSpec) -> Selection:
    selection = Selection(np.arange(table.n_rows))
    for name, wanted in (spec.where or {}).items():
        selection.drop(~_matches(table, spec, name, wanted)[selection.rows], "where", name)
    return selection


def chosen_rows(table: Table, spec: ModelSpec) -> Selection:
    """The rows that `where` and `exclude_rows` leave."""
    selection = rows_matching_where(table, spec)
    if spec.exclude_rows:
        if (last := max(spec.exclude_rows)) >= table.n_rows:
            raise ModelError(
                f"exclude_rows has {last}, but rows are numbered from 0 to {table.n_rows - 1}.", "/model/exclude_rows"
            )
        selection.drop(np.isin(selection.rows, spec.exclude_rows), "excluded")
    return selection


def order_column(table: Table, spec: ModelSpec, name: str) -> Numeric:
    """Numbers such as 201912 become dates, or a new year would look like a gap."""
    column = order_as_written(table, spec, name)
    packing = None if column.is_date or name in (spec.column_types or {}) else packing_of_times(column.values)
    return Numeric(packing.days(column.values), is_date=True) if packing else column


def order_as_written(table: Table, spec: ModelSpec, name: str) -> Numeric:
    declared = (spec.column_types or {}).get(name)
    column = table.column(name, None if declared == "category" else declared)
    if isinstance(column, Category) and not column.is_boolean:
        with suppress(DataError):  # Years and waves are often stored as a category, or with value labels.
            column = table.column(name, "number")
    if not isinstance(column, Numeric):
        raise ModelError(
            f"An order needs numbers, ISO dates (2024-03-01) or periods (2024-Q1), but {quote(name)} holds text "
            f"such as {quote(column.levels[0])}. If the rows are already in order, say that instead.",
            "/model/order_by",
            [ROWS_IN_ORDER],
        )
    return column


def sort_and_thin(selection: Selection, table: Table, spec: ModelSpec) -> None:
    if spec.order_by is not None:
        times = order_column(table, spec, spec.order_by).values[selection.rows]
        selection.rows = selection.rows[np.argsort(times, kind="stable")]
    if spec.one_per is not None:
        repeats = np.ones(len(selection.rows), bool)
        repeats[np.unique(table.category(spec.one_per).codes[selection.rows], return_index=True)[1]] = False
        selection.drop(repeats, "one_per", spec.one_per)
    if spec.every_nth is not None:
        selection.drop(np.arange(len(selection.rows)) % spec.every_nth > 0, "every_nth")


def find_level(value: Cell, levels: Sequence[str]) -> int | None:
    text = cell_text(value)
    if text in levels or (text := as_levels([text], levels)[0]) in levels:
        return levels.index(text)
    return None


def as_levels(texts: Sequence[str], levels: Sequence[str]) -> list[str]:
    """Spells each text as the level that is spelt like it or, failing that, equals it as a number, date or boolean."""
    texts, known = respelt(texts, levels), set(levels)
    if known.issuperset(texts):
        return texts
    by_value = {value: level for level in reversed(levels) if (value := _value_of(level)) is not None}
    return [text if text in known else by_value.get(_value_of(text) or (), text) for text in texts]


def _value_of(text: str) -> tuple[object, ...] | None:
    if is_plain_number(text):
        return "number", Decimal(text)  # A float would take two long ids for one.
    if (days := read_date(text)) is not None:
        return "date", days
    return None if (truth := read_boolean(text)) is None else ("boolean", truth)


def _matches(table: Table, spec: ModelSpec, name: str, wanted: list[Cell]) -> Bools:
    is_date = (spec.column_types or {}).get(name) == "date"
    category = table.column(name, "date").as_category() if is_date else table.category(name)
    exact: dict[str, int | None] = {level: i for i, level in enumerate(category.levels)}
    exact[""] = -1 if category.missing().any() else None
    codes = []
    for value in wanted:
        if (code := exact[text] if (text := cell_text(value)) in exact else find_level(value, category.levels)) is None:
            raise ModelError(
                f"No row has {quote(value)} in column {quote(name)}. {suggestion(text, category.levels, 'values')}",
                pointer_to("model", "where", name),
                cause="unknown_level",
            )
        codes.append(code)
    return np.isin(category.codes, codes)
