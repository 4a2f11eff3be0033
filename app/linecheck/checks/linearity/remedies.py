"""Steps for a missed curve: logs first, then squares and interactions, then splines, and a cubic last."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest

from linecheck.checks.check import Case
from linecheck.checks.linearity.findings import MISSED_CURVE, LackOfFit
from linecheck.checks.linearity.probes import examine_along
from linecheck.checks.linearity.ranking import SLIGHT_SHARE
from linecheck.edits import curves, families, scales, seasons, zeros
from linecheck.edits.changes import with_formula, with_terms
from linecheck.edits.step import Cost, Step
from linecheck.formula.functions import curve_of
from linecheck.formula.syntax import Call, Name, call
from linecheck.formula.terms import Formula
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Predictor
from linecheck.models.working import WorkingModel
from linecheck.prose import listing, shorten
from linecheck.schemas.base import CheckName

# A higher degree follows single rows and swings wildly at the ends.
HIGHEST_DEGREE = 3
# Raw powers of a predictor this many SDs from zero are too alike to tell apart.
FAR_FROM_ZERO = 30
# Sizing a spline takes several passes over the rows, so only the best supported curves get one.
MOST_SPLINES, MOST_UNSIZED_DF = 2, 5


def propose(case: Case) -> Iterator[Step]:
    context = case.context
    findings = {finding.key: finding for finding in _worth_a_term(case)}
    if context.frame.formula.zero_part:
        # A zero part with terms of its own does not follow the changes to the formula.
        yield from (step for f in findings.values() if f.in_zero_part for step in _for_zero_part(context.frame, f))
        findings = {key: finding for key, finding in findings.items() if not finding.in_zero_part}
    queues = [list(_for_finding(context, finding)) for finding in findings.values()]
    shapes = [step for step in chain.from_iterable(zip_longest(*queues)) if step]
    splines = islice(_splines(case, findings.values()), MOST_SPLINES)
    # Only so many steps are tried, and these two must be among them: one follows the curve, the other the textbook.
    yield from islice(splines, 1)
    yield from _log_of_amount(context, next(iter(findings.values()), None))
    yield from scales.logs(context)
    yield from families.other_links(context.frame)
    if any(finding.parts == (context.fitted,) for finding in findings.values()):
        yield from _freed_offsets(context.frame.formula)
    yield from _all_at_once(case)
    yield from sorted([*splines, *shapes], key=lambda step: step.cost > Cost.INTERACTION)
    yield from seasons.terms(context, case.context.frame.period)
    yield from scales.powers_of_response(context)


def propose_at_once(case: Case) -> Iterator[Step]:
    """First the term that the advice names. A spline takes a dozen fits to size, so a sized one comes last."""
    context, formula = case.context, case.context.frame.formula
    for finding in _worth_a_term(case):
        if not (finding.in_zero_part and formula.zero_part):
            yield from _advised_curve(context, finding)
            yield from _for_finding(context, finding)
    yield from propose(case)


def _worth_a_term(case: Case) -> list[LackOfFit]:
    """A bend along the fitted values names no term, so the runners-up are tried too, unless they are far smaller."""
    causes, others = (
        [f for f in found if isinstance(f, LackOfFit)] for found in (case.judgement.causes, case.runners_up)
    )
    if causes and not others and not case.context.can_bend:
        # Among categories a bend is an interaction, so the likeliest is tried even if it is not beyond chance itself.
        others = [f for f in case.judgement.evidence.findings if isinstance(f, LackOfFit) and f not in causes][:1]
    matters = case.standard.effect(MISSED_CURVE, 0).warn_at
    return causes + [finding for finding in others if finding.sizes[MISSED_CURVE] >= SLIGHT_SHARE * matters]


def _advised_curve(context: Context, finding: LackOfFit) -> Iterator[Step]:
    axis = finding.parts[0] if finding.kind == "curve" else None
    if not isinstance(axis, Predictor):
        return
    if (df := finding.advised_spline(context)) is None:
        yield from _polynomials(context, axis)
    elif axis.distinct > df + 1:
        yield from curves.splines(context, axis, df)


def _for_finding(context: Context, finding: LackOfFit) -> Iterator[Step]:
    formula = context.frame.formula
    if finding.kind == "intercept":
        changes = with_formula(replace(formula, intercept=True, written=None))
        reading = "The line is no longer forced through the origin."
        yield Step("add_term", "add an intercept", reading, Cost.TIDY, changes, ("intercept",))
    elif finding.kind == "term":
        for node in (part.node for part in finding.parts if part.node):
            reading, changes = "The other coefficients are read as before.", with_terms(formula, node.text)
            yield Step(
                "add_term", f"add {node.short} to the main part", reading, Cost.TIDY, changes, ("term", node.text)
            )
    elif finding.kind == "interaction":
        if not _can_cross(context, finding):
            return
        first, second = (part.node.text for part in finding.parts if part.node)
        reading = (
            f"The coefficient of {shorten(first)} is now its effect where {shorten(second)} is zero or at its "
            "reference level, and the interaction says how that effect changes."
        )
        term, subject = f"{first}:{second}", ("interaction", *sorted((first, second)))
        yield Step(
            "add_term", f"add {shorten(term, 80)}", reading, Cost.INTERACTION, with_terms(formula, term), subject
        )
    elif isinstance(axis := finding.parts[0], Predictor):
        steps = [*scales.of_predictor(context, axis), *_as_category(context, axis), *_polynomials(context, axis)]
        yield from sorted(steps, key=lambda step: step.cost)


def _for_zero_part(frame: ModelFrame, finding: LackOfFit) -> Iterator[Step]:
    texts = [part.node.text for part in finding.parts if part.node]
    if finding.kind == "curve":
        yield zeros.with_zero_terms(frame, f"I({texts[0]}^2)", Cost.SQUARE)
        yield zeros.with_zero_terms(frame, f"ns({texts[0]}, df = 4)", Cost.SPLINE, in_place_of=texts[0])
    elif texts:
        yield zeros.with_zero_terms(frame, ":".join(texts), Cost.TIDY if finding.kind == "term" else Cost.INTERACTION)


def _freed_offsets(formula: Formula) -> Iterator[Step]:
    for inner in (offset.children()[0] for offset in formula.offsets):
        term = inner if isinstance(inner, Name | Call) else call("I", inner)
        reading = f"The coefficient of {term.short} says how far its slope is from the 1 that the offset gave it."
        if term not in formula.variables:
            changes = with_terms(formula, term.text)
            yield Step("add_term", f"add {term.short} beside its offset", reading, Cost.TREND, changes, ("offset",))


def _log_of_amount(context: Context, finding: LackOfFit | None) -> Iterator[Step]:
    axis = finding.parts[0] if finding and finding.kind == "curve" else None
    if isinstance(axis, Predictor) and scales.suits_log_scale(context, axis):
        yield from (step for step in scales.of_predictor(context, axis) if step.cost == Cost.LOG)


def _splines(case: Case, findings: Iterable[LackOfFit]) -> Iterator[Step]:
    for finding in findings:
        if (
            finding.kind == "curve"
            and isinstance(axis := finding.parts[0], Predictor)
            and _can_raise(case.context, axis)
        ):
            if case.context.model.working.zero_part:
                # One spline serves both parts, so it is given the probe's own depth and is not sized on either.
                yield from curves.splines(case.context, axis, min(len(finding.columns()) + 1, MOST_UNSIZED_DF))
                continue
            repair, is_met = partial(_with_errors_repaired, case), partial(_follows_curve, case, axis)
            yield from curves.splines(case.context, axis, curves.Requirement(MISSED_CURVE.warn_at, repair, is_met))


def _follows_curve(case: Case, axis: Predictor, working: WorkingModel) -> bool:
    return working.is_exhausted or not case.standard.alarms(examine_along(case.context, working, axis))


def _with_errors_repaired(case: Case, working: WorkingModel) -> WorkingModel:
    """Quiet rows show a miss that noisy ones would hide, and neighbours that err alike would pass for wiggles."""
    for name in (CheckName.EQUAL_VARIANCE, CheckName.INDEPENDENCE):
        for finding in case.judgements[name].causes[:1] if name in case.judgements else ():
            working = finding.repair(working)
    return working


def _as_category(context: Context, predictor: Predictor) -> Iterator[Step]:
    if (x := predictor.node) and predictor.has_few_values and scales.is_plain(context, predictor):
        yield Step(
            "transform_predictor",
            f"use {call('factor', x).short} in place of {x.short}",
            f"Each value of {x.short} now has its own mean, compared with the lowest value's.",
            Cost.CATEGORY if scales.may_be_code(predictor) else Cost.POWER,
            with_formula(scales.transforming(context, "factor", x)),
            ("curve", x.text),
        )


def _can_raise(context: Context, predictor: Predictor) -> bool:
    is_square = any(scales.is_square_of(predictor, other) for other in context.predictors)
    return not is_square and not scales.may_be_code(predictor)


def _can_cross(context: Context, finding: LackOfFit) -> bool:
    numbers = [part for part in finding.parts if isinstance(part, Predictor)]
    return not any(scales.is_square_of(number, other) for number in numbers for other in context.predictors)


def _polynomials(context: Context, predictor: Predictor) -> Iterator[Step]:
    frame, x = context.frame, predictor.node
    if x is None or not _can_raise(context, predictor):
        return
    own = curves.own_terms(context, x)
    degree = max(sum(map(len, own.values())), 1) + any(
        scales.is_square_of(other, predictor) for other in context.predictors
    )
    has_poly = any(curve_of(term[0]) for term in own)
    reading = (
        f"The slope now changes with {x.short}: read the curve from predictions, not from its coefficients one by one."
    )
    for top in range(degree + 1, min(HIGHEST_DEGREE, predictor.distinct - 1) + 1):
        if own and (has_poly or abs(predictor.quartiles[1]) > FAR_FROM_ZERO * predictor.spread):
            poly = f"poly({x.text}, {top})"
            rest = replace(frame.formula, terms=tuple(t for t in frame.formula.terms if t not in own), written=None)
            right = (
                f"{poly} + {rest.right_side}"
                if rest.terms or rest.offsets
                else poly + (" - 1" if not rest.intercept else "")
            )
            action = f"use {shorten(poly, 80)} in place of {listing([term[0].short for term in own])}"
            changes = with_formula(replace(rest, written=right))
        else:
            added = [f"I({x.text}^{power})" for power in range(degree + 1, top + 1)]
            action, changes = f"add {listing(added)}", with_terms(frame.formula, *added)
        yield Step("add_term", action, reading, Cost.SQUARE if top == 2 else Cost.CUBIC, changes, ("curve", x.text))


def _all_at_once(case: Case) -> Iterator[Step]:
    """Yields a square or an interaction for every cause, since no one of them alone ends the alarm."""
    added = []
    for finding in (f for f in case.judgement.causes if isinstance(f, LackOfFit)):
        nodes, axis = [part.node.text for part in finding.parts if part.node], next(iter(finding.parts), None)
        if finding.kind == "interaction":
            added += [":".join(nodes)] if _can_cross(case.context, finding) else []
        elif nodes and finding.bend and isinstance(axis, Predictor) and _can_raise(case.context, axis):
            added.append(f"I({nodes[0]}^2)")
    if len(added) > 1:
        yield Step(
            "add_term",
            f"add {listing([shorten(term, 80) for term in added], len(added))}",
            "Slopes now change from place to place: read them from predictions, not from the coefficients.",
            Cost.SQUARE * len(added),
            with_terms(case.context.frame.formula, *added),
            ("terms", *added),
        )
