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
    starts, fits = np.cumsum(sizes) - sizes, np.empty((3, len(deals), len(sizes)))
    grams, tall = [], []
    for size in np.unique(sizes):
        groups = np.flatnonzero(sizes == size)
        rows = q_and_e.take(deals.take(starts[groups, None] + np.arange(size), axis=1), axis=0)
        if size < len(contrast):
            fits[:, :, groups] = _fits(_from_rows(rows, contrast), sizes[groups], contrast)
        else:
            grams.append(rows.mT @ rows)
            tall += groups.tolist()
    # Whatever their sizes, these groups now have sums of one shape, and are solved together.
    if tall:
        fits[:, :, tall] = _fits(_from_sums(np.concatenate(grams, axis=1), contrast), sizes[tall], contrast)
    return GroupFits(*fits)


def tallied_fits(q_and_e: Floats, contrast: Floats, tallies: Ints) -> GroupFits:
    """`tallies`, shape (deals, groups, rows), says how many copies of each row each group holds."""
    products = q_and_e[:, :, None] * q_and_e[:, None]
    return GroupFits(*_fits(_from_sums(np.tensordot(tallies, products, 1), contrast), tallies[0].sum(axis=1), contrast))


def random_tallies(copies: Ints, sizes: Ints, rng: np.random.Generator) -> Ints:
    """Deals the copies of each row into groups of these sizes, without listing them."""
    tallies, left = np.empty((len(sizes), len(copies)), np.int64), copies.copy()
    for tally, size in zip(tallies, sizes.tolist(), strict=True):
        tally[:] = rng.multivariate_hypergeometric(left, size)
        left -= tally
    return tallies


@dataclass(frozen=True)
class _Spectrum:
    """Each group's least-squares problem along the eigenvectors of its q'q."""

    inverse: Floats
    """One over each eigenvalue, or zero for a direction that the group's rows do not reach."""
    contrast: Floats
    pulls: Floats
    """q'e."""
    unreached: Floats
    """The squared length of the part of the contrast that the group's rows do not reach."""
    sum_of_squares: Floats


def _from_sums(grams: Floats, contrast: Floats) -> _Spectrum:
    values, vectors = np.linalg.eigh(grams[..., :-1, :-1])
    inverse, along = _inverse(values), contrast @ vectors
    pulls = _along(grams[..., -1, :-1], vectors)
    return _Spectrum(inverse, along, pulls, np.sum(along**2 * (inverse == 0), axis=-1), grams[..., -1, -1])


def _from_rows(rows: Floats, contrast: Floats) -> _Spectrum:
    """With fewer rows than coefficients qq' is the smaller matrix, and has the same positive eigenvalues."""
    q, e = rows[..., :-1], rows[..., -1]
    values, vectors = np.linalg.eigh(q @ q.swapaxes(-1, -2))
    inverse, along = _inverse(values), _along(q @ contrast, vectors)
    reached = _along(_along(along * inverse, vectors.swapaxes(-1, -2)), q)
    missed, root = contrast - reached, np.sqrt(inverse)
    return _Spectrum(
        inverse, along * root, _along(e, vectors) * values * root, np.vecdot(missed, missed), np.vecdot(e, e)
    )


def _along(vectors: Floats, axes: Floats) -> Floats:
    return (vectors[..., None, :] @ axes)[..., 0, :]


def _inverse(values: Floats) -> Floats:
    is_seen = values > 1e-12 * values[..., -1:]
    return is_seen / np.where(is_seen, values, 1)


def _fits(spectrum: _Spectrum, sizes: Ints, contrast: Floats) -> tuple[Floats, Floats, Floats]:
    df = sizes - np.count_nonzero(spectrum.inverse, axis=-1)
    rss = spectrum.sum_of_squares - np.vecdot(spectrum.pulls**2, spectrum.inverse)
    is_estimable = spectrum.unreached < 1e-10 * (contrast @ contrast)
    known = np.where(is_estimable & (df > 0) & (rss > 1e-12 * spectrum.sum_of_squares), 1, np.nan)
    departures = np.vecdot(spectrum.contrast * spectrum.pulls, spectrum.inverse)
    variances = rss / np.maximum(df, 1) * np.vecdot(spectrum.contrast**2, spectrum.inverse)
    return departures * known, np.sqrt(variances * known), df * known
