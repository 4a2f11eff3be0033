"""Two-part models against pscl's `hurdle` and `zeroinfl`, a pair of `glm`s, and `sandwich`."""

import json

import pytest

from tests.support import BARE, ROOT, assert_holds, find

REFERENCE = json.loads((ROOT / "tests/reference/zeros.json").read_text())
DATA, CASES = REFERENCE["data"], REFERENCE["cases"]
FIRST_ROWS = {name: values[:8] for name, values in DATA.items()}
# pscl takes its Hessian by differences.
CLOSE = 5e-4


def having(part):
    cases = [case for case in CASES if part in case]
    return pytest.mark.parametrize("case", cases, ids=lambda case: " ".join(case["model"].values()))


@having("report")
def test_both_parts_and_the_rows(api, case):
    assert_holds(api.diagnose(DATA, case["model"], plots=[]), case["report"], rel=CLOSE)


@having("robust")
def test_robust_errors_of_both_parts(api, case):
    for method, expected in case["robust"].items():
        fit = api.diagnose(DATA, case["model"] | {"standard_errors": method, "cluster_by": "site"}, **BARE)["fit"]
        errors = [row["recommended"]["std_error"] for row in fit["coefficients"] + fit["zero_coefficients"]]
        assert errors == pytest.approx(expected, CLOSE), method


@having("effects")
def test_effects_take_in_both_parts(api, case):
    effects = api.call("effects", DATA, case["model"], BARE, variables=["x", "g"])["effects"]
    found = [find(effects, variable="x"), find(effects, level="oak")]
    assert [effect["estimate"] for effect in found] == pytest.approx(case["effects"]["estimates"], CLOSE)
    assert [effect["std_error"] for effect in found] == pytest.approx(case["effects"]["errors"], CLOSE)


@having("upper_quantiles")
def test_predictions_take_in_both_parts(api, case):
    predictions = api.call("predict", DATA, case["model"], new_data=FIRST_ROWS)["predictions"]
    assert predictions["estimate"] == pytest.approx(case["report"]["observations"]["fitted"], CLOSE)
    assert predictions["pi_low"] == [0] * 8
    for high, known in zip(predictions["pi_high"], case["upper_quantiles"], strict=True):
        assert known <= high <= 1.25 * known + 1  # The bound also allows for the error of the estimates.
