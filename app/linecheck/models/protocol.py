"""What checks, standard errors, plots and services may ask of a fitted model, whatever its kind."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Protocol

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.formula.evaluate import Scope
from linecheck.memo import cached_property
from linecheck.models.coefficients import Coefficients
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.links import Link
from linecheck.models.row_measures import RowMeasures
from linecheck.models.terms import TermSpace
from linecheck.models.working import WorkingModel
from linecheck.schemas.fit import FitStatistics
from linecheck.stats.outcome import Outcome
from linecheck.stats.sandwich import Covariance


class Capability(Flag):
    """What a fitted model may have beyond `FittedModel`. Checks, tests and remedies name what they need."""

    ANY = 0
    ADDED_ERRORS = auto()
    """Errors that are added to the mean, whose spread and shape are open questions."""
    ONE_VARIANCE = auto()
    """No variance parameter but σ, so that the textbooks' tests of least squares hold, and one step refits exactly."""
    DISTRIBUTION = auto()
    """A family that says how each row varies. `distribution_of` gives it."""
    RANDOM_EFFECTS = auto()
    """Groups whose effects are estimated. `WorkingModel.random_part` gives them."""


@dataclass(frozen=True)
class Residuals:
    response: Floats
    """Observed minus fitted."""
    plotted: Floats
    """Those that plots draw. Under a sound model they form an even band about zero."""
    normal: Floats
    """Those that are standard normal under a sound model, or NaN at leverage 1."""
    label: str
    """What an axis calls the plotted ones."""
    by_family: dict[str, Floats] = field(default_factory=dict)
    """The further kinds that a GLM has, by their names in a report."""

    @cached_property
    def ordered(self) -> Floats:
        """The plotted ones, sorted."""
        return np.sort(self.plotted)


@dataclass(frozen=True)
class Likelihood:
    log: float
    """NaN where the model has none, or it is unbounded."""
    parameters: int
    n: int
    is_discrete: bool = False
    """Whether it is a probability of counts, which cannot be compared with a density."""
    weight_unit: float = 1.0
    """The average of any weights that multiply the log, as those of a GLM do in R."""
    in_full: Callable[[], "Likelihood"] | None = None
    """Where this one is REML's, which holds only for one fixed part, refits by maximum likelihood."""

    @property
    def full(self) -> "Likelihood":
        """The one that can be compared between any models."""
        return self.in_full() if self.in_full else self

    @property
    def aic(self) -> float:
        return 2 * (self.parameters - self.log)

    @property
    def unit_free_aic(self) -> float:
        """The one to choose models by, which is the same in any unit of the weights."""
        return 2 * (self.parameters - self.log / self.weight_unit)

    @property
    def bic(self) -> float:
        return math.log(self.n) * self.parameters - 2 * self.log


@dataclass(frozen=True)
class UnseenGroups:
    """How the linear predictor of each new row varies between the groups that it might be in."""

    typical: Floats
    variance: Floats
    df: float


@dataclass(frozen=True)
class Predicted:
    """The model at rows that need not have been fitted."""

    design: Floats
    coordinates: Floats
    """The rows in the working model's basis. They are the contrasts that give each prediction's standard error."""
    linear_predictor: Floats
    further_variance: Floats | float = 0.0
    """What each row's own absorbed intercepts or random effects add to its leverage, beyond `coordinates`."""
    blocks: tuple["Predicted", ...] = ()
    """Each block's own, where the linear predictor is made from several."""
    unseen: UnseenGroups | None = None
    """Where the linear predictor is the link of a mean over groups that the fit has not seen."""


class FittedModel(Protocol):
    @property
    def capabilities(self) -> Capability: ...

    @property
    def frame(self) -> ModelFrame: ...

    @property
    def coefficients(self) -> Coefficients: ...

    @property
    def working(self) -> WorkingModel:
        """The weighted least-squares problem that the fit solves, or its last step does."""

    @property
    def classical(self) -> Covariance:
        """The covariance of the projections if every assumption holds, with its degrees of freedom."""

    @property
    def link(self) -> Link:
        """How the mean follows from the linear predictor."""

    @property
    def linear_predictor(self) -> Floats:
        """The fitted values on the scale where effects add up, with any offset."""

    @property
    def fitted(self) -> Floats:
        """The fitted values on the scale of the formula's response."""

    @property
    def residuals(self) -> Residuals: ...

    @property
    def row_measures(self) -> RowMeasures: ...

    @property
    def likelihood(self) -> Likelihood: ...

    @property
    def spans_constant(self) -> bool:
        """Whether the model has an intercept, or terms that add up to one."""

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are only rounding noise."""

    def statistics(self) -> FitStatistics:
        """Returns the figures that R's summary gives for this kind of model."""

    def term_test(self, term: TermSpace) -> Outcome | None:
        """Returns the classical type II test of a term, if it has one."""

    def predict(self, scope: Scope, rows: Ints) -> Predicted:
        """Evaluates the model on other values of its columns. Errors name the rows by the indices in `rows`."""

    def simulate(self, rng: np.random.Generator) -> Residuals:
        """Returns the residuals of a response drawn from the fitted model."""
