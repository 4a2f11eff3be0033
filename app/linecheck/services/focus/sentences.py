"""The words for an effect, what a repair does to it, and what is left in doubt."""

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.grading import is_alarm
from linecheck.checks.phrases import name
from linecheck.models.frame import ModelFrame
from linecheck.prose import listing, quote, sentence, shorten
from linecheck.schemas.base import CheckName, check_title
from linecheck.schemas.effects import AverageEffect
from linecheck.services.effects.sentences import PATTERNS, Units, numbers_of, subject, whose_average, why_unknown
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.moves import Move, conclusion
from linecheck.services.focus.repair import Repaired
from linecheck.verdict.threats import Threat
from linecheck.verdict.thresholds import EFFECT_SHIFT

MOST_ALLOWANCES = 2
FAULTS: dict[CheckName, str] = {
    CheckName.LINEARITY: "a curve or interaction that the model misses",
    CheckName.INDEPENDENCE: "dependence between rows",
    CheckName.EQUAL_VARIANCE: "unequal spread",
    CheckName.INFLUENCE: "a few rows",
    CheckName.NORMALITY: "the shape of the residuals",
    CheckName.DATA_QUALITY: "the gaps in the data",
}


def as_fitted(given: Measured, effect: AverageEffect, why_this_one: str) -> str:
    variable, units = given.found.variable, _units(given)
    lead = f"The effect of {subject(effect, name(variable.title))} on {units.response}"
    if effect.estimate is None:
        return f"{lead} cannot be estimated, {why_unknown(given.found)}."
    per = f" for each {units.per or 'unit'}" * (effect.kind == "slope")
    chosen = f", {why_this_one} of its {len(given.effects):,} contrasts" * (len(given.effects) > 1)
    return f"{lead} is {_figures(effect, units, per)}{chosen}.{whose_average(given.found)}"


def as_repaired(given: Measured, repair: Repaired, move: Move, is_settled: bool) -> list[str]:
    """`is_settled` says that no fault is left to move the repaired effect."""
    figures = _figures(move.after, _units(given))
    sentences = [sentence(f"{_changes(given, repair)}, it is {figures}, {_upshot(move)}.")]
    if (pattern := repair.measured.found.pattern) != "even":
        sentences.append(f"The repaired slope {PATTERNS[pattern]}, which one figure cannot show.")
    if is_alarm(move.status) and any(step.kind == "exclude_rows" for step in repair.steps):
        sentences.append("Look into what was left out, and report both.")
    elif is_alarm(move.status) and is_settled:
        sentences.append("Report the repaired effect.")
    return sentences


def in_doubt(threats: list[Threat], is_repaired: bool) -> list[str]:
    sentences, still = [], "still " * is_repaired
    for biases, harm in ((True, f"could {still}move it"), (False, f"could {still}make its interval mislead")):
        if own := [_fault(threat) for threat in threats if threat.biases == biases and not threat.is_hint]:
            sentences.append(sentence(f"{listing(own)} {harm}."))
    if any(threat.is_hint for threat in threats):
        sentences.append("Neighbouring rows are alike, so if their order means something its interval is too narrow.")
    return sentences


def _fault(threat: Threat) -> str:
    return FAULTS.get(threat.check, f"the problem with {check_title(threat.check)}")


def _units(given: Measured) -> Units:
    return Units.of(given.found.scale, given.found.variable)


def _figures(effect: AverageEffect, units: Units, per: str = "") -> str:
    value, *bounds = units.figures(*numbers_of(effect))
    return f"{value}{units.points}{per}" + (f" ({bounds[0]} to {bounds[1]})" if bounds else "")


def _changes(given: Measured, repair: Repaired) -> str:
    """Returns a phrase such as "if you add I(age^2), which allows for the curve along age"."""
    actions = [step.action for step in repair.steps if step.kind != "exclude_rows"]
    spec, frame = repair.measured.assessment.frame.spec, given.assessment.frame
    if len(left_out := np.flatnonzero(np.isin(frame.rows, spec.exclude_rows or []))):
        rows = _whole_groups(frame, left_out) or given.assessment.context.rows_in_words(left_out)
        return f"if you {', then '.join([*actions, f'leave out {rows}'])}" if actions else f"without {rows}"
    allowances = [shorten(allowance, 80) for allowance in dict.fromkeys(repair.allowances)]
    is_brief = len(actions) == 1 and 0 < len(allowances) <= MOST_ALLOWANCES
    return f"if you {', then '.join(actions)}" + f", which allows for {listing(allowances)}" * is_brief


def _whole_groups(frame: ModelFrame, positions: Ints) -> str | None:
    """Names the groups of a random term that these rows make up, if they do."""
    for groups in (grouping.groups for grouping in frame.random):
        codes = np.unique(groups.codes[positions])
        if np.count_nonzero(np.isin(groups.codes, codes)) == len(positions):
            return f"{shorten(groups.name)} {listing([quote(groups.levels[code]) for code in codes.tolist()])}"
    return None


def _upshot(move: Move) -> str:
    before, after = conclusion(move.before), conclusion(move.after)
    if not is_alarm(move.status):
        is_small = move.size < EFFECT_SHIFT.warn_at
        if before == after:
            upshot = "so the conclusion holds" if before else "so the direction stays uncertain"
            return upshot if is_small else f"a change that chance could explain, {upshot}"
        alike = "which is much the same" if is_small else "which differs by no more than chance"
        return f"{alike}, but " + ("now clear of zero" if after else "now reaches zero, so the evidence is borderline")
    if before != after:
        return "so the conclusion changes"
    if not is_alarm(move.of_estimate):
        return "so the interval as fitted is too narrow" + ", though the direction holds" * bool(before)
    if not before:
        return "so the estimate moves, though its direction stays uncertain"
    if move.is_slight:
        return "so the conclusion holds, though the interval as fitted is slightly off"
    return "so the direction holds but the size does not"
