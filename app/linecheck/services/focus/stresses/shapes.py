"""The effect when the focus may bend, and when the other predictors may bend and interact."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.linearity.findings import LackOfFit
from linecheck.checks.phrases import name
from linecheck.checks.random_effects.findings import LevelsFollowPredictor
from linecheck.data.column import Category
from linecheck.edits.curves import ROWS_PER_DF, own_terms
from linecheck.edits.random_terms import mean_nodes
from linecheck.formula.parser import parse_expression
from linecheck.formula.syntax import Constant, Node
from linecheck.formula.terms import Formula, Term
from linecheck.formula.values import Basis
from linecheck.inference.effects.interactions import parts_of
from linecheck.models.context import Context
from linecheck.models.predictors import Predictor
from linecheck.prose import count, listing
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.stress import Edit, Stressed, refitted
from linecheck.verdicts.assessment import Assessment

MOST_DF, MOST_DF_OF_FOCUS, MOST_COLUMNS = 7, 3, 40
MOST_PRODUCTS, MOST_FACTORS, MOST_LEVELS, MOST_CELLS = 4, 10, 6, 3e6
# A product is added if it explains the response or the focus by this t, and the other by the second.
PRODUCT_T, LESSER_T = 2.5, 1.0

Swaps = dict[Node, tuple[Node, ...]]
"""The main effects that take each variable's place. The first also takes its place in interactions."""


def curve(given: Measured, assessment: Assessment) -> Stressed | None:
    context = given.context
    numbers = [part for part in parts_of(given.found.variable) if not part.levels or part.is_continuous]
    own = [p for p in context.predictors if p.node and any(p.node.columns == part.columns for part in numbers)]
    swaps, bent = _splines(context, own, min(_df_for(context), MOST_DF_OF_FOCUS), _room(context))
    if not bent:
        return None
    edit = Edit(lambda formula: _swapped(formula, swaps))
    stress, after = refitted(given, "curve", f"with a curve in {listing([name(p.name) for p in bent])}", edit)
    stress = replace(stress, reweights=True)
    missed = (finding for finding in assessment.causes if isinstance(finding, LackOfFit) and finding.kind == "curve")
    if after.found.pattern == "changes_sign" and any(finding.parts[0] in bent for finding in missed):
        advice = "Fit that curve and report its plot, not one slope."
        return replace(stress, at_least="warn", remark="and it rises in some rows and falls in others", advice=advice)
    if len(bent) == 1 and bent[0].distinct <= MOST_DF_OF_FOCUS + 1 and given.found.number:
        # Between so few values, the slope at each is mostly the spline's own.
        return replace(stress, at_most="warn", advice=f"Report the changes between the values of {name(bent[0].name)}.")
    return stress


def controls(given: Measured, assessment: Assessment) -> Stressed | None:
    context, columns, room = given.context, given.found.variable.columns, _room(given.context)
    others = [p for p in context.predictors if p.node and p.node.columns.isdisjoint(columns)]
    products = _products(given, others)[: min(MOST_PRODUCTS, room // 3)]
    swaps, bent = _splines(context, others, _df_for(context), room - len(products))
    following = [finding for finding in assessment.causes if isinstance(finding, LevelsFollowPredictor)]
    means = [node for finding in following for node in mean_nodes(finding.grouping, [finding.predictor])]
    phrases = [finding.allowance for finding in following[:1] if means]
    if bent:
        names = listing([name(p.name) for p in bent]) if len(bent) < 3 else count(len(bent), "control")
        phrases.append(f"{'a curve' if len(bent) == 1 else 'curves'} in {names}")
    if products:
        phrases.append(count(len(products), "interaction"))
    if not phrases:
        return None
    edit = Edit(lambda formula: _swapped(formula, swaps, *products, *means))
    return refitted(given, "controls", f"with {listing(phrases, last='plus')}", edit)[0]


def _information(context: Context) -> int:
    """A yes or no says as much as twice its rarer outcome does."""
    frame = context.frame
    if frame.response_kind.is_binary and frame.trials is None:
        high = int(np.count_nonzero(frame.observed == frame.observed.max()))
        return 2 * min(high, frame.n - high) - context.model.working.width
    return context.model.working.df


def _room(context: Context) -> int:
    return min(_information(context) // ROWS_PER_DF, MOST_COLUMNS)


def _df_for(context: Context) -> int:
    """Returns 4 at 300 rows and 7 at 2,000, which held a confounded placebo's interval in real data."""
    return int(np.clip(round(4 * (context.frame.n / 300) ** 0.3), 2, MOST_DF))


def _splines(context: Context, predictors: list[Predictor], df: int, room: int) -> tuple[Swaps, list[Predictor]]:
    """Returns what takes each variable's place, and the predictors that then bend more than they did."""
    shapes = {p: [term[0] for term in own_terms(context, p.node)] for p in predictors if p.node and p.distinct > 2}
    chosen = [predictor for predictor, nodes in shapes.items() if nodes][: max(room, 0)]
    swaps, bent = Swaps(), []
    for predictor in chosen:
        values = [context.frame.variables[node.text] for node in shapes[predictor]]
        has = sum(len(value.values) if isinstance(value, Basis) else 1 for value in values)
        assert predictor.node is not None
        knots, are_quantiles = _knots(predictor, min(df, 1 + room // len(chosen), predictor.distinct - 1))
        if len(knots) < has:
            continue
        x, interacts = (
            predictor.node,
            any(predictor.node in term for term in context.frame.formula.terms if len(term) > 1),
        )
        if interacts and shapes[predictor] == [x] and not predictor.column.is_date:
            # A curve for each level would swing wildly where that level has no rows, so only the main effect bends.
            swaps[x] = (x, *(parse_expression(f"pmax({x.text} {'-+'[k < 0]} {abs(k):.10g}, 0)") for k in knots))
        else:
            listed = ", ".join(f"{knot:.10g}" for knot in knots)
            size = len(knots) + 1 if are_quantiles else f"knots = c({listed})"
            swaps |= dict.fromkeys(shapes[predictor], (parse_expression(f"ns({x.text}, {size})"),))
        bent.append(predictor)
    return swaps, bent


def _knots(predictor: Predictor, df: int) -> tuple[list[float], bool]:
    """Returns them, and whether they are the plain quantiles. Ties can put those together, or on an end."""
    shares = np.arange(1, df) / df
    knots = np.unique(predictor.quantiles(*shares))
    if len(knots) == df - 1 and predictor.low < knots[0] and knots[-1] < predictor.high:
        return knots.tolist(), True
    inner = predictor.ordered[(predictor.ordered > predictor.low) & (predictor.ordered < predictor.high)]
    return np.unique(np.quantile(inner, shares, method="lower")).tolist(), False


def _swapped(formula: Formula, swaps: Swaps, *added: Node) -> Formula:
    """Random slopes stay straight."""
    terms: list[Term] = []
    for term in formula.terms:
        if len(term) == 1:
            terms += [(node,) for node in swaps.get(term[0], term)]
        else:
            terms.append(tuple(dict.fromkeys(swaps.get(node, (node,))[0] for node in term)))
    return replace(formula, terms=tuple(dict.fromkeys([*terms, *((node,) for node in added)])), written=None)


def _products(given: Measured, others: list[Predictor]) -> list[Node]:
    """Returns the products of two controls that could bias the effect most, from how they go with both its sides.

    To choose by the response alone would miss those that matter little to it but much to the focus (Belloni,
    Chernozhukov and Hansen 2014).
    """
    solver, factors = given.model.working.solver, _factors(given, others)
    present = [frozenset[str]().union(*(node.columns for node in term)) for term in given.frame.formula.terms]
    pairs = [
        (first, second)
        for first, second in combinations(factors, 2)
        if first.columns != second.columns and not any(first.columns | second.columns <= held for held in present)
    ][: max(int(MOST_CELLS / solver.n), 1)]
    if not pairs:
        return []
    whole = solver.treated(np.array([factors[first] * factors[second] for first, second in pairs]))
    fresh = whole - whole @ solver.basis @ solver.basis.T
    lengths = np.linalg.norm(fresh, axis=1)
    is_new = lengths > 1e-6 * np.linalg.norm(whole, axis=1)
    lengths[~is_new] = np.inf
    directions = given.estimates.directions[given.figures.usable]
    leans = whole @ solver.basis @ directions[:, : solver.width].T / np.linalg.norm(directions, axis=1)
    with_focus = np.abs(leans).max(axis=1) / lengths * solver.df**0.5
    with_response = np.abs(fresh @ solver.residuals) / lengths / solver.sigma
    is_wanted = (np.maximum(with_focus, with_response) > PRODUCT_T) & (np.minimum(with_focus, with_response) > LESSER_T)
    chosen = [pairs[j] for j in np.argsort(-with_focus * with_response) if is_wanted[j]]
    return [parse_expression(f"I({first.text} * {second.text})") for first, second in chosen]


def _factors(given: Measured, others: list[Predictor]) -> dict[Node, Floats]:
    """Returns the controls as single columns about their means, the numbers first."""
    found = {p.node: p.column.values for p in others if p.node and not p.column.is_date}
    for factor in given.context.factors:
        category: Category = factor.category
        if factor.node.columns.isdisjoint(given.found.variable.columns) and len(category.levels) <= MOST_LEVELS:
            for code, level in enumerate(category.levels[1:], 1):
                test = factor.node.text if category.is_boolean else f"({factor.node.text} == {Constant(level).text})"
                found[parse_expression(test)] = (category.codes == code).astype(float)
    return {node: values - values.mean() for node, values in list(found.items())[:MOST_FACTORS]}
