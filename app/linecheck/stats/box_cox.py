"""Which power of a positive response suits a linear model best (Box and Cox 1964)."""

from collections.abc import Callable

import numpy as np

from linecheck.arrays import Floats


def profile(residuals_of: Callable[[Floats], Floats], y: Floats, root_weights: Floats | None, powers: Floats) -> Floats:
    """The log-likelihood at each power, up to a constant."""
    logs = np.log(y)
    logs -= logs.mean()
    sums = []
    for power in powers:
        z = np.expm1(np.minimum(power * logs, 300)) / power if abs(power) > 1e-9 else logs
        z = z if root_weights is None else z * root_weights
        left = residuals_of(z)
        sums.append(left @ left + 1e-300)
    return -len(y) / 2 * np.log(sums)
