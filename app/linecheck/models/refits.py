"""A finding is refitted to confirm it, and wanted again to repair it or to size it. So a model keeps a few refits."""

from collections.abc import Callable
from typing import Generic, TypeVar

from linecheck.arrays import Floats

# They are kept until they have this many rows in all.
KEPT_ROWS = 150_000

Fit = TypeVar("Fit")


class Refits(Generic[Fit]):
    """The first few and the last, by the columns that they add."""

    def __init__(self) -> None:
        self._kept: dict[int, Fit] = {}

    def adding(self, columns: Floats, refit: Callable[[Floats], Fit]) -> Fit:
        if (key := hash(columns.tobytes())) not in self._kept:
            fit = refit(columns)
            if len(self._kept) >= max(KEPT_ROWS // columns.shape[-1], 2):
                self._kept.popitem()
            self._kept[key] = fit
        return self._kept[key]
