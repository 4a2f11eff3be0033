"""One coefficient fitted within each group, for many ways of dealing rows into groups at once."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats, Ints


@dataclass(frozen=True)
class GroupFits:
    """Each has shape (deals, groups), with NaN where a group cannot estimate the coefficient or its error."""

    departures: Floats
    """From the pooled estimate."""
    standard_errors: Floats
    df: Floats


def group_fits(q_and_e: Floats, contrast: Floats, deals: Ints, sizes: Ints) -> GroupFits:
    """`q_and_e` is the pooled basis with the residuals as a last column. Each deal lists the rows group by group."""
    p, starts = len(contrast), np.cumsum(sizes) - sizes
    grams = np.empty((len(deals), len(sizes), p + 1, p + 1))
    for size in np.unique(sizes):
        groups = np.flatnonzero(sizes == size)
        rows = q_and_e[deals[:, starts[groups, None] + np.arange(size)]]
        grams[:, groups] = rows.swapaxes(-1, -2) @ rows
    values, vectors = np.linalg.eigh(grams[..., :p, :p])
    is_seen = values > 1e-12 * values[..., -1:]
    inverse = is_seen / np.where(is_seen, values, 1)
    along, pulls = contrast @ vectors, np.einsum("...i,...ij->...j", grams[..., p, :p], vectors)
    df = sizes - is_seen.sum(axis=-1)
    rss = grams[..., p, p] - np.sum(pulls**2 * inverse, axis=-1)
    is_estimable = np.sum(along**2 * ~is_seen, axis=-1) < 1e-10 * (contrast @ contrast)
    known = np.where(is_estimable & (df > 0) & (rss > 1e-12 * grams[..., p, p]), 1, np.nan)
    variances = rss / np.maximum(df, 1) * np.sum(along**2 * inverse, axis=-1)
    return GroupFits(np.sum(along * pulls * inverse, axis=-1) * known, np.sqrt(variances * known), df * known)
