"""Tells causes from symptoms. A cause keeps its alarm when the other checks' repairs are in place."""

from linecheck.checks.evidence import Finding
from linecheck.schemas.base import CheckName
from linecheck.verdict import extra_variation, odd_groups, tails, tie_breaks
from linecheck.verdict.examiner import Examiner
from linecheck.verdict.resolution import Resolution

MOST_ROUNDS = 3


def resolve_causes(examiner: Examiner, known: dict[CheckName, list[Finding]]) -> Resolution:
    """`known` holds the causes that were read off the model without any probe."""
    found = Resolution(known, {name: examiner.evidence(name) for name in examiner.probed})
    if not found.causes:
        found = odd_groups.odd_group_beats_its_rows(examiner, found)
    if not found.causes:
        found = tie_breaks.masked_group_beats_curve(examiner, found)
    if not found.causes:
        found = tie_breaks.noisy_level_beats_its_outliers(examiner, found)
    if not found.causes:
        found = tie_breaks.outlier_may_hide_curve(examiner, found)
        found = tie_breaks.curve_beats_its_far_end(examiner, found)
        found = extra_variation.overdispersion_beats_modest_outliers(examiner, found)
    if found.causes or any(map(examiner.alarms, examiner.probed)):
        found = _examine_in_turn(examiner, found)
    found = extra_variation.likelier_zeros_beat_overdispersion(examiner, found)
    found = extra_variation.zeros_must_yield_to_the_remedy(examiner, found)
    found = tails.long_tail_subsumes_outliers(examiner, found, _examine_in_turn, _examine)
    found = tails.stray_rows_beat_their_shape(examiner, found)
    return found if known else tie_breaks.steering_rows_are_named(examiner, found)


def _examine_in_turn(examiner: Examiner, found: Resolution) -> Resolution:
    """Goes round the checks that have repairs until the causes stay the same, then asks the others once."""
    open_checks = [name for name in examiner.probed if name not in found.settled]
    for _ in range(MOST_ROUNDS):
        before = _state(found)
        for name in open_checks:
            found = _examine(examiner, found, name) if examiner.checks[name].repair else found
        if _state(found) == before:
            break
    for name in open_checks:
        found = found if examiner.checks[name].repair else _examine(examiner, found, name)
    return found


def _state(found: Resolution) -> list[object]:
    return [*found.repairs(), *found.precautions]


def _examine(examiner: Examiner, found: Resolution, name: CheckName) -> Resolution:
    others, repair = tie_breaks.repairs_in_place(examiner, found, name), examiner.checks[name].repair
    evidence = examiner.evidence(name, others)
    alarms = examiner.standards[name].alarms(evidence, tie_breaks.benefit_of_doubt(examiner, name, others))
    causes = repair.choose(alarms) if repair else alarms[:1]
    while repair and 0 < len(causes) < repair.most:
        subjects = [cause.key[:2] for cause in causes]
        if not (further := [f for f in examiner.alarms(name, others + causes) if f.key[:2] not in subjects]):
            break
        causes = [*causes, further[0]]
    return tie_breaks.curve_must_survive_dependence(found.with_causes(name, causes, evidence), name)
