import numpy as np
import pytest

from tests.support import BARE, REFERENCE, assert_holds, coefficient, find

DATA, IN_R = REFERENCE["datasets"]["small"], REFERENCE["comparison"]


def compare(api, *models, data=DATA, status=200):
    models = [{"formula": model} if isinstance(model, str) else model for model in models]
    return api.call("compare", data, None, BARE, status, models=models)


def test_likelihoods_are_on_the_original_scale(api):
    answer = compare(api, "y ~ x", "log(y) ~ x", "sqrt(y) ~ x", "log10(y) ~ x", "I(y/1000) ~ x")
    plain = answer["reports"][0]["fit"]["aic"]
    assert [line["aic"] for line in answer["table"]] == pytest.approx(
        [plain, IN_R["log_aic"], IN_R["sqrt_aic"], IN_R["log_aic"], plain]
    )
    assert min(line["delta_aic"] for line in answer["table"]) == 0


def test_nested_models_get_an_f_test_and_others_none(api):
    table = compare(api, "y ~ x", "y ~ z + w", "y ~ g + z + x", "log(y) ~ x + z", "y ~ x + k + offset(z)")["table"]
    assert_holds(table[2]["f_test"], IN_R["f_test"] | {"against": 0, "df": [3, 43]})
    assert [line["f_test"] is None for line in table] == [True, True, False, True, True]


def test_models_are_compared_on_the_rows_and_response_that_they_share(api):
    answer = compare(
        api, "w ~ x", "y ~ x", {"formula": "y ~ x", "exclude_rows": [3]}, {"formula": "y ~ x", "order_by": "t"}
    )
    assert [line["comparable"] for line in answer["table"]] == [False, True, True, True]
    assert [line["aic"] for line in answer["table"][1:]] == pytest.approx([answer["reports"][2]["fit"]["aic"]] * 3)
    assert find(answer["notes"], code="shared_rows")


def test_a_term_that_only_independent_rows_would_support_is_not_preferred(api, rng):
    school = np.arange(400) // 40
    data = {"school": school, "size": np.array([1, 0, 1, 0, 1, 0, 1, 0, 1, 0])[school]}
    data["y"] = np.array([3, -1, -2, 2, 4, -3, 0, 1, -1, -2])[school] + rng.normal(size=400)
    models = [{"formula": formula, "cluster_by": "school"} for formula in ("y ~ 1", "y ~ size")]
    answer = api.call("compare", data, None, models=models)
    test, own = answer["table"][1]["f_test"], coefficient(answer["reports"][1], "size")["recommended"]
    assert test["p_value"] < 0.001 and answer["preferred"] == 0
    assert test["recommended"]["p_value"] == pytest.approx(own["p_value"])


def test_coefficients_are_followed_from_model_to_model(api):
    answer = compare(api, "y ~ x", "y ~ z", "y ~ x + z")
    first, last = (coefficient(answer["reports"][i])["estimate"] for i in (0, 2))
    assert find(answer["coefficients"], term="x")["change"] == [0, None, last - first]


def test_the_summary_prefers_the_sound_model(api):
    request = api.example("curved")
    answer = compare(api, request["model"], "yield_t ~ poly(fertiliser_kg, 2)", data=request["data"])
    assert answer["summary"].startswith("Prefer the 2nd model")


def test_one_model_in_two_units_is_a_tie(api):
    answer = compare(api, "I(y * 0.425) ~ x", "y ~ x", "scale(y) ~ x")
    assert [line["delta_aic"] for line in answer["table"]] == [0, 0, 0]
    assert answer["preferred"] == 0 and "level with the 2nd model's" in answer["summary"]


def test_errors_name_the_model(api):
    assert compare(api, "y ~ x", "y ~ q", status=422)["errors"][0]["pointer"] == "/models/1/formula"
    assert "at most 10" in compare(api, *["y ~ x"] * 11, status=422)["detail"]


@pytest.mark.parametrize("nearest", [1e-2, 1e-5, 1e-8])
def test_a_shifted_log_has_its_likelihood_however_near_the_shift_a_row_lies(api, rng, nearest):
    x = rng.uniform(0, 2, 60)
    y = 1000 + np.append(nearest, np.exp(x[1:] + rng.normal(size=59)))
    answer = compare(api, "y ~ x", "log(y - 1000) ~ x", data={"x": x, "y": y})
    expected = answer["reports"][1]["fit"]["aic"] + 2 * np.log(y - 1000).sum()
    assert answer["table"][1]["aic"] == pytest.approx(expected)


def test_the_root_of_zero_has_no_likelihood(api):
    data = {"x": list(range(12)), "y": [0, 1, 3, 2, 6, 5, 9, 8, 14, 12, 19, 17]}
    assert "unbounded" in compare(api, "y ~ x", "sqrt(y) ~ x", data=data)["table"][1]["reason"]


def test_the_summary_names_a_failed_check_that_the_verdict_does_not_count(api, rng):
    x = rng.normal(size=100)
    z = x + 0.1 * rng.normal(size=100)
    answer = compare(api, "y ~ x", "y ~ x + z", data={"x": x, "z": z, "y": 20 * (z - x) + rng.normal(size=100)})
    assert answer["summary"].startswith("Prefer the 2nd model")
    assert answer["summary"].endswith("It still has a problem with collinearity.")
