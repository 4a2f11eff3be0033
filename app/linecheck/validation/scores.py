"""How good the predictions are, and how much better a straight line through them would be."""

import math

import numpy as np
from scipy import special

from linecheck.arrays import Floats, Ints
from linecheck.checks.phrases import name
from linecheck.prose import number, percent
from linecheck.schemas.validate import Recalibration, Scores
from linecheck.stats.calibration_line import Line
from linecheck.validation.holdout import Holdout

FOLDS = 5
# A line that saves less than this share of the loss is not worth the trouble.
SMALLEST_GAIN = 0.005


def scores_of(holdout: Holdout) -> Scores:
    mean, observed, errors = holdout.sampling.mean, holdout.observed, holdout.observed - holdout.predicted
    scores = Scores(n=holdout.n, coverage=None if holdout.covered is None else mean(holdout.covered))
    if holdout.spec.kind == "quantile":
        scores.share_below, scores.pinball_loss = mean(errors <= 0), _loss(holdout, holdout.predicted)
        return scores
    squared_error, variance = mean(errors**2), mean((observed - mean(observed)) ** 2)
    scores.bias, scores.rmse, scores.mae = mean(errors), math.sqrt(squared_error), mean(np.abs(errors))
    scores.r_squared = 1 - squared_error / variance if np.ptp(observed) else None
    scores.calibration_slope = holdout.calibration_line.slope if holdout.calibration_line else None
    if holdout.spec.kind == "probability":
        scores.brier, scores.log_loss = squared_error, _loss(holdout, holdout.linear)
        if np.ptp(observed):
            false_alarms, hits = roc_curve(holdout)
            scores.auc = float(np.trapezoid(hits, false_alarms))
    return scores


def skill(holdout: Holdout, scores: Scores) -> float | None:
    """The share of the loss that the predictions save over the best single figure for these rows."""
    if scores.pinball_loss is None:
        return scores.r_squared
    plain = _loss(holdout, np.full(holdout.n, _quantile(holdout, holdout.observed, slice(None))))
    return 1 - scores.pinball_loss / plain if plain else None


def roc_curve(holdout: Holdout) -> tuple[Floats, Floats]:
    """Returns the shares of the noes and of the yeses that lie at or above each probability, from the highest down."""
    order = np.argsort(-holdout.predicted)
    is_last = np.append(np.diff(holdout.predicted[order]) != 0, True)
    weights, yes = holdout.regression.weights[order], holdout.observed[order]
    noes, yeses = (np.append(0, np.cumsum(weights * side)[is_last]) for side in (1 - yes, yes))
    return noes / noes[-1], yeses / yeses[-1]


def recalibration(holdout: Holdout) -> Recalibration | None:
    line, folds, predicted = holdout.calibration_line, _folds(holdout), name(holdout.spec.predicted)
    if holdout.spec.kind == "quantile":
        errors = holdout.observed - holdout.predicted
        line = Line(_quantile(holdout, errors, slice(None)), 1.0)
        shifts = [_quantile(holdout, errors, np.flatnonzero(folds != fold)) for fold in range(folds.max() + 1)]
        held_out = holdout.predicted + np.array(shifts)[folds]
    elif line is None or line.slope <= 0:
        return None
    else:
        held_out = holdout.regression.without_own_fold(line, folds)
    before = _loss(holdout, holdout.linear)
    if not before or (gain := 1 - _loss(holdout, held_out) / before) < SMALLEST_GAIN:
        return None
    intercept, saved = number(line.intercept), "over 99%" if gain > 0.99 else percent(gain)
    formula = f"{intercept} + {number(line.slope)} ×"
    found = Recalibration(intercept=line.intercept, slope=line.slope, gain=gain, loss="squared_error", summary="")
    if holdout.spec.kind == "quantile":
        found.loss, change = "pinball_loss", f"Adding {intercept} to {predicted}"
    elif holdout.spec.kind == "probability":
        found.loss, change = "log_loss", f"Taking the log odds to be {formula} those of {predicted}"
    else:
        change = f"Using {formula} {predicted}"
    found.summary = f"{change} would cut the {found.loss.replace('_', ' ')} by {saved}, in cross-validation."
    return found


def _folds(holdout: Holdout) -> Ints:
    """Whole clusters, or else spells of time, or else rows dealt out in a way that owes nothing to their order."""
    sampling = holdout.sampling
    if sampling.clusters:
        return sampling.clusters[0] % FOLDS
    if sampling.moments is not None and sampling.moments.count >= FOLDS:
        return sampling.moments.codes.astype(np.intp) * FOLDS // sampling.moments.count
    folds = np.empty(holdout.n, np.intp)
    folds[np.argsort(holdout.linear + 1e-9 * holdout.observed)] = np.arange(holdout.n) % FOLDS
    return folds


def _loss(holdout: Holdout, linear: Floats) -> float:
    observed, mean = holdout.observed, holdout.sampling.mean
    if (quantile := holdout.spec.quantile) is not None:
        return mean((observed - linear) * (quantile - (observed < linear)))
    if holdout.spec.kind == "probability":
        return -mean(special.log_expit((2 * observed - 1) * linear))
    return mean((observed - linear) ** 2)


def _quantile(holdout: Holdout, values: Floats, rows: Ints | slice) -> float:
    assert holdout.spec.quantile is not None
    weights = None if holdout.sampling.weights is None else holdout.sampling.weights[rows]
    return float(np.quantile(values[rows], holdout.spec.quantile, method="inverted_cdf", weights=weights))
