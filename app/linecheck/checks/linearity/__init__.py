"""Does the model follow the mean of the response?"""

from linecheck.checks.check import Check, Harm, Probing, Repair, Stage
from linecheck.checks.linearity import probes, remedies, sentences, textbook
from linecheck.checks.linearity.findings import MISSED_CURVE
from linecheck.checks.narration import Narrator
from linecheck.checks.parts import in_each_part
from linecheck.schemas.base import CheckName

CHECK = Check(
    name=CheckName.LINEARITY,
    question="Does the model follow the mean of the response?",
    place=1,
    procedure=Probing(in_each_part(probes.examine), budget=lambda _: 26),
    thresholds=(MISSED_CURVE,),
    textbook=textbook.TESTS,
    repair=Repair(Stage.COLUMNS, most=3),
    once_repaired="the model follows the mean",
    describe=Narrator(sentences.alarm, sentences.passing),
    harm=lambda case: Harm(estimates=case.judgement.status),
    priority=1,  # A wrong mean spoils every later check.
    remedies=remedies.propose,
    quick_remedies=remedies.propose_at_once,
    remedy_weight=24,
)
