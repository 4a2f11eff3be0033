"""Which steps are worth trying for a model's problems, most promising first."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from linecheck.checks.candidates import LeftOut
from linecheck.checks.evidence import Finding
from linecheck.checks.linearity import Misfit
from linecheck.models.context import Predictor
from linecheck.schemas.base import CheckName
from linecheck.services.remedies import inference, terms, transforms, weights
from linecheck.services.remedies.step import Cost, Step
from linecheck.verdict.assessment import Assessment


def proposals(assessment: Assessment) -> list[Step]:
    """The problems take turns, so that a cap on the count starves none of them."""
    spare = terms.spare_columns(assessment)
    queues = [list(_for_problem(assessment, problem, spare)) for problem in assessment.problems]
    queues.append(list(terms.variables(assessment, spare)) if set(assessment.problems) - {"data_quality"} else [])
    return [step for step in chain.from_iterable(zip_longest(*queues)) if step]


def _for_problem(assessment: Assessment, problem: CheckName, spare: list[LeftOut]) -> Iterator[Step]:
    scales = [*transforms.of_response(assessment)]
    scales[1:1] = transforms.of_both_sides(assessment)
    if problem == "linearity":
        shapes = [*terms.all_at_once(assessment), *_for_shape(assessment)]
        yield from (*shapes[:2], *scales[:2], *shapes[2:], *scales[2:], *terms.seasons(assessment))
    elif problem == "equal_variance":
        yield from (*scales[:1], *weights.steps(assessment), *inference.standard_errors(assessment, spare))
        yield from (*scales[1:], *transforms.ratios(assessment))
    elif problem == "independence":
        yield from (
            *inference.standard_errors(assessment, spare),
            *terms.seasons(assessment),
            *inference.subsets(assessment),
        )
    elif problem == "influence":
        yield from (*inference.exclusion(assessment), *(step for step in scales if step.cost < Cost.POWER))
        for predictor in sorted(assessment.context.predictors, key=lambda p: -p.scores.max())[:1]:
            yield from transforms.of_predictor(assessment, predictor)
    else:
        yield from scales if problem == "normality" else terms.drops(assessment)


def _for_shape(assessment: Assessment) -> Iterator[Step]:
    """A bend along the fitted values names no term, so the runners-up among the probes are tried too."""
    findings: list[Finding] = assessment.causes("linearity") + assessment.judgements["linearity"].evidence.findings
    misfits = {f.key[:2]: f for f in findings if isinstance(f, Misfit) and f.p < assessment.context.options.alpha}
    queues = []
    for finding in misfits.values():
        steps = list(terms.for_misfit(assessment, finding))
        if finding.kind == "curve" and isinstance(axis := finding.parts[0], Predictor):
            steps[1:1] = transforms.of_predictor(assessment, axis)
        queues.append(steps)
    return (step for step in chain.from_iterable(zip_longest(*queues)) if step)
