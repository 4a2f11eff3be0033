"""The response as a family reads it, refused where the two do not suit each other."""

from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.errors import DataError, ModelError
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.families import FAMILIES, Family
from linecheck.models.glm.irls import Problem
from linecheck.models.glm.links import LINKS, Link
from linecheck.models.variables import check_magnitudes
from linecheck.prose import listing, number, quote
from linecheck.schemas.requests import ModelSpec
from linecheck.schemas.ways_out import SURVEY_WEIGHTS

# A share that was saved with seven digits, times its trials, is this close to a whole number for each trial.
ROUNDED_SHARE = 1e-6
# Beyond this a float no longer tells one count from the next.
LARGEST_COUNT = 1e15


@dataclass(frozen=True)
class Outcomes:
    trials: Floats
    """Of each row. They are 1 unless the response is a share of several."""
    is_whole: bool
    """Whether the response times its trials is a count in every row."""
    is_binary: bool
    """Whether every row is a single yes or no."""

    def take(self, rows: Ints) -> "Outcomes":
        return replace(self, trials=self.trials[rows])


def family_and_link(spec: ModelSpec) -> tuple[Family, Link]:
    family = FAMILIES[spec.family]
    link = LINKS[spec.link or family.links[0]]
    if link.name not in family.links:
        raise ModelError(
            f"The {link.name} link does not suit the {family.title} family. Use {listing(family.links, 5, 'or')}.",
            "/model/link",
            cause="conflicting_settings",
        )
    if spec.estimator == "firth" and (family.measures == "amounts" or family.theta or not link.limits):
        raise ModelError(
            "Firth's fit is for the binomial, Poisson and quasi families, with a logit, probit, cloglog or log link.",
            "/model/estimator",
        )
    return family, link


def read_problem(frame: ModelFrame) -> tuple[Problem, Outcomes]:
    (family, link), observed = family_and_link(frame.spec), frame.observed
    check_magnitudes(observed[:, None], [frame.formula.response.title])
    # Survey weights keep their average of 1, or the population's size would pass for the sample's.
    are_sampling, roots = frame.spec.weight_type == "sampling", frame.weights.roots
    weights = (np.ones(frame.n) if roots is None else roots**2) * (1 if are_sampling else frame.weights.average)
    if family.measures != "successes":
        outcomes = Outcomes(np.ones(frame.n), _check_counts_or_amounts(frame, family), is_binary=False)
    else:
        is_binary = bool(((observed == 0) | (observed == 1)).all()) and (
            frame.trials is None or bool(frame.trials.max() == 1)
        )
        trials = (
            frame.trials if frame.trials is not None else np.ones(frame.n) if is_binary or are_sampling else weights
        )
        weights = weights if frame.trials is None else weights * frame.trials
        is_whole = _check_successes(frame, family, trials, trials if are_sampling else weights)
        outcomes = Outcomes(trials.round() if is_whole else trials, is_whole or is_binary, is_binary)
    if frame.spec.estimator == "firth" and not outcomes.is_whole:
        raise ModelError(
            "Firth's fit needs whole counts, as its penalty is worth half an event.",
            "/model/estimator",
            cause="impossible_value",
        )
    return Problem(family, link, observed, weights, 0.0 if frame.offset is None else frame.offset), outcomes


def _check_counts_or_amounts(frame: ModelFrame, family: Family) -> bool:
    """Returns whether the response is a count."""
    observed = frame.observed
    if family.measures == "amounts":
        way_out = (
            "For amounts that can be zero, add a hurdle for the zeros; for negative ones, use the gaussian family."
        )
        is_wrong = observed < 0 if frame.spec.zeros else observed <= 0
        _refuse(frame, is_wrong, "The gamma family needs amounts above zero", way_out)
        return False
    way_out = "Correct that row or leave it out; or, if it can be negative, use the gaussian family."
    _refuse(frame, observed < 0, "A count cannot be negative", way_out)
    is_fraction = _is_fraction(observed, 1e-9) | (observed > LARGEST_COUNT)
    if not family.is_quasi:
        way_out = (
            "For a rate, model the count itself and add offset(log(exposure)) to the formula. For an amount, use the "
            "quasipoisson family."
        )
        _refuse(frame, is_fraction, f"The {family.title} family needs whole counts", way_out)
    return not is_fraction.any()


def _check_successes(frame: ModelFrame, family: Family, trials: Floats, weights: Floats) -> bool:
    """Returns whether the successes and trials are whole numbers."""
    observed, title, values = frame.observed, frame.formula.response.short, frame.response_kind
    way_out = f"For counts out of a number of trials, write the response as cbind({title}, trials - {title})."
    if values.is_binary:
        way_out = f"To model its higher value, write the response as I({title} == {observed.max():.15g})."
    _refuse(frame, (observed < 0) | (observed > 1), "A binomial response lies between 0 and 1", way_out)
    is_fraction = _is_fraction(trials, 1e-9) | _is_fraction(observed * trials, np.minimum(ROUNDED_SHARE * trials, 0.1))
    is_fraction |= trials > LARGEST_COUNT
    if family.is_quasi:
        return not is_fraction.any()
    if (weight := frame.specification.weights) and (_is_fraction(weights, 1e-9) | (weights > LARGEST_COUNT)).any():
        raise DataError(
            f"The binomial family takes the weights, {weight.short}, for numbers of trials, but they are not counts. "
            "If they are from a survey, declare them sampling weights; otherwise use the quasibinomial family.",
            "/model/weights",
            [SURVEY_WEIGHTS],
            cause="impossible_value",
        )
    way_out = "Give each row's number of trials as its weight, unrounded; or use the quasibinomial family."
    _refuse(frame, is_fraction, "The binomial family needs a whole number of successes in each row", way_out)
    return True


def _is_fraction(values: Floats, slack: Floats | float) -> Bools:
    return np.abs(values - values.round()) > slack + 1e-14 * values


def _refuse(frame: ModelFrame, is_wrong: Bools, rule: str, way_out: str) -> None:
    if is_wrong.any():
        first, others = int(is_wrong.argmax()), int(is_wrong.sum()) - 1
        also = f", and {others:,} more rows are like it" if others > 1 else ""
        raise DataError(
            f"{rule}, but {quote(frame.formula.response.title)} is {number(frame.observed[first], 7)} at "
            f"{frame.scope.row_name(int(frame.rows[first]))}{also}. {way_out}",
            cause="impossible_value",
        )
