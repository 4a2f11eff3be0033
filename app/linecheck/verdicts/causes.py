"""Tells causes from symptoms. A cause keeps its alarm when the other checks' repairs are in place."""

from linecheck.checks.evidence import Finding
from linecheck.checks.grading import STRONG_EVIDENCE
from linecheck.checks.influence.findings import Outliers
from linecheck.schemas.base import CheckName
from linecheck.verdicts import extra_variation, odd_groups, tails, tie_breaks
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.resolution import Resolution

MOST_ROUNDS = 2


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
    """Finds each check's leading cause, goes round for all causes until the leading ones stay, then asks the rest.

    Further causes take a refit each, which would be wasted before the other checks' repairs are roughly known.
    """
    open_checks = [name for name in examiner.probed if name not in found.settled]
    repairing = [name for name in open_checks if _may_repair(examiner, name)]
    # The first check saw no repairs, so it looks again before the costly search.
    for name in repairing + repairing[:1]:
        found = _examine(examiner, found, name)
    turns = sorted(repairing, key=lambda name: _most_causes(examiner, name) == 1)
    for _ in range(MOST_ROUNDS):
        found = _take_turns(examiner, found, turns[:1])
        # Whatever the first check has found, the others are about to see. Only what they find is news to it.
        before = _leading(examiner, found)
        found = _take_turns(examiner, found, turns[1:])
        if _is_settled(before, _leading(examiner, found)):
            break
    for name in open_checks:
        found = found if name in repairing else _examine(examiner, found, name)
    return found


def _take_turns(examiner: Examiner, found: Resolution, names: list[CheckName]) -> Resolution:
    for name in names:
        found = _with_further_causes(examiner, _examine(examiner, found, name), name)
    return found


def _may_repair(examiner: Examiner, name: CheckName) -> bool:
    """A check that can at most drop a hint changes nothing for the others, so it is asked once, after them."""
    findings = examiner.evidence(name).findings
    only_hints = all(finding.is_hint and not finding.allowance for finding in findings)
    return examiner.checks[name].repair is not None and not only_hints


def _most_causes(examiner: Examiner, name: CheckName) -> int:
    return repair.most if (repair := examiner.checks[name].repair) else 1


def _leading(examiner: Examiner, found: Resolution) -> dict[object, Finding]:
    """Returns the repairs by their subjects. One more knot, or another second cause, is not worth a further round."""
    leading = [*found.precautions]
    for name, causes in found.causes.items():
        leading += causes[:1] if _most_causes(examiner, name) > 1 else causes
    return {finding.subject: finding for finding in leading if tie_breaks.holds_for_every_check(finding)}


def _is_settled(before: dict[object, Finding], after: dict[object, Finding]) -> bool:
    """What was found while a few rows were set aside still stands when those turn out to be ordinary."""
    gone = (finding for subject, finding in before.items() if subject not in after)
    return after.keys() <= before.keys() and all(isinstance(finding, Outliers) for finding in gone)


def _examine(examiner: Examiner, found: Resolution, name: CheckName) -> Resolution:
    others, repair = tie_breaks.repairs_in_place(found, name), examiner.checks[name].repair
    evidence = examiner.evidence(name, others)
    alarms = examiner.standards[name].alarms(evidence, tie_breaks.benefit_of_doubt(examiner, name, others))
    found = found.with_causes(name, repair.choose(alarms) if repair else alarms[:1], evidence)
    return tie_breaks.curve_must_survive_dependence(found, name)


def _with_further_causes(examiner: Examiner, found: Resolution, name: CheckName) -> Resolution:
    """Finds them one after another, each with the earlier ones repaired."""
    others, causes = tie_breaks.repairs_in_place(found, name), found.causes.get(name, [])
    standard = examiner.standards[name]
    # A modest fault hides little, so another would already be showing beside it.
    is_modest = all(standard.size_status(*size) != "fail" for cause in causes for size in cause.sizes.items())
    if is_modest and len(standard.alarms(found.evidence[name], STRONG_EVIDENCE)) < 2:
        return found
    while 0 < len(causes) < _most_causes(examiner, name):
        subjects = [cause.subject for cause in causes]
        if not (further := [f for f in examiner.alarms(name, others + causes) if f.subject not in subjects]):
            break
        causes = [*causes, further[0]]
    return found.with_causes(name, causes)
