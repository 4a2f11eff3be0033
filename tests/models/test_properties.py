import numpy as np
import pytest

from tests.support import BARE, assert_holds, coefficient, statuses

SEEDS = range(8)
FORMULA = "y ~ x + z + g"


def sample(seed):
    """Sound for even seeds; curved, fanned or with an outlier for odd ones."""
    rng = np.random.default_rng(seed)
    x, z, g = rng.uniform(1, 9, 90), rng.normal(size=90), rng.choice(["a", "b", "c"], 90)
    e = rng.normal(size=90)
    fault = {1: 0.2 * x**2, 3: x * e, 5: 9.0 * (np.arange(90) == 4), 7: rng.exponential(3, 90)}.get(seed, 0)
    return {"x": x, "z": z, "g": g, "y": x - z + (g == "b") + e + fault}


def p_values(report, but=()):
    return {
        (name, test["name"], test["variable"], test["level"]): test["p_value"]
        for name, check in report["checks"].items()
        for test in check["tests"]
        if name not in but and test["p_value"] is not None
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_shuffling_changes_only_what_depends_on_order(api, seed):
    data, order = sample(seed), np.random.default_rng(0).permutation(90)
    before, after = (api.diagnose(d, FORMULA) for d in (data, {name: values[order] for name, values in data.items()}))
    assert_holds(after["fit"], before["fit"])
    assert p_values(after, but=["independence"]) == pytest.approx(p_values(before, but=["independence"]), rel=1e-6)
    assert after["verdict"]["primary_issue"] == before["verdict"]["primary_issue"]
    assert order[after["checks"]["influence"]["rows"]].tolist() == before["checks"]["influence"]["rows"]


@pytest.mark.parametrize("seed", SEEDS)
def test_shuffling_changes_nothing_when_the_order_is_declared(api, seed):
    data, order = sample(seed) | {"t": np.arange(90)}, np.random.default_rng(0).permutation(90)
    model = {"formula": FORMULA, "order_by": "t"}
    before, after = (api.diagnose(d, model) for d in (data, {name: values[order] for name, values in data.items()}))
    assert p_values(after) == p_values(before)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("column", "factor"), [("x", 1e9), ("z", 1e-7), ("y", 1e12), ("y", 1e-9)])
def test_rescaling_changes_no_verdict_or_p_value(api, seed, column, factor):
    data = sample(seed)
    before, after = (
        api.diagnose(d, FORMULA, tests="all", **BARE) for d in (data, data | {column: data[column] * factor})
    )
    assert statuses(after) == statuses(before)
    assert after["verdict"]["trust"] == before["verdict"]["trust"]
    assert p_values(after) == pytest.approx(p_values(before), rel=1e-5)
    assert coefficient(after)["recommended"]["p_value"] == pytest.approx(coefficient(before)["recommended"]["p_value"])


@pytest.mark.parametrize("seed", SEEDS)
def test_weights_of_one_equal_no_weights(api, seed):
    data = sample(seed) | {"w": np.ones(90)}
    plain, weighted = (api.diagnose(data, {"formula": FORMULA, "weights": w}, tests="all") for w in (None, "w"))
    assert all(weighted[part] == plain[part] for part in ("verdict", "fit", "checks", "observations"))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_scale_of_the_weights_changes_no_p_value(api, seed):
    one, other = (api.diagnose(sample(seed), {"formula": FORMULA, "weights": w}, tests="all") for w in ("1/x", "1e6/x"))
    assert p_values(other) == pytest.approx(p_values(one), rel=1e-6)


def test_the_same_request_gives_the_same_bytes(api, rng):
    x = rng.normal(size=3000)
    body = {
        "data": {"x": x, "y": x + rng.normal(size=3000)},
        "model": {"formula": "y ~ x"},
        "options": {"plots": "all"},
    }
    assert len({api.send_json("/v1/diagnose", body).content for _ in range(6)}) == 1
