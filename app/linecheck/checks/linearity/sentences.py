"""What is said about linearity."""

import math

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.checks.linearity.findings import MISSED_CURVE, LackOfFit
from linecheck.checks.narration import Words
from linecheck.checks.phrases import (
    SEEN_RELIABLY,
    in_units,
    kind_of_response,
    log_advice,
    name,
    on_link_scale,
    place,
    share_of_variance,
)
from linecheck.edits.curves import own_terms
from linecheck.formula.syntax import ROW_NUMBER, call, is_untransformed
from linecheck.models.predictors import Grouping, Predictor
from linecheck.prose import listing, number, sentence

BENDS = {1: "curves upward", -1: "curves downward", 0: "is not straight"}


def alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, LackOfFit)
    frame, size = case.context.frame, f"{share_of_variance(finding.sizes[MISSED_CURVE])} of the residual variance"
    if finding.kind == "intercept":
        return Words(
            f"The data do not pass through the origin, as a model without an intercept demands ({size})",
            "The slopes are bent to make up for it.",
            ["Put the intercept back, unless theory rules it out."],
        )
    scale = on_link_scale(case.context, finding)
    where = " in the zero part" if finding.in_zero_part and frame.formula.zero_part else ""
    if finding.kind == "term":
        variable, part = name(finding.parts[0].name), "zero" if finding.in_zero_part else "main"
        return Words(
            f"{sentence(scale)} depends on {variable}, which only the other part has ({size})",
            "The other part stands in for it, so estimates and predictions are biased.",
            [f"Add {variable} to the {part} part."],
        )
    if finding.kind == "interaction":
        first, second = sorted(finding.parts, key=lambda part: isinstance(part, Grouping))
        assert first.node and second.node
        depends = "differs by" if isinstance(second, Grouping) else "depends on"
        return Words(
            f"The effect of {name(first.name)} on {scale} {depends} "
            f"{name(second.name)}, which the model leaves out ({size})",
            "Its coefficient is an average of effects that differ.",
            [f"Add the interaction {first.node.short}:{second.node.short}{where}.", *log_advice(frame)],
        )
    axis = finding.parts[0]
    assert isinstance(axis, Predictor)
    miss = f"the fit is {_largest_miss(case, finding, axis)}, and the bend makes up {size}"
    # A log of the response straightens only a curve that opens upward.
    rescale = log_advice(frame) if finding.bend > 0 or kind_of_response(frame) else []
    if axis.node is None:
        rescale += ["Try another link."] if frame.spec.family != "gaussian" and not frame.spec.zeros else []
        advice = [*rescale, "Look for a missing square or interaction among the strongest predictors."]
        if (crossing := _likeliest_crossing(case)) and not case.context.can_bend:
            logs = log_advice(frame) if finding.bend > 0 else []
            advice = list(dict.fromkeys([*logs, f"Add an interaction: the likeliest is {crossing}.", *rescale]))
        return Words(
            f"The response {BENDS[finding.bend]} against the fitted values: {miss}",
            "The predictors' effects do not simply add up, so estimates and predictions are biased.",
            advice,
        )
    is_straight = finding.is_on_straight_line(frame.formula)
    shape = BENDS[finding.bend] if is_straight else "bends in a way the model does not follow"
    df = finding.advised_spline(case.context)
    term = f"Use a spline, ns({axis.node.short}, df = {df})" if df else f"Add I({axis.node.short}^2)"
    is_measured = is_untransformed(axis.node) and axis.node != ROW_NUMBER
    can_log = is_measured and axis.low > 0 and axis.high > 3 * axis.low and not _steepens(case, finding)
    return Words(
        f"The relation of {scale} to {name(axis.name)} {shape}: {miss}",
        "One slope does not describe it, and predictions are biased." if is_straight else "Predictions are biased.",
        [term + where + (f", or try {call('log', axis.node).short}." if can_log and is_straight else "."), *rescale],
    )


def _likeliest_crossing(case: Case) -> str | None:
    found = (f for f in case.judgement.evidence.findings if isinstance(f, LackOfFit) and f.kind == "interaction")
    return next((":".join(part.node.short for part in f.parts if part.node) for f in found), None)


def _steepens(case: Case, finding: LackOfFit) -> bool:
    """A log of the predictor straightens only a curve that flattens."""
    node = finding.parts[0].node
    places = next(iter(own_terms(case.context, node).values()), []) if node and not finding.in_zero_part else []
    return bool(places) and finding.bend * case.context.model.coefficients.estimates[places[0]] > 0


def _largest_miss(case: Case, finding: LackOfFit, axis: Predictor) -> str:
    assert finding.largest_miss is not None
    at, by = finding.largest_miss
    at = at if axis.node else float(case.context.model.link.inverse(np.array(at)))
    near = f"{name(axis.name)} = {place(axis, at)}" if axis.node else f"a fitted value of {place(axis, at)}"
    return f"about {number(abs(by), 2)} too {'low' if by > 0 else 'high'} near {near}"


def passing(case: Case, nearest: Finding) -> Words:
    assert isinstance(nearest, LackOfFit)
    frame, size = case.context.frame, nearest.sizes[MISSED_CURVE]
    along = " and ".join(name(part.name) for part in nearest.parts)
    if nearest.p < case.standard.level:
        what = {"curve": f"curve along {along}", "interaction": f"interaction of {along}", "intercept": "intercept"}
        what["term"] = f"effect of {along}"
        return Words(
            f"A slight {what[nearest.kind]} can be detected, but at {number(size, 2)} residual SDs "
            f"({in_units(case.context, size, nearest)}) it is too small to matter"
        )
    probes = case.judgement.evidence.probes
    curves = list(dict.fromkeys(name(probe.variables[0]) for probe in probes if probe.name == "curve"))
    clauses = [f"no curve shows along {listing(curves, last='or')}"] if curves else []
    clauses += ["no interaction is missing"] if any(probe.name == "interaction" for probe in probes) else []
    seen = ", and ".join(clauses) or f"no {'term' if nearest.kind == 'term' else 'intercept'} is missing"
    seen += ", in either part" if frame.spec.zeros else ""
    unseen = SEEN_RELIABLY / math.sqrt(case.context.model.working.df)
    limit = (
        f"With {frame.n:,} rows, a miss of less than about {number(unseen, 1 + (unseen > 1))} residual SDs "
        f"({in_units(case.context, unseen)}) could have gone unseen."
    )
    return Words("N" + seen[1:], limit if unseen > (MISSED_CURVE.fail_at or 0) else "")
