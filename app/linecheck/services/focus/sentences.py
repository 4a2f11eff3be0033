"""The words for an effect, what a repair does to it, and what is left in doubt."""

import numpy as np

from linecheck.checks.grading import is_alarm
from linecheck.checks.phrases import name
from linecheck.edits.step import Premise
from linecheck.prose import listing, sentence, shorten
from linecheck.schemas.base import check_title
from linecheck.schemas.effects import AverageEffect
from linecheck.services.effects.sentences import Units, numbers_of, subject
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.moves import Move, conclusion
from linecheck.services.focus.repair import Repaired
from linecheck.verdict.threats import Threat

MOST_ALLOWANCES = 2


def as_fitted(given: Measured, effect: AverageEffect, why_this_one: str) -> str:
    variable, units = given.found.variable, _units(given)
    lead = f"The effect of {subject(effect, name(variable.title))} on {units.response}"
    if effect.estimate is None:
        return f"{lead} cannot be estimated, as the data cannot tell it from other terms."
    per = f" for each {units.per or 'unit'}" * (effect.kind == "slope")
    chosen = f", {why_this_one} of its {len(given.effects):,} contrasts" * (len(given.effects) > 1)
    return f"{lead} is {_figures(effect, units, per)}{chosen}."


def as_repaired(given: Measured, repair: Repaired, move: Move) -> list[str]:
    questions = [step.question for step in repair.steps if step.premise is not Premise.NONE]
    changes = _changes(given, repair)
    told = f"{'if so, ' * bool(questions)}{changes}, it is {_figures(move.after, _units(given))}, {_upshot(move)}."
    sentences = [*questions, sentence(told)]
    if is_alarm(move.status):
        leaves_out_rows = any(step.kind == "exclude_rows" for step in repair.steps)
        sentences.append(
            "Look into what was left out, and report both."
            if leaves_out_rows
            else "Report the repaired effect." * (not questions)
        )
    if repair.measured.found.changes_sign and not given.found.changes_sign:
        sentences.append("The repaired slope rises in some rows and falls in others, which one figure cannot show.")
    return sentences


def in_doubt(threats: list[Threat], is_repaired: bool) -> list[str]:
    sentences, still = [], "still " * is_repaired
    for biases, harm in ((True, f"could {still}move it"), (False, f"could {still}make its interval mislead")):
        if titles := [check_title(threat.check) for threat in threats if threat.biases == biases]:
            sentences.append(f"The problem with {listing(titles)} {harm}.")
    return sentences


def _units(given: Measured) -> Units:
    return Units.of(given.found.scale, given.found.variable)


def _figures(effect: AverageEffect, units: Units, per: str = "") -> str:
    value, *bounds = units.figures(*numbers_of(effect))
    return f"{value}{units.points}{per}" + (f" ({bounds[0]} to {bounds[1]})" if bounds else "")


def _changes(given: Measured, repair: Repaired) -> str:
    """Returns a phrase such as "with the curve along age allowed for (add I(age^2))"."""
    phrases = []
    if actions := [step.action for step in repair.steps if step.kind not in ("exclude_rows", "standard_errors")]:
        allowances = [shorten(allowance, 80) for allowance in dict.fromkeys(repair.allowances)]
        what = f"{listing(allowances)} allowed for" if 0 < len(allowances) <= MOST_ALLOWANCES else "the model repaired"
        phrases.append(f"with {what} ({'; '.join(actions)})")
    spec, frame = repair.measured.assessment.frame.spec, given.assessment.frame
    if len(left_out := np.flatnonzero(np.isin(frame.rows, spec.exclude_rows or []))):
        phrases.append(f"without {given.assessment.context.rows_in_words(left_out)}")
    if any(step.kind == "standard_errors" for step in repair.steps):
        phrases.append("with standard errors to suit")
    return listing(phrases)


def _upshot(move: Move) -> str:
    before, after = conclusion(move.before), conclusion(move.after)
    if not is_alarm(move.status):
        if before == after:
            return "so the conclusion holds" if before else "so the direction stays uncertain"
        return (
            "which is much the same, but now clear of zero"
            if after
            else "which is much the same, but the interval now holds zero, so the evidence is borderline"
        )
    if before != after:
        return "so the conclusion changes"
    if not is_alarm(move.of_estimate):
        return "so the interval as fitted is too narrow" + ", though the direction holds" * bool(before)
    if not before:
        return "so the estimate moves, though its direction stays uncertain"
    if move.is_slight:
        return "so the conclusion holds, though the interval as fitted is slightly off"
    return "so the direction holds but the size does not"
