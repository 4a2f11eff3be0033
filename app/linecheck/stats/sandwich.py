"""Covariances for independent rows of unequal variance."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.stats.chunks import Sums, row_chunks, summed_over
from linecheck.stats.gram import weighted_gram
from linecheck.stats.groups import group_sums

# A row this close to leverage 1 has a residual of zero whatever its error was.
FULL_LEVERAGE = 1 - 1e-10
# A contrast with less than this share of its square in an unbounded direction owes it to rounding.
UNBOUNDED_SHARE = 1e-3
EXACT_BELOW_DF, EXACT_OPERATIONS = 30, 5e8


@dataclass(frozen=True)
class Covariance:
    meat: Floats
    """Shape (p, p): the covariance of q'y."""
    df: Callable[[Floats], Floats]
    """Degrees of freedom for each of some contrasts, shape (k, p)."""
    has_estimated_df: bool = True
    """Whether the df say how noisy `meat` is, and are not just a convention."""
    unbounded: Floats | None = None
    """Orthonormal rows: the directions in which nothing bounds the estimates, as under separation."""

    @classmethod
    def with_df(cls, meat: Floats, df: float) -> "Covariance":
        return cls(meat, lambda contrasts: np.full(len(contrasts), float(df)), has_estimated_df=False)

    def plus(self, meat: Floats) -> "Covariance":
        return replace(self, meat=self.meat + meat)

    def at_least(self, variance: float) -> "Covariance":
        """Raises the variance in every direction where it is below this."""
        variances, axes = np.linalg.eigh(self.meat)
        return replace(self, meat=axes * np.maximum(variances, variance) @ axes.T)

    def standard_errors(self, contrasts: Floats) -> Floats:
        """NaN for a contrast that has a part in an unbounded direction."""
        errors = np.sqrt(np.maximum(np.vecdot(contrasts @ self.meat, contrasts), 0))
        if self.unbounded is None:
            return errors
        part = contrasts @ self.unbounded.T
        return np.where(np.vecdot(part, part) > UNBOUNDED_SHARE * np.vecdot(contrasts, contrasts), np.nan, errors)


def row_variances(e: Floats, leverage: Floats, power: int, df: int) -> Floats:
    """e² / (1 − h)^power (MacKinnon and White 1985). A row of leverage 1 is given the pooled variance."""
    if power == 0:
        return e * e
    free = leverage < FULL_LEVERAGE
    return np.where(free, e * e / np.where(free, 1 - leverage, 1) ** power, e @ e / df)


def heteroskedastic(q: Floats, e: Floats, leverage: Floats, df: int, variant: int) -> Covariance:
    """HC0 to HC3."""
    meat = weighted_gram(q, row_variances(e, leverage, max(variant - 1, 0), df))
    return Covariance.with_df(meat * (len(e) / df if variant == 1 else 1), df)


def linearised(q: Floats, e: Floats, clusters: Ints | None, drawn: int) -> Covariance:
    """A survey's, for units drawn with replacement: rows, or clusters of them. Some of those `drawn` may be unused."""
    totals = q * e[:, None] if clusters is None else group_sums(q, clusters, e)
    units, p = totals.shape
    return Covariance.with_df(totals.T @ totals * drawn / (drawn - 1), max(units - p, 1))


def hc2_bell_mccaffrey(q: Floats, e: Floats, leverage: Floats, df: int) -> Covariance:
    return Covariance(heteroskedastic(q, e, leverage, df, 2).meat, lambda c: bell_mccaffrey_df(q, leverage, c))


def bell_mccaffrey_df(q: Floats, leverage: Floats, contrasts: Floats) -> Floats:
    """Bell and McCaffrey's (2002) df. Exact where few; otherwise a cheap lower bound, itself exact for a group mean."""
    n, p = q.shape
    unit = contrasts / np.sqrt(np.vecdot(contrasts, contrasts))[:, None]
    is_free = leverage < FULL_LEVERAGE
    noise = 1 / np.where(is_free, 1 - leverage, n - p)

    def fourth_powers_on(rows: slice) -> Sums:
        influence = unit @ q[rows].T
        influence *= influence
        influence *= influence
        return [influence @ noise[rows]]

    [total] = summed_over(row_chunks(n, len(unit)), fourth_powers_on)
    few = np.flatnonzero(total > 1 / EXACT_BELOW_DF)
    # Absorbed levels add leverage that `q` does not hold, and the exact sum would miss them.
    can_be_exact = len(few) * n * p * p < EXACT_OPERATIONS and leverage.sum() < p + 0.5
    for j in few.tolist() if can_be_exact else ():
        shares = (q @ unit[j]) ** 2
        weights = shares * noise * is_free
        pooled = shares[~is_free].sum() ** 2 / (n - p)
        total[j] = weights**2 @ (1 - 2 * leverage) + np.sum(weighted_gram(q, weights) ** 2) + pooled
    return np.clip(1 / np.maximum(total, 1e-300), 1, n - p)
