"""How far the confidence bounds lie from each new row's linear predictor."""

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.services.predict.new_data import NewData
from linecheck.stats.sandwich import Covariance
from linecheck.verdicts.assessment import Assessment

# Each row's own df take a pass over the fitted rows.
MOST_OWN_DF, MOST_OWN_DF_OPERATIONS = 5000, 2e8


def confidence_margin(
    assessment: Assessment, new: NewData, covariance: Covariance, inflation: Floats | float = 1.0
) -> Floats:
    """`inflation` is the variance of each row over what the model claims, which its absorbed level's error shares."""
    coordinates, tail = new.predicted.coordinates, (1 + assessment.context.options.confidence) / 2
    df = np.ones(len(coordinates))
    # At the origin of a model without an intercept the mean is known exactly.
    varies = coordinates.any(axis=1)
    df[varies] = _degrees_of_freedom(covariance, coordinates[varies], assessment.frame.n)
    from_levels = assessment.model.working.unit * np.sqrt(new.predicted.further_variance * inflation)
    return special.stdtrit(df, tail) * np.hypot(covariance.standard_errors(coordinates), from_levels)


def reaching(prediction: Floats, confidence: Floats) -> Floats:
    """Widens prediction bounds to hold the confidence bounds, as a new row is never surer than its own mean.

    Each has the lower bounds and then the upper. A bound that is NaN stays so.
    """
    return np.array([np.minimum(prediction[0], confidence[0]), np.maximum(prediction[1], confidence[1])])


def _degrees_of_freedom(covariance: Covariance, coordinates: Floats, fitted_rows: int) -> Floats:
    """Returns each new row's own df, which no coding of the model can change, or a blend if there are very many."""
    if not covariance.has_estimated_df:
        return covariance.df(coordinates)
    distinct, places = np.unique(coordinates, axis=0, return_inverse=True)
    if len(distinct) <= MOST_OWN_DF and distinct.size * fitted_rows <= MOST_OWN_DF_OPERATIONS:
        return np.nan_to_num(covariance.df(distinct), nan=1)[places]
    # The covariance's principal axes, unlike the design's columns, are the same under any coding.
    axes = np.linalg.eigh(covariance.meat)[1].T
    shares = (coordinates @ axes.T) ** 2
    return np.asarray(shares.sum(axis=1) / (shares @ (1 / np.nan_to_num(covariance.df(axes), nan=1))))
