import numpy as np
import pytest

from benchmarks.scenarios import SCENARIOS, wander
from linecheck.services.remedies import search
from tests.samples import seeded
from tests.support import BARE, LINE, coefficient, find


def remedies(api, data, model="y ~ x", **options):
    """Also posts each one back."""
    answer = api.call("remedies", data, model, options)
    for remedy in answer["remedies"]:
        assert api.diagnose(data, remedy["model"], **options, **BARE)["verdict"] == remedy["verdict"]
        assert "after seeing the data" in remedy["interpretation"]
        assert len(remedy["model"]["weights"] or "") <= 80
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
    assert best["summary"].startswith("Should rows be compared at the same country? If so, add country.")


def test_repeated_measures_get_a_random_intercept_or_clustered_errors_and_then_a_subset(api):
    request = api.example("clustered")
    mixed, errors, *_, last = remedies(api, request["data"], request["model"] | {"standard_errors": "classical"})
    assert mixed["model"]["formula"] == "score ~ class_size + (1 | school)"
    assert (errors["model"]["standard_errors"], errors["verdict"]["trust"]["recommended_intervals"]) == ("cr2", "pass")
    assert (last["model"]["one_per"], last["rows_lost"]) == ("school", 128)
    assert "loses 128" in last["summary"]


def test_errors_already_in_use_are_a_note_and_rows_are_not_thrown_away_instead(api):
    request = api.example("clustered")
    # Survey weights rule out a mixed model.
    survey = request["model"] | {"weights": "class_size", "weight_type": "sampling"}
    answer = api.call("remedies", request["data"], survey)
    assert answer["remedies"] == []
    assert "independence" in find(answer["notes"], code="already_allowed_for")["message"]


def test_clusters_get_their_own_intercepts_where_slopes_survive_that(api, rng):
    firm, x = np.repeat(np.arange(12), 15), rng.normal(size=180)
    data = {"firm": firm, "x": x, "y": x + 2 * rng.normal(size=12)[firm] + rng.normal(size=180)}
    best = remedies(api, data, {"formula": "y ~ x", "cluster_by": "firm"})[:2]
    assert [remedy["model"]["formula"] for remedy in best] == ["y ~ x + (1 | firm)", "y ~ x | firm"]
    assert all((remedy["rows_lost"], remedy["remaining"]) == (0, []) for remedy in best)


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
    kind = "error_structure" if spread == "group" else "weights"
    assert (found[0]["kind"], found[0]["verdict"]["status"]) == (kind, "pass")


def test_a_season_gets_waves(api, rng):
    t = np.arange(120)
    data = {"t": t, "y": 0.05 * t + 2 * np.sin(t * np.pi / 6 + 1) + rng.normal(size=120)}
    best = remedies(api, data, {"formula": "y ~ t", "order_by": "t", "period": 12})[0]
    assert best["model"]["formula"] == "y ~ t + cos(2 * pi * t/12) + sin(2 * pi * t/12)"


def test_a_long_series_can_be_thinned(api, rng):
    data = {"x": rng.normal(size=600), "y": wander(rng, 600, 0.6)}
    found = remedies(api, data, {"formula": "y ~ x", "rows_in_time_order": True, "standard_errors": "classical"})
    assert [remedy["kind"] for remedy in found] == ["error_structure", "standard_errors", "add_term", "subset"]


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
def test_every_remedy_keeps_its_promise_and_changes_something(api, scenario):
    request = scenario.request(0, 0)
    before = api.diagnose(request["data"], request["model"], **BARE)
    for remedy in remedies(api, request["data"], request["model"]):
        after = api.diagnose(request["data"], remedy["model"], **BARE)
        assert after["fit"]["coefficients"] != before["fit"]["coefficients"]
        alarms = {name for name, check in after["checks"].items() if is_cause(check)} - {"collinearity"}
        assert set(remedy["remaining"]) <= alarms
        if remedy["model"]["standard_errors"] == "auto":
            assert set(remedy["remaining"]) == alarms
            assert not alarms & set(remedy["repairs"])
        assert all(is_cause(before["checks"][name]) for name in remedy["repairs"])


def is_cause(check):
    return check["status"] in ("warn", "fail") and not check.get("explained_by")


def test_the_search_stops_at_its_budget_when_far_more_could_be_tried(api, rng):
    columns = {name: np.exp(rng.normal(size=500)) for name in "abcdef"}
    a, b, c, d, *_ = columns.values()
    y = 20 + 3 * np.sin(3 * a) + 3 * np.cos(2 * b) + np.minimum(c * d, 6) + np.sqrt(a) * rng.exponential(size=500)
    notes = api.call("remedies", columns | {"y": y}, "y ~ .")["notes"]
    refits = int(find(notes, code="search")["message"].split()[3])
    assert search.FIRST_STEPS < refits <= search.FIRST_STEPS + search.STEPS_BUILT_ON * search.SECOND_STEPS


def test_season_terms_are_offered_with_errors_that_carry_over(api, rng):
    t = np.arange(144)
    data = {"t": t, "x": rng.normal(size=144), "y": 3 * np.cos(t * np.pi / 6) + wander(rng, 144, 0.7)}
    found = remedies(api, data, {"formula": "y ~ x", "order_by": "t", "period": 12})
    assert "cos(" in found[0]["model"]["formula"]
    assert (found[0]["model"]["correlation"], found[0]["remaining"]) == ("ar1", [])


def test_no_subset_that_makes_a_term_constant(api, rng):
    tree, age = np.repeat(np.arange(14), 6), np.tile([3, 5, 10, 15, 20, 25], 14)
    data = {"tree": tree, "age": age, "y": 2 * age + 3 * rng.normal(size=14)[tree] + rng.normal(size=84)}
    found = remedies(api, data, {"formula": "y ~ age", "cluster_by": "tree"})
    assert [remedy["model"]["formula"] for remedy in found] == ["y ~ age + (1 | tree)", "y ~ age | tree"]


def test_three_missing_terms_are_added_at_once(api, rng):
    a, b, c, d, e = rng.normal(size=(5, 400))
    best = remedies(api, {"a": a, "b": b, "c": c, "d": d, "y": a**2 - b**2 + c * d + e}, "y ~ .")[0]
    assert best["verdict"]["status"] == "pass"


def formulas(found):
    return [remedy["model"]["formula"] for remedy in found]


def offered_columns(api, data, model, **options):
    """Those in a remedy, or in the note on a sound model."""
    answer = api.call("remedies", data, model, options)
    return " ".join(formulas(answer["remedies"]) + [note["message"] for note in answer["notes"]])


@pytest.mark.parametrize(
    "made",
    [
        lambda y, size: np.exp(y).round(2),
        lambda y, size: -3 * y,
        lambda y, size: (y - y.mean()) ** 2,
        lambda y, size: np.exp(y) / size,
        lambda y, size: y - size,
        lambda y, size: 1 * (y > 5),
        lambda y, size: np.array(["low", "middle", "high"])[np.digitize(y, [4.5, 5.5])],
    ],
    ids=["unlogged", "rescaled", "squared", "a rate", "a change", "a flag", "bands"],
)
def test_a_column_made_from_the_response_is_never_offered_but_a_real_cause_is(api, rng, made):
    x, cause, size = rng.normal(size=300), rng.normal(size=300), rng.uniform(1, 3, 300)
    y = 5 + 0.3 * x + 0.5 * cause + 0.4 * rng.normal(size=300)
    data = {"x": x, "cause": cause, "size": size, "y": y, "leak": made(y, size)}
    offered = offered_columns(api, data, "y ~ x", candidates=["cause"]) + offered_columns(api, data, "y ~ x")
    assert "leak" not in offered
    assert "y ~ x + cause" in offered


def test_not_even_a_named_candidate_may_restate_the_response(api, rng):
    x = rng.normal(size=200)
    y = x + rng.normal(size=200)
    assert "+ pay" not in offered_columns(api, {"x": x, "y": y, "pay": np.exp(y / 2)}, "y ~ x", candidates=["pay"])


def test_a_new_column_ranks_below_a_log_unless_it_was_named(api, rng):
    x, skill = rng.uniform(0, 2, 300), np.exp(0.6 * rng.normal(size=300))
    data = {"x": x, "skill": skill, "y": 0.5 * x + 2 * skill + 2 + 0.5 * rng.normal(size=300)}
    unnamed, named = remedies(api, data), remedies(api, data, candidates=["skill"])
    assert formulas(unnamed)[0] == "log(y) ~ x"
    assert "?" in find(unnamed, kind="add_variable")["summary"]
    assert named[0]["summary"].startswith("Add skill.")


@pytest.mark.parametrize("weight_type", ["sampling", "frequency"])
def test_weights_that_say_whom_rows_stand_for_are_kept(api, rng, weight_type):
    x, w = rng.uniform(1, 9, 300), rng.integers(1, 4, 300)
    data = {"x": x, "w": w, "y": (x - 5) ** 2 - 9 + 0.4 * x * rng.normal(size=300)}
    found = remedies(api, data, {"formula": "y ~ x", "weights": "w", "weight_type": weight_type})
    assert {(remedy["model"]["weights"], remedy["model"]["weight_type"]) for remedy in found} == {("w", weight_type)}


def test_undeclared_survey_weights_are_not_cancelled(api, rng):
    x, w = rng.normal(size=400), np.exp(rng.normal(size=400))
    answer = api.call("remedies", {"x": x, "w": w, "y": x + rng.normal(size=400)}, {"formula": "y ~ x", "weights": "w"})
    assert answer["verdict"]["primary_issue"] == "equal_variance"
    assert {remedy["model"]["weights"] for remedy in answer["remedies"]} <= {"w"}


def test_weights_that_move_a_slope_are_evidence_and_no_repair(api, rng):
    """The slope differs between a quiet and a noisy period, so weights would estimate the quiet one's alone."""
    t, x = np.arange(600), rng.normal(size=600)
    is_noisy = t >= 300
    data = {"t": t, "x": x, "y": np.where(is_noisy, 2 * x + 3 * rng.normal(size=600), 0.3 * rng.normal(size=600))}
    answer = api.call("remedies", data, {"formula": "y ~ x + t"})
    before = coefficient(api.diagnose(data, "y ~ x + t", **BARE))
    assert "coefficient of x" in find(answer["notes"], code="weights_move_estimates")["message"]
    for remedy in answer["remedies"]:
        after = coefficient(api.diagnose(data, remedy["model"], **BARE))
        assert not remedy["model"]["weights"] or after["estimate"] == pytest.approx(before["estimate"], abs=0.3)


def test_a_funnel_gets_the_weights_of_a_textbook(api, rng):
    x = rng.uniform(1, 9, 2000)
    best = remedies(api, {"x": x, "y": x - 5 + x * rng.normal(size=2000)})[0]
    assert best["summary"].startswith("Weight the rows by 1/x^2.")


def test_weights_for_many_groups_are_not_written_out(api, rng):
    group = rng.integers(0, 30, 900)
    data = {"g": np.char.add("group ", group.astype(str)), "y": np.exp(group / 12) * rng.normal(size=900)}
    answer = api.call("remedies", data, "y ~ g")
    assert not any(remedy["model"]["weights"] for remedy in answer["remedies"])
    assert "equal variance" in find(answer["notes"], code="already_allowed_for")["message"]


def test_a_curve_that_levels_off_gets_a_log_and_no_cubic(api, rng):
    dose = np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 5)
    found = remedies(api, {"x": dose, "y": 200 * dose / (0.06 + dose) + 8 * rng.normal(size=30)})
    assert "log(x)" in formulas(found)[0]
    assert "I(x^3)" not in " ".join(formulas(found))


def test_no_polynomial_goes_beyond_a_cubic(api, rng):
    x = rng.uniform(-6, 6, 200)
    offered = " ".join(formulas(remedies(api, {"x": x, "y": x**5 / 300 + x**3 / 8 - 4 * x + rng.normal(size=200)})))
    assert "ns(x, df = " in offered
    assert not any(f"^{degree}" in offered or f", {degree})" in offered for degree in (4, 5, 6))


def test_a_code_for_groups_becomes_a_factor_and_is_never_logged(api, rng):
    diet = np.repeat([1, 2, 3, 4], 30)
    found = remedies(api, {"diet": diet, "y": 10 + 6 * np.log(diet) + 0.5 * rng.normal(size=120)}, "y ~ diet")
    assert formulas(found)[0] == "y ~ factor(diet)"
    assert not any("log(diet)" in formula or "diet^" in formula for formula in formulas(found))


def test_logs_of_both_sides_name_what_was_logged(api, rng):
    mass, rooms = np.exp(rng.uniform(0, 5, 150)), rng.integers(1, 4, 150)
    data = {"mass": mass, "rooms": rooms, "y": mass**0.7 * np.exp(0.2 * rooms + 0.3 * rng.normal(size=150))}
    best = remedies(api, data, "y ~ mass + rooms")[0]
    assert best["model"]["formula"] == "log(y) ~ log(mass) + rooms"
    assert best["summary"].startswith("Take logs of y and mass.")


@pytest.mark.parametrize("errors", ["auto", "classical"])
def test_a_growing_seasonal_series_gets_its_log_first(api, rng, errors):
    t = np.arange(144)
    y = np.exp(4.8 + 0.012 * t + 0.15 * np.sin(t * np.pi / 6) + 0.04 * wander(rng, 144, 0.7))
    found = remedies(api, {"t": t, "y": y}, {"formula": "y ~ t", "order_by": "t", "standard_errors": errors})
    assert formulas(found)[0].startswith("log(y) ~ t")


def test_rows_that_hold_a_code_for_missing_are_left_out_first(api, rng):
    x = rng.uniform(1, 9, 100)
    y = 3 + x + rng.normal(size=100)
    y[[4, 40, 77]] = -999
    best = remedies(api, {"x": x, "y": y})[0]
    assert best["summary"].startswith("Leave out the 3 rows where y is -999")
    assert (best["model"]["exclude_rows"], best["remaining"]) == ([4, 40, 77], [])


def test_a_response_that_is_mostly_zeros_is_neither_transformed_nor_weighted(api, rng):
    x = rng.uniform(0, 2, 600)
    y = (rng.uniform(size=600) < 0.15 + 0.1 * x) * np.exp(3 + x + rng.normal(size=600)).round()
    answer = api.call("remedies", {"x": x, "y": y}, "y ~ x")
    assert answer["verdict"]["primary_issue"]
    assert all(formula.startswith("y ~") for formula in formulas(answer["remedies"]))
    assert not any(remedy["model"]["weights"] for remedy in answer["remedies"])


def test_a_column_that_ends_the_main_problem_is_offered_although_smaller_ones_then_show(api, rng):
    x, kind = rng.integers(0, 2, 300), rng.integers(0, 3, 300)
    y = x * (1 + 0.8 * kind) + 8 * (kind == 2) + (1 + 0.6 * x) * rng.normal(size=300)
    data = {"x": x, "kind": np.array(list("abc"))[kind], "y": y}
    found = api.call("remedies", data, "y ~ x", {"candidates": ["kind"]})["remedies"]
    assert "kind" in found[0]["model"]["formula"]


def test_the_note_on_weights_agrees_with_the_remedies_offered(api):
    answers = []
    for rng in seeded(6):
        x, z = rng.uniform(1, 5, (2, 300))
        answers.append(
            api.call("remedies", {"x": x, "z": z, "y": np.exp(x + z / 3 + rng.normal(0, x**-2 / 2))}, "y ~ x + z")
        )
    notes = [
        (any(remedy["model"]["weights"] for remedy in answer["remedies"]), note["message"])
        for answer in answers
        for note in answer["notes"]
        if note["code"] == "weights_move_estimates"
    ]
    assert any(has_weights for has_weights, _ in notes)
    assert all(("not offered" in message) != has_weights for has_weights, message in notes)


def test_an_alarm_that_stays_is_told_with_what_allows_for_it(api, rng):
    x, site = rng.uniform(-2, 2, 400), np.repeat(np.arange(40), 10)
    data = {"x": x, "site": site, "y": 2 * x**2 + rng.normal(size=40)[site] + rng.normal(size=400)}
    found = remedies(api, data, {"formula": "y ~ x", "cluster_by": "site"})
    square = next(remedy for remedy in found if remedy["model"]["formula"] == "y ~ x + I(x^2)")
    assert square["summary"].endswith("The alarm on independence stays, but the recommended intervals allow for it.")


def test_a_remedy_keeps_its_verdict_beside_a_column_that_looks_like_a_cluster(api, rng):
    person, x = np.repeat(np.arange(12), 10), rng.uniform(1, 9, 120)
    y = np.exp(0.4 * x + 0.5 * rng.normal(size=12)[person] + 0.2 * rng.normal(size=120))
    data = {"x": x, "y": y, "person": person}
    first = api.call("remedies", data, "y ~ x")["remedies"][0]
    report = api.diagnose(data, first["model"])
    assert "person" in report["checks"]["independence"]["summary"]
    assert report["verdict"] == first["verdict"]


def test_the_column_that_the_response_was_cut_from_is_not_offered(api, rng):
    x = rng.normal(size=300)
    grams = 3000 + 300 * x**2 + 500 * rng.normal(size=300)
    found = remedies(api, {"x": x, "grams": grams, "y": grams < 3100}, {"formula": "y ~ x", "family": "binomial"})
    assert found
    assert not any("grams" in remedy["model"]["formula"] for remedy in found)


def test_the_log_of_an_income_is_tried_however_many_other_problems_there_are(api, rng):
    region, year = np.repeat(list("abcde"), 240), np.tile(np.arange(12), 100)
    income = np.exp(8 + np.repeat(rng.normal(size=100), 12) + 0.3 * rng.normal(size=1200))
    errors = np.repeat(3 * rng.normal(size=100), 12) + np.where(region == "a", 9, 3) * (1 - rng.gamma(2, 0.5, 1200))
    data = {"income": income, "region": region, "year": year}
    data["life"] = 20 + 6 * np.log(income) + np.where(region == "b", 0.9, 0.2) * year + errors
    assert remedies(api, data, "life ~ income + year + region")[0]["model"]["formula"].startswith("life ~ log(income)")


def test_logs_of_both_sides_leave_a_month_as_it_is(api, rng):
    size = np.exp(rng.normal(4, 1, 240))
    data = {"size": size, "month": np.tile(np.arange(1, 13), 20), "y": size**0.6 * np.exp(rng.normal(0, 0.2, 240))}
    assert remedies(api, data, "y ~ size + month")[0]["model"]["formula"] == "log(y) ~ log(size) + month"


@pytest.mark.parametrize(
    ("formula", "first"),
    [
        ("y ~ I(cost/units)", "log(y) ~ log(cost/units)"),
        ("y ~ I(price/1000)", "log(y) ~ log(price)"),
        ("y ~ scale(price)", "log(y) ~ log(price)"),
        ("I(total/units) ~ price", "log(total/units) ~ log(price)"),
        ("total/units ~ price", "log(total/units) ~ log(price)"),
    ],
)
def test_a_rate_or_another_unit_is_logged_as_a_column_would_be(api, rng, formula, first):
    price, units = np.exp(rng.normal(4, 1, 240)), rng.uniform(1, 9, 240)
    y = price**0.6 * np.exp(rng.normal(0, 0.2, 240))
    data = {"price": price, "units": units, "cost": price * units, "y": y, "total": y * units}
    assert remedies(api, data, formula)[0]["model"]["formula"] == first


@pytest.mark.parametrize("term", ["I(1/x)", "I(x * x)", "I(x^2)", "sqrt(x)"])
def test_a_transform_that_the_caller_chose_is_not_logged_again(api, rng, term):
    x = np.exp(rng.normal(2, 1, 240))
    offered = remedies(api, {"x": x, "y": x**0.2 * np.exp(rng.normal(0, 0.1, 240))}, f"y ~ {term}")
    assert offered and not any(remedy["change"].startswith(("use log", "take logs")) for remedy in offered)


def test_a_bend_among_categories_gets_their_interaction_and_counts_as_weights_get_a_note(api):
    """Berkeley's admissions of 1973 (Bickel, Hammel and O'Connell 1975)."""
    counts = [
        512,
        313,
        89,
        19,
        353,
        207,
        17,
        8,
        120,
        205,
        202,
        391,
        138,
        279,
        131,
        244,
        53,
        138,
        94,
        299,
        22,
        351,
        24,
        317,
    ]
    data = {"admit": [1, 0] * 12, "sex": list("mmff") * 6, "dept": np.repeat(list("ABCDEF"), 4), "n": counts}
    model = {"formula": "admit ~ sex + dept", "family": "binomial", "weights": "n"}
    best = remedies(api, data, model)[0]["model"]
    assert (best["formula"], best["link"]) == ("admit ~ sex + dept + sex:dept", None)
    note = find(api.diagnose(data, model, **BARE)["notes"], code="weights_as_trials")
    assert (note["actions"][0]["field"], note["actions"][0]["value"]) == ("/model/weight_type", "frequency")


def test_series_that_drift_get_differences_first_though_their_changes_carry_over(api):
    rng = np.random.default_rng(1)
    changes = np.convolve(rng.normal(size=401), [1, -0.6], "valid")
    x, y = np.cumsum(rng.normal(0.3, 1, 400)), np.exp(np.cumsum(0.004 + 0.06 * changes))
    model = {"formula": "y ~ x", "order_by": "t"}
    assert remedies(api, {"x": x, "y": y, "t": np.arange(400)}, model)[0]["model"]["formula"].startswith("diff(")


def test_an_alarm_that_a_family_only_renames_is_not_said_to_end(api, rng):
    x = rng.uniform(0, 3, 600)
    data = {"x": x, "y": np.exp(x) * rng.gamma(shape := 40 / np.exp(x), 1 / shape)}
    gamma = next(remedy for remedy in remedies(api, data) if remedy["change"] == "use the gamma family with a log link")
    assert "dispersion" in gamma["remaining"] and "equal_variance" not in gamma["repairs"]
    assert "alarm on equal variance becomes one on dispersion" in gamma["summary"]
