"""Steps for rows that steer the fit: a scale on which they are ordinary, or a refit without them."""

from collections.abc import Iterator

from linecheck.checks.influence import Outliers
from linecheck.services.remedies.edits import scales
from linecheck.services.remedies.edits.changes import without_rows
from linecheck.services.remedies.step import Cost, Problem, Step

# A predictor has a long tail, which a log would draw in, from this many robust SDs out.
LONG_TAIL = 3
READING = (
    "This shows how much the results lean on the rows left out, and is no reason to drop them. Unless they prove to be "
    "errors, report both fits."
)


def propose(problem: Problem) -> Iterator[Step]:
    context, fit = problem.context, problem.fit
    for finding in problem.causes:
        if isinstance(finding, Outliers):
            action = f"as a sensitivity check, leave out {context.rows_in_words(finding.positions)}"
            yield Step("exclude_rows", action, READING, Cost.EXCLUSION, without_rows(fit, finding.positions), ("rows",))
    yield from scales.logs(context)
    long_tailed = [p for p in context.predictors if p.high - p.quartiles[1] > LONG_TAIL * p.spread]
    for predictor in sorted(long_tailed, key=lambda p: -p.scores.max())[:2]:
        yield from (step for step in scales.of_predictor(context, predictor) if step.cost == Cost.LOG)
