import random

import pytest

from tests.support import BARE, LINE, REFERENCE

DATA = REFERENCE["datasets"]["small"]


@pytest.mark.parametrize(
    ("spelling", "in_r"),
    [
        ("np.log(y) ~ I(x**2)", "log(y) ~ I(x^2)"),
        ("y ~ C(k)", "y ~ factor(k)"),
        ('y ~ Q("x") + `z`', "y ~ x + z"),
        ("y ~ (x + z)**2", "y ~ x * z"),
        ("y~x\n  +z", "y ~ x + z"),
    ],
)
def test_other_spellings_give_the_same_coefficients(api, spelling, in_r):
    assert (
        api.diagnose(DATA, spelling, **BARE)["fit"]["coefficients"]
        == api.diagnose(DATA, in_r, **BARE)["fit"]["coefficients"]
    )


def test_dot_is_every_other_column(api):
    report = api.diagnose({name: DATA[name] for name in ("z", "y", "x", "w")}, "y ~ . - w")
    assert [c["term"] for c in report["fit"]["coefficients"]] == ["(Intercept)", "z", "x"]


def test_response_and_predictors_are_never_parsed(api):
    report = api.diagnose({"log(a) + b": LINE["x"], "~": LINE["y"]}, {"response": "~", "predictors": ["log(a) + b"]})
    assert report["fit"]["formula"] == "`~` ~ `log(a) + b`"


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ x^2", "I(x^2)"),
        ("y ~ x + ", "character 9"),
        ("y ~ (x", "')'"),
        ("y ~ xx", "Did you mean 'x'?"),
        ("y ~ lg(x)", "Did you mean 'log'?"),
        ("y ~ x:(1 | g)", "on its own"),
        ("y ~ body mass", "backticks"),
        ("y ~ log(z)", "log(z) has no finite value at index"),
        ("y ~ log(g)", "needs numbers"),
        ("g ~ x", "not a category"),
        ("y ~ y", "both the response and a predictor"),
        ("y ~ poly(k, 6)", "distinct values"),
        ("trial$y ~ trial$x", "y, not trial$y"),
        ('trial[["y"]] ~ x', "Name a column alone"),
        ("lm(y ~ x, data = trial)", "only the formula"),
        ("fit <- lm(y ~ x)", "only the formula"),
        ("y ~ relevel(g, ref = 'elms')", "Did you mean 'elm'?"),
        ("y ~ C(g, Treatment('elm'))", "relevel"),
        ("y ~ s(x)", "ns(x, df = 4)"),
        ("y ~ gamma(x)", "The commonest are log"),
        ("y ~ ns(k, df = 4)", "only 4 distinct values"),
        ("y ~ ns(x, df = 2.5)", "whole number"),
        ("y ~ bs(x, df = 2)", "from 3 to"),
        ("y ~ ns(x, knots = c(5, 50))", "outside its range"),
        ("y ~ ns(x, knots = z)", "not a column"),
        ("y ~ log(ns(x, 2))", "terms of their own"),
        ("y ~ cut(x, c(1, 1, 9))", "all differ"),
        ("y ~ I(k %in% 1:1e9)", "more values than the limit"),
        ("y ~ I(g %in% 1:2)", "compares a number with text"),
        ("y ~ max(x, 3)", "pmax"),
        ("y ~ month(x)", "needs dates"),
        ("y ~ lag(x, -1)", "whole number of steps back"),
        ("y ~ lag(x, 1:3)", "lag(x) + lag(x, 2)"),
        ("y ~ " + "diff(" * 30 + "x" + ")" * 30, "nested deeper"),
        ("y ~ I(g == “elm”)", "straight quotes"),
        ("x + z", "needs a response"),
        ("y ~ __import__('os')", "no function '__import__'"),
        ("y ~ " + "(" * 200 + "x" + ")" * 200, "nesting"),
        ("y ~ " + " * ".join(f"I(x + {i})" for i in range(30)), "LINECHECK_MAX_COEFFICIENTS"),
        ("y ~ " + "x + " * 9000 + "z", "LINECHECK_MAX_FORMULA_LENGTH"),
    ],
    ids=lambda text: text[:24],
)
def test_faults_are_named(api, formula, said):
    problem = api.refusal(DATA, formula)
    assert said in problem["detail"]
    assert problem["errors"][0]["pointer"] == "/model/formula"


NAMES = ["x", "z", "g", "b", "k", "w", "y", "pi", "`x`", ".", "0", "1", "2", "-1", "1e300", ".5", "TRUE", "'elm'"]
FUNCTIONS = ["I", "log", "sqrt", "exp", "poly", "scale", "factor", "offset", "ifelse", "C", "Q", "abs", "pmin", ""]
FUNCTIONS += ["ns", "bs", "cut", "c", "relevel", "as.numeric", "mean", "quantile", "month", "lag", "diff", "cbind"]
OPERATORS = ["+", "+", "-", "*", ":", "/", "^", "**", ">", "==", "&", "|", ",", ",", "%in%", "%%"]
JUNK = ["(", ")", "~", "`", '"', "\\", "=", "!", "\0", "é", "\n", "%", "raw=", " "]


def random_formula(dice):
    def expression(depth):
        roll = dice.random()
        if depth == 0 or roll < 0.3:
            return dice.choice(NAMES)
        if roll < 0.6:
            return f"{dice.choice(FUNCTIONS)}({expression(depth - 1)})"
        return f"{expression(depth - 1)} {dice.choice(OPERATORS)} {expression(depth - 1)}"

    text = f"{'y' if dice.random() < 0.7 else expression(2)} ~ {expression(dice.randint(1, 4))}"
    at = dice.randrange(len(text))
    return text[:at] + dice.choice(JUNK) + text[at:] if dice.random() < 0.15 else text


def test_random_text_is_fitted_or_refused(api, request):
    dice, seen = random.Random(1), set()
    for _ in range(request.config.getoption("--fuzz") * 6):
        formula = random_formula(dice)
        response = api.send_json(
            "/v1/diagnose", {"data": DATA, "model": {"formula": formula}, "options": {"plots": "all"}}
        )
        assert response.status_code in (200, 422), (formula, api.trace_of(response))
        seen.add(response.status_code)
    assert seen == {200, 422}
