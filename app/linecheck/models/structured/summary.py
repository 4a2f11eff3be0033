"""The structure of the errors, as reported and as predictions need it."""

from dataclasses import replace

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.models.mixed.summary import sd_interval, with_sd_intervals
from linecheck.models.protocol import FittedModel
from linecheck.models.structured.model import GeneralisedLeastSquares, StructuredErrors, StructuredMixedModel
from linecheck.models.structured.reading import timed
from linecheck.schemas.base import Note
from linecheck.schemas.fit import Autocorrelation, FitStatistics, ResidualSd

# From here the errors are a random walk for all that the data can tell.
RANDOM_WALK = 0.9999


def with_variance_parameters(model: FittedModel, confidence: float) -> FitStatistics:
    """Returns the model's statistics, with every SD and correlation that it estimates, and their intervals."""
    statistics = model.statistics()
    if (part := model.working.random_part) is not None:
        statistics = replace(statistics, random_effects=with_sd_intervals(statistics.random_effects, part, confidence))
    if (errors := _errors_of(model)) is None:
        return statistics
    sds = _residual_sds(model, errors, confidence)
    return replace(statistics, residual_sds=sds, autocorrelation=_autocorrelation(model, errors, confidence))


def relative_sds(model: FittedModel) -> Floats:
    """Returns the SD of each level of `variance_by`, over the model's σ."""
    return np.ones(1) if (errors := _errors_of(model)) is None else errors.profile.sds


def notes_on_structure(fit: FitStatistics) -> list[Note]:
    if fit.autocorrelation is None or fit.autocorrelation.estimate < RANDOM_WALK:
        return []
    message = (
        "The errors carry over in full, as a random walk does. So the slopes are those of the changes from one step to "
        "the next, and the intercept, the residual SD and predictions mean little. To forecast, model the changes."
    )
    return [Note(code="random_walk", message=message)]


def _errors_of(model: FittedModel) -> StructuredErrors | None:
    return model.errors if isinstance(model, GeneralisedLeastSquares | StructuredMixedModel) else None


def _residual_sds(model: FittedModel, errors: StructuredErrors, confidence: float) -> list[ResidualSd]:
    if (groups := model.frame.variance_groups) is None:
        return []
    sds, found = errors.profile.sds * model.working.reported_unit, []
    for level, rows, sd, df in zip(groups.levels, groups.sizes, sds, errors.uncertainty.level_df, strict=True):
        low, high = sd_interval(sd, df, confidence)
        found.append(ResidualSd(level=level, rows=int(rows), sd=float(sd), ci_low=low, ci_high=high))
    return found


def _autocorrelation(model: FittedModel, errors: StructuredErrors, confidence: float) -> Autocorrelation | None:
    structure, parameter, units = errors.profile.problem.structure, errors.profile.parameters[-1], model.frame.units
    if structure.succession is None:
        return None
    margin = float(special.ndtri((1 + confidence) / 2)) * errors.uncertainty.correlation_error
    low, high = structure.correlations_within(parameter, margin)
    return Autocorrelation(
        estimate=structure.correlation(parameter)[0],
        ci_low=low,
        ci_high=high,
        step=timed(model.frame)[1],
        within=units.name if units else None,
    )
