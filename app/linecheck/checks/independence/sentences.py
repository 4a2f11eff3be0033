"""What is said about dependence between rows."""

import math

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import is_alarm
from linecheck.checks.independence.candidates import LEFT_OUT_EFFECT, LeftOut
from linecheck.checks.independence.clusters import INTRACLASS_CORRELATION, Clustered, SharedLevel, SharedSlope
from linecheck.checks.independence.lagged_response import LaggedResponse
from linecheck.checks.independence.places import SPATIAL_CORRELATION, DriftingSlope, Nearby
from linecheck.checks.independence.probes import is_declared
from linecheck.checks.independence.serial import AUTOCORRELATION, Autocorrelation
from linecheck.checks.independence.trend import SHARE_IN_TREND, SharedTrend
from linecheck.checks.independence.undeclared import likely_cluster
from linecheck.checks.narration import Words, one_for_each_field
from linecheck.checks.phrases import (
    CHOOSE_ERRORS,
    LET_ERRORS_BE_CHOSEN,
    SEEN_RELIABLY,
    USE_RECOMMENDED,
    misstated,
    most_misstated,
    name,
    response,
    share_of_variance,
)
from linecheck.edits.random_terms import can_have_random_terms
from linecheck.edits.structures import carried_errors
from linecheck.formula.syntax import Name
from linecheck.formula.terms import term_label
from linecheck.inference.errors import HARMLESS_RATIO
from linecheck.models.predictors import Predictor
from linecheck.prose import count, from_to, listing, number, sentence
from linecheck.schemas.base import Action
from linecheck.schemas.checks import Check, Clustering, IndependenceCheck, SpatialCorrelation
from linecheck.schemas.ways_out import NAME_CLUSTER, NAME_TIME, ROWS_IN_ORDER

REPEATS = (
    "Was any person, household, site or batch measured more than once? If so, declare it as the cluster.",
    NAME_CLUSTER,
)
OVER_TIME = "Were the rows collected over time? If so, declare their order.", NAME_TIME
NEIGHBOURS = "Could neighbours, relatives or classmates have influenced each other, or share something not recorded?"


def complete(case: Case, answer: Check) -> IndependenceCheck:
    frame, clustering = case.context.frame, None
    repeats = REPEATS
    if suspect := likely_cluster(case.context):
        repeats = about_likely_cluster(suspect)
        answer.summary += f" {repeats[0]}"
        answer.actions.insert(0, repeats[1])
    unanswered = ([repeats] if frame.clusters is None else []) + ([OVER_TIME] if not frame.is_ordered else [])
    answer.questions = [*(question for question, _ in unanswered), NEIGHBOURS]
    answer.actions = one_for_each_field([*answer.actions, *(action for _, action in unanswered)])
    findings, spatial = case.judgement.evidence.findings, None
    level = next((f for f in findings if isinstance(f, SharedLevel)), None)
    if level and frame.clusters is not None:
        clustering = Clustering(
            clusters=int(level.codes.max()) + 1,
            intraclass_correlation=level.sizes[INTRACLASS_CORRELATION],
            effective_sample_size=frame.n / level.design_effect,
        )
    if near := next((f for f in findings if isinstance(f, Nearby)), None):
        neighbours = near.neighbourhood.sites.neighbours
        spatial = SpatialCorrelation(morans_i=near.morans_i, expected=near.expected, neighbours=neighbours)
    if is_declared(case.context):
        return IndependenceCheck(**vars(answer), basis="declared", clustering=clustering, spatial=spatial)
    return IndependenceCheck(**vars(answer), basis="row_order_only")


def about_likely_cluster(level: SharedLevel) -> tuple[str, Action]:
    column = name(level.name)
    return (
        f"Rows with the same {column}, which is not in the model, have similar residuals (intraclass correlation "
        f"{level.sizes[INTRACLASS_CORRELATION]:.2f}). Does {column} name a person, site or batch that was measured "
        "more than once? If so, declare it as the cluster."
    ), Action(f"Cluster by {column}", "/model/cluster_by", level.name)


def alarm(case: Case, finding: Finding) -> Words:
    if isinstance(finding, LeftOut):
        return Words(
            f"The residuals depend on {name(finding.name)}, which is not in the model: it would explain "
            f"{share_of_variance(finding.sizes[LEFT_OUT_EFFECT])} of their variance",
            f"Rows alike in {name(finding.name)} are not independent, and any predictor related to it takes credit "
            "for its effect.",
            [
                f"Add {Name(finding.name).short} to the model, unless it is itself an effect of "
                f"{response(case.context.frame)} or a predictor."
            ],
        )
    if isinstance(finding, Autocorrelation):
        return _serial(case, finding)
    if isinstance(finding, LaggedResponse):
        return _lagged_response(finding)
    if isinstance(finding, SharedTrend):
        return _shared_trend(case, finding)
    if isinstance(finding, DriftingSlope):
        return Words(
            f"The slope of {name(finding.variable)} changes from one part of the map to another",
            "Its coefficient is an average for these places, and its intervals are too narrow for any others.",
            [f"Let {name(finding.variable)} interact with the coordinates, or with a column that names the regions."],
        )
    if isinstance(finding, Nearby):
        return _nearby(case, finding)
    assert isinstance(finding, SharedLevel | SharedSlope)
    group, frame = name(finding.name), case.context.frame
    if isinstance(finding, SharedLevel):
        correlation = finding.sizes[INTRACLASS_CORRELATION]
        seen = (
            f"Rows with the same {group} are alike (intraclass correlation {correlation:.2f}): the "
            f"{frame.n:,} rows are worth about {_independent(frame.n / finding.design_effect)}"
        )
        random = f"a random intercept for {group}"
    else:
        variable, noun = name(finding.variable.name), "slope" if isinstance(finding.variable, Predictor) else "effect"
        seen = f"The {noun} of {variable} differs from one {group} to another"
        random = f"a random {noun} of {variable} by {group}"
    errors, actions = _about_errors(case, finding)
    advice = [errors]
    if can_have_random_terms(frame) or frame.absorbed:
        advice.append(f"A mixed model with {random} would use the data more fully.")
    if frame.random:
        advice = [f"Add {random} to the model.", errors]
    return Words(seen, _cost(case, finding), advice, actions)


def _lagged_response(finding: LaggedResponse) -> Words:
    return Words(
        f"With an intercept for each {name(finding.unit)} and about {count(round(finding.typical_length), 'row')} in "
        f"each, {name(finding.term)} is tied to the errors: its coefficient is too low by roughly "
        f"{number(finding.bias, 2)}",
        "That bias spreads to the other coefficients, and only longer series shrink it.",
        ["Leave the lag out, or use Arellano and Bond's estimator for dynamic panels. linecheck does not fit it."],
    )


def _shared_trend(case: Case, finding: SharedTrend) -> Words:
    coefficients, term = case.context.model.coefficients, name(finding.term)
    own = next(own for block, own in coefficients.by_term if term_label(block.term) == finding.term)
    moves = coefficients.contrasts[own] @ finding.change
    j = int(np.argmax(np.abs(moves) / np.linalg.norm(coefficients.contrasts[own], axis=1)))
    estimate = float(coefficients.estimates[own[j]])
    doubt = ", and is no longer clear" if SHARE_IN_TREND in finding.sizes else ""
    return Words(
        f"Both {response(case.context.frame)} and {term} trend: beside a trend in time, the coefficient of "
        f"{name(coefficients.names[own[j]])} goes {from_to(estimate, estimate + moves[j])}{doubt}",
        "Series that both rise or fall look related whether or not they are.",
        ["Add a trend in time, so that the slope compares departures from it."],
    )


def _nearby(case: Case, finding: Nearby) -> Words:
    places = case.context.frame.places
    when = " at the same time" if places is not None and places.occasions is not None else ""
    seen = f"Nearby places have similar residuals{when} (Moran's I {finding.morans_i:.2f})"
    if finding.sizes[SPATIAL_CORRELATION] < SPATIAL_CORRELATION.warn_at:
        n = case.context.frame.n
        seen = (
            f"Rows in the same part of the map have similar residuals: for a mean, the {n:,} rows are worth about "
            f"{_independent(n / finding.design_effect)}"
        )
    errors, actions = _about_errors(case, finding)
    left_out = "Look at the map of the residuals for a cause that the model lacks: a predictor may get its credit."
    return Words(seen, _cost(case, finding), [errors, left_out], actions)


def _independent(rows: float) -> str:
    return count(max(round(rows), 1), "independent one")


def _serial(case: Case, finding: Autocorrelation) -> Words:
    frame, rho = case.context.frame, f"{finding.observed:.2f}"
    within = f" within each {name(frame.units.name)}" if frame.units else ""
    if abs(finding.rho - finding.observed) >= 0.03:
        rho += f", or {finding.rho:.2f} corrected for the fit and the series' length"
    if is_alarm(finding.drift):
        is_sure = finding.drift == case.judgement.status == "fail"
        does = "wander, with no sign of returning" if is_sure else "stay to one side for long, and may not return"
        return Words(
            f"The residuals {does} to the fit (autocorrelation {rho})",
            "Series that drift look related whether or not they are, and no standard error allows for that.",
            ["Model the changes from one row to the next instead of the levels."],
        )
    if not finding.is_declared and finding.is_allowed_for(case.inference):
        seen = f"Neighbouring rows{within} have similar residuals (correlation {rho}), in the order sent"
        return Words(seen, _cost(case, finding), [USE_RECOMMENDED, OVER_TIME[0]], [NAME_TIME])
    if not finding.is_declared:
        return Words(
            f"Neighbouring rows have similar residuals (correlation {rho}), in the order sent",
            "Sorting or grouping the rows can cause this by itself; but if they are in time order, or neighbours "
            "share a source, every interval here is too narrow.",
            [
                "If the rows are in time order, declare that order.",
                "If neighbouring rows share a person, site or batch, declare it as the cluster.",
            ],
            [ROWS_IN_ORDER, NAME_CLUSTER],
        )
    errors, actions = _about_errors(case, finding)
    advice = [errors]
    if finding.lag > 1:
        season = "one season" if finding.lag == frame.period else f"{finding.lag} steps"
        move = "move together" if finding.rho > 0 else "move against each other"
        seen = f"Residuals {season} apart{within} {move} (at lag {finding.lag}, correlation {rho})"
        advice.append(f"Add terms for a season of {finding.lag} rows, such as a category or a sine and cosine.")
    else:
        follows = "resembles" if finding.rho > 0 else "tends to reverse"
        seen = f"Each residual {follows} the one before it{within} (autocorrelation {rho})"
        if finding.rho > 0 and frame.units is None and frame.spec.correlation is None:
            worth = frame.n * (1 - finding.rho) / (1 + finding.rho)
            seen += f": for a mean or a trend, the {frame.n:,} rows are worth about {_independent(worth)}"
    if frame.spec.correlation is not None:
        seen += ", beyond the carry-over that the model fits"
        if finding.lag == 1:
            advice.append(f"The errors remember more than one step: try lag({response(frame)}) as a predictor.")
    elif finding.lag == 1 and (step := next(carried_errors(case.context), None)):
        advice.append(f"{sentence(step.action)}, to use the data more fully.")
        actions = [*actions, Action("Let the errors carry over", "/model/correlation", "ar1")]
    return Words(seen, _cost(case, finding), advice, actions)


def _cost(case: Case, finding: Finding) -> str:
    if not finding.is_allowed_for(case.inference):
        return "Neither the classical nor the recommended standard errors allow for that."
    term, ratio = most_misstated(case, case.inference.recommended.standard_errors, _own_coefficients(case, finding))
    if 1 / HARMLESS_RATIO <= ratio <= HARMLESS_RATIO:
        return "The classical standard errors ignore that, though here the slopes' are close to the recommended ones."
    if ratio < 1 and not (isinstance(finding, Autocorrelation) and finding.rho < 0):
        return f"Close comparisons gain from that, so the classical standard error of {term} is {misstated(ratio)}."
    return f"So the classical standard error of {term} is {misstated(ratio)}."


def _own_coefficients(case: Case, finding: Finding) -> list[int]:
    """Returns those of the variable whose slope varies, and none for any other finding."""
    node = finding.variable.node if isinstance(finding, SharedSlope) else None
    by_term = case.context.model.coefficients.by_term
    return [j for block, own in by_term if node and any(v.columns & node.columns for v in block.term) for j in own]


def _about_errors(case: Case, finding: Finding) -> tuple[str, list[Action]]:
    """Returns the advice on which intervals to use."""
    if finding.is_allowed_for(case.inference):
        too_few = "The recommended intervals allow for this, but rest on very few independent pieces: collect more."
        return too_few if case.inference.has_few_df else USE_RECOMMENDED, []
    if isinstance(finding, Clustered) and case.context.frame.clusters is None:
        cluster = Action(f"Cluster by {name(finding.name)}", "/model/cluster_by", finding.name)
        return f"Declare {name(finding.name)} as the cluster, for standard errors that allow for this.", [cluster]
    frame = case.context.frame
    if (
        isinstance(finding, Autocorrelation)
        and frame.units
        and all(way is not frame.units for way in frame.cluster_ways)
    ):
        unit = frame.units.name
        cluster = Action(f"Cluster by {name(unit)}", "/model/cluster_by", [unit, *frame.spec.cluster_columns[:1]])
        return f"Cluster by {name(unit)} as well, for standard errors that allow for this.", [cluster]
    if frame.spec.standard_errors == "auto":
        return (
            "No errors allow for both this and the likeness of nearby places. Add terms that take up one.",
            [],
        )
    return LET_ERRORS_BE_CHOSEN, [CHOOSE_ERRORS]


def passing(case: Case, nearest: Finding) -> Words:
    frame, context = case.context.frame, case.context
    if nearest.p < case.standard.level:
        if isinstance(nearest, Autocorrelation):
            what = f"autocorrelation ({nearest.observed:.2f} at lag {nearest.lag})"
        elif isinstance(nearest, SharedLevel):
            what = f"likeness within {name(nearest.name)} (correlation {nearest.sizes[INTRACLASS_CORRELATION]:.3f})"
        elif isinstance(nearest, LaggedResponse):
            what = f"bias in the coefficient of {name(nearest.term)}"
        elif isinstance(nearest, DriftingSlope):
            what = f"change over the map in the slope of {name(nearest.variable)}"
        elif isinstance(nearest, SharedTrend):
            what = f"trend shared with {name(nearest.term)}"
        elif isinstance(nearest, Nearby):
            what = f"likeness between nearby places (Moran's I {nearest.morans_i:.3f})"
        else:
            assert isinstance(nearest, SharedSlope | LeftOut)
            what = f"dependence on {name(nearest.name)}"
        return Words(f"A slight {what} can be detected, too little to matter")
    probed = {probe.name for probe in case.judgement.evidence.probes}
    if probed == {"row_order_autocorrelation"} and frame.clusters is None:
        return Words(
            "No pattern shows in the order in which the rows were sent",
            "That is weak comfort: independence depends on how the data were collected, and no order or cluster "
            "was declared.",
        )
    ways = ["over time"] if "autocorrelation" in probed else []
    if probed & {"shared_level", "shared_slope", "row_order_autocorrelation"}:
        ways += [f"within the {count(len(way.levels), 'cluster')} of {name(way.name)}" for way in frame.cluster_ways]
    ways += ["between nearby places"] if "spatial_correlation" in probed else []
    if "left_out" in probed:
        ways.append(f"on {listing([name(candidate) for candidate in context.candidates], last='or')}")
    limits = []
    if (unseen := SEEN_RELIABLY / math.sqrt(context.model.working.df)) > (AUTOCORRELATION.fail_at or 0):
        size = f"a correlation below about {number(unseen, 1)}" if unseen < 0.85 else "even a strong one"
        limits.append(f"With {frame.n:,} rows, {size} could have gone unseen.")
    if frame.is_ordered and not frame.has_usable_order:
        limits.append(f"Many rows share a value of {name(str(frame.spec.order_by))}, so that order shows nothing.")
    residuals = "The residuals" if frame.spec.correlation is None else "Beyond their carry-over, the errors"
    return Words(f"{residuals} show no dependence {listing(ways, last='or')}", " ".join(limits))
