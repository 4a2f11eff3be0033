"""The methods for standard errors. One is chosen by how the data were collected, never by a pre-test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from linecheck.arrays import Floats
from linecheck.data.column import Category
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.prose import count
from linecheck.schemas.requests import StandardErrorMethod
from linecheck.stats import autoregressive, clustered, sandwich
from linecheck.stats.groups import group_order
from linecheck.stats.sandwich import Covariance

# Fewer series than this, each at least this long, are better judged by their lags than as clusters.
FEW_SERIES, LONG_SERIES = 5, 20


@dataclass(frozen=True)
class Method:
    covariance: Callable[[FittedModel], Covariance]
    description: str
    """Says what it is and what it allows for, as a clause."""
    allows_for_spread: bool = True
    allows_for_clusters: bool = False
    allows_for_autocorrelation_below: float = 0.0
    """The correlation of neighbours in time from which its intervals no longer cover."""
    uses_leverage: bool = False
    may_have_few_df: bool = False
    """Whether it rests on clusters or stretches of time, of which there may be only a handful."""


def _scores(model: FittedModel) -> tuple[Floats, Floats]:
    """Returns the basis and the residuals, whose products are each row's score."""
    return model.working.basis, model.working.residuals * model.working.unit


def _heteroskedastic(variant: int, model: FittedModel) -> Covariance:
    return sandwich.heteroskedastic(*_scores(model), model.working.leverage, variant)


def _bell_mccaffrey(model: FittedModel) -> Covariance:
    return sandwich.hc2_bell_mccaffrey(*_scores(model), model.working.leverage)


def _clustered(model: FittedModel) -> Covariance:
    frame = model.frame
    assert frame.clusters is not None
    is_automatic = frame.spec.standard_errors == "auto"
    return clustered.cr2(*_scores(model), frame.clusters.codes, model.working.root_weights, is_automatic)


def _survey(model: FittedModel) -> Covariance:
    clusters = model.frame.clusters
    return sandwich.linearised(*_scores(model), None if clusters is None else clusters.codes)


def _autoregressive(model: FittedModel) -> Covariance:
    frame, (basis, residuals) = model.frame, _scores(model)
    order = slice(None) if frame.clusters is None else group_order(frame.clusters.codes)
    leverage = model.working.leverage[order]
    return autoregressive.autoregressive_hac(basis[order], residuals[order], leverage, frame.period)


METHODS: dict[StandardErrorMethod, Method] = {
    "classical": Method(
        lambda model: model.classical,
        "classical standard errors assume independent rows with equal variance",
        allows_for_spread=False,
    ),
    "hc0": Method(
        partial(_heteroskedastic, 0), "HC0 errors allow for unequal variance, with no small-sample correction"
    ),
    "hc1": Method(partial(_heteroskedastic, 1), "HC1 errors allow for unequal variance"),
    "hc2": Method(partial(_heteroskedastic, 2), "HC2 errors allow for unequal variance", uses_leverage=True),
    "hc3": Method(partial(_heteroskedastic, 3), "HC3 errors allow for unequal variance", uses_leverage=True),
    "hc2_bm": Method(
        _bell_mccaffrey,
        "HC2 errors with Bell-McCaffrey degrees of freedom allow for unequal variance",
        uses_leverage=True,
    ),
    "cr2": Method(
        _clustered,
        "CR2 errors with Satterthwaite degrees of freedom allow for unequal variance and any dependence in a cluster",
        allows_for_clusters=True,
        may_have_few_df=True,
    ),
    "survey": Method(
        _survey,
        "a survey's linearised errors allow for unequal variance, sampling weights and any clusters",
        allows_for_clusters=True,
        may_have_few_df=True,
    ),
    "newey_west": Method(
        lambda model: autoregressive.newey_west(*_scores(model)),
        "Newey-West errors allow for unequal variance and short-lived autocorrelation",
        allows_for_autocorrelation_below=0.3,
    ),
    "ar_hac": Method(
        _autoregressive,
        "errors from an autoregression of the residuals allow for unequal variance and autocorrelation",
        allows_for_autocorrelation_below=1.0,
        may_have_few_df=True,
    ),
}


def choose_method(model: FittedModel) -> tuple[StandardErrorMethod, str]:
    """Returns the method's name, and the reason for it as a clause."""
    frame = model.frame
    if frame.spec.standard_errors != "auto":
        return frame.spec.standard_errors, "Chosen in the request"
    if frame.spec.weight_type == "sampling":
        return "survey", "The weights are sampling weights"
    if frame.clusters is not None and not _is_few_long_series(frame, len(frame.clusters.levels)):
        return "cr2", f"The rows fall in {count(len(frame.clusters.levels), 'cluster')}"
    if frame.has_usable_order:
        return "ar_hac", "The rows have a time order"
    return "hc2_bm", "The order has too many ties to use" if frame.is_ordered else "No order or cluster is declared"


def _is_few_long_series(frame: ModelFrame, clusters: int) -> bool:
    """With an intercept for each series, their lags say far more than a count of two or three clusters does."""
    has_own_intercepts = any(
        len(term) == 1
        and term[0].columns == {frame.spec.cluster_by}
        and isinstance(frame.variables[term[0].text], Category)
        for term in frame.formula.terms
    )
    return frame.has_usable_order and has_own_intercepts and clusters < FEW_SERIES and frame.n >= LONG_SERIES * clusters
