"""The judgement on the effect in focus."""

from dataclasses import replace

from linecheck.checks.grading import SEVERITY, at_most, is_alarm, worst
from linecheck.inference.errors import FEWEST_ROBUST_DF
from linecheck.progress import announce
from linecheck.schemas.base import Status
from linecheck.schemas.effects import Focus
from linecheck.services.focus import sentences
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.moves import conclusion, moves
from linecheck.services.focus.repair import Repaired, repaired
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.threats import Threat
from linecheck.verdict.trust import trust_in

NO_INTERVAL = "The fit gives it no interval, so it cannot be used."
UNHARMED = "Nothing that was found biases it or spoils that interval."
FEW_DF = "So few rows or clusters bear on it that no interval is sure."


def focus_on(assessment: Assessment) -> Focus | None:
    """Returns None unless the options name a focus."""
    if (name := assessment.context.options.focus) is None:
        return None
    announce("judging the effect in focus")
    given = Measured.of(assessment, name)
    if assessment.obstacle or not given.usable:
        # Separated data, for one, give an estimate that is known to be wrong and has no interval.
        has_failed = given.effects[0].estimate is not None and trust_in(assessment).estimates == "fail"
        said = [sentences.as_fitted(given, given.effects[0], "the first"), NO_INTERVAL * has_failed]
        return _focus(given, "fail" if has_failed else "not_assessed", said)
    repair = repaired(given)
    left = _threats_left(given, repair)
    if repair:
        move = max(
            moves(given, repair),
            key=lambda move: (SEVERITY[move.status], conclusion(move.before) != conclusion(move.after), move.size),
        )
        status, told = move.status, move.before
        said = [sentences.as_fitted(given, told, "the least steady")]
        said += sentences.as_repaired(given, repair, move, is_settled=not any(threat.biases for threat in left))
    else:
        status, told = "pass", min((given.effects[i] for i in given.usable), key=lambda e: e.recommended.p_value or 0)
        said = [sentences.as_fitted(given, told, "the clearest")]
    said += sentences.in_doubt(left, repair is not None)
    status = worst([status, *(threat.status for threat in left)])
    if (told.recommended.df or FEWEST_ROBUST_DF) < FEWEST_ROBUST_DF:
        status, said = worst([status, "warn"]), [*said, FEW_DF]
    if status == "pass" and repair is None:
        said.append(UNHARMED * bool(assessment.problems))
    return _focus(given, status, said, repair)


def _threats_left(given: Measured, repair: Repaired | None) -> list[Threat]:
    if repair is None:
        return [threat for threat in given.threats if is_alarm(threat.status)]
    # Once the worst of a fault has been repaired and its cost seen, the rest of it only warns.
    untouched = {(threat.check, *(finding.key for finding in threat.findings)) for threat in given.threats}
    return [
        threat
        if (threat.check, *(finding.key for finding in threat.findings)) in untouched
        else replace(threat, status=at_most(threat.status, "warn"))
        for threat in repair.measured.threats
        if is_alarm(threat.status)
    ]


def _focus(given: Measured, status: Status, said: list[str], repair: Repaired | None = None) -> Focus:
    return Focus(
        variable=given.found.variable.name,
        status=status,
        summary=" ".join(filter(None, said)),
        effects=given.effects,
        repaired=repair.measured.effects if repair else None,
        repaired_model=repair.measured.assessment.frame.spec if repair else None,
    )
