"""Finds the rows that sum up the others: totals, means and the like."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.cells import is_gap, read_number
from linecheck.data.files import numbers
from linecheck.data.files.grid import Grid, GridColumn
from linecheck.data.files.kinds import is_word
from linecheck.memo import cached_property

# Words that name a summary and nothing else.
SUMMARY = (
    r"(?:(?:grand|overall|column|sub)[ -]?)?(?:totals?|sum|means?|averages?|avg|median|variance"
    r"|(?:std?|standard)\.? ?(?:dev(?:iation)?|err(?:or)?)"
    r"|summe|gesamt|insgesamt|mittelwert|durchschnitt|moyenne|promedio|totale|totaal|gemiddelde)[.:]?(?: \(.*\))?"
)
WHOLE_LABEL = f"^(?:{SUMMARY}|.* total)$"
SURE_LABEL = re.compile(SUMMARY, re.IGNORECASE)
# Max is also a person and SD a state, so these count only if the figures agree or a summary lies above.
LIKELY_LABEL = re.compile(
    r"(?:s\.?d|s\.?e\.?m?|std|var|cv|n|count|min(?:imum)?|max(?:imum)?|range|iqr|mode|all|overall|media|\d\d%)\b.{0,8}"
    r"|\d\d%|.*\b(?:total|mean|average)\b.*",
    re.IGNORECASE,
)
STATISTICS: list[Callable[[Floats], Any]] = [
    np.sum,
    np.mean,
    np.median,
    np.min,
    np.max,
    len,
    np.std,
    lambda values: np.std(values, ddof=1),
    lambda values: np.var(values, ddof=1),
    lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
]
MOST_SUMMARY_ROWS = 12
# Rows that look like any other are tried only at the very end, since each try reads whole columns.
PLAIN_ROWS_TRIED = 2
FEWEST_ROWS_SUMMED = 4
# How unlikely a chance agreement must be, for a row that looks like any other and for one whose label is odd.
CHANCE, CHANCE_IF_ODD = 1e-5, 0.05


class Summaries:
    def __init__(self, grid: Grid, figure_columns: list[int]) -> None:
        self.grid, self.figure_columns = grid, figure_columns
        self._values = cache(lambda j: _values(grid.columns[j]))

    def at_end(self) -> list[int]:
        """The summaries among the last rows. Each is judged against the rows above the first of them."""
        found: list[int] = []
        for row in range(max(len(self.grid) - MOST_SUMMARY_ROWS, 2), len(self.grid)):
            if self._is_summary(row, np.s_[: found[0] if found else row], follows_one=row - 1 in found):
                found.append(row)
        # A row that merely agrees with a sum or mean is data if data follows it.
        while found and len(found) < len(self.grid) - found[0] and not self._has_label(found[0], SURE_LABEL):
            del found[0]
        return found

    @cached_property
    def labelled(self) -> list[int]:
        """The rows anywhere that are called a total or a mean."""
        is_labelled = np.zeros(len(self.grid), dtype=bool)
        for j, column in enumerate(self.grid.columns[:3]):
            if j not in self.figure_columns:
                is_labelled |= column.matches(WHOLE_LABEL)
            elif j == 0:
                words = np.flatnonzero(np.isnan(self._values(j)))
                is_labelled[words] = column.take(words).matches(WHOLE_LABEL)
        return np.flatnonzero(is_labelled).tolist()

    def subtotals(self) -> list[int]:
        """The rows that recur through the table, each holding the sums or means of the rows above it, or below."""
        labelled = self.labelled
        if len(labelled) > 1 and self._summing(np.array(labelled)).mean() >= 0.5:
            return labelled  # The others sum up a single row, or other subtotals.
        for column in self.grid.columns[:3]:
            blank = np.flatnonzero(~column.filled())
            if 2 < len(blank) <= len(self.grid) / 3 and (is_sum := self._summing(blank)).mean() >= 0.75:
                return blank[is_sum].tolist()
        return []

    def _summing(self, rows: Ints) -> Bools:
        """Say which rows sum up the block that they end, or begin, in the column in which most of them do."""
        blocks = np.searchsorted(rows, np.arange(len(self.grid)))
        best = np.zeros(len(rows), bool)
        for values in map(self._values, self.figure_columns):
            own, parts = values[rows], np.nan_to_num(values)
            is_part = ~np.isnan(values)
            parts[rows], is_part[rows] = 0, False
            sums, squares, sizes = (np.bincount(blocks, v, len(rows) + 1) for v in (parts, parts**2, is_part))
            means, rounding = sums / np.maximum(sizes, 1), min(map(_rounding, own[:20]))
            # A sum of one number is that number, and a mean of nearly equal ones agrees with any of them.
            are_several = np.bincount(blocks, parts != 0, len(rows) + 1) > 1
            varies = squares - sums * means > sizes * (20 * rounding) ** 2
            # Each of the rows in a published total was rounded on its own.
            slack = np.maximum(rounding, np.minimum(rounding * np.sqrt(sizes), 1e-3 * np.abs(sums)))
            for side in (np.s_[:-1], np.s_[1:]):
                is_sum = (np.abs(own - sums[side]) <= slack[side]) & are_several[side]
                is_mean = (np.abs(own - means[side]) <= rounding) & varies[side]
                best = max(best, is_sum, is_mean, key=np.count_nonzero)
        return best

    def look_like_data(self, rows: list[int]) -> bool:
        """Whether the rows are filled in as the others are, so that their label may be a level like any other."""
        for j, column in enumerate(self.grid.columns):
            is_filled = ~np.isnan(self._values(j)) if j in self.figure_columns else column.filled()
            if (is_filled[rows].mean() > 0.5) != (np.delete(is_filled, rows).mean() > 0.5):
                return False
        return True

    def sums_up(self, row: int, others: slice | Ints) -> bool:
        """Whether the row holds the sums or means of those rows."""
        return self._chance(row, others) < CHANCE_IF_ODD

    def _is_summary(self, row: int, above: slice, follows_one: bool) -> bool:
        if self._has_label(row, SURE_LABEL):
            return True
        if self._has_label(row, LIKELY_LABEL) and (follows_one or self._is_any_statistic(row, above)):
            return True
        # A row is odd if an empty row sets it off, or if its first cell breaks the pattern of those above.
        kinds = [(is_gap(cell), is_word(cell)) for cell in self.grid.columns[0].texts[above][-10:].to_pylist()]
        first = self.grid.columns[0].texts[row].as_py()
        is_odd = (is_gap(first), is_word(first)) not in kinds or self.grid.is_set_off(row)
        if is_odd:
            return follows_one or self.sums_up(row, above)
        return row >= len(self.grid) - PLAIN_ROWS_TRIED and self._chance(row, above) < CHANCE

    def _has_label(self, row: int, pattern: re.Pattern[str]) -> bool:
        """Whether the row's first word fits the pattern, and is no level that other rows have too."""
        j, label = next(((j, cell) for j, cell in enumerate(self.grid.row(row)) if is_word(cell)), (0, ""))
        return bool(pattern.fullmatch(label[:80])) and self.grid.columns[j].equals(label).sum() == 1

    def _number_columns(self, row: int) -> list[int]:
        cells = self.grid.row(row)
        return [j for j in self.figure_columns if numbers.is_number(cells[j])]

    def _compare(self, j: int, row: int, others: slice | Ints) -> tuple[float, float, Floats]:
        """The row's value, half a unit of its last digit, and the other rows' values."""
        values = self._values(j)
        return values[row], _rounding(values[row]), values[others][~np.isnan(values[others])]

    def _is_any_statistic(self, row: int, above: slice) -> bool:
        compared = [self._compare(j, row, above) for j in self._number_columns(row)]
        return bool(compared) and any(
            all(len(rest) > 2 and abs(statistic(rest) - value) <= rounding for value, rounding, rest in compared)
            for statistic in STATISTICS
        )

    def _chance(self, row: int, others: slice | Ints) -> float:
        """Roughly how likely a row of data is to come so near the sums or means of the others."""
        columns, chance, misses, has_sum = self._number_columns(row), 1.0, 0, False
        for j in columns:
            value, rounding, rest = self._compare(j, row, others)
            if len(rest) < FEWEST_ROWS_SUMMED or not (spread := float(np.std(rest))):
                continue
            # Each of the rows in a published total was rounded on its own.
            slack = max(rounding, min(rounding * math.sqrt(len(rest)), 1e-3 * abs(value)))
            distance = abs(value - rest.mean()) / spread
            if abs(value - rest.sum()) <= slack and not rest.min() <= value <= rest.max():
                chance *= min(2 * slack / spread, 1) / max(distance, 1) ** 4
                has_sum = True
            elif abs(value - rest.mean()) <= rounding:
                # The centre of a designed experiment is at the mean too, but is a round number.
                chance *= min(2 * rounding / spread, 1)
            else:
                misses += 1
                if 2 * misses > len(columns):
                    return 1.0
        # Rates and ranks in a row of totals are neither sums nor means, but a row of means has no such excuse.
        return chance if has_sum or not misses else 1.0


def _rounding(value: float) -> float:
    """Half a unit of its last digit."""
    return 0.5000001 * 10.0 ** -len(np.format_float_positional(value, precision=9, trim="-").partition(".")[2])


def _values(column: GridColumn) -> Floats:
    """The column's numbers, and NaN for the rest. A mark that could be either is read as separating thousands."""
    sample = column.sample
    marks = numbers.decimal_marks(sample)
    mark = marks[0] if len(marks) == 1 else "," if any("." in text for text in sample) else "."
    values = numbers.bare_numbers(column, mark)
    if values is None:
        respelt, _ = numbers.respell_numbers(column.written(), mark)
        by_text = {text: read_number(plain) for text, plain in respelt.items()}
        values = np.array([by_text.get(cell) if isinstance(cell, str) else cell for cell in column.cells()], float)
    return np.where(np.abs(values) < 1e100, values, math.nan)
