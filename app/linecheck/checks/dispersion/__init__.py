"""Do a GLM's rows vary as much as its family says?"""

from collections.abc import Iterator
from itertools import islice

from linecheck.checks.check import Case, Check, Harm, Probing, Repair, Stage
from linecheck.checks.dispersion import probes, sentences, textbook
from linecheck.checks.equal_variance.probes import SD_RATIO, STANDARD_ERROR_RATIO
from linecheck.checks.grading import at_most
from linecheck.checks.narration import Narrator
from linecheck.edits import errors, families, zeros
from linecheck.edits.step import Step
from linecheck.models.glm.working import distribution_of
from linecheck.models.protocol import Capability
from linecheck.schemas.base import CheckName, Status


def _harm(case: Case) -> Harm:
    """A wrong variance leaves the estimates unbiased, and spoils every interval that leans on it."""
    status, inference = case.judgement.status, case.inference
    is_everywhere = isinstance(case.judgement.causes[0], probes.WrongDispersion)
    classical = status if is_everywhere else at_most(status, inference.misstatement)
    robust: Status = "warn" if probes.rests_on_few_counts(case.context, case.judgement.causes[0]) else "pass"
    return Harm(
        confidence_intervals=classical,
        recommended_intervals=robust if inference.method.allows_for_spread else classical,
        prediction_intervals=status,
    )


def _remedies(case: Case) -> Iterator[Step]:
    """Zeros that have a cause of their own make the spread uneven, even where there are not too many of them."""
    frame = case.context.frame
    yield from families.with_another_variance(frame)
    if frame.spec.family == "negative_binomial" and not isinstance(case.judgement.causes[0], probes.WrongDispersion):
        yield from islice(zeros.for_counts(frame), 1)
    yield from errors.for_design(case.context)


CHECK = Check(
    name=CheckName.DISPERSION,
    question="In a GLM, unless each row is one yes or no: do the rows vary as much as the family says?",
    place=5,
    needs=Capability.DISTRIBUTION,
    is_idle=lambda model: distribution_of(model.working).outcomes.is_binary,
    procedure=Probing(probes.examine, budget=lambda _: 24, sees_with_one_df=probes.has_fixed_variance),
    thresholds=(probes.OVERDISPERSION, probes.UNDERDISPERSION, SD_RATIO, STANDARD_ERROR_RATIO),
    textbook=textbook.TESTS,
    repair=Repair(Stage.WEIGHTS),
    once_repaired="the model allows for how much the rows vary",
    describe=Narrator(sentences.alarm, sentences.passing),
    harm=_harm,
    priority=4,
    remedies=_remedies,
    remedy_weight=20,
)
