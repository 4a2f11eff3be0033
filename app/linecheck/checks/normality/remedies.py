"""Steps for skewed residuals: another scale for the response."""

from collections.abc import Iterator

from linecheck.checks.check import Case
from linecheck.edits import scales
from linecheck.edits.step import Step


def propose(case: Case) -> Iterator[Step]:
    yield from scales.logs(case.context)
    yield from scales.powers_of_response(case.context)
