"""The analysis of deviance between two GLMs, as R's `anova` gives it."""

import math
from dataclasses import dataclass

from linecheck.arrays import Floats, Ints
from linecheck.models.protocol import FittedModel
from linecheck.stats.outcome import Outcome, chi_square_test, f_test


@dataclass(frozen=True)
class Deviance:
    """A GLM's part in the test, in the order of the rows as sent."""

    linear_predictor: Floats
    misfit: float
    """The deviance, or −2 times the log-likelihood where the dispersion is 1. NaN if the fit minimises neither."""
    dispersion: float | None
    """Its estimate, if the family has one."""

    @classmethod
    def of(cls, model: FittedModel, order: Ints) -> "Deviance | None":
        figures, frame = model.statistics(), model.frame
        if figures.deviance is None:
            return None
        # Two negative binomials differ in theta too, which only the likelihood takes in.
        misfit, dispersion = (
            (-2 * model.likelihood.log, None) if figures.dispersion == 1 else (figures.deviance, figures.dispersion)
        )
        is_minimised = frame.spec.estimator != "firth" and not frame.weights.are_sampling
        return cls(model.linear_predictor[order], misfit if is_minimised else math.nan, dispersion)


def deviance_test(small: Deviance, large: Deviance, added: int, df: int) -> Outcome | None:
    """Returns a chi-square, or an F where the dispersion is estimated."""
    if math.isnan(gain := small.misfit - large.misfit):
        return None
    if large.dispersion is None:
        return chi_square_test(max(gain, 0), added)
    return f_test(gain, added, large.dispersion * df, df)
