import math

import numpy as np

from linecheck.checks.candidates import LeftOut
from linecheck.checks.clusters import SharedLevel
from linecheck.checks.evidence import Finding
from linecheck.checks.linearity import Misfit
from linecheck.checks.serial import Autocorrelation
from linecheck.models.context import Grouping, Predictor
from linecheck.prose import listing, number
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECTS
from linecheck.verdict.wording.common import (
    SEEN_RELIABLY,
    Words,
    in_units,
    kind_of_response,
    log_advice,
    name,
    place,
    response,
    share_of_variance,
)

BENDS = {1: "curves upward", -1: "curves downward", 0: "is not straight"}


def alarm(assessment: Assessment, finding: Finding) -> Words:
    assert isinstance(finding, Misfit)
    fit, size = assessment.fit, f"{share_of_variance(finding.effects['missed_curve'])} of the residual variance"
    if finding.kind == "intercept":
        return Words(
            f"The data do not pass through the origin, as a model without an intercept demands ({size})",
            "The slopes are bent to make up for it.",
            ["Put the intercept back, unless theory rules it out."],
        )
    if finding.kind == "interaction":
        first, second = sorted(finding.parts, key=lambda part: isinstance(part, Grouping))
        assert first.node and second.node
        depends = "differs by" if isinstance(second, Grouping) else "depends on"
        return Words(
            f"The effect of {name(first.name)} on {response(fit)} {depends} {name(second.name)}, which the model "
            f"leaves out ({size})",
            "Its coefficient is an average of effects that differ.",
            [f"Add the interaction {first.node.short}:{second.node.short}.", *log_advice(fit)],
        )
    axis = finding.parts[0]
    assert isinstance(axis, Predictor)
    miss = f"the fit is {_largest_miss(assessment, finding, axis)}, and the bend makes up {size}"
    # A log of the response straightens only a curve that opens upward.
    rescale = log_advice(fit) if finding.bend > 0 or kind_of_response(fit) else []
    if axis.node is None:
        return Words(
            f"The response {BENDS[finding.bend]} against the fitted values: {miss}",
            "The predictors' effects do not simply add up, so estimates and predictions are biased.",
            [*rescale, "Look for a missing square or interaction among the strongest predictors."],
        )
    is_straight = not any(v.columns & axis.node.columns and v != axis.node for v in fit.formula.variables)
    shape = BENDS[finding.bend] if is_straight else "bends in a way the model does not follow"
    term = f"Add I({axis.node.short}^2)" if finding.bend and is_straight else f"Use poly({axis.node.short}, 3)"
    can_log = axis.low > 0 and axis.high > 3 * axis.low and axis.name in fit.table
    return Words(
        f"The relation of {response(fit)} to {name(axis.name)} {shape}: {miss}",
        "One slope does not describe it, and predictions are biased." if is_straight else "Predictions are biased.",
        [term + (f", or try log({axis.node.short})." if can_log and is_straight else "."), *rescale],
    )


def _largest_miss(assessment: Assessment, finding: Misfit, axis: Predictor) -> str:
    """Within the middle nine tenths of the axis, where the curve is well known."""
    fit, peeling = assessment.fit, assessment.peeling
    # Whitened residuals are not in the response's units, and dependence changes the curve's certainty, not its size.
    view = peeling.view([f for f in finding.after if not isinstance(f, Autocorrelation | SharedLevel | LeftOut)])
    missed = (view.e - finding.repair(view).e) * fit.sigma / (1 if view.root_weights is None else view.root_weights)
    x, (low, high) = view.take(axis.column.values), axis.quantiles(0.05, 0.95)
    at = int(np.argmax(np.abs(missed) * ((x >= low) & (x <= high))))
    near = f"{name(axis.name)} = {place(axis, x[at])}" if axis.node else f"a fitted value of {place(axis, x[at])}"
    return f"about {number(abs(missed[at]), 2)} too {'low' if missed[at] > 0 else 'high'} near {near}"


def passing(assessment: Assessment, nearest: Finding) -> Words:
    assert isinstance(nearest, Misfit)
    fit, size = assessment.fit, nearest.effects["missed_curve"]
    along = " and ".join(name(part.name) for part in nearest.parts)
    if nearest.p < assessment.peeling.levels["linearity"]:
        what = {"curve": f"curve along {along}", "interaction": f"interaction of {along}", "intercept": "intercept"}
        return Words(
            f"A slight {what[nearest.kind]} can be detected, but at {number(size, 2)} residual SDs "
            f"({in_units(fit, size)}) it is too small to matter"
        )
    probes = assessment.judgements["linearity"].evidence.probes
    curves = [name(str(probe.variable)) for probe in probes if probe.name == "curve"]
    clauses = [f"no curve shows along {listing(curves, last='or')}"] * bool(curves)
    clauses += ["no interaction is missing"] * any(probe.name == "interaction" for probe in probes)
    seen = ", and ".join(clauses) or "no intercept is missing"
    unseen = SEEN_RELIABLY / math.sqrt(fit.df)
    limit = (
        f"With {fit.n:,} rows, a miss of less than about {number(unseen, 1 + (unseen > 1))} residual SDs "
        f"({in_units(fit, unseen)}) could have gone unseen."
    )
    return Words("N" + seen[1:], limit * (unseen > (EFFECTS["missed_curve"].fail_at or 0)))
