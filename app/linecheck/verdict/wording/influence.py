import math

import numpy as np

from linecheck.checks.evidence import Finding
from linecheck.checks.influence import Outliers, SoleSupport, without_rows
from linecheck.prose import count, listing, number, percent, sentence
from linecheck.schemas.checks import CoefficientShift
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECTS
from linecheck.verdict.trust import moves_estimates
from linecheck.verdict.wording.common import Words, name

MOST_SHIFTS = 10
HIGH_LEVERAGE = 0.5
WORTH_MENTION = 1.0


def shifts(assessment: Assessment) -> list[CoefficientShift]:
    """Largest first, the intercept last."""
    fit, rows = assessment.fit, assessment.outliers
    if not isinstance(rows, Outliers):
        return []
    moves = fit.solution.contrasts @ without_rows(fit, rows.positions)[0]
    sizes = moves / fit.standard_errors
    order = sorted(range(fit.rank), key=lambda j: (j < fit.slopes.start, -abs(sizes[j])))[:MOST_SHIFTS]
    estimates = fit.solution.coefficients
    return [
        CoefficientShift(
            term=fit.names[j],
            estimate=float(estimates[j]),
            estimate_without=float(estimates[j] + moves[j]),
            standard_errors=float(sizes[j]),
        )
        for j in order
    ]


def _rows(assessment: Assessment, positions: np.ndarray) -> str:
    return sentence(assessment.context.rows_in_words(positions))


def alarm(assessment: Assessment, finding: Finding) -> Words:
    assert isinstance(finding, Outliers | SoleSupport)
    rows, is_one = _rows(assessment, finding.positions), len(finding.positions) == 1
    it, s = ("it", "s") if is_one else ("them", "")
    check = f"Check {'that row' if is_one else 'those rows'} for errors of entry or measurement."
    if isinstance(finding, SoleSupport):
        return Words(
            f"{rows} alone set{s} the slope of {listing([name(term) for term in finding.terms])}",
            f"The line passes through {it} whatever the response is there (leverage 1), so no other row can "
            "confirm it.",
            [check, "Collect rows at other values of that predictor."],
        )
    shift, moved = shifts(assessment)[0], finding.effects["coefficient_shift"]
    changes, is_pulled = [], moves_estimates(assessment)
    if is_pulled:
        before, after = number(shift.estimate), number(shift.estimate_without)
        change = f"the coefficient of {name(shift.term)} goes from {before} to {after}"
        size, effects = f"{number(moved, 2)} standard errors", assessment.context.effects
        term = effects.terms[
            int(np.abs(effects.directions @ without_rows(assessment.fit, finding.positions)[0]).argmax())
        ]
        if term is None or math.isclose(abs(shift.standard_errors or 0), moved, rel_tol=0.01):
            changes.append(f"{change} ({size})")
        else:
            changes.append(f"the effect of {name(term.label)} moves by {size} ({change})")
    if (inflation := finding.effects["sd_inflation"]) >= EFFECTS["sd_inflation"].warn_at or not changes:
        sigma = assessment.fit.reported_sigma
        changes.append(
            f"the residual SD falls from {number(sigma, 2)} to {number(sigma / inflation * (inflation < 1e7), 2)}"
        )
    does = f"pull{s} the fit" if is_pulled else f"lie{s} far from the fit"
    meaning, top = (
        "" if is_pulled else "The estimates barely move, but every interval is wider for it.",
        finding.positions[:1],
    )
    if len(assessment.peeling.steering):
        distance = number(assessment.fit.cooks_distance[top[0]], 2)
        meaning = (
            f"Its Cook's distance is {distance}." if is_one else f"The first alone has a Cook's distance of {distance}."
        )
    return Words(
        f"{rows} {does}: without {it} {' and '.join(changes)}",
        meaning,
        [check, f"If the values are right, keep {it} and report the fit both ways, using model.exclude_rows."],
    )


def passing(assessment: Assessment, nearest: Finding) -> Words:
    fit, notes = assessment.fit, []
    if len(fixed := np.flatnonzero(~fit.is_free)):
        verb = "has" if len(fixed) == 1 else "have"
        notes.append(
            f"{_rows(assessment, fixed)} {verb} leverage 1, as the only row of a level does: the fit there cannot "
            "be checked."
        )
    leverage = fit.leverage * fit.is_free
    if leverage[top := np.array([leverage.argmax()])] > max(HIGH_LEVERAGE, 4 * fit.rank / fit.n):
        notes.append(
            f"{_rows(assessment, top)} is far out among the predictors and sets "
            f"{percent(leverage[top[0]])} of its own fitted value, so make sure that it is right."
        )
    if not isinstance(rows := assessment.outliers, Outliers):
        notes += [] if assessment.causes("linearity") else _strongest_pull(assessment)
        return Words(
            f"None of the {count(fit.n, 'row')} stands out or pulls the fit more than chance allows", " ".join(notes)
        )
    it, s = ("it", "s") if len(rows.positions) == 1 else ("them", "")
    is_small = all(value < EFFECTS[effect].warn_at for effect, value in rows.effects.items())
    move = f"without {it} no slope moves by more than {number(rows.effects['coefficient_shift'], 2)} standard errors"
    but = move if is_small else "not by enough to rule out chance"
    return Words(f"{_rows(assessment, rows.positions)} stand{s} out, but {but}", " ".join(notes))


def _strongest_pull(assessment: Assessment) -> list[str]:
    """In a small sample chance alone lets a row move a slope a long way, and the reader should still know."""
    fit = assessment.fit
    row = np.array([np.nanargmax(fit.cooks_distance)])
    if fit.cooks_distance[row[0]] * fit.rank < WORTH_MENTION**2:
        return []
    sizes = np.abs(fit.solution.contrasts @ without_rows(fit, row)[0] / fit.standard_errors)[fit.slopes]
    term, size = name(fit.names[fit.slopes][sizes.argmax()]), number(sizes.max(), 2)
    pull = f"Still, {assessment.context.rows_in_words(row)} alone moves {term} by {size} standard errors."
    return [pull] * bool(sizes.max() >= WORTH_MENTION)
