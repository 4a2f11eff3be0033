"""The one shape that every test returns, and the tail areas behind it."""

from typing import NamedTuple

from scipy.special import cython_special as special  # For one number, far faster than the ufuncs.


class CannotRun(Exception):
    """A test has no answer on these data. The message says why."""


class Outcome(NamedTuple):
    statistic: float
    p_value: float | None
    df: tuple[float, ...] = ()

    @property
    def p(self) -> float:
        assert self.p_value is not None
        return self.p_value


def f_test(gain: float, df_gain: float, rest: float, df_rest: float) -> Outcome:
    """Compares two sums of squares."""
    if df_gain < 1:
        raise CannotRun("the model already holds everything this test would add")
    if df_rest < 1:
        raise CannotRun("no residual degrees of freedom would be left")
    # What rounding leaves of an exact fit is not zero, so neither is the ratio infinite.
    statistic = float(max(gain, 0.0) / df_gain / (max(rest, 1e-16 * gain, 1e-300) / df_rest))
    return Outcome(statistic, special.fdtrc(float(df_gain), float(df_rest), statistic), (df_gain, df_rest))


def chi_square_test(statistic: float, df: float) -> Outcome:
    return Outcome(float(statistic), special.chdtrc(float(df), max(float(statistic), 0.0)), (df,))


def t_test(statistic: float, df: float) -> Outcome:
    return Outcome(float(statistic), 2 * special.stdtr(float(df), -abs(float(statistic))), (df,))


def z_test(statistic: float) -> Outcome:
    return Outcome(float(statistic), 2 * special.ndtr(-abs(float(statistic))))
