"""A few weighted points that stand for a whole sample."""

import numpy as np
from scipy import linalg

from linecheck.arrays import Floats

# A recurrence that shrinks to this share of the SD has met every distinct value.
EXHAUSTED = 1e-7


def gauss_rule(values: Floats, shares: Floats, most: int) -> tuple[Floats, Floats]:
    """Returns k points and their shares, which have the sample's first 2k − 1 moments (Golub and Welsch 1969).

    The mean of any smooth function over the points is then nearly its mean over the sample. `shares` add up to 1.
    """
    centres, norms = list[float](), [0.0]
    previous, current = np.zeros(len(values)), np.sqrt(shares)
    while True:
        following = values * current
        centres.append(float(following @ current))
        following -= centres[-1] * current + norms[-1] * previous
        norm = float(np.linalg.norm(following))
        if len(centres) == most or norm <= EXHAUSTED * max(norms):
            break
        norms.append(norm)
        previous, current = current, following / norm
    points, vectors = linalg.eigh_tridiagonal(centres, norms[1:])
    return points, vectors[0] ** 2
