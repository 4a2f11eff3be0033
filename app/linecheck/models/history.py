"""The past that `lag` and `diff` look into: each row's unit and time, and the step between times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category, Column, Numeric
from linecheck.data.number_dates import Packing, packing_of_times
from linecheck.data.table import Table
from linecheck.errors import ModelError
from linecheck.formula.design import check_cells
from linecheck.formula.evaluate import Scope
from linecheck.formula.functions import learning_calls
from linecheck.formula.lags import earlier_readings
from linecheck.formula.syntax import ROW_NUMBER, Name, Node
from linecheck.formula.timeline import Clock, Timeline
from linecheck.models.rows import Selection, order_as_written, order_column, rows_matching_where
from linecheck.models.specification import Specification
from linecheck.models.variables import check_magnitudes
from linecheck.prose import count, listing, number, quote
from linecheck.schemas.base import Note
from linecheck.schemas.ways_out import NAME_CLUSTER, NAME_TIME, ROWS_IN_ORDER
from linecheck.stats.groups import places_in_groups
from linecheck.stats.multiway import is_nested

Unit = tuple[str, ...]
"""The columns that together tell one series from another. With none, the rows are one series."""

SECONDS_IN = {"year": 31_557_600, "month": 2_629_800, "week": 604_800, "day": 86_400, "hour": 3600, "minute": 60}
# Months, quarters and years are this near to their average length.
NEAR_ENOUGH = 0.04


@dataclass(frozen=True)
class History:
    table: Table
    rows: Ints
    """The rows on the timeline, by their indices in the table."""
    unit: Unit
    timeline: Timeline
    clock: Clock
    time: str | None = None
    """The name of the time column, or None if the rows were sent in order."""
    is_date: bool = False
    excluded: Sequence[int] = ()
    """Rows that were left out by name, and so are not to be believed as the past either."""
    packing: Packing | None = None
    """How the time column writes its dates, if as numbers."""

    def rows_before(self, later: Timeline, steps: int) -> Ints:
        """For each row of `later`, return the index in the table of the row `steps` before it, or -1."""
        believed = np.where(np.isin(self.rows, self.excluded), -1, self.rows)
        return np.append(believed, -1)[self.timeline.rows_before(later, steps, self.clock)]

    def sources(self, steps: int) -> Ints:
        """Return `rows_before` for every row of the table."""
        sources = np.full(self.table.n_rows, -1)
        sources[self.rows] = self.rows_before(self.timeline, steps)
        return sources

    def earlier_columns(self, nodes: list[Node], columns: Mapping[str, Column]) -> dict[str, Column]:
        """Return the earlier values of `columns` that these expressions read, for every row of the table."""
        calls = [call for node in nodes for call in learning_calls(node)]
        wanted = [reading for reading in earlier_readings([*nodes, *calls]) if reading.column in columns]
        if twice := next((reading for reading in wanted if reading.name in columns), None):
            raise ModelError(f"The model uses both {twice.node.short} and a column of that name. Rename the column.")
        check_cells(self.table.n_rows, len(wanted))
        sources = {steps: self.sources(steps) for steps in {reading.steps for reading in wanted}}
        return {reading.name: values_at(columns[reading.column], sources[reading.steps]) for reading in wanted}

    def drop_first_rows(self, selection: Selection, scope: Scope, nodes: list[Node]) -> None:
        """Drop the rows that lack a value because the series had not begun, or skips a time. `scope` holds them all."""
        rows, steps = selection.rows, {reading.name: reading.steps for reading in earlier_readings(nodes)}
        gaps = [(name, missing) for node in nodes for name, missing in scope.gaps(node) if name in steps]
        is_placed = np.isin(rows, self.rows)  # The others lack their own time or unit, which is the reason to give.
        is_absent = {back: (self.sources(back) < 0)[rows] & is_placed for back in set(steps.values())}
        kept = np.ones(len(rows), bool)
        for name, missing in gaps:
            unwanted = missing & is_absent[steps[name]]
            selection.drop(unwanted[kept], "no_earlier_value", name)
            kept &= ~unwanted

    def timeline_of(self, units: Sequence[Category], times: Floats | None, n: int) -> Timeline:
        """Place n new rows, whose `units` are on the table's levels. Without times, they follow the table's rows."""
        known = [self.table.category(name).codes[self.rows] for name in self.unit]
        joint = _unit_codes(
            [np.append(old, new.codes) for old, new in zip(known, units, strict=True)], len(self.rows) + n
        )
        # A unit that the table lacks gets a code of its own.
        codes = np.arange(joint.max() + 1) + self.timeline.units.max() + 1
        codes[joint[:-n]] = self.timeline.units
        return Timeline(codes[joint[-n:]], places_in_groups(joint)[-n:] if times is None else times)

    def note(self) -> Note:
        step = "one row" if self.time is None else step_in_words(self.clock, self.time, self.is_date)
        within = f", within each {listing([quote(name) for name in self.unit])}" if self.unit else ""
        return Note(code="lag_step", message=f"One step of lag() and diff() is {step}{within}.")


def values_at(column: Column, sources: Ints) -> Column:
    """Take these rows of a column, with a missing value for -1."""
    taken = column.take(sources)
    if isinstance(taken, Numeric):
        return replace(taken, values=np.where(sources < 0, np.nan, taken.values))
    return replace(taken, codes=np.where(sources < 0, -1, taken.codes))


def find_history(table: Table, specification: Specification, chosen: Ints) -> History:
    """As in plm, rows that the model leaves out are still the past, unless only the `chosen` ones make a series."""
    spec = specification.spec
    if spec.order_by is None:
        if not spec.rows_in_time_order:
            raise ModelError(
                "lag() and diff() need to know the order of the rows. Name the time column, or say that the rows are "
                "in time order.",
                actions=[NAME_TIME, ROWS_IN_ORDER],
                cause="missing_setting",
            )
        return _in_row_order(table, specification)
    times = order_column(table, spec, spec.order_by)
    check_magnitudes(np.nan_to_num(times.values)[:, None], [spec.order_by])
    for rows in (np.arange(table.n_rows), chosen):
        for unit in _possible_units(table, specification):
            present, codes = _rows_with_unit(table, unit, rows[~times.missing()[rows]])
            timeline = Timeline(codes, times.values[present])
            if len(timeline.intervals) and timeline.first_repeat() is None:
                clock = _clock(timeline, times, spec.order_by)
                written = order_as_written(table, spec, spec.order_by)
                packing = packing_of_times(written.values) if times.is_date and not written.is_date else None
                excluded = spec.exclude_rows or ()
                return History(table, present, unit, timeline, clock, spec.order_by, times.is_date, excluded, packing)
    raise _no_series(table, specification, times, chosen)


def _possible_units(table: Table, specification: Specification) -> Iterator[Unit]:
    """Yield the formula's groupings that lie within the declared cluster, that cluster or no unit, then the rest."""
    formula, clusters = specification.formula, specification.spec.cluster_columns
    groupings = [
        tuple(node.title for node in grouping.nodes)
        for grouping in (*formula.absorbed, *(term.grouping for term in formula.random))
        if ROW_NUMBER not in grouping.nodes
        if all(isinstance(node, Name) for node in grouping.nodes)
    ]
    for unit in (unit for unit in groupings if len(unit) == 1 and clusters and unit[0] != clusters[0]):
        rows = _rows_with_unit(table, (*unit, clusters[0]), np.arange(table.n_rows))[0]
        if len(rows) and is_nested(table.category(unit[0]).codes[rows], table.category(clusters[0]).codes[rows]):
            yield unit
    yield tuple(clusters[:1])
    yield from ((name,) for name in clusters[1:])
    yield from groupings


def _in_row_order(table: Table, specification: Specification) -> History:
    unit, *groupings = dict.fromkeys(_possible_units(table, specification))
    if not unit and len(groupings) > 1:
        raise ModelError(
            "lag() and diff() need to know which grouping has a series in each group. Name it as the cluster.",
            actions=[NAME_CLUSTER],
            cause="missing_setting",
        )
    unit = unit or next(iter(groupings), ())
    rows, codes = _rows_with_unit(table, unit, rows_matching_where(table, specification.spec).rows)
    if not len(rows):
        raise ModelError(f"No row has a value of {listing([quote(name) for name in unit])}.", cause="too_few_rows")
    return History(
        table,
        rows,
        unit,
        Timeline(codes, places_in_groups(codes)),
        Clock(1.0),
        excluded=specification.spec.exclude_rows or (),
    )


def _rows_with_unit(table: Table, unit: Unit, rows: Ints) -> tuple[Ints, Ints]:
    """Return those of `rows` whose unit is known, and a code for each one's unit."""
    categories = [table.category(name) for name in unit]
    for category in categories:
        rows = rows[category.codes[rows] >= 0]
    return rows, _unit_codes([category.codes[rows] for category in categories], len(rows))


def _unit_codes(parts: list[Ints], n: int) -> Ints:
    codes = np.zeros(n, np.intp)
    for part in parts:
        codes = np.unique(codes * (part.max(initial=0) + 2) + part, return_inverse=True)[1]
    return codes


def _clock(timeline: Timeline, times: Numeric, name: str) -> Clock:
    if (clock := Clock.of(Numeric(timeline.times, times.is_date), timeline.intervals)) is None:
        raise ModelError(
            f"lag() and diff() need evenly spaced times, but {quote(name)} has no usual step. For the row before, "
            "whenever it was, sort the rows and say that they are in time order, in place of naming the time.",
            "/model/order_by",
            [ROWS_IN_ORDER],
            cause="irregular_times",
        )
    return clock


def _no_series(table: Table, specification: Specification, times: Numeric, chosen: Ints) -> ModelError:
    name, unit = quote(specification.spec.order_by), next(_possible_units(table, specification))
    rows, codes = _rows_with_unit(table, unit, chosen[~times.missing()[chosen]])
    within = f" for one {quote(unit[0])}" if unit else ""
    if (repeat := Timeline(codes, times.values[rows]).first_repeat()) is None:
        return ModelError(
            f"lag() and diff() need at least two values of {name}{within}.", "/model/order_by", cause="too_few_rows"
        )
    return ModelError(
        f"{name} is {times.text(times.values[rows[repeat]])} more than once{within}, as at "
        f"{table.row_name(int(rows[repeat]))}, so lag() and diff() cannot tell which row came before. If the rows are "
        "several series, name the column that tells them apart as the cluster.",
        "/model/order_by",
        [NAME_CLUSTER],
        cause="irregular_times",
    )


def step_in_words(clock: Clock, time: str, is_date: bool) -> str:
    if not is_date:
        return f"{number(clock.step)} in {quote(time)}"
    if clock.working_days:
        return "1 working day"
    seconds = clock.step * SECONDS_IN["day"]
    for noun, length in SECONDS_IN.items():
        if (whole := round(seconds / length)) and abs(seconds / length - whole) < NEAR_ENOUGH:
            return count(whole, noun)
    return f"{number(seconds)} seconds"
