"""What is said about outlying and influential rows."""

import math

import numpy as np

from linecheck.arrays import Ints
from linecheck.checks.check import Case
from linecheck.checks.evidence import Finding
from linecheck.checks.influence.findings import Outliers, SoleSupport, moves_estimates, spoil_only_the_shape, steers
from linecheck.checks.influence.flagged import shifts, standing_out
from linecheck.checks.influence.thresholds import COEFFICIENT_SHIFT, SD_INFLATION, STEERING_COOKS_DISTANCE
from linecheck.checks.narration import Words
from linecheck.checks.phrases import leaving_out, name
from linecheck.prose import count, from_to, listing, number, percent, sentence
from linecheck.schemas.base import CheckName

HIGH_LEVERAGE = 0.5
# A row that moves a slope by this many standard errors is mentioned even when chance could explain it.
WORTH_MENTION = 1.0


def _rows(case: Case, positions: Ints) -> str:
    return sentence(case.context.rows_in_words(positions))


def alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Outliers | SoleSupport)
    rows, is_one = _rows(case, finding.positions), len(finding.positions) == 1
    it, s = ("it", "s") if is_one else ("them", "")
    check = f"Check {'that row' if is_one else 'those rows'} for errors of entry or measurement."
    if isinstance(finding, SoleSupport):
        return Words(
            f"{rows} alone set{s} the slope of {listing([name(term) for term in finding.terms])}",
            f"The line passes through {it} whatever the response is there (leverage 1), so no other row can "
            "confirm it.",
            [check, "Collect rows at other values of that predictor."],
        )
    context, is_pulled = case.context, moves_estimates(case.judgement.findings)
    changes = [_change_in_estimates(case, finding)] if is_pulled else []
    if (inflation := finding.sizes[SD_INFLATION]) >= SD_INFLATION.warn_at or not changes:
        sd = context.model.working.reported_unit * context.model.working.sigma
        changes.append(f"the residual SD falls {from_to(sd, sd / inflation * (inflation < 1e7))}")
    does = f"pull{s} the fit" if is_pulled else f"lie{s} far from the fit"
    cost = "the residuals look less normal" if spoil_only_the_shape([finding]) else "the scatter seems larger"
    meaning = "" if is_pulled else f"The estimates barely move, but {cost} for it."
    cooks_distance = context.model.row_measures.cooks_distance[finding.positions[0]]
    if steers(case.judgement.findings) and cooks_distance >= STEERING_COOKS_DISTANCE:
        distance = number(cooks_distance, 2)
        meaning = (
            f"Its Cook's distance is {distance}." if is_one else f"The first alone has a Cook's distance of {distance}."
        )
    return Words(
        f"{rows} {does}: without {it} {' and '.join(changes)}",
        meaning,
        [check, f"If the values are right, keep {it} and report the fit both ways."],
        [leaving_out(context.frame, finding.positions)],
    )


def _change_in_estimates(case: Case, rows: Outliers) -> str:
    shift, moved, comparisons = shifts(case, rows)[0], rows.sizes[COEFFICIENT_SHIFT], case.context.comparisons
    size = f"{number(moved, 2)} standard errors"
    change = f"the coefficient of {name(shift.term)} goes {from_to(shift.estimate, shift.estimate_without)}"
    term = comparisons.terms[int(np.abs(comparisons.directions @ rows.change).argmax())]
    if term is None or math.isclose(abs(shift.standard_errors or 0), moved, rel_tol=0.01):
        return f"{change} ({size})"
    return f"the effect of {name(term.label)} moves by {size} ({change})"


def passing(case: Case, nearest: Finding) -> Words:
    working, measures, notes = case.context.model.working, case.context.model.row_measures, []
    if len(fixed := np.flatnonzero(~measures.has_residual)):
        verb = "has" if len(fixed) == 1 else "have"
        notes.append(
            f"{_rows(case, fixed)} {verb} leverage 1, as the only row of a level does: the fit there cannot be checked."
        )
    leverage = working.solver.leverage_on_estimates * measures.has_residual
    if leverage[top := np.array([leverage.argmax()])] > max(HIGH_LEVERAGE, 4 * working.width / working.n):
        notes.append(
            f"{_rows(case, top)} is far out among the predictors and sets "
            f"{percent(leverage[top[0]])} of its own fitted value, so make sure that it is right."
        )
    if not isinstance(rows := standing_out(case), Outliers):
        notes += [] if case.judgements[CheckName.LINEARITY].is_cause else _strongest_pull(case)
        return Words(
            f"None of the {count(working.n, 'row')} stands out or pulls the fit more than chance allows",
            " ".join(notes),
        )
    it, s = ("it", "s") if len(rows.positions) == 1 else ("them", "")
    is_small = all(case.standard.size_status(*size) == "pass" for size in rows.sizes.items())
    move = f"without {it} no slope moves by more than {number(rows.sizes[COEFFICIENT_SHIFT], 2)} standard errors"
    but = move if is_small else "not by enough to rule out chance"
    return Words(f"{_rows(case, rows.positions)} stand{s} out, but {but}", " ".join(notes))


def _strongest_pull(case: Case) -> list[str]:
    """In a small sample chance alone lets a row move a slope a long way, and the reader should still know."""
    model, coefficients = case.context.model, case.context.model.coefficients
    distances, slopes = model.row_measures.steering, coefficients.slopes
    row = np.array([np.fmax(distances, 0).argmax()])
    if distances[row[0]] * model.working.width < WORTH_MENTION**2:
        return []
    moves = coefficients.contrasts @ case.context.effect_of_deleting(row)[0]
    sizes = np.abs(moves / case.inference.classical.standard_errors)[slopes]
    term, size = name(coefficients.names[slopes][sizes.argmax()]), number(sizes.max(), 2)
    pull = f"Still, {case.context.rows_in_words(row)} alone moves {term} by {size} standard errors."
    return [pull] if sizes.max() >= WORTH_MENTION else []
