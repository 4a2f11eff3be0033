"""Terms to add or drop: powers, interactions, seasons and columns that the data already have."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linecheck.checks.candidates import LeftOut, left_out
from linecheck.checks.linearity import Misfit
from linecheck.checks.serial import Autocorrelation
from linecheck.data.column import Category, Column, Numeric
from linecheck.formula.syntax import Name, call
from linecheck.formula.terms import term_label
from linecheck.models.context import Predictor
from linecheck.prose import listing, shorten
from linecheck.services.remedies.step import Cost, Step, replacing, with_formula, with_terms
from linecheck.services.remedies.transforms import is_plain
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECTS

MOST_VARIABLES = 2
HIGHEST_DEGREE = 6
# A column that explains this many residual SDs is the response in another form.
RESTATES_RESPONSE = 10
MOST_LEVELS_TO_ADD = 30
DAYS_A_YEAR = 365.25


def powers(assessment: Assessment, predictor: Predictor, more: int) -> Step | None:
    """Raises the predictor's polynomial by `more` degrees."""
    fit, x = assessment.fit, predictor.node
    if x is None:
        return None
    own = [(block, js) for block, js in fit.positions if len(block.term) == 1 and block.term[0].columns == x.columns]
    degree = max(sum(len(js) for _, js in own), 1)
    if (top := degree + more) > min(HIGHEST_DEGREE, predictor.distinct - 1):
        return None
    reading = (
        f"The slope now changes with {x.short}: read the curve from predictions, not from its coefficients one by one."
    )
    cost = {2: Cost.SQUARE, 3: Cost.CUBIC}.get(top, Cost.POLYNOMIAL + top - 4)
    is_far_from_zero = abs(predictor.quartiles[1]) > 30 * predictor.spread
    if top > 3 or is_far_from_zero or any(block.term[0].text.startswith("poly(") for block, _ in own):
        kept = tuple(term for term in fit.formula.terms if term not in [block.term for block, _ in own])
        term = f"poly({x.text}, {top})"
        formula = replace(fit.formula, terms=kept, written=None)
        right = f"{term} + {formula.right_side}" if kept or formula.offsets else term + " - 1" * (not formula.intercept)
        return Step(
            "add_term", f"use {shorten(term, 80)}", reading, cost, with_formula(replace(formula, written=right)), x.text
        )
    added = [f"I({x.text}^{power})" for power in range(degree + 1, top + 1)]
    return Step("add_term", f"add {listing(added)}", reading, cost, with_terms(fit, *added), x.text)


def for_misfit(assessment: Assessment, finding: Misfit) -> Iterator[Step]:
    fit = assessment.fit
    if finding.kind == "intercept":
        changes = with_formula(replace(fit.formula, intercept=True, written=None))
        yield Step(
            "add_term", "add an intercept", "The line is no longer forced through the origin.", Cost.TIDY, changes
        )
    elif finding.kind == "interaction":
        first, second = (part.node.text for part in finding.parts if part.node)
        reading = (
            f"The coefficient of {shorten(first)} is now its effect where {shorten(second)} is zero or at its "
            "reference "
            "level, and the interaction says how that effect changes."
        )
        term = f"{first}:{second}"
        yield Step("add_term", f"add {shorten(term, 80)}", reading, Cost.INTERACTION, with_terms(fit, term))
    elif isinstance(axis := finding.parts[0], Predictor):
        yield from filter(None, (powers(assessment, axis, more) for more in ((1, 2) if finding.bend else (1, 2, 3, 5))))
        if axis.has_few_values and axis.node and is_plain(fit, axis):
            changes = with_formula(replacing(fit.formula, {axis.node: call("factor", axis.node)}))
            reading = f"Each value of {axis.node.short} now has its own mean, compared with the lowest value's."
            yield Step(
                "transform_predictor",
                f"treat {axis.node.short} as a category",
                reading,
                Cost.CATEGORY,
                changes,
                axis.node.text,
            )


def all_at_once(assessment: Assessment) -> Iterator[Step]:
    """Where several terms are missing, no one of them ends the alarm."""
    added = []
    for finding in assessment.causes("linearity"):
        assert isinstance(finding, Misfit)
        nodes = [part.node.text for part in finding.parts if part.node]
        if finding.kind == "interaction":
            added.append(":".join(nodes))
        elif nodes:
            added += [f"I({nodes[0]}^{power})" for power in ((2,) if finding.bend else (2, 3))]
    if len(assessment.causes("linearity")) > 1 and len(added) > 1:
        reading = "Slopes now change from place to place: read them from predictions, not from the coefficients."
        action = f"add {listing([shorten(term) for term in added], 6)}"
        yield Step("add_term", action, reading, Cost.POLYNOMIAL, with_terms(assessment.fit, *added))


def seasons(assessment: Assessment) -> Iterator[Step]:
    fit, time = assessment.fit, assessment.context.timeline
    lags = [
        f.lag for f in assessment.causes("independence") if isinstance(f, Autocorrelation) and f.lag > 1 and f.rho > 0
    ]
    if (
        not (period := fit.period or next(iter(lags), None))
        or time is None
        or time.node is None
        or not fit.has_usable_order
    ):
        return
    length = period * float(np.median(fit.series.steps(time.column)))
    if time.column.is_date and abs(length / DAYS_A_YEAR - 1) < 0.03:
        length = DAYS_A_YEAR
    elif abs(length - round(length)) < 0.01 * length:
        length = round(length)
    reading = "The other coefficients now compare rows at the same point of the season."
    for waves in dict.fromkeys((1, min(period // 2, 6))):
        angles = [f"{2 * k} * pi * {time.node.text}/{length:.10g}" for k in range(1, waves + 1)]
        # At half the period one of a sine and a cosine is enough, as the two alternate together.
        added = [f"{f}({a})" for k, a in enumerate(angles, 1) for f in ("cos", "sin")[: 1 + (2 * k < period)]]
        action = f"add {'a wave' if waves == 1 else f'{waves} waves'} for the season of {period} rows"
        yield Step("add_term", action, reading, Cost.SEASON + (waves > 1), with_terms(fit, *added), "the season")


def spare_columns(assessment: Assessment) -> list[LeftOut]:
    """Columns outside the model that explain much of its residuals, best first."""
    context = assessment.context
    columns = {
        name: column for name, column in context.spare_columns().items() if not _numbers_rows(assessment, name, column)
    }
    found = [f for _, f in left_out(assessment.peeling.base, columns | context.candidates, 1) if isinstance(f, LeftOut)]
    sizes = {f.name: f.effects["left_out_effect"] for f in found}
    useful = [
        f
        for f in found
        if f.p < context.options.alpha and EFFECTS["left_out_effect"].warn_at <= sizes[f.name] < RESTATES_RESPONSE
    ]
    return sorted(useful, key=lambda f: (f.p, -sizes[f.name]))


def _numbers_rows(assessment: Assessment, name: str, column: Column) -> bool:
    is_counter = isinstance(column, Numeric) and bool((np.diff(np.sort(column.values)) == 1).mean() > 0.8)
    return is_counter and name != assessment.fit.spec.order_by


def variables(assessment: Assessment, found: list[LeftOut]) -> Iterator[Step]:
    few = [f for f in found if not isinstance(f.column, Category) or len(f.column.levels) <= MOST_LEVELS_TO_ADD]
    for name in (Name(finding.name) for finding in few[:MOST_VARIABLES]):
        reading = (
            f"Each other coefficient now compares rows with the same {name.short}. That is right only if {name.short} "
            "is not itself an effect of the response or of the predictors."
        )
        yield Step(
            "add_variable", f"add {name.short}", reading, Cost.NEW_VARIABLE, with_terms(assessment.fit, name.text)
        )


def drops(assessment: Assessment) -> Iterator[Step]:
    fit = assessment.fit
    aliased = [block.term for block, own in fit.positions if not own]
    gaps = [drop for drop in fit.selection.dropped if drop.reason == "missing"]
    gappiest = max(gaps, key=lambda drop: len(drop.rows)).column if gaps else None
    gappy = [term for term in fit.formula.terms if any(gappiest in variable.columns for variable in term)]
    readings = (
        "The other coefficients are unchanged.",
        f"The others are no longer adjusted for {shorten(str(gappiest))}.",
    )
    for terms, reading, cost in zip((aliased, gappy), readings, (Cost.TIDY, Cost.POWER), strict=True):
        if terms and len(terms) < len(fit.formula.terms):
            formula = replace(fit.formula, terms=tuple(t for t in fit.formula.terms if t not in terms), written=None)
            action = f"drop {listing([shorten(term_label(term)) for term in terms])}"
            yield Step("drop_term", action, reading, cost, with_formula(formula))
