"""The recommended standard errors: chosen by how the data were collected, never by a pre-test."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linecheck.arrays import Floats
from linecheck.data.column import Category
from linecheck.models.fit import Fit
from linecheck.prose import count
from linecheck.schemas.requests import StandardErrorMethod
from linecheck.stats import autoregressive, clustered, sandwich
from linecheck.stats.groups import group_order
from linecheck.stats.sandwich import Covariance

ALLOWS_FOR: dict[StandardErrorMethod, str] = {
    "classical": "assumes independent rows with equal variance",
    "hc0": "allows for unequal variance, with no small-sample correction",
    "hc1": "allows for unequal variance",
    "hc2": "allows for unequal variance",
    "hc3": "allows for unequal variance",
    "hc2_bm": "allows for unequal variance (HC2 with Bell-McCaffrey degrees of freedom)",
    "cr2": "allows for unequal variance and any dependence within a cluster (Satterthwaite degrees of freedom)",
    "survey": "allows for unequal variance, sampling weights and any clusters, by a survey's linearisation",
    "newey_west": "allows for unequal variance and short-lived autocorrelation",
    "ar_hac": "allows for unequal variance and autocorrelation (an autoregression fitted to the residuals)",
}


@dataclass(frozen=True)
class Intervals:
    """For the coefficients that are not aliased."""

    standard_errors: Floats
    df: Floats
    p_values: Floats
    low: Floats
    high: Floats


def t_intervals(estimates: Floats, standard_errors: Floats, df: Floats, confidence: float) -> Intervals:
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * special.stdtr(df, -np.abs(estimates / standard_errors))
    margin = special.stdtrit(df, (1 + confidence) / 2) * standard_errors
    return Intervals(standard_errors, df, p_values, estimates - margin, estimates + margin)


def choose_method(fit: Fit) -> tuple[StandardErrorMethod, str]:
    method: StandardErrorMethod
    if fit.spec.standard_errors != "auto":
        method, why = fit.spec.standard_errors, "Chosen in the request"
    elif fit.spec.weight_type == "sampling":
        method, why = "survey", "The weights are sampling weights"
    elif fit.clusters is not None and not _is_few_long_series(fit):
        method, why = "cr2", f"The rows fall in {count(len(fit.clusters.levels), 'cluster')}"
    elif fit.has_usable_order:
        method, why = "ar_hac", "The rows have a time order"
    else:
        method, why = (
            "hc2_bm",
            "The order has too many ties to use" if fit.is_ordered else "No order or cluster is declared",
        )
    reason = f"{why}; {method} {ALLOWS_FOR[method]}."
    if method in ("hc2", "hc3", "hc2_bm") and not fit.is_free.all():
        reason += " Rows of leverage 1 show nothing of their own variance and are given the pooled one."
    return method, reason


def covariance(fit: Fit, method: StandardErrorMethod) -> Covariance:
    q, e = fit.solution.q, fit.solution.residuals
    if method == "classical" or fit.is_perfect:
        return Covariance.with_df(np.eye(fit.rank) * fit.sigma**2, fit.df)
    if method == "cr2":
        assert fit.clusters is not None
        return clustered.cr2(q, e, fit.clusters.codes, fit.root_weights, fit.spec.standard_errors == "auto")
    if method == "survey":
        return sandwich.linearised(q, e, None if fit.clusters is None else fit.clusters.codes)
    if method == "newey_west":
        return autoregressive.newey_west(q, e)
    if method == "ar_hac":
        order = slice(None) if fit.clusters is None else group_order(fit.clusters.codes)
        return autoregressive.autoregressive_hac(q[order], e[order], fit.leverage[order], fit.period)
    if method == "hc2_bm":
        return sandwich.hc2_bell_mccaffrey(q, e, fit.leverage)
    return sandwich.heteroskedastic(q, e, fit.leverage, int(method[-1]))


def _is_few_long_series(fit: Fit) -> bool:
    """A few long series, each with its own intercept: their lags say far more than a count of two or three does."""
    assert fit.clusters is not None
    has_own_intercepts = any(
        len(term) == 1 and term[0].columns == {fit.spec.cluster_by} and isinstance(fit.frame[term[0].text], Category)
        for term in fit.formula.terms
    )
    return (
        fit.has_usable_order
        and has_own_intercepts
        and len(fit.clusters.levels) < 5
        and fit.n >= 20 * len(fit.clusters.levels)
    )
