"""What is said about separation and scarce events."""

import numpy as np

from linecheck.checks.check import Case
from linecheck.checks.phrases import name, response
from linecheck.checks.separation.findings import COEFFICIENTS_PER_EVENT, FewEvents, PureCells, Separated, Split
from linecheck.formula.terms import term_label
from linecheck.prose import count, listing, number, quote
from linecheck.schemas.base import Action
from linecheck.schemas.checks import MOST_ROWS, Check

USUAL_EVENTS_A_SLOPE = 10
USE_FIRTH = Action("Use Firth's penalised fit", "/model/estimator", "firth")


def describe(case: Case) -> Check:
    judgement = case.judgement
    finding = next(iter(judgement.findings), None)
    if isinstance(finding, Separated):
        return _separated(case, finding)
    if not isinstance(finding, FewEvents):
        return Check(status="pass", summary="Every coefficient has a finite estimate.")
    effect, has = (
        case.standard.deciding_effect(finding),
        f"{_events(case, finding)} for {count(finding.slopes, 'slope')}",
    )
    if judgement.status != "pass":
        firth = (
            [] if case.context.frame.spec.zeros else ["Use Firth's penalised fit, which takes out most of that bias."]
        )
        return Check(
            status=judgement.status,
            summary=f"The data have only {has}, where about {USUAL_EVENTS_A_SLOPE} for each are wanted. Estimates from "
            "so few tend to be too large, and their intervals are rough.",
            effect=effect,
            advice=[*firth, "Use fewer predictors."],
            actions=_actions(case),
        )
    summary = f"No predictor separates the outcomes, and the data have {has}"
    if case.standard.size_status(COEFFICIENTS_PER_EVENT, effect.value or 0) != "pass":
        summary += ". That is few, but Firth's penalty takes out most of the bias that it causes"
    elif finding.events < USUAL_EVENTS_A_SLOPE * finding.slopes:
        summary += f": fewer than the usual {USUAL_EVENTS_A_SLOPE} for each, but seldom too few"
    return Check(status="pass", summary=f"{summary}.", effect=effect)


def _actions(case: Case) -> list[Action]:
    spec = case.context.frame.spec
    return [USE_FIRTH] if spec.family != "negative_binomial" and not spec.zeros else []


def _events(case: Case, finding: FewEvents) -> str:
    if case.context.frame.spec.zeros:
        return count(round(finding.events), "zero" if finding.are_failures else "non-zero row")
    return count(round(finding.events), "non-event" if finding.are_failures else "event")


def _separated(case: Case, finding: Separated) -> Check:
    frame, coefficients = case.context.frame, case.context.model.coefficients
    if case.judgement.status == "pass":
        meaning = (
            "Firth's penalty keeps the estimates finite. The data bound such an effect on one side only, so trust its "
            "sign and not its size."
        )
        return Check(status="pass", summary=f"{_seen(case, finding, [])}. {meaning}")
    is_lost = np.isnan(case.inference.classical.standard_errors)
    lost = [name(term) for term, is_unbounded in zip(coefficients.names, is_lost, strict=True) if is_unbounded]
    terms = [name(term_label(block.term)) for block, own in coefficients.by_term if is_lost[own].any()]
    if is_lost.all():
        meaning = "So no coefficient has a finite estimate, and none is given."
    else:
        meaning = (
            f"So {listing(lost)} {'has' if len(lost) == 1 else 'have'} no finite estimate, and none is given. "
            "The other coefficients come from the other rows alone."
        )
    advice = ["Use Firth's penalised fit, which gives finite estimates and intervals."]
    if isinstance(finding.culprit, PureCells):
        advice.append("Or merge each such level with a similar one.")
    else:
        advice.append("Check that no predictor is worked out from the response, or recorded after it.")
    positions = frame.selection.without_repeats(finding.positions)
    return Check(
        status="fail",
        summary=f"{_seen(case, finding, terms)}. {meaning}",
        rows=frame.rows[positions[:MOST_ROWS]].tolist(),
        row_count=len(positions),
        advice=advice,
        actions=_actions(case),
    )


def _seen(case: Case, finding: Separated, terms: list[str]) -> str:
    frame, culprit = case.context.frame, finding.culprit
    y, rows = response(frame), len(finding.positions)
    if culprit is None:
        among = "every row" if rows == frame.n else f"{rows:,} of the {frame.n:,} rows"
        return f"Between them, {listing(terms) or 'the predictors'} predict {y} perfectly in {among}"
    clauses = _cells(culprit) if isinstance(culprit, PureCells) else _sides(culprit)
    others = f"; {count(rows - culprit.rows, 'other row')} can be told apart as surely" if rows > culprit.rows else ""
    return f"The response, {y}, is {', and '.join(clauses)} ({count(culprit.rows, 'row')}){others}"


def _cells(pure: PureCells) -> list[str]:
    clauses = []
    for value in sorted(set(pure.values)):
        cells = [quote(":".join(cell)) for cell, own in zip(pure.cells, pure.values, strict=True) if own == value]
        clauses.append(f"always {value:g} where {name(term_label(pure.term))} is {listing(cells, last='or')}")
    return clauses


def _sides(split: Split) -> list[str]:
    sides = (("at most", split.below, not split.is_rising), ("at least", split.above, split.is_rising))
    x = name(term_label(split.term))
    return [f"always {value:d} where {x} is {side} {number(at, 6)}" for side, at, value in sides if at is not None]
