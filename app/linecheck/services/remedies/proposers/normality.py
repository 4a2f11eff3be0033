"""Steps for skewed residuals: another scale for the response."""

from collections.abc import Iterator

from linecheck.services.remedies.edits import scales
from linecheck.services.remedies.step import Problem, Step


def propose(problem: Problem) -> Iterator[Step]:
    yield from scales.logs(problem.context)
    yield from scales.powers_of_response(problem.context)
