"""Seeded properties of verdicts on untidy data: how the model is written changes nothing, and words match plots."""

import re

import numpy as np
import pytest
from scipy import stats

from benchmarks.scenarios import wander
from tests.support import BARE, statuses

TERMS = ["x1", "x2", "x3", "x4", "x5", "x6", "g"]
DESIGNS = [{}, {"cluster_by": "id"}, {"order_by": "t"}]


def untidy(seed):
    """Each fault is present in about two data sets in five."""
    rng = np.random.default_rng([3, seed])
    n, has = int(rng.choice([60, 120, 300])), rng.random(7) < 0.4
    x, g, ids = rng.gamma(3, size=(6, n)), rng.choice(4, n, p=[0.5, 0.3, 0.12, 0.08]), np.arange(n) // 6
    noise = rng.exponential(size=n) if has[0] else rng.normal(size=n)
    noise = (noise + has[1] * 1.5 * wander(rng, n, 0.8)) * (x[1] / 2) ** has[2] * (1 + has[3] * 2 * (g == 2))
    y = x.sum(axis=0) + g + has[4] * 0.3 * x[0] ** 2 + has[5] * rng.normal(size=n)[ids] * x[5] + noise
    y[7] += has[6] * 25
    data = {"y": y, "g": np.array(list("abcd"))[g], "id": ids, "t": np.arange(n)}
    return data | dict(zip(TERMS, x, strict=False)), DESIGNS[seed % 3]


def judged(api, data, formula, model):
    report = api.diagnose(data, {"formula": formula, **model}, **BARE)
    return statuses(report), report["verdict"]["primary_issue"], report["verdict"]["trust"]


@pytest.mark.parametrize("seed", range(24))
def test_order_units_coding_and_names_change_no_verdict(api, seed):
    data, model = untidy(seed)
    formula = "y ~ " + " + ".join(TERMS)
    expected = judged(api, data, formula, model)
    assert judged(api, data, "y ~ " + " + ".join(TERMS[::-1]), model) == expected
    assert judged(api, data | {"y": data["y"] / 1000, "x1": data["x1"] * 1024}, formula, model) == expected
    assert judged(api, data, formula, model | {"reference_levels": {"g": "d"}}) == expected
    assert judged(api, data, formula + " + 0", model) == expected
    assert judged(api, data | {"log:y": data["y"]}, "`log:y`" + formula[1:], model) == expected


def plain_sentences(report):
    """Those that do not say that something was allowed for first."""
    for check in report["checks"].values():
        yield from (s for s in check["summary"].split(". ") if "after allowing" not in s.lower())


def test_every_figure_is_that_of_the_residuals_unless_its_sentence_says_otherwise(api):
    checked = dict.fromkeys(["skewness", "kurtosis", "autocorrelation", "spread", "groups", "miss"], 0)
    for seed in range(120):
        data, model = untidy(seed)
        report = api.diagnose(data, {"formula": "y ~ " + " + ".join(TERMS), **model}, plots=[])
        e, leverage = (np.array(report["observations"][key]) for key in ("residual", "leverage"))
        columns = data | {"the fitted value": np.array(report["observations"]["fitted"])}
        for sentence in plain_sentences(report):
            if found := re.search(r"The residuals are .*(skewness|kurtosis) (-?[\d.]+)", sentence):
                actual = stats.skew(e) if found[1] == "skewness" else stats.kurtosis(e)
                assert float(found[2]) == pytest.approx(actual, rel=0.06), sentence
                checked[found[1]] += 1
            if found := re.search(r"\((?:auto)?correlation (-?[\d.]+)", sentence):
                assert float(found[1]) == pytest.approx(e[1:] @ e[:-1] / (e @ e), abs=0.011), sentence
                checked["autocorrelation"] += 1
            if found := re.search(r"pread (grows|shrinks) \S+ as (.+) rises", sentence):
                assert (stats.spearmanr(columns[found[2]], abs(e))[0] > 0) == (found[1] == "grows"), sentence
                checked["spread"] += 1
            if found := re.search(r"residual SD is ([\d.]+) for '(\w)'", sentence):
                own = data["g"] == found[2]
                actual = np.sqrt(e[own] @ e[own] / np.sum(1 - leverage[own]))
                assert float(found[1]) == pytest.approx(actual, rel=0.06), sentence
                checked["groups"] += 1
            if found := re.search(r"too (low|high) near (x\d) = ([\d.]+)", sentence):
                nearest = np.argsort(abs(data[found[2]] - float(found[3])))[: len(e) // 6]
                assert (e[nearest].mean() > 0) == (found[1] == "low"), sentence
                checked["miss"] += 1
    assert min(checked.values()) >= 2, checked
