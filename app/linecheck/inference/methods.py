"""The methods for standard errors. One is chosen by how the data were collected, never by a pre-test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category
from linecheck.inference import dependent
from linecheck.inference.dependent import declared_ways, with_levels
from linecheck.models.estimating import Scored, SeveralBlocks
from linecheck.models.frame import ModelFrame
from linecheck.models.groups import Groups
from linecheck.models.protocol import FittedModel
from linecheck.prose import count, shorten
from linecheck.schemas.requests import StandardErrorMethod
from linecheck.stats import autoregressive, sandwich
from linecheck.stats.blocks import joint_covariance, with_cross_terms
from linecheck.stats.groups import group_order, group_sums
from linecheck.stats.sandwich import Covariance

# Fewer series than this, each at least this long, are better judged by their lags than as clusters.
FEW_SERIES, LONG_SERIES = 5, 20


@dataclass(frozen=True)
class Method:
    of_block: Callable[[Scored], Covariance] | None
    """The sandwich for one block of coefficients, or None for the model's own covariance."""
    description: str
    """Says what it is and what it allows for, as a clause."""
    allows_for_spread: bool = True
    ways: Callable[[ModelFrame], list[Ints]] = lambda _: []
    """Returns the groupings of the rows within which it allows for any dependence."""
    allows_for_places: bool = False
    allows_for_autocorrelation_below: float = 0.0
    """The correlation of neighbours in time from which its intervals no longer cover."""
    uses_leverage: bool = False
    may_have_few_df: bool = False
    """Whether it rests on clusters or stretches of time, of which there may be only a handful."""
    is_floored: bool = False
    """Whether it is never below what the model's own account of the variance gives."""

    def covariance(self, model: FittedModel) -> Covariance:
        if self.of_block is None:
            return model.classical
        if not isinstance(model, SeveralBlocks):
            covariance = self.of_block(model)
            return covariance.at_least(model.working.least_variance or 0) if self.is_floored else covariance
        equations = model.equations
        blocks = [self.of_block(block) for block in equations.blocks]
        meat = with_cross_terms(blocks, self._plain_meat(model.frame, equations.scores))
        joint = joint_covariance(equations.bread, meat, blocks)
        return joint.no_less_than(model.classical.meat) if self.is_floored else joint

    def _plain_meat(self, frame: ModelFrame, scores: Floats) -> Floats:
        """It allows for the same dependence as the method, with no correction for a small sample."""
        ones = np.ones(frame.n)
        if ways := self.ways(frame):
            scores = group_sums(scores, min(ways, key=np.max), ones)
        elif self.allows_for_autocorrelation_below:
            order = slice(None) if frame.units is None else group_order(frame.units.codes)
            return autoregressive.newey_west(scores[order], ones).meat
        return scores.T @ scores


def _scores(model: Scored) -> tuple[Floats, Floats]:
    """Returns the basis and the residuals, whose products are each row's score."""
    return model.working.basis, model.working.residuals * model.working.unit


def _heteroskedastic(variant: int, model: Scored) -> Covariance:
    working, residuals = model.working, _scores(model)[1]
    return sandwich.heteroskedastic(working.basis, residuals, working.leverage, working.df, variant)


def _bell_mccaffrey(model: Scored) -> Covariance:
    working, residuals = model.working, _scores(model)[1]
    return with_levels(
        working, lambda basis: sandwich.hc2_bell_mccaffrey(basis, residuals, working.leverage, working.df)
    )


def _survey(model: Scored) -> Covariance:
    """As in `svyglm`, units that a subset or a gap takes away were still drawn, and count."""
    clusters, table = model.frame.clusters, model.frame.table
    if clusters is None:
        return sandwich.linearised(*_scores(model), None, max(table.n_rows, model.frame.n))
    drawn = len(table.category(clusters.name).levels) if clusters.name in table else len(clusters.levels)
    return sandwich.linearised(*_scores(model), clusters.codes, drawn)


def _autoregressive(model: Scored) -> Covariance:
    frame, working = model.frame, model.working
    order = slice(None) if frame.units is None else group_order(frame.units.codes)
    residuals, leverage = _scores(model)[1][order], working.leverage[order]
    return with_levels(
        working, lambda basis: autoregressive.autoregressive_hac(basis[order], residuals, leverage, frame.period)
    )


METHODS: dict[StandardErrorMethod, Method] = {
    "classical": Method(
        None,
        "classical standard errors assume independent rows that vary as the model says",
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
    "hc2_floored": Method(
        _bell_mccaffrey,
        "HC2 errors with Bell-McCaffrey degrees of freedom, never below what the overall dispersion implies, allow for "
        "any variance",
        is_floored=True,
        uses_leverage=True,
    ),
    "cr1": Method(
        dependent.cr1,
        "CR1 errors allow for unequal variance and any dependence in a cluster, if there are many of similar size",
        ways=declared_ways,
        may_have_few_df=True,
    ),
    "cr2": Method(
        dependent.cr2,
        "CR2 errors with Satterthwaite degrees of freedom allow for unequal variance and any dependence in a cluster",
        ways=declared_ways,
        may_have_few_df=True,
    ),
    "survey": Method(
        _survey,
        "a survey's linearised errors allow for unequal variance, sampling weights and any clusters",
        ways=lambda frame: declared_ways(frame)[:1],
        may_have_few_df=True,
    ),
    "spatial": Method(
        dependent.spatial,
        "spatial errors allow for unequal variance and for likeness that fades with distance",
        ways=dependent.spatial_ways,
        allows_for_places=True,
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
    asked = model.frame.spec.standard_errors
    return method_for_design(model) if asked == "auto" else (asked, "Chosen in the request")


def method_for_design(model: FittedModel) -> tuple[StandardErrorMethod, str]:
    frame = model.frame
    if frame.places is not None:
        return "spatial", "The rows have places on a map"
    if len(frame.cluster_ways) == 2:
        return (
            "cr2",
            f"The rows are clustered both by {' and by '.join(shorten(way.name) for way in frame.cluster_ways)}",
        )
    if frame.spec.weight_type == "sampling":
        return "survey", "The weights are sampling weights"
    if frame.clusters is not None and not _is_few_long_series(frame, frame.clusters):
        return "cr2", f"The rows fall in {count(len(frame.clusters.levels), 'cluster')}"
    if frame.has_usable_order:
        return "ar_hac", "The rows have a time order"
    if model.working.has_known_variance:
        return "classical", "A yes or no varies exactly as its probability says"
    why = "The order has too many ties to use" if frame.is_ordered else "No order or cluster is declared"
    return "hc2_bm" if model.working.least_variance is None else "hc2_floored", why


def _is_few_long_series(frame: ModelFrame, clusters: Groups) -> bool:
    """With an intercept for each series, their lags say far more than a count of two or three clusters does."""
    has_own_intercepts = any(groups.columns == clusters.columns for groups in frame.absorbed) or any(
        len(term) == 1 and term[0].columns == clusters.columns and isinstance(frame.variables[term[0].text], Category)
        for term in frame.formula.terms
    )
    series = len(clusters.levels)
    return frame.has_usable_order and has_own_intercepts and series < FEW_SERIES and frame.n >= LONG_SERIES * series
