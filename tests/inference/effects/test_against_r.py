"""Effects equal those that R's predict() and emmeans give, for every kind of model."""

import json

import numpy as np
import pytest

import linecheck
from linecheck.stats.studentized_range import tukey_p
from tests.support import ROOT, find

REFERENCE = json.loads((ROOT / "tests/reference/effects.json").read_text())
IDENTITY = ("variable", "group", "level", "against")


@pytest.mark.parametrize("name", REFERENCE["cases"])
def test_effects_and_means(name):
    case = REFERENCE["cases"][name]
    request = case["request"]
    answer = linecheck.effects(
        REFERENCE["data"], request["model"], request.get("variables"), request.get("by"), plots=[]
    ).to_dict()
    for part in ("effects", "means"):
        assert len(answer[part]) == len(case[part])
        for expected in case[part]:
            found = find(answer[part], **{key: expected[key] for key in IDENTITY})
            assert found["estimate"] == pytest.approx(expected["estimate"], rel=2e-6)
            if error := expected.get("std_error"):
                assert found["std_error"] == pytest.approx(error, rel=1e-5)
            if error := expected.get("recommended"):
                assert found["recommended"]["std_error"] == pytest.approx(error, rel=1e-5)


@pytest.mark.parametrize("name", REFERENCE["pairs"])
def test_all_pairs_equal_emmeans(name):
    expected = REFERENCE["pairs"][name]
    effects = linecheck.effects(REFERENCE["data"], expected["model"], ["g"], pairs="all", plots=[]).to_dict()["effects"]
    assert len(effects) == 6
    for i, (level, against) in enumerate(zip(expected["level"], expected["against"], strict=True)):
        found = find(effects, level=level, against=against)
        for field in ("estimate", "std_error", "df", "adjusted_p_value"):
            assert found[field] == pytest.approx(expected[field][i], rel=1e-4), field


def test_tukeys_p_equals_ptukey():
    t, means, df, p = (np.array(REFERENCE["tukey"][key], float) for key in ("t", "means", "df", "p"))
    for count in np.unique(means):
        own = means == count
        found = tukey_p(t[own], int(count), np.nan_to_num(df[own], nan=np.inf))
        assert found == pytest.approx(p[own], rel=5e-5)
