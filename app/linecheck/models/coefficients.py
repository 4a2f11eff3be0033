"""A fit's coefficients, and how they lie in the orthonormal basis of its working model."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from linecheck.arrays import Floats
from linecheck.errors import ModelError
from linecheck.formula.design import Block, Design
from linecheck.memo import cached_property
from linecheck.models.frame import ModelFrame
from linecheck.prose import count
from linecheck.stats.least_squares import LeastSquares


@dataclass(frozen=True)
class Coefficients:
    """Those that could be estimated. Every model's come from one last weighted least-squares solution."""

    design: Design
    solution: LeastSquares
    _root_weights: Floats | None

    @cached_property
    def rank(self) -> int:
        return len(self.solution.kept)

    @cached_property
    def columns(self) -> list[int]:
        """Each coefficient's column in the design."""
        return self.solution.kept.tolist()

    @cached_property
    def aliased(self) -> list[int]:
        """The design's other columns, which repeat earlier ones."""
        return sorted(set(range(len(self.design.names))) - set(self.columns))

    @cached_property
    def names(self) -> list[str]:
        return [self.design.names[column] for column in self.columns]

    @cached_property
    def by_term(self) -> list[tuple[Block, list[int]]]:
        """Each term, with the places of its coefficients."""
        place = {column: i for i, column in enumerate(self.columns)}
        return [(block, [place[j] for j in block.columns if j in place]) for block in self.design.blocks]

    @property
    def slopes(self) -> slice:
        """The coefficients that people ask about: all but the intercept, unless it is the only one."""
        return slice(int(self.design.intercept and self.rank > 1), None)

    @property
    def estimates(self) -> Floats:
        return self.solution.coefficients

    @property
    def projections(self) -> Floats:
        """The coordinates of the working response in the basis. With an intercept, the response is centred first."""
        return self.solution.projections

    @property
    def contrasts(self) -> Floats:
        """Row j is coefficient j as a direction in the basis. These rows are the bread of every sandwich."""
        return self.solution.contrasts

    @cached_property
    def implied_constant(self) -> Floats | None:
        """The unit direction of a constant column, where cell means stand in for the intercept."""
        if self.design.intercept:
            return None
        ones = np.ones(len(self.solution.q)) if self._root_weights is None else self._root_weights
        constant = ones @ self.solution.q / np.sqrt(ones @ ones)
        return constant if constant @ constant > 1 - 1e-10 else None

    @property
    def constant(self) -> Floats:
        """The direction of a constant column, in a model that spans one."""
        return np.eye(self.rank)[0] if self.implied_constant is None else self.implied_constant

    def coordinates(self, design_rows: Floats) -> Floats:
        """Returns rows of a design matrix in the basis, where a row's squared length is its leverage."""
        return self.solution.coordinates(design_rows)

    def fitted_coordinates(self, frame: ModelFrame) -> Floats:
        """Returns the fitted rows in the basis. Their design alone does not show what absorbed levels take."""
        if not frame.absorbed:
            return self.coordinates(frame.design_matrix())
        return self.solution.q / (1 if self._root_weights is None else self._root_weights[:, None])

    def linear_predictor(self, coordinates: Floats) -> Floats:
        """Returns Xβ for these rows, without the cancellation that large coefficients of opposite signs bring."""
        return coordinates @ self.projections + self.solution.level

    def component(self, chosen: list[int]) -> Floats:
        """Returns the coordinates of what these coefficients add to the fit, about its mean."""
        return self.solution.r[:, chosen] @ (self.solution.scale[chosen] * self.estimates[chosen])

    def triangular_factor(self, chosen: list[int], is_centred: bool = True) -> tuple[Floats, Floats]:
        """Returns the root of the cross products of these coefficients' columns, and its inverse."""
        r, first = self.solution.r, int(self.design.intercept)
        constant = self.implied_constant if is_centred else None
        if constant is None and chosen == list(range(first, self.rank)):
            return r[first:, first:], self.solution.r_inverse[first:, first:]
        r = r[:, chosen]
        if constant is not None:
            r = r - np.outer(constant, constant @ r) * (1 - 1e-6)
        r = np.triu(lapack.dgeqrf(r)[0][: len(chosen)])
        return r, lapack.dtrtri(r)[0]


def check_estimable(frame: ModelFrame, rank: int) -> None:
    """Refuses a design of this rank if it has nothing to estimate, or too few rows to estimate it from."""
    if not rank:
        raise ModelError("Every predictor is zero in every row, and the model has no intercept.", cause="no_variation")
    if frame.n <= rank:
        lost = f" Dropped: {frame.selection.losses()}." if frame.selection.dropped else ""
        raise ModelError(
            f"The model has {count(len(frame.design.names), 'coefficient')} and needs more rows than that, but has "
            f"{frame.n:,}. Add rows or remove terms.{lost}",
            cause="too_few_rows",
        )
