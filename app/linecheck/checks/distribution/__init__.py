"""Does a GLM's response have the zeros and the shape that its family gives it?"""

from collections.abc import Iterator
from itertools import islice

from linecheck.checks.check import Case, Check, Harm, Probing, Repair, Stage
from linecheck.checks.distribution import probes, sentences, zeros
from linecheck.checks.grading import at_most
from linecheck.checks.narration import Narrator
from linecheck.checks.normality.probes import QUANTILE_GAP
from linecheck.edits import families
from linecheck.edits.step import Step
from linecheck.edits.zeros import for_counts
from linecheck.models.protocol import Capability
from linecheck.schemas.base import CheckName


def _harm(case: Case) -> Harm:
    """The estimates need only the right mean. Zeros that bend it, or that could not be recorded, take that away."""
    status, inference, cause = case.judgement.status, case.inference, case.judgement.causes[0]
    is_mean_wrong = case.judgements[CheckName.LINEARITY].explained_by == CheckName.DISTRIBUTION or (
        isinstance(cause, zeros.WrongZeros) and not cause.observed
    )
    classical = at_most(status, inference.misstatement)
    return Harm(
        estimates="warn" if is_mean_wrong else "pass",
        confidence_intervals=classical,
        recommended_intervals="pass" if inference.method.allows_for_spread else classical,
        prediction_intervals=status,
    )


def _remedies(case: Case) -> Iterator[Step]:
    """Where zeros are many they shape the whole distribution, so a hurdle is tried even if their number is right."""
    frame = case.context.frame
    steps = for_counts(frame, is_overdispersed=case.judgements[CheckName.DISPERSION].is_cause)
    if any(isinstance(finding, zeros.WrongZeros) for finding in case.judgement.causes + case.runners_up):
        yield from steps
    elif frame.spec.zeros is None and (frame.observed == 0).mean() >= zeros.FEWEST_ZEROS:
        yield from islice(steps, 1)
    yield from families.with_another_variance(case.context.frame)


CHECK = Check(
    name=CheckName.DISTRIBUTION,
    question="In a GLM: does the response have the zeros and the shape that the family gives it?",
    place=6,
    needs=Capability.DISTRIBUTION,
    procedure=Probing(probes.examine, budget=lambda context: 16 * probes.has_a_shape(context.model.working)),
    thresholds=(zeros.EXCESS_ZEROS, zeros.UNEXPECTED_ZEROS, zeros.MISSING_ZEROS, zeros.MISSING_ONES, QUANTILE_GAP),
    repair=Repair(Stage.ROWS),
    once_repaired="the response's real distribution is allowed for",
    describe=Narrator(sentences.alarm, sentences.passing),
    harm=_harm,
    priority=5,
    remedies=_remedies,
    remedy_weight=9,
)
