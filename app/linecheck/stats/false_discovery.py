"""P-values of many tests, read together."""

import numpy as np

from linecheck.arrays import Floats


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995), as R's `p.adjust` gives them."""
    descending, q = np.argsort(p_values)[::-1], np.empty(len(p_values))
    q[descending] = np.minimum.accumulate(p_values[descending] * len(q) / np.arange(len(q), 0, -1))
    return q
