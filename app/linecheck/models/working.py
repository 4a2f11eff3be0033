"""A fit as the probes see it, as given or after repairs: a response's family, composed with a linear solver.

The solver (`solver.py`) knows the design. The family knows what a residual means, and refits after each repair if one
step of least squares is not exact.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from numpy.typing import NDArray

from linecheck.arrays import Element, Floats, Ints
from linecheck.models.frame import ModelFrame
from linecheck.models.mixed.random_part import RandomPart
from linecheck.models.mixed.solver import MixedSolver
from linecheck.models.solver import Solver
from linecheck.models.whitening import Whitener
from linecheck.stats.outcome import Outcome
from linecheck.stats.sandwich import Covariance

Value = TypeVar("Value")


class FromSolver(Generic[Value]):
    """An attribute that is the solver's own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, working: "WorkingModel", owner: type) -> Value:
        value: Value = getattr(working.solver, self.name)
        working.__dict__[self.name] = value
        return value


@dataclass(frozen=True)
class WorkingModel(ABC):
    solver: Solver

    frame = FromSolver[ModelFrame]()
    basis, residuals, leverage = FromSolver[Floats](), FromSolver[Floats](), FromSolver[Floats]()
    n, width, rank, df = FromSolver[int](), FromSolver[int](), FromSolver[int](), FromSolver[int]()
    unit, rss, sigma = FromSolver[float](), FromSolver[float](), FromSolver[float]()

    def take(self, values: NDArray[Element]) -> NDArray[Element]:
        return self.solver.take(values)

    @property
    def random_part(self) -> RandomPart | None:
        """A mixed model's variances and group effects, as they are with these repairs."""
        return self.solver.part if isinstance(self.solver, MixedSolver) else None

    @property
    def zero_part(self) -> Self | None:
        """A two-part model's other part, as it is with these repairs."""
        return None

    # What the family says of the residuals.

    @property
    @abstractmethod
    def scale(self) -> str:
        """What the linear predictor is, with a place for the response's name."""

    @property
    @abstractmethod
    def effect_scale(self) -> float:
        """The SD, on the scale of the linear predictor, in which `size_of` measures."""

    @property
    @abstractmethod
    def reported_unit(self) -> float:
        """`unit` on the scale of the weights as they were given, which is how R reports it."""

    @property
    @abstractmethod
    def is_lumpy(self) -> bool:
        """Whether many rows share one value of the response, and the model does not expect them to."""

    @property
    @abstractmethod
    def has_known_variance(self) -> bool:
        """Whether each row's variance must be right if its mean is, as that of a yes or no must."""

    @property
    @abstractmethod
    def least_variance(self) -> float | None:
        """A floor for a sandwich, where skewed rows make it too small whenever a sample lacks its largest values."""

    @property
    @abstractmethod
    def cr2_weights(self) -> Floats | None:
        """The root weights that CR2 takes to say nothing of spread."""

    @property
    @abstractmethod
    def is_only_rounding(self) -> bool:
        """Whether the residuals are no larger than the rounding of the response."""

    @property
    @abstractmethod
    def on_normal_scale(self) -> Self:
        """With residuals that are normal under a sound model, for the probes of spread, shape and outliers."""

    @abstractmethod
    def unexplained(self, gain: float, added: int) -> float:
        """Returns the sum of squares that a test sets the gain from so many added columns against."""

    @abstractmethod
    def sd_of_shifts(self, sd_ratio: float) -> float:
        """Returns the standard error in which to measure the move from deleting rows that had this `sd_ratio`."""

    @abstractmethod
    def without_sampling_weights(self) -> Self:
        """Sampling weights say nothing of spread, so the assumptions are examined without them."""

    # One step of least squares answers these. A family for which that is not exact goes on from there.

    @property
    def is_exhausted(self) -> bool:
        return self.solver.is_exhausted

    def qualified(self, covariance: Covariance) -> Covariance:
        return self.solver.qualified(covariance)

    def size_of(self, test: Outcome) -> float:
        return self.solver.size_of(test)

    def refit_test(self, columns: Callable[[], Floats]) -> Outcome | None:
        return self.solver.refit_test(columns)

    def missed_without(self, columns: Floats) -> Floats:
        """Returns how much each fitted value would rise if these columns were added."""
        return self.solver.missed_without(columns)

    def effect_of_deleting(self, rows: Ints) -> tuple[Floats, float]:
        return self.solver.effect_of_deleting(rows)

    # Repairs. Their arguments are for the frame's rows.

    def without(self, positions: Ints) -> Self:
        return self.solved_by(self.solver.without(positions)) if len(positions) else self

    def adding(self, columns: Floats) -> Self:
        return self.solved_by(self.solver.adding(columns))

    def rescaled(self, spread: Floats) -> Self:
        return self.solved_by(self.solver.rescaled(spread))

    def whitened(self, whitener: Whitener) -> Self:
        return self.solved_by(self.solver.whitened(whitener))

    def with_random_intercepts(self, codes: Ints, variance_ratio: float) -> Self:
        return self.solved_by(self.solver.with_random_intercepts(codes, variance_ratio))

    def with_random_slopes(self, codes: Ints, column: Floats) -> Self:
        if not isinstance(self.solver, MixedSolver):
            raise TypeError("Only a model with random effects can take in more of them.")
        return self.solved_by(self.solver.with_random_slopes(codes, column))

    def with_residuals(self, residuals: Floats) -> Self:
        return self.solved_by(replace(self.solver, residuals=residuals))

    def solved_by(self, solver: Solver) -> Self:
        return replace(self, solver=solver)


@dataclass(frozen=True)
class GaussianWorking(WorkingModel):
    """Errors that are added to the mean, with one unknown variance."""

    scale = "{}"
    has_known_variance = False
    least_variance = None

    @property
    def effect_scale(self) -> float:
        return self.unit

    @property
    def reported_unit(self) -> float:
        return self.unit * math.sqrt(self.frame.weights.average)

    @property
    def is_lumpy(self) -> bool:
        return self.frame.response_kind.is_lumpy

    @property
    def cr2_weights(self) -> Floats | None:
        """As in clubSandwich, these are all of an `lm`'s."""
        return self.solver.root_weights

    @property
    def is_only_rounding(self) -> bool:
        sd = self.sigma * self.unit
        return sd < 0.01 * self.frame.observed_range and sd < 1.3 * self.frame.rounding_sd

    @property
    def on_normal_scale(self) -> Self:
        return self

    def unexplained(self, gain: float, added: int) -> float:
        return self.rss - gain

    def sd_of_shifts(self, sd_ratio: float) -> float:
        return self.unit

    def without_sampling_weights(self) -> Self:
        weights = self.frame.weights
        if weights.roots is None or not weights.are_sampling:
            return self
        solver = self.solver.rescaled(weights.roots)
        return self.solved_by(
            replace(solver, root_weights=None) if self.solver.root_weights is weights.roots else solver
        )
