"""A large group of rows that hide each other, such as those recorded in another unit."""

import numpy as np

from linecheck.arrays import Ints
from linecheck.models.working import WorkingModel
from linecheck.stats.trimmed import trimmed_residuals

KEPT_SHARE = 0.6
# The group starts this many of the other rows' SDs out, and this many times as far out as the next row.
FAR_OUT, SEPARATION = 8.0, 2.5
# With fewer rows for each coefficient, some part of the data always fits well.
ROWS_A_COEFFICIENT, FEWEST_ROWS = 5, 15
MOST_COEFFICIENTS = 20


def masked_rows(working: WorkingModel) -> Ints:
    """Returns the rows that lie beyond a wide gap from the fit of the majority. Usually none."""
    width, none = working.rank, np.zeros(0, np.intp)
    if working.n < max(ROWS_A_COEFFICIENT * width, FEWEST_ROWS) or width > MOST_COEFFICIENTS:
        return none
    misses = np.abs(trimmed_residuals(working.basis, working.residuals, KEPT_SHARE))
    sizes = np.sort(misses)
    within = np.arange(1, working.n)
    sds = np.sqrt(np.cumsum(sizes[:-1] ** 2) / np.maximum(within - width, 1))
    # On a coarse scale the majority can lie exactly on a line, which sets nothing apart.
    has_spread = sds > 1e-6
    is_gap = (sizes[1:] > SEPARATION * sizes[:-1]) & (sizes[1:] > FAR_OUT * sds) & (within >= KEPT_SHARE * working.n)
    gaps = np.flatnonzero(is_gap & has_spread)
    return np.argsort(misses)[gaps[0] + 1 :] if len(gaps) else none
