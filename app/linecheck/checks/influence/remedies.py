"""Steps for rows that steer the fit: a scale on which they are ordinary, or a refit without them."""

from collections.abc import Iterator

from linecheck.checks.check import Case
from linecheck.checks.influence.findings import Outliers
from linecheck.edits import scales
from linecheck.edits.changes import without_rows
from linecheck.edits.step import Cost, Step

# A predictor has a long tail, which a log would draw in, from this many robust SDs out.
LONG_TAIL = 3
READING = (
    "This shows how much the results lean on the rows left out, and is no reason to drop them. Unless they prove to be "
    "errors, report both fits."
)


def propose(case: Case) -> Iterator[Step]:
    context, frame = case.context, case.context.frame
    for finding in case.judgement.causes:
        if isinstance(finding, Outliers):
            action = f"as a sensitivity check, leave out {context.rows_in_words(finding.positions)}"
            yield Step(
                "exclude_rows", action, READING, Cost.EXCLUSION, without_rows(frame, finding.positions), ("rows",)
            )
    yield from scales.logs(context)
    long_tailed = [p for p in context.predictors if p.high - p.quartiles[1] > LONG_TAIL * p.spread]
    for predictor in sorted(long_tailed, key=lambda p: -p.scores.max())[:2]:
        yield from (step for step in scales.of_predictor(context, predictor) if step.cost == Cost.LOG)
