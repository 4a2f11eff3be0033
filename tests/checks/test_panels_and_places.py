"""Verdicts on panels and maps whose faults are known."""

import json

import numpy as np
import pytest

import linecheck
from benchmarks.panel_scenarios import SCENARIOS
from benchmarks.verdicts import ours
from linecheck.models.absorbed import lags
from tests.support import BARE, ROOT, find

REFERENCE = json.loads((ROOT / "tests/reference/panels.json").read_text())
MAP, PLANE = REFERENCE["map"], {"coordinates": {"x": "east", "y": "north"}}
SMALL = [s for s in SCENARIOS if s.n < 5000]


def drawn(name):
    request = next(s for s in SCENARIOS if f"{s.group}: {s.name}" == name).request(1, 0)
    return request["data"], request["model"]


@pytest.mark.parametrize("scenario", SMALL, ids=lambda scenario: f"{scenario.group}: {scenario.name}")
def test_the_planted_fault_is_named_and_no_other(scenario):
    assert sum(ours(scenario, scenario.request(1, trial))[1][0] for trial in range(3)) >= 2


@pytest.mark.parametrize(
    ("case", "fields"),
    [
        ("plain", PLANE),
        ("weighted", PLANE | {"weights": "w"}),
        ("absorbed", PLANE | {"absorb": ["g"]}),
        ("globe", {"coordinates": {"longitude": "east", "latitude": "north"}}),
    ],
)
def test_morans_i_equals_spdep(api, case, fields):
    check, expected = api.diagnose(MAP, {"formula": "y ~ x"} | fields, **BARE)["checks"], REFERENCE["moran"][case]
    test = find(check["independence"]["tests"], name="moran")
    assert [test["statistic"], test["p_value"]] == pytest.approx([expected["statistic"], expected["p_value"]])


def test_thousands_of_series_are_judged_as_a_few_are(monkeypatch):
    data, model = drawn("faulty panel: persistent errors, large")

    def first_lag():
        tests = linecheck.diagnose(data, model, plots=[]).to_dict()["checks"]["independence"]["tests"]
        return find(tests, name="autocorrelation", level="lag 1")["statistic"]

    quick = first_lag()
    monkeypatch.setattr(lags, "MANY_SERIES", 10**9)
    assert quick > 5
    assert first_lag() == pytest.approx(quick, rel=0.2)


def test_a_map_gets_its_errors_its_plots_and_its_figures(api):
    report = api.diagnose(*drawn("faulty map: long reach"))
    check = report["checks"]["independence"]
    assert report["fit"]["standard_errors"]["method"] == "spatial"
    assert check["spatial"]["morans_i"] > 0.5
    assert {"residual_map", "correlogram"} <= set(check["plots"])
    line = find(find(report["plots"], kind="correlogram")["layers"], name="correlation")
    assert line["y"][0] > 0.6 > 0.1 > line["y"][-1]
    trust = report["verdict"]["trust"]
    assert (trust["confidence_intervals"], trust["recommended_intervals"]) == ("fail", "pass")


def test_errors_that_ignore_the_map_are_not_trusted_and_are_remedied(api):
    data, model = drawn("faulty map: long reach")
    answer = api.call("remedies", data, model | {"standard_errors": "hc1"})
    assert answer["verdict"]["trust"]["recommended_intervals"] == "fail"
    assert "spatial" in [remedy["model"].get("standard_errors") for remedy in answer["remedies"]]


def test_the_order_of_the_rows_and_the_units_of_the_map_change_nothing(api, rng):
    data, model = drawn("faulty map: towns")
    order = rng.permutation(len(data["x"]))
    moved = {name: np.array(values)[order] for name, values in data.items()}
    moved |= {name: 5e6 + 1024 * moved[name] for name in ("east", "north")}
    first, second = (api.diagnose(each, model, **BARE) for each in (data, moved))
    assert second["checks"]["independence"]["spatial"] == pytest.approx(first["checks"]["independence"]["spatial"])
    assert second["fit"]["coefficients"][1]["recommended"] == pytest.approx(
        first["fit"]["coefficients"][1]["recommended"]
    )


@pytest.mark.parametrize(
    ("coordinates", "words"),
    [
        ({"x": "east"}, "two different columns"),
        ({"x": "east", "latitude": "north"}, "two different columns"),
        ({"x": "east", "y": "nort"}, "north"),
        ({"longitude": "east", "latitude": "metres"}, "between -90 and 90"),
        ({"x": "side", "y": "flat"}, "2 places"),
    ],
)
def test_unusable_coordinates_are_refused(api, coordinates, words):
    data = MAP | {"metres": np.array(MAP["north"]) * 1000, "side": [0, 1] * 45, "flat": [0] * 90}
    assert words in api.refusal(data, {"formula": "y ~ x", "coordinates": coordinates})["detail"]


def test_series_are_found_within_larger_clusters_and_clusters_of_time_do_not_allow_for_them(api):
    data, model = drawn("faulty panel: persistent errors")
    data["state"] = [unit // 2 for unit in data["unit"]]
    by_state, by_time = (api.diagnose(data, model | {"cluster_by": name}, **BARE) for name in ("state", "t"))
    assert "within each unit" in by_state["checks"]["independence"]["summary"]
    assert "differs from one unit" not in api.diagnose(data, model, **BARE)["checks"]["independence"]["summary"]
    assert [report["verdict"]["trust"]["recommended_intervals"] for report in (by_state, by_time)] == ["pass", "fail"]
    assert find(by_time["checks"]["independence"]["actions"], field="/model/cluster_by")["value"] == ["unit", "t"]


def test_the_bias_of_a_lagged_response_is_named_with_its_size(api, rng):
    y = rng.normal(size=(26, 500))
    for t in range(1, len(y)):
        y[t] += 0.5 * y[t - 1]
    data = {"y": y[-7:].ravel(), "t": np.repeat(np.arange(7), 500), "unit": np.tile(np.arange(500), 7)}
    report = api.diagnose(data, "y ~ lag(y) | unit + t", **BARE)
    estimate, summary = report["fit"]["coefficients"][0]["estimate"], report["checks"]["independence"]["summary"]
    assert report["verdict"]["trust"]["estimates"] == "fail"
    assert estimate + float(summary.split("too low by roughly ")[1][:4]) == pytest.approx(0.5, abs=0.07)


def test_a_column_that_looks_like_a_cluster_is_put_as_a_question(api, rng):
    person, age, x = rng.permutation(240) // 6, rng.integers(20, 60, 240), rng.normal(size=240)
    noise = rng.normal(size=240)
    data = {"age": age, "person": 300 + person, "x": x, "y": x + rng.normal(size=40)[person] + noise}
    check = api.diagnose(data, **BARE)["checks"]["independence"]
    assert check["status"] == "pass"
    assert "Does person name a person" in check["questions"][0]
    assert find(check["actions"], field="/model/cluster_by")["value"] == "person"
    assert "person" in find(api.call("remedies", data, "y ~ x")["notes"], code="likely_cluster")["message"]
    quantity = api.diagnose(data | {"y": x + (age / 20) ** 2 + noise}, **BARE)["checks"]["independence"]
    assert find(quantity["actions"], field="/model/cluster_by")["value"] is None


def test_misspelt_names_of_pairs_still_look_like_a_cluster_beside_free_text(api, rng):
    pair, x = rng.permutation(200) // 2, rng.normal(size=200)
    names = [f"couple {chr(97 + i // 10)}{chr(97 + i % 10)}" for i in pair]
    names[:15] = map(str.upper, names[:15])
    remarks = [f"remark {i}" for i in range(200)]
    data = {"remark": remarks, "couple": names, "x": x, "y": x + rng.normal(size=100)[pair] + rng.normal(size=200)}
    check = api.diagnose(data, **BARE)["checks"]["independence"]
    assert find(check["actions"], field="/model/cluster_by")["value"] == "couple"
