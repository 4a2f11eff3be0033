"""Work on long arrays a run of rows at a time, so that temporaries stay in the cache."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add

from linecheck.arrays import Floats
from linecheck.cores import in_parallel

CHUNK_CELLS = 250_000
# The same for any number of cores, so that sums are added in one order and an answer never depends on the load.
STRIPS = 12

Sums = Sequence[Floats]


def row_chunks(n: int, width: int, fewest: int = 512) -> list[slice]:
    """Returns runs of rows that suit a temporary of this width."""
    step = max(CHUNK_CELLS // max(width, 1), fewest)
    return [slice(start, start + step) for start in range(0, n, step)]


def summed_over(chunks: list[slice], sums_on: Callable[[slice], Sums]) -> Sums:
    """Adds up the arrays that `sums_on` gives for each run of rows. It may be called from several threads at once."""
    if len(chunks) == 1:
        return sums_on(chunks[0])
    strips = [chunks[first::STRIPS] for first in range(min(STRIPS, len(chunks)))]
    return _total(in_parallel(lambda strip: _total(map(sums_on, strip)), strips, len(chunks) * CHUNK_CELLS))


def _total(parts: Iterable[Sums]) -> Sums:
    return reduce(lambda total, part: list(map(add, total, part)), parts)
