"""Which places lie near which, found through a k-d tree so that no n × n matrix is needed."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import sparse

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property

EARTH_RADIUS_KM = 6371.0088
# Enough to steady the average, and on a grid exactly the cells that touch.
NEIGHBOURS = 8


def on_sphere(longitude: Floats, latitude: Floats) -> Floats:
    """Return points in space, in km. Straight lines between them rank as distances over the ground do."""
    east, north = np.radians(longitude % 360), np.radians(latitude)
    return EARTH_RADIUS_KM * np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def over_ground(chords: Floats) -> Floats:
    """Turn straight distances between points `on_sphere` into great-circle distances."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS_KM), 1))


@dataclass(frozen=True)
class Sites:
    """The distinct places among some rows, in an order that does not depend on the rows'."""

    points: Floats
    codes: Ints
    """Each row's site."""
    reach: float
    """No two sites of one occasion are farther apart than this, and all those of different occasions are."""

    @classmethod
    def of(cls, points: Floats, occasions: Ints | None = None) -> "Sites":
        """With `occasions`, each has a map of its own, so that a place's neighbours are those seen at the same time."""
        reach = float(np.linalg.norm(np.ptp(points, axis=0))) * (1 + 1e-9)
        if occasions is not None:
            points = np.column_stack([points, occasions * 2 * reach])
        order = np.lexsort(points.T)
        ordered = points[order]
        is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
        codes = np.empty(len(points), np.intp)
        codes[order] = np.cumsum(is_new) - 1
        return cls(ordered[is_new], codes, reach)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def links(self) -> sparse.csr_array:
        """The matrix that averages over each site's nearest neighbours, as spdep's style "W" does."""
        own, other, _ = nearest_pairs(self.points, self.neighbours, self.reach)
        return sparse.csr_array((1 / np.bincount(own)[own], (own, other)), shape=(len(self), len(self)))

    @property
    def neighbours(self) -> int:
        """On a small map, the usual number would be most of it."""
        return min(NEIGHBOURS, max(len(self) // 5, 1))


def nearest_pairs(points: Floats, count: int, reach: float) -> tuple[Ints, Ints, Floats]:
    """Pair each of some distinct points with its nearest few within `reach`, and give the distances too."""
    tree = scipy.spatial.KDTree(points, balanced_tree=False)
    distances, found = tree.query(points, range(2, count + 2), distance_upper_bound=reach)
    is_found = np.isfinite(distances)
    return np.nonzero(is_found)[0], found[is_found], distances[is_found]


def compact_patches(points: Floats, sizes: Floats, halvings: int) -> Ints:
    """Number the points by patch, after cutting the map in two again and again, across each part's longest axis.

    The halves are as near equal in total size as can be. Patch k lies within patch k // 2 of the cut before.
    """
    patches = np.zeros(len(points), np.intp)
    parts = [np.arange(len(points))]
    for _ in range(halvings):
        patches *= 2
        halves = []
        for part in (part for part in parts if len(part) > 1):
            centred = points[part] - points[part].mean(axis=0)
            along = centred[:, np.einsum("ij,ij->j", centred, centred).argmax()]
            ordered = part[np.argsort(along, kind="stable")]
            totals = np.cumsum(sizes[ordered])
            cut = int(np.abs(totals[:-1] - totals[-1] / 2).argmin()) + 1
            patches[ordered[cut:]] += 1
            halves += [ordered[:cut], ordered[cut:]]
        parts = halves
    return patches
