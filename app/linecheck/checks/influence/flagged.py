"""The rows that a report names, and how the coefficients move without them."""

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.check import Case
from linecheck.checks.grading import is_alarm
from linecheck.checks.influence.findings import Outliers, SoleSupport
from linecheck.schemas.checks import MOST_ROWS, Check, CoefficientShift, InfluenceCheck

MOST_SHIFTS = 10


def standing_out(case: Case) -> Outliers | SoleSupport | None:
    """Returns the rows that stand out beyond chance, whether or not they matter."""
    judgement, alpha = case.judgement, case.context.options.alpha
    rows = (finding for finding in judgement.findings if isinstance(finding, Outliers | SoleSupport))
    return next((finding for finding in rows if is_alarm(judgement.status) or finding.p < alpha), None)


def flagged_positions(case: Case) -> Ints:
    """Returns the outliers, worst first, then every row of leverage 1."""
    outliers = [] if (found := standing_out(case)) is None else found.positions.tolist()
    exact = np.flatnonzero(case.context.model.working.solver.leverage_on_estimates == 1).tolist()
    return case.context.frame.selection.without_repeats(np.array(list(dict.fromkeys(outliers + exact)), dtype=np.intp))


def shifts(case: Case, rows: Outliers) -> list[CoefficientShift]:
    """Returns them largest first, with the intercept last."""
    coefficients = case.context.model.coefficients
    estimates, moves = coefficients.estimates, coefficients.contrasts @ rows.change
    sizes = np.nan_to_num(moves / case.inference.classical.standard_errors)
    order = sorted(
        range(coefficients.design.hides_intercept, coefficients.rank),
        key=lambda j: (j < coefficients.slopes.start, -abs(sizes[j])),
    )
    found = [
        CoefficientShift(
            term=coefficients.names[j],
            estimate=float(estimates[j]),
            estimate_without=float(estimates[j] + moves[j]),
            standard_errors=float(sizes[j]),
        )
        for j in order[:MOST_SHIFTS]
    ]
    return [rows.zero_shift, *found] if rows.zero_shift else found


def complete(case: Case, answer: Check) -> InfluenceCheck:
    positions, rows = flagged_positions(case), standing_out(case)
    answer.rows, answer.row_count = case.context.frame.rows[positions[:MOST_ROWS]].tolist(), len(positions)
    return InfluenceCheck(**vars(answer), shifts=shifts(case, rows) if isinstance(rows, Outliers) else [])
