"""Do a few rows decide the result?"""

from linecheck.checks.check import Case, Check, Harm, Probing, Repair, Stage
from linecheck.checks.evidence import Finding
from linecheck.checks.influence import flagged, probes, remedies, sentences, textbook, thresholds
from linecheck.checks.influence.findings import Outliers, moves_estimates, spoil_only_the_shape
from linecheck.checks.narration import Narrator
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import InfluenceCheck


def _harm(case: Case) -> Harm:
    status, findings = case.judgement.status, case.judgement.findings
    if moves_estimates(findings):
        return Harm(status, status, status, status)
    return Harm(prediction_intervals=status) if spoil_only_the_shape(findings) else Harm("pass", status, status, status)


def _clearest(alarms: list[Finding]) -> list[Finding]:
    """Rows that a gap sets off go before those that may be only the end of a tail."""
    return sorted(alarms, key=lambda finding: isinstance(finding, Outliers) and not finding.is_apart)[:1]


CHECK = Check(
    name=CheckName.INFLUENCE,
    question="Do a few rows decide the result?",
    place=9,
    answer=InfluenceCheck,
    procedure=Probing(probes.examine, budget=lambda _: 21),
    thresholds=(thresholds.COEFFICIENT_SHIFT, thresholds.SD_INFLATION, thresholds.SLOPES_ON_ONE_ROW),
    textbook=textbook.TESTS,
    repair=Repair(Stage.ROWS, choose=_clearest),
    once_repaired="the flagged rows are set aside",
    describe=Narrator(sentences.alarm, sentences.passing),
    complete=flagged.complete,
    harm=_harm,
    priority=2,
    remedies=remedies.propose,
    remedy_weight=22,
)
