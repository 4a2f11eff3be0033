"""The effect when the response is on the scale, or in the family, that suits it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linecheck.checks.dispersion.probes import OVERDISPERSION
from linecheck.edits.families import SKEWED
from linecheck.errors import InputError
from linecheck.formula.syntax import Call, call, is_untransformed
from linecheck.models.glm.links import IDENTITY
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.stress import Edit, Stressed, refitted
from linecheck.stats.normal import skewness_and_kurtosis
from linecheck.verdicts.assessment import Assessment

BOTH = "Report both, as the result depends on the family."


def scale(given: Measured, assessment: Assessment) -> Stressed | None:
    for change, edit in _candidates(given, assessment):
        with suppress(InputError):
            stress, after = refitted(given, "scale", change, edit)
            return _weighed(given, replace(stress, reweights=True), after)
    return None


def _candidates(given: Measured, assessment: Assessment) -> Iterator[tuple[str, Edit]]:
    """The first that the model takes is used. The quasi families keep each group's mean, whatever the spread."""
    frame, observed = given.frame, given.frame.observed
    if given.model.link is not IDENTITY:
        if frame.spec.family == "poisson" and any(OVERDISPERSION in finding.sizes for finding in assessment.causes):
            yield "in the negative binomial family", Edit(fields={"family": "negative_binomial"})
        return
    if frame.offset is not None:
        return
    match response := frame.formula.response:
        case Call("log" | "log2" | "log10" | "log1p" | "sqrt", ((_, inner),)) if is_untransformed(inner):
            for family in ("gamma", "quasipoisson"):
                edit = Edit(lambda formula: replace(formula, response=inner), {"family": family, "link": "log"})
                yield "for the mean itself, with a log link", edit
    if not is_untransformed(response):
        return
    if frame.response_kind.name in ("binary", "share") and 0 <= observed.min() < observed.max() <= 1:
        for family in ("quasibinomial", "binomial"):
            yield "on the scale of log odds", Edit(fields={"family": family, "link": None})
    elif observed.min() >= 0 and skewness_and_kurtosis(observed - observed.mean())[0] >= SKEWED:
        yield "with effects that multiply", Edit(fields={"family": "quasipoisson", "link": None})
        if observed.min() > 0:
            yield "on the log scale", Edit(lambda formula: replace(formula, response=call("log", response)))


def _weighed(given: Measured, stress: Stressed, after: Measured) -> Stressed:
    """Two scales disagree whenever either is wrong, so a move counts only if the other scale is the better one."""
    if given.model.link is not IDENTITY:
        return replace(stress, at_most="warn", advice=BOTH)
    if given.found.scale.smearing:
        if any(effect.smearing_bias for effect in given.figures.effects):
            return replace(stress, at_least="warn")
        return replace(stress, at_most="warn", advice=BOTH)
    if after.frame.n == given.frame.n and _squared_error(given, after) >= _squared_error(given, given):
        return replace(stress, at_most="pass", remark="but that scale fits no better")
    return stress


def _squared_error(given: Measured, measured: Measured) -> float:
    model, roots = measured.model, given.frame.weights.roots
    means = (
        measured.found.scale.at(model.fitted, model.frame.scope).value
        if measured.found.scale.smearing
        else model.fitted
    )
    return float(np.sum(((given.frame.observed - means) * (1 if roots is None else roots)) ** 2))
