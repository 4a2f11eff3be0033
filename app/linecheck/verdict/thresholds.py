"""The sizes and levels that decide a status. How a check splits its share among its probes is beside them."""

from typing import NamedTuple

from linecheck.schemas.base import CheckName


class Threshold(NamedTuple):
    warn_at: float
    fail_at: float | None


EFFECTS = {
    # In residual SDs.
    "missed_curve": Threshold(0.1, 0.25),
    "left_out_effect": Threshold(0.1, 0.25),
    "quantile_gap": Threshold(0.15, 0.25),
    # Of the rows; 1 for a response of two values.
    "share_at_a_bound": Threshold(0.15, 0.5),
    # Largest over smallest residual SD; honest over reported standard error.
    "sd_ratio": Threshold(1.4, 2.5),
    "standard_error_ratio": Threshold(1.3, 1.5),
    "autocorrelation": Threshold(0.1, 0.3),
    "row_order_autocorrelation": Threshold(0.25, None),
    "intraclass_correlation": Threshold(0.1, 0.3),
    "standard_error_inflation": Threshold(1.1, 1.3),
    # In the coefficient's standard errors; residual SD with the rows over that without.
    "coefficient_shift": Threshold(0.5, 1.0),
    "sd_inflation": Threshold(1.1, 1.3),
    "share_of_slopes_on_one_row": Threshold(0.001, 0.25),
    "variance_inflation": Threshold(5, 10),
    "share_of_rows_missing": Threshold(0.25, 0.5),
}

# How `alpha` is shared out, in proportion.
BUDGET: dict[CheckName, float] = {
    "linearity": 25,
    "equal_variance": 22,
    "normality": 20,
    "influence": 21,
    "independence": 22,
}
ROW_ORDER_BUDGET = 3
# One unlucky sample often trips two checks, and an alarm needs size too, so the parts can add to more than `alpha`.
OVERLAP = 1.15

# `fail` needs a p-value this many times smaller than `warn` does.
STRONG_EVIDENCE = 10
# An alarm on the model as given outlives other repairs if its p-value is then within this many times the level.
BENEFIT_OF_DOUBT = 3
# When a curve is confirmed, dependence is allowed for from this p-value down.
HINT_P = 0.5
# Rows with a p-value below this are set aside on trial, in case they hide a curve.
SUSPECT_P = 0.2
# A curve is preferred to far-out rows when it lowers the sum of squares by this many variances for each column.
CURVE_LEAD = 4.5
# A group of rows is preferred to a curve when leaving it out gives a residual SD this many times smaller.
GROUP_LEAD = 2
# Series drift apart for certain when the Engle-Granger statistic misses its critical value by this much.
SURE_DRIFT = 0.6
# A lone outlier without a gap is a cause, not the end of a tail, if the other rows pass for normal at this level.
CLEARLY_NORMAL_P = 0.2
# Outliers with effects below these are the end of a tail if the other rows lean their way at this level.
MODEST_OUTLIERS, LEANING_P = {"sd_inflation": 1.5, "coefficient_shift": 2.5}, 0.07
# With fewer rows, kurtosis is too far from normally distributed to test.
KURTOSIS_FROM_ROWS = 100
# Rows that move a coefficient by this many standard errors are a problem of their own, whatever the tails are like.
STEERING_SHIFT = 3.5
# Rows that multiply the residual SD by this much are to be looked at before anything else.
OVERWHELMING_SD_INFLATION = 3

FEWEST_RESIDUAL_DF = 5
# Below this many df, or this many times the squared skewness, intervals for coefficients still lean on normality.
SMALL_SAMPLE_DF, DF_PER_SQUARED_SKEWNESS = 30, 10
# A response of two values, or piled at one, needs this many rows off its commonest value for each slope.
ROWS_OFF_PILE = 10
# Recommended intervals with fewer df than this rest on too little to be sure of.
FEWEST_ROBUST_DF = 2.5
# Unequal spread that changes no standard error by more than this leaves the classical intervals usable.
HARMLESS_STANDARD_ERROR_RATIO = 1.1
# /v1/coverage fails when the groups' intervals hold the pooled estimate this much less often than random groups' do.
COVERAGE_SHORTFALL = 0.15
