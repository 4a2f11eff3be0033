"""`scale`, `poly`, `ns` and `bs`, which take their centre, spread or knots from the fitted rows."""

import numpy as np

from linecheck.arrays import Floats
from linecheck.data.column import Numeric
from linecheck.formula.design import check_cells
from linecheck.formula.functions.arguments import Arguments, Function
from linecheck.formula.functions.constants import listed_numbers
from linecheck.formula.learned import OrthogonalPolynomials, Scaling
from linecheck.formula.splines import CUBIC, BSplines, NaturalSplines
from linecheck.formula.values import Basis, Value
from linecheck.limits import current_limits
from linecheck.prose import count, number

MAX_DEGREE = 20


def _scale(arguments: Arguments) -> Value:
    centre, spread = arguments.setting("center", True), arguments.setting("scale", True)
    x = arguments.numbers()
    return Numeric(arguments.learn(lambda: Scaling.learn(x[np.isfinite(x)], centre, spread)).apply(x))


def _poly(arguments: Arguments) -> Value:
    x, degree = arguments.numbers(), arguments.whole_number("degree", 1, 1, MAX_DEGREE)
    if arguments.setting("raw", False):
        return Basis(x ** np.arange(1.0, degree + 1)[:, None])

    def polynomials() -> OrthogonalPolynomials:
        known = x[np.isfinite(x)]
        if (distinct := len(np.unique(known))) <= degree:
            raise arguments.fault(
                f"needs more distinct values than its degree, and has {distinct}", "Lower the degree."
            )
        return OrthogonalPolynomials.learn(known, degree)

    return Basis(arguments.learn(polynomials).apply(x))


def _bs(arguments: Arguments) -> Value:
    x, degree = arguments.numbers(), arguments.whole_number("degree", CUBIC, 1, MAX_DEGREE)
    return _basis(_splines(arguments, x, degree, without_knots=degree), x)


def _ns(arguments: Arguments) -> Value:
    x = arguments.numbers()
    return _basis(NaturalSplines(_splines(arguments, x, CUBIC, without_knots=1)), x)


def _basis(splines: BSplines | NaturalSplines, x: Floats) -> Basis:
    """Ages and years repeat, and each need be worked out only once."""
    distinct = np.unique(x)
    if 2 * len(distinct) > len(x):
        return Basis(splines.apply(x))
    return Basis(splines.apply(distinct).take(distinct.searchsorted(x), axis=1))


def _splines(arguments: Arguments, x: Floats, degree: int, without_knots: int) -> BSplines:
    """`without_knots` is how many columns the spline has before each interior knot adds one."""
    splines = arguments.learn(lambda: _place_knots(arguments, x[np.isfinite(x)], degree, without_knots))
    check_cells(len(x), len(splines.interior) + degree)
    return splines


def _place_knots(arguments: Arguments, x: Floats, degree: int, without_knots: int) -> BSplines:
    intercept = bool(arguments.setting("intercept", False))
    fewest = without_knots + intercept
    if "knots" in arguments:
        interior = np.sort(listed_numbers(arguments.nodes["knots"], arguments.scope))
        df = fewest + len(interior)
    else:
        df = arguments.whole_number("df", fewest, fewest, current_limits().max_coefficients)
    if (distinct := len(np.unique(x))) <= df - intercept:
        raise arguments.fault(
            f"has {count(df, 'degree')} of freedom but only {count(distinct, 'distinct value')}",
            "Lower df or give fewer knots; or for a mean at each value, use factor().",
        )
    low, high = _boundary(arguments, x)
    if "knots" not in arguments:
        interior = np.quantile(x[(x >= low) & (x <= high)], np.linspace(0, 1, df - fewest + 2)[1:-1])
    elif ((interior < low) | (interior > high)).any():
        raise arguments.fault(
            f"has a knot outside its range, {number(low, 6)} to {number(high, 6)}",
            "Move the knots inside it, or give df in their place.",
        )
    return BSplines(interior, (low, high), degree, intercept)


def _boundary(arguments: Arguments, x: Floats) -> tuple[float, float]:
    if "Boundary.knots" not in arguments:
        return float(x.min()), float(x.max())
    ends = np.unique(listed_numbers(arguments.nodes["Boundary.knots"], arguments.scope))
    if len(ends) != 2 or not np.isfinite(ends).all() or not ((x >= ends[0]) & (x <= ends[1])).any():
        raise arguments.fault("needs two different Boundary.knots with values between them")
    return float(ends[0]), float(ends[1])


CURVES = {
    "scale": Function(_scale, optional=("center", "scale"), learns=True),
    "poly": Function(_poly, optional=("degree", "raw"), learns=True),
    "ns": Function(_ns, optional=("df", "knots", "intercept", "Boundary.knots"), learns=True),
    "bs": Function(_bs, optional=("df", "knots", "degree", "intercept", "Boundary.knots"), learns=True),
}
