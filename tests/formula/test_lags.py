import numpy as np
import pytest

import linecheck
from tests.formula.support import TERMS, assert_equals_r, diagnose, estimates, name_of, note

PANEL, BY_FIRM = TERMS["panel"], {"order_by": "year", "cluster_by": "firm"}
N = 40


@pytest.fixture
def series(rng):
    return {"t": np.arange(N), "x": rng.normal(size=N), "y": 50 + rng.normal(size=N).cumsum()}


def dates(start, step, unit):
    return (np.datetime64(start, unit) + np.timedelta64(step, unit) * np.arange(N)).astype("datetime64[D]")


@pytest.mark.parametrize("case", TERMS["lags"], ids=name_of)
def test_lags_equal_plm(case):
    assert_equals_r(PANEL, case)


@pytest.mark.parametrize(
    ("times", "step"),
    [
        (1950 + 5 * np.arange(N), "5 in 't'"),
        ((1990 + np.arange(N) / 12).round(2), "0.0833 in 't'"),
        (dates("2019-01", 1, "M").astype(str), "1 month"),
        ((dates("2019-01", 3, "M") - np.timedelta64(1, "D")).astype(str), "3 months"),
        (dates("1950", 1, "Y").astype(str), "1 year"),
        (dates("2019-01-01", 7, "D").astype(str), "1 week"),
        (np.busday_offset("1969-12-01", np.arange(N)).astype(str), "1 working day"),
        ((np.datetime64("2019-01-01T00:00") + np.timedelta64(30, "m") * np.arange(N)).astype(str), "30 minutes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_step_is_found_and_a_gap_is_respected(series, times, step):
    def without_one_time(times):
        data = {name: np.delete(values, 20)[::-1].tolist() for name, values in (series | {"t": times}).items()}
        return diagnose(data, "y ~ lag(y) + lag(x, 12)", order_by="t")

    report = without_one_time(times)
    assert report["fit"]["n"] == N - 12 - 3
    assert estimates(report) == pytest.approx(estimates(without_one_time(series["t"])))
    assert step[:4] in note(report, "lag_step")


def test_a_filter_that_picks_one_series_looks_only_in_it():
    alone = {name: [v for v, firm in zip(PANEL[name], PANEL["firm"], strict=True) if firm == "b"] for name in PANEL}
    expected = estimates(diagnose(alone, "y ~ lag(y)", order_by="year"))
    for choice in ({"where": {"firm": ["b"]}}, {"subset": "firm == 'b'"}):
        assert estimates(diagnose(PANEL, "y ~ lag(y)", order_by="year", **choice)) == pytest.approx(expected)


def test_rows_in_order_look_back_within_their_cluster(series):
    data = series | {"unit": series["t"] % 2, "step": series["t"] // 2}
    by_order, by_time = ({"rows_in_time_order": True}, {"order_by": "step"})
    first, second = (diagnose(data, "diff(y) ~ lag(x)", cluster_by="unit", **order) for order in (by_order, by_time))
    assert estimates(first) == pytest.approx(estimates(second))
    assert first["data"]["dropped"][0] | {"labels": None} == second["data"]["dropped"][0] | {"labels": None}


def test_the_start_of_a_series_is_not_missing_data(series):
    report = diagnose(series, "y ~ lag(x, 15)", order_by="t")
    assert [(drop["reason"], drop["count"]) for drop in report["data"]["dropped"]] == [("no_earlier_value", 15)]
    assert report["checks"]["data_quality"]["status"] == "pass"


@pytest.mark.parametrize(
    ("keywords", "said"),
    [({}, "order_by"), ({"order_by": "year"}, "more than once.*cluster_by"), ({"order_by": "at"}, "evenly spaced")],
)
def test_a_lag_with_no_meaning_is_refused(rng, keywords, said):
    with pytest.raises(linecheck.InputError, match=said):
        diagnose(PANEL | {"at": rng.uniform(size=len(PANEL["y"]))}, "y ~ lag(x)", **keywords)


def predict(data, formula, new_data, **keywords):
    return linecheck.predict(data, formula, new_data=new_data, **keywords).to_dict()


def test_earlier_values_are_found_in_the_data_and_among_new_rows(series):
    formula, x, y = "y ~ lag(y) + lag(x, 2)", series["x"], series["y"]
    outright = {"lag(y)": [y[-1], 48.0, 49.0], "lag(x, 2)": [x[-2], x[-1], 0.5]}
    expected = predict(series, formula, outright, order_by="t")["predictions"]["estimate"]
    new = {"t": [N, N + 1, N + 2], "x": [0.5, None, None], "y": [48.0, 49.0, None]}
    for order in ({"order_by": "t"}, {"rows_in_time_order": True}):
        assert predict(series, formula, new, **order)["predictions"]["estimate"] == pytest.approx(expected)


def test_predicting_the_fitted_rows_of_a_panel_gives_their_fitted_values():
    formula = "y ~ lag(y) + lag(I(x > 3))"
    seen = diagnose(PANEL, formula, observations="all", **BY_FIRM)["observations"]
    answer = predict(PANEL, formula, {"firm": PANEL["firm"], "year": PANEL["year"]}, **BY_FIRM)
    assert np.array(answer["predictions"]["estimate"], float)[seen["row"]] == pytest.approx(seen["fitted"])


def test_predicting_says_which_earlier_values_it_needs(series):
    answer = predict(series, "y ~ x + lag(y)", {"t": [N, N + 1], "x": [0, 0]}, order_by="t")
    assert [estimate is None for estimate in answer["predictions"]["estimate"]] == [False, True]
    assert "lag(y), unknown for 1 new row" in note(answer, "earlier_values_needed")
    with pytest.raises(linecheck.InputError, match=r"needs lag\(y\).*give 't'"):
        predict(series, "y ~ x + lag(y)", {"x": [0]}, order_by="t")


def test_a_predicted_change_is_added_to_the_last_value(series):
    answer = predict(series, "diff(log(y)) ~ x", {"t": [N], "x": [1]}, order_by="t")
    growth = np.exp(answer["predictions"]["estimate"][0])
    assert answer["original_scale"]["median"] == pytest.approx([series["y"][-1] * growth])
