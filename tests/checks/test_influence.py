import numpy as np
import pytest

from tests.samples import example, seeded
from tests.support import BARE, coefficient, statuses


def test_shifts_equal_a_refit_without_the_rows(api):
    influence = example(api, "influential")["checks"]["influence"]
    refit = example(api, "influential", {"exclude_rows": influence["rows"]})
    assert influence["shifts"][0]["estimate_without"] == pytest.approx(coefficient(refit)["estimate"])


def test_a_row_that_pulls_within_chance_is_still_mentioned(api):
    x = [*range(1, 12), 16]
    check = api.diagnose({"x": x, "y": np.add(x, [1, -1, -1, 1, 0, 1, -1, 0, 1, -1, 0, 2.2])})["checks"]["influence"]
    assert check["status"] == "pass"
    assert "index 11 (the 12th row) alone moves x" in check["summary"]


def test_many_gross_errors_are_influence_and_the_list_is_capped(api, rng):
    x, coded = rng.normal(size=3000), rng.choice(3000, 150, replace=False)
    y = x + rng.normal(size=3000)
    y[coded] = -500
    report = api.diagnose({"x": x, "y": y})
    influence = report["checks"]["influence"]
    assert (report["verdict"]["primary_issue"], influence["row_count"], len(influence["rows"])) == (
        "influence",
        150,
        100,
    )
    assert set(influence["rows"]) <= set(coded.tolist())


@pytest.mark.parametrize(
    ("amount", "model"), [(lambda r: 1, "Logistic"), (lambda r: r.lognormal(3, 1, 2000), "two-part")]
)
def test_in_an_ab_test_the_buyers_are_not_outliers(api, amount, model):
    for rng in seeded(8):
        report = api.diagnose({"x": np.arange(2000) % 2, "y": (rng.random(2000) < 0.04) * amount(rng)}, **BARE)
        verdict = report["verdict"]
        assert (verdict["trust"]["estimates"], verdict["trust"]["recommended_intervals"]) == ("pass", "pass")
        assert (statuses(report)["influence"], verdict["trust"]["prediction_intervals"]) == ("pass", "fail")
        assert model in verdict["summary"]
        assert "sorted" not in report["checks"]["independence"]["summary"]


def test_a_gross_error_among_the_buyers_is_still_found(api, rng):
    y = (rng.random(2000) < 0.05) * rng.lognormal(3, 0.5, 2000)
    y[40] = 25_000
    assert api.diagnose({"x": np.arange(2000) % 2, "y": y})["checks"]["influence"]["rows"] == [40]


def test_shifts_among_many_counts_are_within_a_hundredth_of_a_standard_error_of_a_refit(api, rng):
    x = rng.uniform(-1, 1, 20_000)
    y = rng.poisson(np.exp(1 + 0.3 * x))
    x[0], y[0] = 1, 80
    model = {"formula": "y ~ x", "family": "poisson"}
    influence = api.diagnose({"x": x, "y": y}, model)["checks"]["influence"]
    refit = coefficient(api.diagnose({"x": x, "y": y}, model | {"exclude_rows": influence["rows"]}))
    assert influence["rows"] == [0]
    assert influence["shifts"][0]["estimate_without"] == pytest.approx(refit["estimate"], abs=refit["std_error"] / 100)


def test_shifts_equal_a_refit_where_the_other_rows_leave_the_flagged_one_no_mean(api, rng):
    x = np.append(rng.uniform(0, 1, 120), 1.6)
    y = np.append(rng.gamma(30, 1 / 30, 120) / (1.3 - x[:-1]), 3)
    model = {"formula": "y ~ x", "family": "gamma"}
    influence = api.diagnose({"x": x, "y": y}, model)["checks"]["influence"]
    refit = api.diagnose({"x": x, "y": y}, model | {"exclude_rows": influence["rows"]})
    assert 120 in influence["rows"]
    assert influence["shifts"][0]["estimate_without"] == pytest.approx(coefficient(refit)["estimate"], rel=1e-4)
