import numpy as np
import pytest

import linecheck


def compare(data, *models, **keywords):
    answer = linecheck.compare(data, list(models), plots=[], **keywords)
    return [line.cross_validated_error for line in answer.table], answer.cross_validation


def held_out_error(x, y, folds):
    """Of a straight line, given each fold's fitted and held-out rows."""
    misses = [y[out] - np.polyval(np.polyfit(x[seen], y[seen], 1), x[out]) for seen, out in folds]
    return np.sqrt(np.mean(np.concatenate(misses) ** 2))


def test_clusters_are_held_out_whole(rng):
    site, x = np.arange(60) % 5, rng.normal(size=60)
    y = x + rng.normal(size=5)[site] + rng.normal(size=60)
    errors, method = compare({"site": site, "x": x, "y": y}, "y ~ x", {"formula": "y ~ 1", "cluster_by": "site"})
    assert (method.held_out, method.folds, method.rows) == ("clusters", 5, 60)
    assert errors[0] == pytest.approx(held_out_error(x, y, [(site != i, site == i) for i in range(5)]))


def test_later_rows_are_predicted_from_earlier_ones(rng):
    t, x, y = rng.permutation(100), *rng.normal(size=(2, 100))
    errors, method = compare({"t": t, "x": x, "y": y}, "y ~ x", "y ~ lag(y)", order_by="t")
    blocks = [(t < start, (t >= start) & (t < start + 10)) for start in range(50, 100, 10)]
    assert (method.held_out, method.rows) == ("later_rows", 50)
    assert errors[0] == pytest.approx(held_out_error(x, y, blocks))


def test_errors_are_in_the_units_of_the_untransformed_response(rng):
    x = rng.uniform(0, 3, 2000)
    y = np.exp(x + 0.3 * rng.normal(size=2000))
    gamma = {"formula": "y ~ x", "family": "gamma", "link": "log"}
    errors, method = compare({"x": x, "y": y}, "y ~ x", "I(y/1000) ~ x", "log(y) ~ x", gamma, "x ~ y")
    best_possible = np.sqrt(np.mean((y - np.exp(x + 0.3**2 / 2)) ** 2))
    assert errors[1] == pytest.approx(errors[0])
    assert errors[2:4] == pytest.approx([best_possible] * 2, rel=0.01)
    assert errors[0] > 1.1 * best_possible
    assert errors[4] is None
    assert "1st model" not in method.summary


def test_a_model_of_changes_is_scored_on_the_levels(rng):
    y = 100 + rng.normal(size=300).cumsum()
    errors, method = compare({"y": y}, "y ~ 1", "diff(y) ~ 1", rows_in_time_order=True)
    assert errors[1] == pytest.approx(np.diff(y)[-150:].std(), rel=0.02)
    assert errors[0] > 2 * errors[1]
    assert "one step ahead" in method.summary


def test_overfitting_shows(rng):
    x = rng.uniform(size=40)
    errors, _ = compare({"x": x, "y": x + rng.normal(size=40)}, "y ~ x", "y ~ poly(x, 12)")
    assert errors[1] > errors[0]


def test_clusters_with_intercepts_of_their_own_cannot_be_held_out(rng):
    firm, year = np.divmod(np.arange(200), 10)
    data = {"firm": firm, "year": year, "x": rng.normal(size=200), "y": firm + rng.normal(size=200)}
    errors, method = compare(data, "y ~ x + factor(firm)", "y ~ x | firm", cluster_by="firm", order_by="year")
    assert method.held_out == "later_rows"
    assert errors[1] == pytest.approx(errors[0])
    _, method = compare(data, "y ~ x", "y ~ x | firm", cluster_by="firm")
    assert method.held_out == "rows"
    assert "would be larger" in method.summary


def test_models_are_scored_on_the_rows_that_all_can_predict(rng):
    x, z, y = rng.normal(size=(3, 100))
    z[:10] = np.nan
    data = {"x": x, "z": z, "y": y, "g": ["rare" if i == 50 else "ab"[i % 2] for i in range(100)]}
    errors, method = compare(data, "y ~ x", "y ~ z", "y ~ g", {"formula": "y ~ x", "subset": "x > 1"})
    assert method.rows == 89
    assert [error is None for error in errors] == [False, False, False, True]


def test_a_mixed_model_uses_what_it_knows_of_crossed_groups(rng):
    plate, sample = np.divmod(np.arange(160), 8)
    data = {"plate": plate, "sample": sample, "y": 3 * rng.normal(size=8)[sample] + rng.normal(size=160)}
    errors, method = compare(data, "y ~ (1 | plate)", "y ~ (1 | plate) + (1 | sample)")
    assert method.held_out == "clusters"
    assert errors[1] == pytest.approx(1, abs=0.2)
    assert errors[0] > 1.5


def test_a_row_s_copies_are_held_out_together(rng):
    x, y = rng.normal(size=(2, 30))
    data = {"x": x, "y": y, "times": [20] * 30}
    repeated, _ = compare(data, "y ~ poly(x, 5)", "y ~ x", weights="times", weight_type="frequency")
    assert repeated == pytest.approx(compare(data, "y ~ poly(x, 5)", "y ~ x")[0])


def test_too_few_rows_give_no_error_and_no_refusal():
    assert compare({"x": [1, 2, 4], "y": [1, 3, 2]}, "y ~ x", "log(y) ~ x") == ([None, None], None)


def test_a_rate_is_scored_as_a_rate_unless_a_rival_models_the_count(rng):
    x, people = rng.normal(size=90), rng.uniform(500, 5000, 90)
    data = {"x": x, "people": people, "deaths": people * np.exp(-4 + 0.3 * x + rng.normal(0, 0.1, 90))}
    data["rate"] = data["deaths"] / people
    as_column = compare(data, "rate ~ x", "log(rate) ~ x")[0]
    assert compare(data, "I(deaths/people) ~ x", "log(deaths/people) ~ x")[0] == pytest.approx(as_column)
    of_rate, of_count = compare(data, "log(deaths/people) ~ x", "log(deaths) ~ x + offset(log(people))")[0]
    assert of_rate == pytest.approx(of_count) and of_count > 100 * as_column[1]
