import numpy as np
import pytest

from benchmarks.scenarios import SCENARIOS, wander
from tests.support import BARE, LINE


def remedies(api, data, model="y ~ x", **options):
    """Also posts each one back."""
    answer = api.call("remedies", data, model, options)
    for remedy in answer["remedies"]:
        assert api.diagnose(data, remedy["model"], **options, **BARE)["verdict"] == remedy["verdict"]
        assert "after seeing the data" in remedy["interpretation"]
    assert [len(r["remaining"]) for r in answer["remedies"]] == sorted(len(r["remaining"]) for r in answer["remedies"])
    return answer["remedies"]


def of_example(api, name):
    request = api.example(name)
    return remedies(api, request["data"], request["model"])


def test_a_sound_model_gets_none(api):
    assert of_example(api, "sound") == []


def test_an_arch_gets_a_square(api):
    best = of_example(api, "curved")[0]
    assert (best["kind"], best["verdict"]["status"]) == ("add_term", "pass")
    assert best["model"]["formula"] == "yield_t ~ fertiliser_kg + I(fertiliser_kg^2)"


def test_times_that_fan_out_get_a_log(api, rng):
    age = rng.uniform(20, 80, 100)
    best = remedies(api, {"age": age, "rt": np.exp(0.03 * age + 0.35 * rng.normal(size=100))}, "rt ~ age")[0]
    assert (best["kind"], best["model"]["formula"]) == ("transform_response", "log(rt) ~ age")


def test_a_column_the_data_have_is_added_without_being_named(api, rng):
    age, country = rng.uniform(4, 12, 100), np.repeat(["north", "south"], 50)
    data = {
        "age": age,
        "country": country,
        "height": 90 + 5 * age + 7 * (country == "north") + 3 * rng.normal(size=100),
    }
    best = remedies(api, data | {"id": np.arange(100)}, "height ~ age")[0]
    assert (best["kind"], best["model"]["formula"]) == ("add_variable", "height ~ age + country")


def test_repeated_measures_get_clustered_errors_and_then_a_subset(api):
    first, second = of_example(api, "clustered")
    assert (first["model"]["standard_errors"], first["verdict"]["trust"]["recommended_intervals"]) == ("cr2", "pass")
    assert (second["model"]["one_per"], second["rows_lost"]) == ("school", 128)
    assert "loses 128" in second["summary"]


def test_an_influential_row_is_left_out_only_as_a_sensitivity_check(api, rng):
    x = np.append(rng.uniform(0.2, 1.2, 24), 2.4)
    found = remedies(api, {"x": x, "y": 2 + 14 * x + np.append(rng.normal(size=24), -9)})
    at = [remedy["kind"] for remedy in found].index("exclude_rows")
    assert found[at]["model"]["exclude_rows"] == [24]
    assert "sensitivity check" in found[at]["summary"]
    assert all(remedy["remaining"] or remedy["model"]["exclude_rows"] for remedy in found[at:])


def test_no_log_of_zero(api, rng):
    x = np.append(0, rng.uniform(0, 9, 149))
    found = remedies(api, {"x": x, "y": rng.poisson(np.exp(0.45 * x))})
    assert found
    assert not any("log(" in remedy["model"]["formula"] for remedy in found)


@pytest.mark.parametrize("spread", ["x", "bow tie", "group", "fitted"])
def test_weights_are_written_as_an_expression_that_works(api, rng, spread):
    x, z, g = rng.uniform(1, 9, 400), rng.uniform(0, 8, 400), rng.choice(['a "b"', "c\\d", "e"], 400)
    mean = x + z + 3 * (g == "e")
    sd = {"x": x, "bow tie": 0.3 + abs(x - 5), "group": 1 + 3 * (g == "e"), "fitted": np.exp(mean / 7)}[spread]
    found = remedies(api, {"x": x, "z": z, "g": g, "y": mean - 10 + sd * rng.normal(size=400)}, "y ~ x + z + g")
    assert (found[0]["kind"], found[0]["verdict"]["status"]) == ("weights", "pass")


def test_a_season_gets_waves(api, rng):
    t = np.arange(120)
    data = {"t": t, "y": 0.05 * t + 2 * np.sin(t * np.pi / 6 + 1) + rng.normal(size=120)}
    best = remedies(api, data, {"formula": "y ~ t", "order_by": "t", "period": 12})[0]
    assert best["model"]["formula"] == "y ~ t + cos(2 * pi * t/12) + sin(2 * pi * t/12)"


def test_a_long_series_can_be_thinned(api, rng):
    data = {"x": rng.normal(size=600), "y": wander(rng, 600, 0.6)}
    found = remedies(api, data, {"formula": "y ~ x", "rows_in_time_order": True})
    assert [remedy["kind"] for remedy in found] == ["standard_errors", "subset"]


def test_two_faults_get_two_steps(api, rng):
    x = rng.uniform(1, 9, 300)
    best = remedies(api, {"x": x, "y": (x - 5) ** 2 - 9 + 0.4 * x * rng.normal(size=300)})[0]
    assert (best["kind"], best["remaining"]) == ("combined", [])
    assert "I(x^2)" in best["model"]["formula"]
    assert best["model"]["weights"]


def test_an_exact_parabola_gets_its_square(api):
    assert remedies(api, LINE | {"y": [(x - 5) ** 2 - 3 for x in LINE["x"]]})[0]["model"]["formula"] == "y ~ x + I(x^2)"


@pytest.mark.parametrize(
    "scenario", [s for s in SCENARIOS if s.faults and s.n < 5000], ids=lambda s: f"{s.name}, {s.n}"
)
def test_the_search_is_bounded_and_every_remedy_keeps_its_promise(api, scenario):
    request = scenario.request(0, 0)
    remedies(api, request["data"], request["model"])
    notes = {note["code"]: note["message"] for note in api.call("remedies", request["data"], request["model"])["notes"]}
    assert "nothing_to_repair" in notes or int(notes["search"].split()[3]) <= 19


def test_season_terms_are_offered_although_autocorrelation_stays(api, rng):
    t = np.arange(144)
    data = {"t": t, "x": rng.normal(size=144), "y": 3 * np.cos(t * np.pi / 6) + wander(rng, 144, 0.7)}
    found = remedies(api, data, {"formula": "y ~ x", "order_by": "t", "period": 12})
    assert any("cos(" in remedy["model"]["formula"] and not remedy["remaining"] for remedy in found)


def test_no_subset_that_makes_a_term_constant(api, rng):
    tree, age = np.repeat(np.arange(14), 6), np.tile([3, 5, 10, 15, 20, 25], 14)
    data = {"tree": tree, "age": age, "y": 2 * age + 3 * rng.normal(size=14)[tree] + rng.normal(size=84)}
    assert [remedy["kind"] for remedy in remedies(api, data, {"formula": "y ~ age", "cluster_by": "tree"})] == [
        "standard_errors"
    ]


def test_three_missing_terms_are_added_at_once(api, rng):
    a, b, c, d, e = rng.normal(size=(5, 400))
    best = remedies(api, {"a": a, "b": b, "c": c, "d": d, "y": a**2 - b**2 + c * d + e}, "y ~ .")[0]
    assert best["verdict"]["status"] == "pass"
