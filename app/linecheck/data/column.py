"""A typed column."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.repeats import places_among
from linecheck.memo import cached_property

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECONDS_A_DAY, MINUTES_A_DAY = 86_400_000, 1440
# The years 1 to 9999, which is all that a date can be printed in.
FIRST_DAY, LAST_DAY = -719_162, 2_932_897
BOOLEAN_LEVELS = ("FALSE", "TRUE")


@dataclass(frozen=True)
class Numeric:
    """Numbers, or dates as days since 1970. NaN is missing."""

    values: Floats
    is_date: bool = False
    zones: Floats | None = None
    """For times that came with a zone: how many days each one's clock is ahead of UTC, which `values` are in."""

    @classmethod
    def of_times(cls, universal: Floats, local: Floats) -> "Numeric":
        """Local midnights are plain dates, and so are a whole day apart even when the clocks change."""
        local = np.round(local * MILLISECONDS_A_DAY) / MILLISECONDS_A_DAY
        if not (local % 1 > 0).any():
            return cls(local, is_date=True)
        zones = np.round((local - universal) * MINUTES_A_DAY) / MINUTES_A_DAY
        return cls(universal, True, zones if (np.abs(zones) > 0).any() else None)

    @property
    def local(self) -> Floats:
        """The times that the calendar and the clock on the wall showed."""
        if self.zones is None:
            return self.values
        return np.round((self.values + self.zones) * MILLISECONDS_A_DAY) / MILLISECONDS_A_DAY

    @property
    def size(self) -> int:
        return len(self.values)

    def missing(self) -> Bools:
        return np.isnan(self.values)

    def take(self, rows: Ints) -> "Numeric":
        return Numeric(self.values[rows], self.is_date, None if self.zones is None else self.zones[rows])

    def text(self, value: float) -> str:
        return date_text(value) if self.is_date else number_text(value)

    def as_category(self) -> "Category":
        present, values = ~self.missing(), self.local
        distinct, codes = np.unique(values[present]), np.full(len(values), -1)
        codes[present] = places_among(distinct, values[present])
        if not self.is_date and (digits := as_digits(distinct)) is not None:
            for i in np.flatnonzero(distinct % 1e5 == 0).tolist():
                digits[i] = number_text(distinct.item(i))  # R writes 100000 as 1e+05.
            return Category(codes, tuple(digits))
        # As in R, numbers that print alike (0.3 and 0.1 + 0.2) are one level.
        levels: dict[str, int] = {}
        merged = [levels.setdefault(self.text(value), len(levels)) for value in distinct.tolist()]
        return Category(np.array([*merged, -1])[codes], tuple(levels))


@dataclass(frozen=True)
class Category:
    """Indices into `levels`. -1 is missing."""

    codes: Ints
    levels: Sequence[str]
    is_boolean: bool = False

    @property
    def size(self) -> int:
        return len(self.codes)

    def missing(self) -> Bools:
        return self.codes < 0

    def take(self, rows: Ints) -> "Category":
        return Category(self.codes[rows], self.levels, self.is_boolean)

    def as_category(self) -> "Category":
        return self

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def compact(self) -> "Category":
        """Without the levels that no row has."""
        used = self.sizes > 0
        if used.all():
            return self
        renumbered = np.append(np.cumsum(used) - 1, -1)
        return Category(renumbered[self.codes], tuple(self.levels[i] for i in np.flatnonzero(used).tolist()))

    def with_missing_level(self) -> "Category":
        if not self.missing().any():
            return self
        return Category(np.where(self.missing(), len(self.levels), self.codes), (*self.levels, "(missing)"))

    def recoded(self, levels: Sequence[str]) -> "Category":
        """On other levels. A row whose level is not among them becomes missing."""
        position = {level: i for i, level in enumerate(levels)}
        return Category(np.array([*(position.get(level, -1) for level in self.levels), -1])[self.codes], tuple(levels))

    def renamed(self, names: Sequence[str]) -> "Category":
        """With a new name for each level. Levels that get one name become one, and those that get none are missing."""
        return Category(self.codes, names).recoded(list(dict.fromkeys(filter(None, names))))

    def indicators(self, first_level: int = 0) -> Bools:
        """Shape (levels − first_level, n)."""
        return self.codes == np.arange(first_level, len(self.levels))[:, None]

    def texts(self) -> list[str]:
        if len(self.levels) > len(self.codes):
            return [self.levels[code] if code >= 0 else "" for code in self.codes.tolist()]
        texts: list[str] = np.array([*self.levels, ""], dtype=object)[self.codes].tolist()
        return texts


Column = Numeric | Category


def as_digits(values: Floats) -> list[str] | None:
    """Spells whole numbers, such as thousands of identifiers, all at once. None unless they are all whole."""
    if not ((values == values.round()) & (np.abs(values) < 1e15)).all():
        return None
    return list(map(str, values.astype(np.int64).tolist()))


def whole_numbers_as_names(values: Floats) -> Category | None:
    """Return a level for each, spelt in full. None unless a float holds every one exactly."""
    is_present = ~np.isnan(values)
    distinct, codes = np.unique(values, return_inverse=True)
    if not is_present.any() or (digits := as_digits(distinct[~np.isnan(distinct)])) is None:
        return None
    return Category(np.where(is_present, codes, -1), tuple(digits))


def number_text(value: float) -> str:
    """R's spelling: 15 significant digits, in fixed notation unless scientific is shorter."""
    if value == int(value) and abs(value) < 1e5:
        return str(int(value))
    rounded = float(f"{value:.15g}")
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return fixed if len(fixed) <= len(scientific) else scientific


def date_text(days: float, zone: float | None = None) -> str:
    moment = EPOCH + timedelta(milliseconds=round(days * MILLISECONDS_A_DAY))
    if zone is not None:
        return moment.astimezone(timezone(timedelta(minutes=round(zone * MINUTES_A_DAY)))).isoformat()
    return moment.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")
