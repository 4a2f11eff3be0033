"""Other families and links for the same question."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from linecheck.edits import zeros
from linecheck.edits.changes import with_formula
from linecheck.edits.random_terms import effect_for_each_row
from linecheck.edits.step import Cost, Step
from linecheck.formula.parser import parse_expression
from linecheck.formula.syntax import is_untransformed
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.glm.outcomes import family_and_link
from linecheck.models.glmm.fitting import LINKS
from linecheck.models.protocol import Capability
from linecheck.prose import sentence
from linecheck.schemas.base import Action
from linecheck.schemas.requests import FamilyName, LinkName
from linecheck.stats.normal import skewness_and_kurtosis

SUBJECT = ("family",)
# The gamma family is offered for an amount whose skewness is at least this.
SKEWED = 0.5
ACTIONS: dict[FamilyName, str] = {
    "binomial": "fit a logistic regression (the binomial family)",
    "quasibinomial": "use the quasi-binomial family",
    "poisson": "use the Poisson family",
    "quasipoisson": "use the quasi-Poisson family",
    "negative_binomial": "use the negative binomial family",
    "gamma": "use the gamma family with a log link",
}
# Only the usual links give ratios, and few readers know the others for counts and amounts.
LINKS_TO_TRY: dict[str, dict[LinkName, int]] = {
    "successes": {"logit": Cost.FAMILY, "probit": Cost.UNUSUAL_LINK, "cloglog": Cost.UNUSUAL_LINK},
    "counts": {"log": Cost.FAMILY, "sqrt": Cost.POWER},
    "amounts": {"log": Cost.FAMILY, "inverse": Cost.POWER, "identity": Cost.POWER},
}
READINGS: dict[LinkName, str] = {
    "logit": "A coefficient b multiplies the odds of {} by e^b for each unit.",
    "probit": "Coefficients are in SDs of an unseen tendency to {}, so read the effects in probabilities.",
    "cloglog": "A coefficient b multiplies the hazard of {} by e^b for each unit.",
    "log": "Effects multiply: a coefficient b changes the mean of {} by 100·(e^b − 1)% for each unit.",
    "sqrt": "Coefficients are changes in the square root of the mean of {}, so read the effects in its own units.",
    "inverse": "Coefficients are changes in 1 over the mean of {}, so their signs are reversed.",
    "identity": "Effects add up: a coefficient is the change in the mean of {} for each unit.",
}


def for_response(context: Context) -> Iterator[Step]:
    """Yields the families that suit a response which least squares was given."""
    frame = context.frame
    if frame.random and Capability.ADDED_ERRORS in context.model.capabilities and frame.offset is None:
        yield from (
            step for step in _for_kind(frame) if step.changes["family"] in LINKS and not frame.spec.has_error_structure
        )
    elif Capability.ONE_VARIANCE in context.model.capabilities and frame.offset is None:
        yield from _for_kind(frame)


def _for_kind(frame: ModelFrame) -> Iterator[Step]:
    kind, response, observed = frame.response_kind.name, frame.formula.response, frame.observed
    if kind == "binary":
        yield _logistic(frame)
    elif kind == "share":
        yield _family(frame, "quasibinomial", "logit", Cost.FAMILY)
    elif not is_untransformed(response):
        return  # A transform has already said on what scale effects add up.
    elif kind == "count":
        yield _family(frame, "poisson", "log", Cost.FAMILY)
        yield _family(frame, "negative_binomial", "log", Cost.FAMILY + 1)
        yield _family(frame, "quasipoisson", "log", Cost.FAMILY + 2)
    elif (pile := frame.response_kind.pile) and pile.value == 0 and not pile.is_ceiling:
        yield from zeros.for_amounts(frame)
        yield _family(frame, "quasipoisson", "log", Cost.FAMILY_FOR_AMOUNTS)
    elif observed.min() >= 0 and skewness_and_kurtosis(observed - observed.mean())[0] >= SKEWED:
        yield _family(frame, "gamma" if observed.min() > 0 else "quasipoisson", "log", Cost.FAMILY_FOR_AMOUNTS)


def actions(context: Context) -> list[Action]:
    """Offers the first such family, where it is the only field to set."""
    steps = (
        step for step in islice(for_response(context), 1) if not any(step.changes.get(f) for f in ("formula", "link"))
    )
    return [Action(sentence(step.action), "/model/family", step.changes["family"]) for step in steps]


def _family(frame: ModelFrame, family: FamilyName, link: LinkName, cost: int) -> Step:
    changes = {"family": family, "link": link if family == "gamma" else None}
    return Step("family", ACTIONS[family], READINGS[link].format(frame.formula.response.short), cost, changes, SUBJECT)


def _logistic(frame: ModelFrame) -> Step:
    weights, observed = frame.weights.precisions, frame.observed
    are_trials = weights is None or np.allclose(weights, weights.round())
    step = _family(frame, "binomial" if are_trials else "quasibinomial", "logit", Cost.FAMILY)
    if observed.min() == 0 and observed.max() == 1:
        return step
    response = parse_expression(f"I({frame.formula.response.text} > {observed.min() / 2 + observed.max() / 2:.15g})")
    return replace(
        step,
        action=f"{step.action} of {response.short}",
        reading=READINGS["logit"].format(response.short),
        changes=step.changes | with_formula(replace(frame.formula, response=response)),
    )


def with_another_variance(frame: ModelFrame) -> Iterator[Step]:
    """Yields the families that have a GLM's mean, but another account of how rows vary about it."""
    family, link = family_and_link(frame.spec)
    others: dict[str, list[FamilyName]] = {
        "successes": ["quasibinomial"],
        "counts": ["negative_binomial", "quasipoisson"],
        "amounts": ["quasipoisson"] if link.name != "inverse" else [],
    }
    # A zero part and random terms each need a family that has a likelihood.
    needs_likelihood = bool(frame.spec.zeros or frame.random)
    names = [name for name in others[family.measures] if not (needs_likelihood and name.startswith("quasi"))]
    yield from effect_for_each_row(frame)
    if family.measures == "counts" and frame.observed.min() > 0 and link.name != "sqrt" and family.is_quasi:
        names = [*names, "gamma"]
    for place, name in enumerate(name for name in names if name != family.name):
        reading = "The coefficients are read as before."
        if name == f"quasi{family.name}":
            reading = "The estimates are unchanged, and their standard errors now follow how much the rows really vary."
        changes = {"family": name, "link": link.name if name == "gamma" else frame.spec.link}
        action = ACTIONS[name].removesuffix(" with a log link")
        yield Step("family", action, reading, Cost.FAMILY + place, changes, SUBJECT)


def other_links(frame: ModelFrame) -> Iterator[Step]:
    """A wrong link bends every predictor's effect at once."""
    if frame.spec.family == "gaussian" or (frame.spec.zeros and frame.spec.family != "gamma"):
        return
    family, link = family_and_link(frame.spec)
    # An offset means an exposure only on the scale that it was written for.
    for name, cost in LINKS_TO_TRY[family.measures].items() if frame.offset is None else ():
        if name != link.name and (not frame.random or name in LINKS[family.name]):
            reading = READINGS[name].format(frame.formula.response.short)
            yield Step("link", f"use the {name} link in place of {link.name}", reading, cost, {"link": name}, SUBJECT)
