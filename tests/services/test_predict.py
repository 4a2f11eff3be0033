import numpy as np
import pytest

from tests.support import LINE, REFERENCE, find

DATA = REFERENCE["datasets"]["large"]


def predict(api, model, new_data, data=DATA, status=200):
    return api.call("predict", data, model, status=status, new_data=new_data)


def test_extrapolation_is_flagged_also_where_only_the_combination_is_new(api, rng):
    x = rng.uniform(0, 10, 100)
    data = {"x": x, "z": x + 0.2 * rng.normal(size=100), "y": rng.normal(size=100)}
    answer = predict(api, "y ~ x + z", {"x": [5, 12, 2], "z": [5, 12, 8]}, data)
    assert answer["predictions"]["extrapolated"] == [False, True, True]


def test_an_empty_cell_is_flagged(api):
    data = LINE | {"g": ["a"] * 8 + ["b"] * 4, "h": ["u", "v"] * 4 + ["u"] * 4}
    assert predict(api, "y ~ g * h", {"g": ["a", "b"], "h": ["v", "v"]}, data)["predictions"]["extrapolated"] == [
        False,
        True,
    ]


def test_a_row_with_a_gap_is_null(api):
    answer = predict(api, "y ~ x + g", [{"x": 2, "g": "elm"}, {"g": "elm"}, {"x": 3, "g": "oak"}])
    assert [value is None for value in answer["recommended"]["pi_low"]] == [False, True, False]


@pytest.mark.parametrize(
    ("new_data", "said"),
    [
        ({"x": [1], "g": ["elms"]}, "'elms' at index 0"),
        ({"x": [1]}, "no column 'g'"),
        ({"x": ["tall"], "g": ["elm"]}, "'tall'"),
        ({"x": [0], "g": ["elm"]}, "log(x) has no finite value"),
    ],
)
def test_unusable_new_data_is_named(api, new_data, said):
    problem = predict(api, "y ~ log(x) + g", new_data, status=422)
    assert said in problem["detail"]
    assert problem["errors"][0]["pointer"].startswith("/new_data")


def test_unknown_weights_leave_prediction_bounds_null(api):
    answer = predict(api, {"formula": "y ~ x", "weights": "w"}, {"x": [3]})
    assert answer["predictions"]["pi_low"] == answer["recommended"]["pi_low"] == [None]
    assert answer["predictions"]["ci_low"] != [None]
    assert "weights" in find(answer["notes"], code="weights_unknown")["message"]


@pytest.mark.parametrize(
    ("response", "undo"),
    [
        ("log(y)", np.exp),
        ("sqrt(y)", np.square),
        ("log10(y + 2)", lambda z: 10**z - 2),
        ("I(1/y)", lambda z: 1 / z),
        ("I(y^-0.5)", lambda z: z**-2),
        ("log(y/x)", lambda z: 4 * np.exp(z)),
    ],
)
def test_back_transforms(api, response, undo):
    answer = predict(api, f"{response} ~ x", {"x": [4]})
    back, bounds = answer["original_scale"], answer["recommended"]
    assert back["median"] == pytest.approx([undo(answer["predictions"]["estimate"][0])])
    assert back["pi_low"] + back["pi_high"] == pytest.approx(
        sorted(undo(bounds[end][0]) for end in ("pi_low", "pi_high"))
    )
    assert back["mean"][0] > back["median"][0]


def test_the_mean_of_a_lognormal_is_recovered(api, rng):
    x = rng.uniform(0, 2, 6000)
    back = predict(api, "log(y) ~ x", {"x": [1]}, {"x": x, "y": np.exp(x + rng.normal(size=6000))})["original_scale"]
    assert back["median"] + back["mean"] == pytest.approx([np.e, np.exp(1.5)], rel=0.05)
    assert predict(api, "y ~ x", {"x": [1]})["original_scale"] is None


@pytest.mark.parametrize("errors", [lambda r, x: x * r.normal(size=len(x)), lambda r, x: r.exponential(size=len(x))])
def test_recommended_bounds_miss_equally_on_both_sides_everywhere(api, rng, errors):
    x, ahead = rng.uniform(1, 9, 3000), np.sort(rng.uniform(1, 9, 9000))
    bounds = predict(api, "y ~ x", {"x": ahead}, {"x": x, "y": x + errors(rng, x)})["recommended"]
    y = ahead + errors(rng, ahead)
    misses = np.array([y < bounds["pi_low"], y > bounds["pi_high"]]).reshape(6, -1).mean(axis=1)
    assert misses == pytest.approx([0.025] * 6, abs=0.02)


@pytest.mark.parametrize(
    ("response", "sign"),
    [("I(y^3)", -1), ("I(y^2)", -1), ("I(-1/y)", 1), ("I(1/y)", -1), ("I(y^-2)", -1), ("I(-2/y)", -1), ("log(-y)", -1)],
)
def test_a_transform_is_undone_on_the_side_of_zero_where_the_data_lie(api, rng, response, sign):
    x = rng.uniform(1, 2, 200)
    data = {"x": x, "y": sign * (4 + x + 0.05 * rng.normal(size=200))}
    back = predict(api, f"{response} ~ x", {"x": [1.5]}, data)["original_scale"]
    assert back["median"] + back["mean"] == pytest.approx([sign * 5.5] * 2, abs=0.05)
    assert back["pi_low"] < back["ci_low"] < back["median"] < back["ci_high"] < back["pi_high"]


def test_a_rate_that_is_undone_to_its_count_says_so(api, rng):
    x = rng.uniform(1, 2, 50)
    answer = predict(api, "log(y/x) ~ x", {"x": [1.5]}, {"x": x, "y": x * np.exp(rng.normal(size=50))})
    assert "for y itself, not for y/x" in find(answer["notes"], code="transform_undone")["message"]


def test_a_cube_is_undone_across_zero_and_a_square_is_not(api, rng):
    x = rng.uniform(-9, 9, 100)
    data = {"x": x, "y": np.cbrt(x + 0.1 * rng.normal(size=100))}
    back = predict(api, "I(y^3) ~ x", {"x": [-8, 8]}, data)["original_scale"]
    assert back["median"] == pytest.approx([-2, 2], abs=0.02)
    answer = predict(api, "I(y^2) ~ x", {"x": [-8]}, data)
    assert answer["original_scale"] is None
    assert "I(y^2)" in find(answer["notes"], code="transform_not_undone")["message"]


@pytest.mark.parametrize("design", [{}, {"cluster_by": "site"}, {"rows_in_time_order": True}])
def test_recommended_bounds_do_not_depend_on_the_coding(api, rng, design):
    g = rng.permutation(np.repeat(["a", "b", "c"], [5, 15, 60]))
    data = {"g": g, "x": rng.normal(size=80), "site": np.arange(80) % 10, "y": rng.normal(size=80)}
    codings = [
        {"formula": "y ~ g + x"},
        {"formula": "y ~ 0 + g + x"},
        {"formula": "y ~ x + g", "reference_levels": {"g": "c"}},
    ]
    for rows in (3, 5100):
        new = {"g": np.resize(["a", "b", "c"], rows), "x": np.linspace(-1, 1, rows)}
        first, *others = (predict(api, coding | design, new, data)["recommended"]["ci_high"] for coding in codings)
        assert others == [pytest.approx(first, rel=1e-6)] * 2


def test_a_group_mean_gets_its_own_t_interval(api, rng):
    y = rng.normal(size=45)
    bounds = predict(api, "y ~ g", {"g": ["b"]}, {"g": ["a"] * 40 + ["b"] * 5, "y": y})["recommended"]
    assert bounds["ci_high"] == pytest.approx([y[40:].mean() + 2.776445 * y[40:].std(ddof=1) / 5**0.5])


def test_spread_that_grows_over_the_rows_is_taken_from_the_last_ones(api, rng):
    data = {"x": rng.normal(size=400), "y": np.linspace(1, 5, 400) * rng.normal(size=400)}
    answer = predict(api, {"formula": "y ~ x", "rows_in_time_order": True}, {"x": [0]}, data)
    assert answer["recommended"]["pi_high"] == pytest.approx([1.96 * 5], rel=0.3)
    assert not any("to the new rows" in note["message"] for note in answer["notes"])


@pytest.mark.parametrize("weight_type", ["sampling", "frequency"])
def test_a_new_row_needs_no_weight_unless_weights_are_precisions(api, rng, weight_type):
    data = {"x": rng.normal(size=900), "w": rng.integers(1, 6, 900), "y": 2 * rng.normal(size=900)}
    answer = predict(api, {"formula": "y ~ x", "weights": "w", "weight_type": weight_type}, {"x": [0]}, data)
    assert answer["predictions"]["pi_high"] == pytest.approx([1.96 * 2], rel=0.15)
