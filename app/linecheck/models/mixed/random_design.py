"""The design of the random part: which level each row belongs to, and what is multiplied by that level's effects."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, sparse

from linecheck.arrays import Floats, Ints
from linecheck.memo import cached_property


@dataclass(frozen=True)
class RandomDesign:
    """All the random terms of one grouping."""

    name: str
    codes: Ints
    n_levels: int
    columns: Floats
    """Shape (rows, effects). A random intercept is a column of ones."""
    term_widths: tuple[int, ...]
    """How many of the columns each term has. Effects may correlate only within a term."""

    @property
    def width(self) -> int:
        return self.columns.shape[1]

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=self.n_levels)

    @cached_property
    def terms(self) -> list[slice]:
        ends = np.cumsum(self.term_widths).tolist()
        return [slice(end - width, end) for end, width in zip(ends, self.term_widths, strict=True)]

    @property
    def free_entries(self) -> tuple[Ints, ...]:
        """The positions in the relative covariance factor that are estimated: each term's lower triangle."""
        return _lower_triangles(self.term_widths)

    def matrix(self) -> sparse.csr_array:
        """Return Z, with the effects of each level side by side."""
        n, width = self.columns.shape
        positions = self.codes[:, None] * width + np.arange(width)
        entries = self.columns.ravel(), positions.ravel(), np.arange(n + 1) * width
        return sparse.csr_array(entries, shape=(n, self.n_levels * width))

    def grams(self) -> Floats:
        """Return Z′Z for each level, with shape (levels, effects, effects)."""
        grams = np.empty((self.n_levels, self.width, self.width))
        for i, j in combinations_with_replacement(range(self.width), 2):
            products = self.columns[:, i] * self.columns[:, j]
            grams[:, i, j] = grams[:, j, i] = np.bincount(self.codes, products, self.n_levels)
        return grams

    def along_rows(self, effects: Floats) -> Floats:
        """Return what these effects, with shape (levels, effects), add to each row."""
        return np.einsum("ij,ij->i", self.columns, effects.take(self.codes, axis=0))

    def take(self, rows: Ints) -> "RandomDesign":
        return replace(self, codes=self.codes[rows], columns=self.columns[rows])

    def weighted(self, root_weights: Floats | None) -> "RandomDesign":
        return self if root_weights is None else replace(self, columns=self.columns * root_weights[:, None])

    def with_term(self, column: Floats) -> "RandomDesign":
        """Return the design with one more effect, which is independent of the others."""
        return replace(self, columns=np.column_stack([self.columns, column]), term_widths=(*self.term_widths, 1))

    def standardizer(self) -> Floats:
        """Return the matrix that makes each term's columns uncorrelated and of unit size.

        That changes no fitted value, and spares the optimiser units and origins such as calendar years.
        """
        triangles = [np.linalg.qr(self.columns[:, term], mode="r") for term in self.terms]
        inverses = [np.linalg.inv(triangle * np.sign(np.diagonal(triangle))[:, None]) for triangle in triangles]
        return linalg.block_diag(*inverses) * np.sqrt(len(self.codes))


@lru_cache(maxsize=64)
def _lower_triangles(widths: tuple[int, ...]) -> tuple[Ints, ...]:
    return np.nonzero(linalg.block_diag(*map(np.tri, widths)))
