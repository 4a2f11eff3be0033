"""Is the spread the same everywhere?"""

from linecheck.checks.check import Case, Check, Harm, Probing, Repair, Stage
from linecheck.checks.equal_variance import probes, remedies, sentences, textbook
from linecheck.checks.grading import at_most
from linecheck.checks.narration import Narrator
from linecheck.models.protocol import Capability
from linecheck.schemas.base import CheckName


def _harm(case: Case) -> Harm:
    status, inference = case.judgement.status, case.inference
    classical = at_most(status, inference.misstatement)
    return Harm(
        confidence_intervals=classical,
        recommended_intervals="pass" if inference.method.allows_for_spread else classical,
        prediction_intervals=status,
    )


CHECK = Check(
    name=CheckName.EQUAL_VARIANCE,
    question="Is the spread the same everywhere?",
    place=3,
    needs=Capability.ADDED_ERRORS,
    procedure=Probing(probes.examine, budget=lambda _: 22),
    thresholds=(probes.SD_RATIO, probes.STANDARD_ERROR_RATIO),
    textbook=textbook.TESTS,
    repair=Repair(Stage.WEIGHTS, most=2),
    once_repaired="the unequal spread is allowed for",
    describe=Narrator(sentences.alarm, sentences.passing),
    harm=_harm,
    priority=4,
    remedies=remedies.propose,
    remedy_weight=17,
)
