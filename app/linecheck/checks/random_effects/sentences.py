"""What is said about the groups' effects."""

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.checks.grading import is_alarm
from linecheck.checks.narration import Words
from linecheck.checks.phrases import log_advice, name, response
from linecheck.checks.random_effects.findings import (
    GROUP_SD_INFLATION,
    AboutGroups,
    GroupsNotNormal,
    LevelsFollowPredictor,
    OddGroups,
)
from linecheck.edits.changes import without_rows
from linecheck.formula.design import INTERCEPT
from linecheck.prose import listing, number, quote
from linecheck.schemas.base import Action
from linecheck.schemas.checks import MOST_ROWS, Check, FlaggedGroup, RandomEffectsCheck

# Below this many groups only a gross departure shows.
WEAK_BELOW = 20
CLEAR_SKEWNESS = 0.5


def complete(case: Case, answer: Check) -> RandomEffectsCheck:
    flagged = flagged_groups(case)
    if flagged:
        rows = np.unique(case.context.frame.rows[np.concatenate([finding.positions for finding in flagged])])
        answer.rows, answer.row_count = rows[:MOST_ROWS].tolist(), len(rows)
    groups = [
        FlaggedGroup(
            group=f.grouping.groups.name, level=f.grouping.groups.levels[code], term=f.grouping.effects[f.effect]
        )
        for f in flagged
        for code in f.codes.tolist()
    ]
    return RandomEffectsCheck(**vars(answer), groups=groups)


def flagged_groups(case: Case) -> list[OddGroups]:
    judgement = case.judgement
    return [finding for finding in judgement.findings if isinstance(finding, OddGroups) and is_alarm(judgement.status)]


def alarm(case: Case, finding: Finding) -> Words:
    if isinstance(finding, LevelsFollowPredictor):
        return _following(case, finding)
    if isinstance(finding, OddGroups):
        return _odd(case, finding)
    assert isinstance(finding, GroupsNotNormal)
    group = name(finding.grouping.groups.name)
    advice = log_advice(case.context.frame) if finding.skewness > CLEAR_SKEWNESS else []
    return Words(
        f"The {_effect(finding, finding.effect, plural=True)} across {group} are {_shape(finding)}",
        f"That does little to the coefficients, but prediction intervals for a new {group} assume a bell shape.",
        [*advice, f"Look for a trait of each {group} that the model leaves out."],
    )


def _following(case: Case, finding: LevelsFollowPredictor) -> Words:
    group, predictor = name(finding.grouping.groups.name), name(finding.predictor.name)
    coefficients = case.context.model.coefficients
    moves = coefficients.contrasts @ finding.change
    own = range(coefficients.rank)[coefficients.slopes]
    j = max(own, key=lambda j: abs(moves[j]) / case.inference.classical.standard_errors[j])
    estimate = coefficients.estimates[j]
    return Words(
        f"The level of each {group} follows its average {predictor}: the coefficient of {name(coefficients.names[j])} "
        f"is {number(estimate)}, but {number(estimate + moves[j])} once that is allowed for",
        f"The model assumes that {predictor} has the same effect between groups as within them. Here its estimate is "
        "a blend of the two, and takes credit for whatever else sets the groups apart.",
        [f"Add each {group}'s mean of {predictor} as a predictor, or give each {group} its own fixed intercept."],
    )


def _odd(case: Case, finding: OddGroups) -> Words:
    groups, frame, is_one = finding.grouping.groups, case.context.frame, len(finding.codes) == 1
    named = f"{name(groups.name)} {listing([quote(groups.levels[code]) for code in finding.codes.tolist()])}"
    it, inflation = "it" if is_one else "them", finding.sizes.get(GROUP_SD_INFLATION, 1.0)
    moved = f"the effect of {name(finding.moved_term)}" if finding.moved_term else f"the mean of {response(frame)}"
    move = f"{moved} moves by {number(finding.shift, 2)} standard errors"
    if inflation < GROUP_SD_INFLATION.warn_at:
        seen, meaning = f"The fit leans on {named}", f"Without {it} {move}."
    else:
        distance = finding.distances[0]
        seen = (
            f"The {_effect(finding, finding.effect)} for {named} is {number(abs(distance), 2)} SDs "
            f"{'above' if distance > 0 else 'below'} what the other groups suggest"
            if is_one
            else f"The {_effect(finding, finding.effect, plural=True)} for {named} lie far from the other groups', by "
            f"up to {number(abs(distance), 2)} SDs"
        )
        meaning = f"With {it} the groups seem {number(inflation, 2)} times as spread out, which widens the intervals"
        meaning += f"; without {it} {move}." if finding.moves_estimates else " of comparisons between groups."
    advice = [f"Check whether {named} {'was' if is_one else 'were'} measured or treated differently from the rest."]
    advice.append(f"Refit without {it} as a sensitivity check, and report both fits.")
    excluded = without_rows(frame, finding.positions)["exclude_rows"]
    return Words(seen, meaning, advice, [Action(f"Refit without {named}", "/model/exclude_rows", excluded)])


def _effect(finding: AboutGroups, effect: int, plural: bool = False) -> str:
    term, ending = finding.grouping.effects[effect], "s" if plural else ""
    return f"level{ending}" if term == INTERCEPT else f"effect{ending} of {name(term)}"


def _shape(finding: GroupsNotNormal) -> str:
    if abs(finding.skewness) > CLEAR_SKEWNESS:
        return f"skewed to the {'right' if finding.skewness > 0 else 'left'} (skewness {number(finding.skewness, 2)})"
    kind = "heavy-tailed" if finding.kurtosis > 0 else "flat or in separate clumps"
    return f"{kind} (excess kurtosis {number(finding.kurtosis, 2)})"


def passing(case: Case, nearest: Finding) -> Words:
    assert isinstance(nearest, AboutGroups)
    group = name(nearest.grouping.groups.name)
    if nearest.p < case.standard.level:
        if isinstance(nearest, LevelsFollowPredictor):
            return Words(f"The level of each {group} follows {name(nearest.predictor.name)} too slightly to matter")
        return Words(f"The effects of {group} depart slightly from a bell shape, too little to matter")
    findings = [finding for finding in case.judgement.evidence.findings if isinstance(finding, AboutGroups)]
    seen = [g.groups for g in case.context.frame.random if any(finding.grouping is g for finding in findings)]
    follows = any(isinstance(finding, LevelsFollowPredictor) for finding in findings)
    fewest = min(len(groups.levels) for groups in seen)
    return Words(
        f"No group of {listing([name(groups.name) for groups in seen], last='or')} stands out"
        + (", and their levels follow no predictor" if follows else ""),
        f"With {fewest} groups, only a gross departure would show." if fewest < WEAK_BELOW else "",
    )
