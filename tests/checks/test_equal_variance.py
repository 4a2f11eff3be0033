import numpy as np
import pytest

from tests.samples import seeded
from tests.support import coefficient, find, statuses


@pytest.mark.parametrize(("noisy", "word"), [("small", "too small"), ("large", "too large")])
def test_unequal_groups_say_which_way_p_values_are_off(api, rng, noisy, word):
    g = np.repeat(["large", "small"], [160, 40])
    report = api.diagnose({"g": g, "y": rng.normal(size=200) * np.where(g == noisy, 3.5, 1)}, "y ~ g")
    assert f"p-value {word}" in report["checks"]["equal_variance"]["summary"]


def test_sampling_weights_are_no_claim_about_spread(api, rng):
    x, w = rng.normal(size=400), rng.lognormal(0, 1, 400)
    y = x + rng.normal(size=400)
    sampled, precise = (
        api.diagnose({"x": x, "y": y, "w": w}, {"formula": "y ~ x", "weights": "w", "weight_type": kind})
        for kind in ("sampling", "precision")
    )
    assert (statuses(sampled)["equal_variance"], statuses(precise)["equal_variance"]) == ("pass", "fail")
    assert " ".join(sampled["verdict"]["trust"].values()) == "pass fail pass pass"
    design = np.column_stack([np.ones(400), x])
    bread = np.linalg.inv(design.T * w @ design)
    influence = (design * (w * (y - design @ bread @ (design.T @ (w * y))))[:, None]) @ bread
    assert coefficient(sampled)["recommended"]["std_error"] == pytest.approx(influence[:, 1].std(ddof=1) * 20)


def test_quiet_groups_among_many_are_found(api):
    arm, found = np.repeat(list("abcdefgh"), 8), 0
    for rng in seeded(10):
        y = np.where(arm < "c", 0.1, 1) * rng.normal(size=64)
        check = api.diagnose({"arm": arm, "y": y}, "y ~ arm")["checks"]["equal_variance"]
        found += check["status"] == "fail"
    assert found >= 8


def test_groups_with_exactly_one_spread_pass(api):
    data = {"arm": np.repeat(list("abc"), 6), "y": np.tile([-3, -2, -1, 1, 2, 3], 3) + np.repeat([0, 8, 4], 6)}
    check = api.diagnose(data, "y ~ arm")["checks"]["equal_variance"]
    assert find(check["tests"], name="spread_ratio_by_group")["p_value"] == pytest.approx(1)
