"""Asks each check with a problem for its steps."""

from collections.abc import Callable, Iterator
from itertools import chain, zip_longest

from linecheck.schemas.base import CheckName
from linecheck.services.remedies.proposers import (
    data_quality,
    equal_variance,
    independence,
    influence,
    linearity,
    normality,
)
from linecheck.services.remedies.step import Problem, Step
from linecheck.verdict.assessment import Assessment

PROPOSERS: dict[CheckName, Callable[[Problem], Iterator[Step]]] = {
    "data_quality": data_quality.propose,
    "equal_variance": equal_variance.propose,
    "independence": independence.propose,
    "influence": influence.propose,
    "linearity": linearity.propose,
    "normality": normality.propose,
}


def proposals(assessment: Assessment) -> list[Step]:
    """The problems take turns, so that a cap on the count starves none of them."""
    queues = [list(PROPOSERS[check](_problem(assessment, check))) for check in assessment.problems]
    return [step for step in chain.from_iterable(zip_longest(*queues)) if step]


def _problem(assessment: Assessment, check: CheckName) -> Problem:
    context, causes = assessment.context, assessment.causes(check)
    findings = assessment.judgements[check].evidence.findings
    return Problem(context, causes, [f for f in findings if f not in causes and f.p < context.options.alpha])
