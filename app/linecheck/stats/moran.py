"""Whether the residuals of nearby places are alike: Moran's I, and the correlation at each distance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.stats.absorption import dummies_of
from linecheck.stats.neighbours import NEIGHBOURS, Sites, nearest_pairs
from linecheck.stats.quadratic_forms import Block, Likeness, likeness

# A correlogram takes every pair of up to this many sites. Of more, it takes near pairs from ever thinner samples.
MOST_PAIRED, THINNING = 400, 4
# The near pairs of this many sites pin a correlation down to about 0.003.
MOST_NEAR_SITES = 20_000
MOST_BANDS, FEWEST_PAIRS = 14, 30


def site_totals(codes: Ints, sites: int, root_weights: Floats | None) -> sparse.csr_array:
    """Return the matrix that sums weighted rows by site, scaled so that independent errors keep their variance."""
    members = dummies_of(codes, root_weights, sites)
    members.data = members.data / np.sqrt(np.bincount(codes, members.data**2))[codes]
    return members.T.tocsr()


def morans_i(residuals: Floats, basis: Sequence[Block], totals: sparse.csr_array, links: sparse.csr_array) -> Likeness:
    """Equals `spdep::lm.morantest` when each site has one row. Rows that share a site count as one."""
    return likeness(totals @ residuals, links, [totals @ block for block in basis])


@dataclass(frozen=True)
class Correlogram:
    distances: Floats
    """The mean distance of the pairs in each band."""
    correlations: Floats
    pairs: Ints


def correlogram(sites: Sites, values: Floats) -> Correlogram:
    """Correlate a value of each site in bands of distance, narrow nearby and wider far off, up to half the map."""
    first, second, distances = map(np.concatenate, zip(*_sampled_pairs(sites), strict=True))
    is_near = distances <= sites.reach / 2
    first, second, distances = first[is_near], second[is_near], distances[is_near]
    if len(distances) < FEWEST_PAIRS:
        return Correlogram(np.zeros(0), np.zeros(0), np.zeros(0, np.intp))
    bands = ((distances / distances.max()) ** 0.5 * (MOST_BANDS - 1e-9)).astype(np.intp)
    # A band with too few pairs joins the next one out.
    ends, pending = list[int](), 0
    for band, size in enumerate(np.bincount(bands).tolist()):
        if (pending := pending + size) >= FEWEST_PAIRS:
            ends, pending = [*ends, band], 0
    bands = np.searchsorted(ends[:-1], bands)
    pairs, products = np.bincount(bands), np.bincount(bands, values[first] * values[second])
    squares = np.bincount(bands, values[first] ** 2 + values[second] ** 2) / 2
    return Correlogram(np.bincount(bands, distances) / pairs, products / np.maximum(squares, 1e-300), pairs)


def _sampled_pairs(sites: Sites) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield each pair at most once. Which pairs are taken never depends on the values."""
    sample = np.random.default_rng(0).permutation(len(sites))[:MOST_NEAR_SITES]
    seen = np.zeros(0, np.intp)
    while True:
        is_last = len(sample) <= MOST_PAIRED
        own, other, distances = nearest_pairs(
            sites.points[sample], max(len(sample) - 1, 1) if is_last else NEIGHBOURS, sites.reach
        )
        keys, chosen = np.unique(np.minimum(own, other) * len(sites) + np.maximum(own, other), return_index=True)
        chosen = chosen[~np.isin(keys, seen)]
        yield sample[own[chosen]], sample[other[chosen]], distances[chosen]
        if is_last:
            return
        seen, sample = np.append(seen, keys), sample[: max(len(sample) // THINNING, MOST_PAIRED)]
