"""Which row is a number of steps before another, by the time column and within each unit."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Numeric
from linecheck.formula.functions.dates import weekday_codes
from linecheck.memo import cached_property

# How far from a whole step, in steps, a time may lie: months differ in length, and decimal years are rounded.
SLACK = 0.25
# The step is the shortest interval that this share of neighbours have. Longer ones are gaps, and a stray time is not.
USUAL_SHARE = 0.25
# A day of the week that is absent this many weeks running is a day off, such as a market's weekend, and not a gap.
WEEKS_TO_SEE_DAYS_OFF = 3
FEWEST_WORKING_DAYS = 5


@dataclass(frozen=True)
class Clock:
    """Turns times into steps."""

    step: float
    """In the time column's units, or in working days."""
    working_days: tuple[bool, ...] | None = None
    """From Monday to Sunday, if some days are days off."""

    @classmethod
    def of(cls, times: Numeric, intervals: Floats) -> "Clock | None":
        """Find the step from the intervals between neighbours. Return None if the times have no regular one."""
        shortest = np.quantile(intervals, USUAL_SHARE, method="lower")
        usual = intervals[np.abs(intervals / shortest - 1) <= SLACK]
        if len(usual) < USUAL_SHARE * len(intervals):
            return None
        step = float(usual.mean())
        if times.is_date and abs(step - 1) < SLACK and np.ptp(times.values) >= 7 * WEEKS_TO_SEE_DAYS_OFF:
            is_worked = np.bincount(weekday_codes(times.values).astype(np.intp), minlength=7) > 0
            if FEWEST_WORKING_DAYS <= is_worked.sum() < 7:
                return cls(1.0, tuple(is_worked.tolist()))
        return cls(step)

    def steps(self, times: Floats) -> Floats:
        if self.working_days is None:
            return times / self.step
        days = np.floor(np.nan_to_num(times)).astype(np.int64).astype("datetime64[D]")
        since = np.busday_offset(np.datetime64(0, "D"), 0, "forward", self.working_days)
        counted = np.busday_count(since, days, self.working_days)
        return np.where(np.is_busday(days, self.working_days) & ~np.isnan(times), counted, np.nan)


@dataclass(frozen=True)
class Timeline:
    """Rows, each with a unit and a time."""

    units: Ints
    times: Floats

    @cached_property
    def order(self) -> Ints:
        return np.lexsort((self.times, self.units))

    @cached_property
    def neighbours(self) -> tuple[Ints, Ints]:
        """The earlier and the later of each two rows that follow one another in a unit."""
        earlier, later = self.order[:-1], self.order[1:]
        same_unit = self.units[earlier] == self.units[later]
        return earlier[same_unit], later[same_unit]

    @cached_property
    def intervals(self) -> Floats:
        earlier, later = self.neighbours
        return self.times[later] - self.times[earlier]

    def first_repeat(self) -> int | None:
        """Return a row that has the same unit and time as another."""
        repeats = self.neighbours[1][self.intervals == 0]
        return int(repeats[0]) if len(repeats) else None

    def rows_before(self, later: "Timeline", steps: int, clock: Clock) -> Ints:
        """For each row of `later`, return the row here that is `steps` before it, or -1 if there is none."""
        # NumPy orders complex numbers by their real part first, which makes this one search by unit and then time.
        known = (self.units + 1j * clock.steps(self.times))[self.order]
        wanted = later.units + 1j * (clock.steps(later.times) - steps)
        after = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        before = (after - 1).clip(min=0)
        nearest = np.where(np.abs(known[before] - wanted) < np.abs(known[after] - wanted), before, after)
        return np.where(np.abs(known[nearest] - wanted) <= SLACK, self.order[nearest], -1)
