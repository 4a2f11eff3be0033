"""How far smearing misleads when the residuals' spread is not the same in every row (Manning 1998).

The mean of y depends on the spread of log(y) as well as on its mean. So a variable that changes the spread has an
effect on y that smearing, which gives every row the same spread, does not show.
"""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.inference.effects.smearing import Means
from linecheck.models.protocol import FittedModel
from linecheck.stats.gram import weighted_gram
from linecheck.stats.sandwich import Covariance

# A bias counts from this many of its own standard errors, which chance reaches about once in 200 times.
BEYOND_CHANCE = 2.8


@dataclass(frozen=True)
class SpreadBias:
    change: Floats
    """How the projections would change in one step towards fitting the untransformed response itself."""
    covariance: Covariance

    @classmethod
    def of(cls, model: FittedModel, observed: Floats, means: Means) -> "SpreadBias":
        """`observed` is the untransformed response, and `means` are the smeared ones of the fitted rows."""
        frame, working = model.frame, model.working
        with np.errstate(all="ignore"):
            beyond_residual = (observed - means.value) / means.slope - (frame.observed - model.linear_predictor)
        misses = working.solver.treated(np.where(np.abs(beyond_residual) < 1e100, beyond_residual, 0))
        return cls(misses @ working.basis, Covariance.with_df(weighted_gram(working.basis, misses**2), working.df))

    def size(self, directions: Floats, classical: Floats, recommended: Floats) -> Floats:
        """Returns each estimate's bias in its recommended standard errors, or 0 if it is below 1 or could be chance."""
        with np.errstate(all="ignore"):
            bias = np.abs(directions @ self.change)
            # Dependence between rows widens the bias's error as it does the estimate's.
            chance = self.covariance.standard_errors(directions) * np.maximum(recommended / classical, 1)
            return np.where(bias > np.maximum(BEYOND_CHANCE * chance, recommended), bias / recommended, 0)
