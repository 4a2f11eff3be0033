"""The judgement on the effect in focus."""

from contextlib import suppress
from dataclasses import dataclass

from linecheck.checks.grading import SEVERITY, Standard, is_alarm, worst
from linecheck.checks.phrases import name
from linecheck.errors import InputError, ModelError
from linecheck.inference.effects.comparisons import effects_of
from linecheck.inference.effects.interactions import Interaction, interactions_with
from linecheck.inference.effects.variables import variables_of
from linecheck.progress import announce
from linecheck.prose import listing, quote, sentence
from linecheck.schemas.base import Action, Status
from linecheck.schemas.effects import Focus, Fragility, Stress
from linecheck.schemas.fit import FTest
from linecheck.schemas.requests import ModelSpec
from linecheck.services.effects.sentences import why_unknown
from linecheck.services.focus import sentences
from linecheck.services.focus.doubts import doubts_about
from linecheck.services.focus.fragility import fragility_of
from linecheck.services.focus.measured import POINTER, Figures, Measured
from linecheck.services.focus.stress import Graded, Stressed, edited, grade
from linecheck.services.focus.stresses import STRESSES
from linecheck.verdicts.assessment import Assessment
from linecheck.verdicts.faults import fault_of
from linecheck.verdicts.thresholds import overrides
from linecheck.verdicts.trust import trust_in

# The share of `alpha` that the stresses divide between them, for calling a chance difference a move.
SHARE_OF_ALPHA = 0.6
# To choose between two estimates by a test spoils coverage, so flexible controls are preferred without one. That is
# unless they widen the interval by more than this factor, or neither narrow it so nor move it this many errors.
AFFORDABLE, NEGLIGIBLE = 1.35, 0.3


@dataclass(frozen=True)
class Repaired:
    figures: Figures
    model: ModelSpec | None


def judged_focus(assessment: Assessment) -> Focus:
    options = assessment.context.options
    announce("stressing the effect in focus")
    given = Measured.of(assessment.inference)
    if not given.found.estimates.is_known.any():
        raise _not_identified(given)
    if assessment.obstacle or not given.figures.usable:
        return _unjudged(given, assessment)
    stressed = _stressed(given, assessment)
    standard = Standard(options.alpha * SHARE_OF_ALPHA / max(len(stressed), 1), overrides(options))
    graded = [grade(given, stress, standard) for stress in stressed]
    chosen = _to_report(given, graded)
    repaired, fragility = _together(given, chosen), fragility_of(given)
    doubt = max(doubts_about(given, assessment), key=lambda doubt: SEVERITY[doubt.status], default=None)
    alarm = max((each for each in graded if is_alarm(each.status)), key=lambda each: each.rank, default=None)
    if alarm and (doubt is None or SEVERITY[alarm.status] >= SEVERITY[doubt.status]):
        summary = sentences.shaken(given, alarm, repaired.figures if repaired else None, doubt, fragility)
    elif doubt:
        repaired = None if doubt.spoils_every_figure else repaired
        summary = sentences.doubted(given, graded, alarm, doubt)
    else:
        summary = sentences.steady(given, graded, next(iter(chosen), None), fragility)
    status = worst(["pass", *(each.status for each in (alarm, doubt) if each)])
    return _focus(given, status, summary, [_row(given, each) for each in graded], repaired, fragility)


def _stressed(given: Measured, assessment: Assessment) -> list[Stressed]:
    found = []
    for stress in STRESSES:
        with suppress(InputError):  # The model refuses it, or has too few rows for it.
            found.append(stress(given, assessment))
    return list(filter(None, found))


def _to_report(given: Measured, graded: list[Graded]) -> list[Graded]:
    """Returns the stresses whose changes the figures to report should have, the most pressing first."""

    def is_better_anyway(each: Graded) -> bool:
        after, before = (
            figures.intervals.standard_errors[each.place] for figures in (each.stress.figures, given.figures)
        )
        is_worth_it = each.size > NEGLIGIBLE or after * AFFORDABLE < before
        return each.stress.kind == "controls" and is_worth_it and after < AFFORDABLE * before

    chosen = [each for each in graded if (is_alarm(each.status) and not each.advice) or is_better_anyway(each)]
    # A curve and another scale are two accounts of one bend, and the curve assumes less.
    if any(each.stress.kind == "curve" for each in chosen) and not given.found.scale.smearing:
        chosen = [each for each in chosen if each.stress.kind != "scale"]
    return sorted(chosen, key=lambda each: each.rank, reverse=True)


def _together(given: Measured, chosen: list[Graded]) -> Repaired | None:
    if not chosen:
        return None
    # What no model can say cannot be joined with other changes either.
    first = next((each.stress for each in chosen if each.stress.model is None), chosen[0].stress)
    if len(chosen) > 1 and first.model is not None:
        spec = edited(given.frame, *(each.stress.edit for each in chosen if each.stress.edit))
        with suppress(InputError):
            after = given.under(spec)
            if after.is_comparable_with(given) and after.figures.usable == first.figures.usable:
                return Repaired(after.figures, spec)
    return Repaired(first.figures, first.model)


def _row(given: Measured, graded: Graded) -> Stress:
    stress, summary = graded.stress, sentences.of_stress(given, graded)
    return Stress(
        kind=stress.kind,
        change=stress.change,
        status=graded.status,
        summary=summary,
        effects=stress.figures.effects,
        model=stress.model,
    )


def _unjudged(given: Measured, assessment: Assessment) -> Focus:
    """Separated data, for one, give an estimate that is known to be wrong and has no interval."""
    if assessment.problems and trust_in(assessment).estimates == "fail":
        why = f"it has no interval, as {fault_of(assessment, assessment.problems[0])}"
        return _focus(given, "fail", sentences.without_interval(given, why), [], None, Fragility())
    why = "too little is left in the residuals to stress it" if assessment.obstacle else "the fit gives it no interval"
    return _focus(given, "not_assessed", sentences.without_interval(given, why), [], None, Fragility())


def _focus(
    given: Measured, status: Status, summary: str, rows: list[Stress], repaired: Repaired | None, fragility: Fragility
) -> Focus:
    joint = (repaired.figures if repaired else given.figures).joint_test
    return Focus(
        variable=given.found.variable.name,
        status=status,
        summary=summary,
        effects=given.figures.effects,
        joint_test=FTest(statistic=joint.statistic, df=list(joint.df), p_value=joint.p) if joint else None,
        repaired=repaired.figures.effects if repaired else None,
        repaired_model=repaired.model if repaired else None,
        stresses=rows,
        fragility=fragility,
    )


def _not_identified(given: Measured) -> ModelError:
    frame, subject = given.frame, given.found.variable
    variables = variables_of(frame)
    own = [variable for variable in variables if variable.columns & subject.columns]
    related = (
        own if isinstance(subject, Interaction) else [i for v in own for i in interactions_with(frame, variables, v)]
    )
    known = [each.name for each in related if effects_of(given.averages, each).estimates.is_known.any()]
    if known:
        way_out = f"The model can estimate {listing(list(map(quote, known)), last='or')}: focus on that."
    elif given.found.constant_within:
        way_out = f"To estimate it, give {name(given.found.constant_within)} a random intercept, or only cluster by it."
    else:
        way_out = "Remove the term that repeats it, or any that has no value once it is changed."
    detail = sentence(f"the effect of {quote(subject.name)} cannot be estimated, {why_unknown(given.found)}. {way_out}")
    return ModelError(detail, POINTER, [Action(f"Focus on {name(each)}", POINTER, each) for each in known[:1]])
