"""The spread that was found, written as `model.weights`."""

import math
from collections.abc import Iterator
from itertools import product

from linecheck.checks.equal_variance import UnequalSpread
from linecheck.data.column import Category
from linecheck.formula.syntax import Call, Constant, Name, Node
from linecheck.formula.values import Basis, Value
from linecheck.models.fit import Fit
from linecheck.models.spread import Feature, Spread, SpreadAlong, SpreadByGroup
from linecheck.prose import listing, shorten
from linecheck.services.remedies.step import Cost, Step
from linecheck.verdict.assessment import Assessment

READING = "The coefficients are read as before. Noisy rows count for less, so the estimates are more precise."
MOST_WRITTEN_COEFFICIENTS = 40


def steps(assessment: Assessment) -> Iterator[Step]:
    fit = assessment.fit
    findings = [f for f in assessment.causes("equal_variance") if isinstance(f, UnequalSpread)]
    spreads = [finding.spread for finding in findings]
    for choice in (spreads, [_as_power(spread) for spread in spreads]):
        written = {
            str(f.key[-1]): text for f, s in zip(findings, choice, strict=True) if (text := _expression(assessment, s))
        }
        if written:
            factors = [*([fit.specification.weights.text] if fit.specification.weights else []), *written.values()]
            weights = factors[0] if len(factors) == 1 else " * ".join(f"({factor})" for factor in factors)
            action = f"weight the rows for the spread by {listing([shorten(name) for name in written])}"
            yield Step("weights", action, READING, Cost.WEIGHTS, {"weights": weights})


def _as_power(spread: Spread) -> Spread:
    """A second try: the form that fits unweighted residuals best is not always the one that evens them out."""
    if isinstance(spread, SpreadByGroup) or spread.axis.low <= 0 or spread.feature.is_bow_tie:
        return spread
    least, most = spread.ends
    power = math.log(spread.ratio) / math.log(most / least)
    return (
        SpreadAlong(spread.axis, Feature("power", spread.axis.low, spread.axis.high), power)
        if abs(power) < 5
        else spread
    )


def _expression(assessment: Assessment, spread: Spread) -> str | None:
    if isinstance(spread, SpreadByGroup):
        grouping = spread.grouping
        pairs = zip(grouping.category.levels, spread.by_level.tolist(), strict=True)
        return " + ".join(f"{sd**-2:.3g} * {_is_level(grouping.node, level)}" for level, sd in pairs)
    if spread.axis is assessment.context.fitted:
        x = _fitted_value(assessment.fit)
    else:
        x = _operand(spread.axis.node) if spread.axis.node else None
    return _along(spread, x) if x else None


def _along(spread: SpreadAlong, x: str) -> str:
    feature, axis = spread.feature, spread.axis

    def written(value: float) -> str:
        return f"{value:.{3 + math.ceil(math.log10(max(abs(value) / axis.spread, 1)))}g}"

    if feature.low > axis.low or axis.node is None:
        x = f"pmax({x}, {written(feature.low)})"
    if feature.high < axis.high:
        x = f"pmin({x}, {written(feature.high)})"
    moved = f"{x} {'-+'[feature.centre < 0]} {written(abs(feature.centre))}"
    if feature.form == "exponential":
        return f"exp({-2 * spread.slope:.3g} * ({moved}))"
    base = f"(abs({moved}) + {feature.floor:.3g})" if feature.floor else x
    return f"{'1/' * (spread.slope > 0)}{base}^{abs(2 * spread.slope):.2g}"


def _operand(node: Node) -> str:
    return node.text if isinstance(node, Name | Call) else f"({node.text})"


def _is_level(node: Node, level: str) -> str:
    return f"({_operand(node)} == {Constant(level).text})"


def _fitted_value(fit: Fit) -> str | None:
    """The fitted equation as an expression. None where it is long, or has an orthogonal polynomial."""
    if fit.rank > MOST_WRITTEN_COEFFICIENTS or any(isinstance(value, Basis) for value in fit.frame.values()):
        return None
    columns: list[tuple[str, ...]] = [()] * fit.formula.intercept
    for block in fit.design.blocks:
        parts = [_columns(v, fit.frame[v.text], first) for v, first in zip(block.term, block.first_level, strict=True)]
        columns += product(*reversed(parts))
    pairs = zip(fit.solution.coefficients.tolist(), fit.solution.kept.tolist(), strict=True)
    terms = [f"{'+-'[b < 0]} {' * '.join([f'{abs(b):.8g}', *columns[j]])}" for b, j in pairs]
    return f"({' '.join(terms + [f'+ {offset.text}' for offset in fit.formula.offsets]).removeprefix('+ ')})"


def _columns(node: Node, value: Value, first_level: int) -> list[str]:
    return (
        [_is_level(node, level) for level in value.levels[first_level:]]
        if isinstance(value, Category)
        else [_operand(node)]
    )
