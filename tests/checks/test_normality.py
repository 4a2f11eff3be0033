import numpy as np
import pytest
from scipy import stats


def test_opposite_skews_show_within_subgroups(api, rng):
    g = np.repeat(["up", "down"], 200)
    report = api.diagnose({"g": g, "y": rng.gamma(2, size=400) * np.where(g == "up", 1, -1)}, "y ~ g")
    assert report["checks"]["normality"]["status"] == "fail"
    assert "where g is" in report["checks"]["normality"]["summary"]


def test_a_yes_or_no_response_is_sent_to_logistic_regression(api, rng):
    x = rng.normal(size=200)
    report = api.diagnose({"x": x, "y": x + rng.normal(size=200) > 0})
    assert "Logistic regression" in report["verdict"]["summary"]


def test_extreme_skew_in_a_modest_sample_costs_the_intervals_too(api):
    e = np.random.default_rng(3).permutation(np.exp(1.3 * stats.norm.ppf(np.linspace(0.01, 0.99, 50))))
    trust = api.diagnose({"x": np.arange(50) % 2, "y": e})["verdict"]["trust"]
    assert (trust["estimates"], trust["recommended_intervals"]) == ("pass", "warn")


def test_a_handful_of_events_costs_the_intervals(api):
    y = np.isin(np.arange(600), [3, 100, 251, 420, 555])
    assert api.diagnose({"x": np.arange(600) % 2, "y": y})["verdict"]["trust"]["recommended_intervals"] == "warn"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda r, x: r.poisson(0.4, len(x)), "Poisson"),
        (lambda r, x: np.minimum(90 + 4 * x + 12 * r.normal(size=len(x)), 95), "ceiling of 95"),
        (lambda r, x: np.clip(0.8 + 0.3 * r.normal(size=len(x)), 0.01, 1), "share"),
    ],
)
def test_the_model_that_suits_the_response_is_named(api, rng, make, words):
    x = rng.normal(size=300)
    assert words in api.diagnose({"x": x, "y": make(rng, x)})["checks"]["normality"]["summary"]


def test_log_advice_does_not_depend_on_the_name(api, rng):
    x = rng.uniform(0, 3, 150)
    report = api.diagnose({"x": x, "logins": np.exp(2 + 0.2 * x + 0.7 * rng.normal(size=150))}, "logins ~ x")
    assert any("log(logins)" in advice for advice in report["checks"]["normality"]["advice"])


def test_the_verdict_names_logistic_regression_even_when_a_curve_comes_first(api, rng):
    x = rng.uniform(-4, 4, 600)
    verdict = api.diagnose({"x": x, "y": rng.random(600) < 1 / (1 + np.exp(-2 * x))})["verdict"]
    assert verdict["primary_issue"] == "linearity"
    assert verdict["summary"].count("Logistic regression") == 1
