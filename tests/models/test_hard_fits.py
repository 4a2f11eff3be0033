from fractions import Fraction

import numpy as np
import pytest

from tests.support import BARE, LINE, coefficient, statuses


def exact_least_squares(columns, y):
    """Gauss-Jordan on the normal equations, in rational numbers."""
    columns = [[Fraction(value) for value in column] for column in [*columns, y]]
    rows = [[sum(a * b for a, b in zip(left, right, strict=True)) for right in columns] for left in columns[:-1]]
    for i in range(len(rows)):
        pivot = rows[i] = [value / rows[i][i] for value in rows[i]]
        rows = [row if row is pivot else [a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
    return [float(row[-1]) for row in rows]


def test_a_ninth_degree_polynomial_keeps_every_term(api, rng):
    x = rng.uniform(3, 9, 70)
    y = np.sin(x) + 0.01 * rng.normal(size=70)
    report = api.diagnose({"x": x, "y": y}, "y ~ poly(x, 9, raw = TRUE)", **BARE)
    expected = exact_least_squares([[Fraction(value) ** k for value in x] for k in range(10)], y)
    assert [c["estimate"] for c in report["fit"]["coefficients"]] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("offset", [1e6, 1.7e9, 1.7e12])
def test_a_large_offset_is_not_aliasing(api, offset):
    moved = api.diagnose(LINE | {"x": [offset + x for x in LINE["x"]]})
    assert coefficient(moved)["estimate"] == pytest.approx(coefficient(api.diagnose(LINE))["estimate"], rel=1e-12)
    assert moved["verdict"]["status"] == "pass"


def test_an_aliased_term_is_null_and_warns(api):
    report = api.diagnose(LINE | {"twice": [2 * x + 1 for x in LINE["x"]]}, "y ~ x + twice")
    twice = coefficient(report, "twice")
    assert (twice["aliased"], twice["estimate"], twice["recommended"]["std_error"]) == (True, None, None)
    assert (report["verdict"]["primary_issue"], report["verdict"]["trust"]["estimates"]) == ("data_quality", "pass")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (LINE | {"y": [0.1 * x + 0.3 for x in LINE["x"]]}, "exactly"),
        ({k: v[:6] for k, v in LINE.items()}, "4 residual"),
    ],
)
def test_a_perfect_or_tiny_fit_is_not_assessed(api, data, reason):
    report = api.diagnose(data, plots="all", tests="all")
    assert (report["verdict"]["status"], report["verdict"]["ok"]) == ("not_assessed", False)
    assert reason in report["checks"]["normality"]["summary"]
    assert len(report["verdict"]["unassessed"]) == 5


def test_group_means_have_no_line_to_bend(api):
    report = api.diagnose(LINE | {"g": ["a", "b"] * 6}, "y ~ g")
    assert statuses(report)["linearity"] == "not_assessed"
    assert "linearity" in report["verdict"]["unassessed"]


def test_a_level_with_one_row_is_listed_without_alarm(api):
    report = api.diagnose(LINE | {"g": ["a"] * 11 + ["b"]}, "y ~ x + g")
    assert (report["checks"]["influence"]["status"], report["checks"]["influence"]["rows"]) == ("pass", [11])
    assert report["observations"]["standardized"][11] is None
    assert coefficient(report, "gb")["recommended"]["std_error"] >= 0.9 * coefficient(report, "gb")["std_error"]


def test_a_slope_set_by_one_row_fails(api):
    influence = api.diagnose(LINE | {"x": [3] * 11 + [20]})["checks"]["influence"]
    assert (influence["status"], influence["rows"]) == ("fail", [11])


def test_default_errors_for_two_groups_are_welchs(api, rng):
    a, b = rng.normal(size=30), 3 * rng.normal(size=6)
    found = coefficient(api.diagnose({"y": np.append(a, b), "x": [0] * 30 + [1] * 6}))["recommended"]
    assert found["std_error"] == pytest.approx(np.sqrt(a.var(ddof=1) / 30 + b.var(ddof=1) / 6))
    assert found["df"] == pytest.approx((1 / 30 + 1 / 6) ** 2 / (1 / 30**2 / 29 + 1 / 6**2 / 5))


@pytest.mark.parametrize(
    ("design", "method"),
    [
        ({}, "hc2_bm"),
        ({"order_by": "x"}, "ar_hac"),
        ({"cluster_by": "g"}, "cr2"),
        ({"cluster_by": "g", "order_by": "x"}, "cr2"),
    ],
)
def test_the_design_chooses_the_standard_errors(api, design, method):
    report = api.diagnose(LINE | {"g": list("abcd") * 3}, {"formula": "y ~ x"} | design)
    assert report["fit"]["standard_errors"]["method"] == method
