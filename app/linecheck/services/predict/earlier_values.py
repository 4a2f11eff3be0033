"""The earlier values that new rows need, looked up among the new rows themselves and in the data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linecheck.data.column import Category, Column, Numeric
from linecheck.data.table import Table
from linecheck.formula.lags import Reading
from linecheck.formula.timeline import Timeline
from linecheck.memo import cached_property
from linecheck.models.history import History, values_at
from linecheck.prose import count, listing, quote
from linecheck.schemas.base import Note

MOST_NAMED = 8


@dataclass(frozen=True)
class EarlierValues:
    history: History
    new_table: Table
    read_as: Callable[[str, Column], Column]
    """Reads a column of the new rows as the same kind of thing as a column of the data."""

    @property
    def keys(self) -> list[str]:
        """The columns that place a new row in time."""
        return [*self.history.unit, *filter(None, [self.history.time])]

    def column(self, reading: Reading, in_data: Column) -> Column:
        """A value given outright comes first, then that of an earlier new row, and last the data's."""
        found = [self.read_as(reading.name, in_data)] if self.new_table.find(reading.name) else []
        if (timeline := self._timeline) is not None:
            # Where new rows repeat a time they are alternatives, and none of them is the past of another.
            if self.new_table.find(reading.column) and timeline.first_repeat() is None:
                sources = timeline.rows_before(timeline, reading.steps, self.history.clock)
                found.append(values_at(self.read_as(reading.column, in_data), sources))
            found.append(values_at(in_data, self.history.rows_before(timeline, reading.steps)))
        column = values_at(in_data, np.full(self.new_table.n_rows, -1))
        for source in found:
            column = _filled(column, source)
        return column

    def needs(self, unknown: list[Reading], rows: int) -> str:
        """Say which earlier values are lacking in so many rows, and how to give them."""
        names = listing([reading.node.short for reading in unknown], MOST_NAMED)
        outright = "a column of that name" if len(unknown) == 1 else "columns of those names"
        if keys := [quote(name) for name in self.keys if not self.new_table.find(name)]:
            other_way = f"{listing(keys)}, so that earlier rows can be looked up"
        else:
            sources = dict.fromkeys(quote(reading.column) for reading in unknown)
            other_way = f"the earlier rows, with their values of {listing(list(sources), MOST_NAMED)}"
        return f"The model needs {names}, unknown for {count(rows, 'new row')}. Give {outright}, or give {other_way}."

    def notes(self) -> list[Note]:
        notes = [self.history.note()]
        if self.history.time is None and self._timeline is not None:
            message = "To look up earlier values, the new rows were taken to follow the data's last row, in order."
            notes.append(Note(code="new_rows_follow", message=message))
        return notes

    @cached_property
    def _timeline(self) -> Timeline | None:
        history = self.history
        if not all(map(self.new_table.find, self.keys)):
            return None
        units = [self.read_as(name, history.table.category(name)).as_category() for name in history.unit]
        times = None
        if history.time is not None:
            column = self.read_as(history.time, Numeric(np.zeros(0), history.is_date and not history.packing))
            times = column.values if isinstance(column, Numeric) else np.full(column.size, np.nan)
            times = history.packing.days(times) if history.packing else times
        return history.timeline_of(units, times, self.new_table.n_rows)


def _filled(column: Column, source: Column) -> Column:
    """Fill the gaps of `column` from `source`."""
    if source.missing().all():
        return column
    if isinstance(column, Numeric) and isinstance(source, Numeric):
        return Numeric(np.where(column.missing(), source.values, column.values), column.is_date)
    first, second = column.as_category(), source.as_category()
    levels = list(dict.fromkeys([*first.levels, *second.levels]))
    codes = np.where(first.missing(), second.recoded(levels).codes, first.codes)
    return Category(codes, levels, first.is_boolean)
