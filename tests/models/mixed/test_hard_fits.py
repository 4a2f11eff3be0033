"""Refusals, fits at the boundary, and what must not change a fit."""

import numpy as np
import pytest

import linecheck
from linecheck.models.mixed import optimiser

UNIT, TIME = np.repeat(np.arange(15), 6), np.tile(np.arange(6.0), 15)


@pytest.fixture
def data(rng):
    level, slope = rng.normal(size=(2, 15))
    y = 2 * level[UNIT] + (1 + 0.6 * slope[UNIT]) * TIME + rng.normal(size=90)
    return {"y": y, "t": TIME, "unit": UNIT, "row": np.arange(90), "pair": np.arange(90) // 2, "one": np.ones(90)}


def fit(data, formula, **model):
    return linecheck.diagnose(data, formula, plots=[], **model)


@pytest.mark.parametrize(
    ("formula", "model", "words"),
    [
        ("y ~ t + (1 | row)", {}, "Each value of 'row' has one row"),
        ("y ~ t + (1 | one)", {}, "'one' has one value"),
        ("y ~ t + (t | pair)", {}, "Remove a random slope"),
        ("y ~ t + (one | unit)", {}, "'one' is constant"),
        ("y ~ t + factor(unit) + (1 | unit)", {}, "not both"),
        ("I(unit^2) ~ t + (1 | unit)", {}, "leave no variance for the rows"),
        ("I(2 * t) ~ t + (1 | unit)", {}, "fit every row exactly"),
        ("y ~ t + (factor(row %% 14) | pair)", {}, "where the limit is"),
        ("I(y > 3) ~ t + (1 | unit)", {"family": "quasibinomial"}, "cannot have random terms"),
        ("y ~ t + (1 | unit) | pair", {}, "both absorb"),
        ("y ~ t + (1 | unit)", {"weights": "row + 1", "weight_type": "sampling"}, "sampling weight"),
        ("y ~ t + (1 | unit)", {"standard_errors": "hc3"}, "ignore the groups"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_a_way_out(data, formula, model, words):
    with pytest.raises(linecheck.InputError, match=words):
        fit(data, formula, **model)


def test_a_search_that_does_not_arrive_is_refused(data, monkeypatch):
    monkeypatch.setattr(optimiser, "MOST_STEPS", 1)
    monkeypatch.setattr(optimiser, "MOST_ROUNDS", 1)
    with pytest.raises(linecheck.InputError, match="did not converge: the data say too little"):
        fit(data, "y ~ t + (t | unit)")


def test_too_many_crossed_levels_are_refused_at_once(rng):
    data = {"y": rng.normal(size=20_000), "a": rng.integers(4000, size=20_000), "b": rng.integers(4000, size=20_000)}
    with pytest.raises(linecheck.InputError, match="Drop a crossed term"):
        fit(data, "y ~ (1 | a) + (1 | b)")


def test_a_variance_of_zero_gives_least_squares_and_a_note(data, rng):
    noise = rng.normal(size=(15, 6))
    data["y"] = TIME + (noise - noise.mean(axis=1, keepdims=True)).ravel()
    mixed, plain = fit(data, "y ~ t + (1 | unit)"), fit(data, "y ~ t")
    assert mixed.fit.random_effects[0].sd == 0
    assert (mixed.fit.coefficients[1].std_error, mixed.fit.coefficients[1].df) == pytest.approx(
        (plain.fit.coefficients[1].std_error, 88)
    )
    assert "singular_fit" in [note.code for note in mixed.notes]


def test_overlapping_terms_keep_the_coefficients_and_say_so(data):
    once, twice = fit(data, "y ~ t + (1 | unit)"), fit(data, "y ~ t + (1 | unit) + (1 | I(-unit))")
    assert twice.fit.coefficients[0].std_error == pytest.approx(once.fit.coefficients[0].std_error, rel=1e-4)
    assert "variances_not_identified" in [note.code for note in twice.notes]


@pytest.mark.parametrize("ratio", [1e2, 1e4])
def test_a_balanced_design_gives_the_analysis_of_variance_at_any_ratio(data, rng, ratio):
    rows = ratio * rng.normal(size=(15, 1)) + rng.normal(size=(15, 6))
    found, within = fit(data | {"y": rows.ravel()}, "y ~ (1 | unit)").fit, rows.var(axis=1, ddof=1).mean()
    between = rows.mean(axis=1).var(ddof=1) - within / 6
    assert (found.sigma**2, found.random_effects[0].sd ** 2) == pytest.approx((within, between), rel=1e-4)
    assert found.coefficients[0].df == pytest.approx(14, rel=1e-4)


def test_units_origins_and_the_order_of_rows_change_nothing(data, rng):
    order = rng.permutation(90)
    moved = {"y": data["y"][order] * 1e-20, "t": (TIME[order] + 2000) * 1e6, "unit": -UNIT[order]}
    before, after = (fit(rows, "y ~ t + (t | unit)") for rows in (data, moved))
    for field in "statistic", "df":
        assert getattr(after.fit.coefficients[1], field) == pytest.approx(
            getattr(before.fit.coefficients[1], field), rel=1e-5
        )
    assert after.verdict.status == before.verdict.status


def test_a_row_s_measures_are_those_of_giving_it_a_term_of_its_own(data):
    """Apart from the variances, which they hold as fitted."""
    report = fit(data, "y ~ t + (1 | unit)")
    v = np.eye(90) * report.fit.sigma**2 + np.equal.outer(UNIT, UNIT) * report.fit.random_effects[0].sd ** 2
    x = np.column_stack([np.ones(90), TIME, np.arange(90) == 11])
    information, scores = x.T @ np.linalg.solve(v, x), x.T @ np.linalg.solve(v, data["y"])
    freed = np.linalg.solve(information, scores)
    change = freed[:2] - [c.estimate for c in report.fit.coefficients]
    assert report.observations.standardized[11] == pytest.approx(freed[2] / np.linalg.inv(information)[2, 2] ** 0.5)
    assert report.observations.cooks_distance[11] == pytest.approx(change @ information[:2, :2] @ change / 2)


def test_only_rows_unlike_the_fitted_ones_are_extrapolated(data):
    answer = linecheck.predict(data, "y ~ t + (t | unit)", new_data={"t": [0, 5, 2.5, 6], "unit": [1, 2, 99, 3]})
    assert answer.predictions.extrapolated.tolist() == [False, False, False, True]


def test_a_curve_that_leaves_nothing_is_still_measured():
    data = {"x": np.arange(9.0), "y": np.arange(9.0) ** 2, "unit": np.arange(9) % 3}
    assert fit(data, "y ~ x + (1 | unit)").verdict.primary_issue == "linearity"


def test_a_repair_that_leaves_almost_nothing_within_groups_is_still_examined(data, rng):
    x = rng.normal(size=90)
    y = 30 * rng.normal(size=15)[UNIT] + x**2 + 1e-7 * rng.normal(size=90)
    report = fit(data | {"x": x, "y": y}, "y ~ x * t + (1 | unit)", order_by="t", weights="exp(row / 15)")
    assert report.checks["linearity"].status == "fail"


def test_crossed_effects_that_can_fit_every_row_are_refused_and_give_no_false_certainty():
    errors, refusals = [], []
    for rng in map(np.random.default_rng, range(80)):
        x = rng.normal(size=8)
        data = {"y": x + rng.normal(size=8), "x": x, "pair": np.arange(8) // 2, "rater": rng.integers(0, 7, 8)}
        try:
            errors.append(fit(data, "y ~ x + (1 | pair) + (1 | rater)").fit.coefficients[1].std_error)
        except linecheck.InputError as refusal:
            refusals.append(str(refusal))
    assert min(errors) > 1e-3
    assert any("leave no variance for the rows" in refusal for refusal in refusals)
