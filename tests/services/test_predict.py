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
