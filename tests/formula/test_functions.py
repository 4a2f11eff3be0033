import numpy as np
import pytest

import linecheck
from tests.formula.support import TERMS, assert_equals_r, diagnose, estimates, name_of
from tests.support import assert_holds, find

DATA = TERMS["data"]


@pytest.mark.parametrize("case", TERMS["functions"] + TERMS["subsets"], ids=name_of)
def test_names_estimates_and_predictions_equal_r(case):
    assert_equals_r(DATA, case)
    if case["predictions"]:
        answer = linecheck.predict(DATA, new_data=TERMS["new_data"], **case["model"])
        assert answer.to_dict()["predictions"]["estimate"] == pytest.approx(case["predictions"], rel=1e-7)


@pytest.mark.parametrize(
    "formula",
    ["y ~ I(x - mean(x))", "y ~ cut(x, 4)", "y ~ as.numeric(factor(k))", "y ~ relevel(factor(k), 3)", "y ~ bs(x, 5)"],
)
def test_one_new_row_is_treated_as_it_was_when_fitted(formula):
    first = {name: values[:1] for name, values in DATA.items()}
    predicted = linecheck.predict(DATA, formula, new_data=first).to_dict()["predictions"]["estimate"]
    assert predicted == pytest.approx(diagnose(DATA, formula)["observations"]["fitted"][:1])


def test_a_month_is_also_a_number():
    data = DATA | {"m": [int(day[5:7]) for day in DATA["day"]]}
    by_date, by_number = (f"y ~ sin({m}) + I({m} %in% 6:8) + I({m} > 10)" for m in ("month(day)", "m"))
    assert estimates(diagnose(data, by_date)) == pytest.approx(estimates(diagnose(data, by_number)))


@pytest.mark.parametrize("response", ["qlogis(p)", "asinh(p)", "asin(sqrt(p))", "atanh(p)"])
def test_a_transformed_response_is_undone(response):
    data = {"p": DATA["p"], "x": DATA["p"]}
    exact = f"{response} ~ I({response.replace('(p)', '(x)')})"
    answer = linecheck.predict(data, exact, new_data={"x": [0.2, 0.7]}).to_dict()
    assert answer["original_scale"]["median"] == pytest.approx([0.2, 0.7])


def test_rows_outside_the_subset_are_listed():
    dropped = find(diagnose(DATA, "x ~ z", subset="y > 9")["data"]["dropped"], reason="subset")
    assert dropped["count"] == np.count_nonzero(~(np.array(DATA["y"], float) > 9))


@pytest.mark.parametrize(
    ("subset", "said"),
    [("x", "true or false"), ("k = 2", "write =="), ("x > 1 and z > 0", "single &"), ("zz > 0", "Did you mean 'z'")],
)
def test_a_faulty_subset_is_named(subset, said):
    with pytest.raises(linecheck.InputError, match=said) as refusal:
        diagnose(DATA, "y ~ x", subset=subset)
    assert refusal.value.pointer.endswith("subset")


@pytest.mark.parametrize("case", TERMS["straightness"], ids=lambda case: case["formula"])
def test_rainbow_and_harvey_collier_equal_lmtest(case):
    tests = diagnose(DATA, case["formula"], tests="all")["checks"]["linearity"]["tests"]
    for name, expected in case["tests"].items():
        assert_holds(find(tests, name=name), expected)
