"""Were rows or terms lost, or codes for missing fitted as values?"""

from linecheck.checks.check import Case, Check, Harm, Inspection, Repair, Stage
from linecheck.checks.data_quality import losses, remedies, sentences
from linecheck.schemas.base import CheckName


def _harm(case: Case) -> Harm:
    """An aliased term is reported as such, and misleads about nothing else."""
    is_gappy = case.judgement.findings or losses.gaps_status(case.context.frame, case.standard) != "pass"
    return Harm(estimates=case.judgement.status if is_gappy else "pass")


CHECK = Check(
    name=CheckName.DATA_QUALITY,
    question="Were rows or terms lost?",
    place=11,
    procedure=Inspection(losses.judge),
    thresholds=(losses.ROWS_MISSING,),
    repair=Repair(Stage.ROWS),
    once_repaired="the codes for missing are set aside",
    describe=sentences.describe,
    harm=_harm,
    remedies=remedies.propose,
    remedy_weight=20,
)
