"""Are a mixed model's groups a fair draw from one population, unrelated to the predictors?"""

from linecheck.checks.check import Case, Check, Harm, Probing, Repair, Stage
from linecheck.checks.grading import at_most, worst
from linecheck.checks.narration import Narrator
from linecheck.checks.random_effects import findings, probes, remedies, sentences
from linecheck.checks.random_effects.findings import GROUP_SHIFT, LevelsFollowPredictor, OddGroups
from linecheck.models.protocol import Capability
from linecheck.schemas.base import CheckName
from linecheck.schemas.checks import RandomEffectsCheck


def _harm(case: Case) -> Harm:
    status, causes, grade = case.judgement.status, case.judgement.causes, case.standard.grade_of_causes
    odd = [finding for finding in causes if isinstance(finding, OddGroups)]
    bias = grade(finding for finding in causes if isinstance(finding, LevelsFollowPredictor))
    moves = [at_most(grade([finding]), case.standard.size_status(GROUP_SHIFT, finding.shift)) for finding in odd]
    # An odd group widens the intervals that it does not move, which errs on the safe side.
    intervals = at_most(grade(odd), "warn")
    return Harm(worst([bias, *moves]), intervals, intervals, status)


CHECK = Check(
    name=CheckName.RANDOM_EFFECTS,
    question="In a mixed model: is no group odd, and are the groups' levels unrelated to the predictors?",
    place=8,
    answer=RandomEffectsCheck,
    needs=Capability.RANDOM_EFFECTS,
    procedure=Probing(probes.examine, budget=lambda _: 20),
    thresholds=findings.THRESHOLDS,
    repair=Repair(Stage.COLUMNS, choose=probes.clearest),
    once_repaired="what is amiss with the groups is allowed for",
    describe=Narrator(sentences.alarm, sentences.passing),
    complete=sentences.complete,
    harm=_harm,
    priority=2.5,
    remedies=remedies.propose,
    remedy_weight=22,
)
