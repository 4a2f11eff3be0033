"""A model of the spread, written as a `weights` expression short enough to type."""

import math

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.equal_variance.spread import Spread, SpreadAlong, SpreadByGroup
from linecheck.formula.syntax import Call, Constant, Name, Node
from linecheck.models.context import Context
from linecheck.models.predictors import Predictor

LONGEST_WEIGHTS = 80
# Beyond this power, an exponential says the same more plainly.
STEEPEST_POWER = 6
# A power this close to a whole number is written as that number: 1/x^2, not 1/x^1.9.
NEARLY_WHOLE = 0.2
# An exponent is centred when it would otherwise be this far from zero, as it is for calendar years.
LARGEST_EXPONENT = 10
# A variable is left out of the weights if it moves the log of the SD by less than this, for one SD of its own.
SLIGHTEST_EFFECT = 0.05
MOST_VARIABLES = 4


def spellings(context: Context, spread: Spread) -> list[str]:
    """Returns the ways to write it, simplest first. Some may still be too long to offer."""
    if isinstance(spread, SpreadByGroup):
        return [_by_group(spread)]
    if spread.axis is context.fitted:
        return _through_predictors(context, spread)
    if spread.axis.node is None:
        return []
    x = _operand(spread.axis.node)
    return list(dict.fromkeys([*_as_power(spread, x), _as_found(spread, x)]))


def _by_group(spread: SpreadByGroup) -> str:
    node, levels, weights = spread.grouping.node, spread.grouping.category.levels, spread.by_level**-2
    if len(levels) == 2:
        return f"ifelse({_is_level(node, levels[1])}, {weights[1] / weights[0]:.2g}, 1)"
    return " + ".join(f"{weight:.2g}*({_is_level(node, level)})" for level, weight in zip(levels, weights, strict=True))


def _as_power(spread: SpreadAlong, x: str) -> list[str]:
    least, most = spread.ends
    if spread.axis.low <= 0 or spread.axis.column.is_date or spread.feature.is_bow_tie or least == most:
        return []
    power = 2 * math.log(spread.ratio) / math.log(most / least)
    return [_inverse_power(x, power)] if abs(power) <= STEEPEST_POWER else []


def _as_found(spread: SpreadAlong, x: str) -> str:
    feature, axis = spread.feature, spread.axis
    if feature.low > axis.low:
        x = f"pmax({x}, {_place(axis, feature.low)})"
    if feature.high < axis.high:
        x = f"pmin({x}, {_place(axis, feature.high)})"
    if feature.form == "exponential":
        return f"exp({_exponent(axis, x, -2 * spread.slope)})"
    if not feature.floor and abs(2 * spread.slope) > STEEPEST_POWER:
        return f"exp({_exponent(axis, x, -2 * spread.slope / axis.quartiles[1])})"
    if feature.floor and feature.centre <= feature.low:
        x = f"({_moved(axis, x, feature.centre - feature.floor)})"
    elif feature.floor:
        x = f"(abs({_moved(axis, x, feature.centre)}) + {_rounded(feature.floor)})"
    return _inverse_power(x, 2 * spread.slope)


def _through_predictors(context: Context, spread: SpreadAlong) -> list[str]:
    """The fitted equation is too long to write, so the log of the SD is regressed on the variables that drive it."""
    variables = [(p, _operand(p.node), p.column.values) for p in context.predictors if p.node]
    terms: list[tuple[Predictor | None, str, Floats]] = [*variables]
    for factor in context.factors:
        for code, level in enumerate(factor.category.levels if len(factor.category.levels) <= MOST_VARIABLES else ()):
            if code:
                terms.append((None, f"({_is_level(factor.node, level)})", 1.0 * (factor.category.codes == code)))
    if not terms:
        return []
    columns = np.array([values - values.mean() for _, _, values in terms])
    sds = columns.std(axis=1) + 1e-300
    columns /= sds[:, None]
    gram, pulls = columns @ columns.T, columns @ np.log(spread.relative)
    effects = np.linalg.lstsq(gram, pulls, rcond=1e-12)[0]
    chosen = [j for j in np.argsort(-np.abs(effects))[:MOST_VARIABLES] if abs(effects[j]) >= SLIGHTEST_EFFECT]
    texts = []
    for kept in (sorted(chosen[:count]) for count in range(len(chosen), 0, -1)):
        slopes = -2 * np.linalg.lstsq(gram[np.ix_(kept, kept)], pulls[kept], rcond=1e-12)[0] / sds[kept]
        parts = [_exponent(terms[j][0], terms[j][1], slope) for j, slope in zip(kept, slopes.tolist(), strict=True)]
        signed = [f"- {part[1:]}" if slope < 0 else f"+ {part}" for part, slope in zip(parts, slopes, strict=True)]
        texts.append(f"exp({' '.join(parts[:1] + signed[1:])})")
    return [text for text in texts if len(text) <= LONGEST_WEIGHTS][:1]


def _inverse_power(x: str, power: float) -> str:
    size = abs(power)
    size = round(size) if size > 0.5 and abs(size - round(size)) < NEARLY_WHOLE else size
    return f"{'1/' if power > 0 else ''}{x}{f'^{size:.2g}' if size != 1 else ''}"


def _exponent(axis: Predictor | None, x: str, slope: float) -> str:
    if axis is not None and abs(slope * axis.quartiles[1]) > LARGEST_EXPONENT:
        x = f"({_moved(axis, x, axis.quartiles[1])})"
    return f"{_rounded(slope)} * {x}"


def _moved(axis: Predictor, x: str, centre: float) -> str:
    return f"{x} {'-+'[centre < 0]} {_place(axis, abs(centre))}" if centre else x


def _place(axis: Predictor, value: float) -> str:
    """Writes a value of the axis with as many digits as its spread calls for."""
    return _rounded(value, 2 + math.ceil(math.log10(max(abs(value) / axis.spread, 1))))


def _rounded(value: float, digits: int = 2) -> str:
    return f"{float(f'{value:.{digits}g}'):.12g}"


def _operand(node: Node) -> str:
    return node.text if isinstance(node, Name | Call) else f"({node.text})"


def _is_level(node: Node, level: str) -> str:
    return f"{_operand(node)} == {Constant(level).text}"
