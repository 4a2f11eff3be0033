"""statsmodels results, scikit-learn estimators, and the command."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import linear_model, svm

import linecheck
from linecheck.cli import main
from tests.support import BARE

pytestmark = pytest.mark.filterwarnings("ignore:::statsmodels", "ignore:::patsy")


@pytest.fixture
def data(rng):
    n, site = 300, np.arange(300) // 10
    x, z = rng.normal(size=n), rng.uniform(1, 3, n)
    columns = {"x": x, "z": z, "g": rng.choice(list("abc"), n), "site": site, "hits": rng.binomial(9, 0.4, n)}
    columns |= {"y": x + z + rng.normal(size=30)[site] + rng.normal(size=n), "count": rng.poisson(z * np.exp(x / 3))}
    frame = pd.DataFrame(columns, index=np.arange(n) * 2 + 5).assign(misses=lambda frame: 9 - frame.hits)
    return frame.assign(won=np.where(x + rng.logistic(size=n) > 0, "yes", "no"), gappy=np.where(site == 3, np.nan, x))


RESULTS = {
    "formula": lambda d: smf.ols("y ~ gappy * C(g, Treatment('b')) + np.log(z) + I(x**2)", d).fit(),
    "other contrasts": lambda d: smf.ols("y ~ x + C(g, Sum)", d).fit(),
    "arrays": lambda d: sm.OLS(d.y.to_numpy(), sm.add_constant(d[["x", "z"]].to_numpy())).fit(),
    "no intercept": lambda d: sm.OLS(d.y, d[["x", "z"]]).fit(),
    "weights": lambda d: smf.wls("y ~ gappy", d, weights=1 / d.z).fit(),
    "exposure": lambda d: smf.glm("count ~ gappy", d, family=sm.families.Poisson(), exposure=d.z).fit(),
    "quasi": lambda d: smf.glm("count ~ x", d, family=sm.families.Poisson()).fit(scale="X2"),
    "trials": lambda d: smf.glm("hits + misses ~ x", d, family=sm.families.Binomial()).fit(),
    "text outcome": lambda d: smf.glm("won ~ x", d, family=sm.families.Binomial()).fit(),
    "logit": lambda d: sm.Logit(d.won == "yes", sm.add_constant(d.x)).fit(disp=0),
    "mixed": lambda d: smf.mixedlm("y ~ x", d, groups=d.site).fit(),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_is_diagnosed_as_the_model_that_it_is(data, kind):
    result = RESULTS[kind](data)
    ours = linecheck.diagnose(result, **BARE).coefficients
    assert sorted(ours.estimate) == pytest.approx(sorted(np.asarray(result.params)[: len(ours)]), rel=1e-4)
    assert sorted(ours.std_error) == pytest.approx(sorted(np.asarray(result.bse)[: len(ours)]), rel=2e-3)


def test_a_result_keeps_its_labels_and_clusters_and_takes_keywords(data):
    result = smf.ols("y ~ x", data).fit(cov_type="cluster", cov_kwds={"groups": data.site})
    report = linecheck.diagnose(result, order_by="z")
    assert (report.model.cluster_by, report.model.order_by) == (["site"], "z")
    assert report.observations.residual.to_dict() == pytest.approx(result.resid.to_dict())
    assert linecheck.effects(result).effects[0].estimate == pytest.approx(result.params.x)
    assert linecheck.remedies(result).verdict.primary_issue == "independence"
    assert list(data) == list(result.model.data.frame)


def test_a_frame_changed_since_the_fit_is_not_used(data):
    result = smf.ols("y ~ x", data).fit()
    result.model.data.frame["x"] = data.z
    assert linecheck.diagnose(result, **BARE).coefficients.estimate.tolist() == pytest.approx(result.params.tolist())
    with pytest.raises(linecheck.InputError, match="Give the frame"):
        linecheck.effects(result)


@pytest.mark.parametrize(
    "fit",
    [
        lambda d: smf.ols("y ~ x + z", d).fit_regularized(alpha=0.1),
        lambda d: smf.glm("count ~ x + z", d, family=sm.families.Poisson()).fit_constrained("x = 0"),
        lambda d: smf.rlm("y ~ x", d).fit(),
    ],
)
def test_another_model_is_refused_but_can_be_validated(data, fit):
    with pytest.raises(linecheck.InputError, match=r"linecheck\.validate"):
        linecheck.diagnose(fit(data))
    assert linecheck.validate(fit(data), data, **BARE).scores.n == 300


def test_an_estimator_is_judged_as_its_predictions_are(data):
    model = linear_model.Ridge().fit(data[["x"]][:150], data.y[:150])
    rows = data[["x", "z", "site"]][150:]
    answer = linecheck.validate(model, rows, data.y[150:], cluster_by="site")
    table = rows.assign(y=data.y, predicted=model.predict(rows[["x"]]))
    assert answer == linecheck.validate(table, observed="y", predicted="predicted", cluster_by="site")
    assert answer.observations.index.equals(rows.index)


def test_a_classifier_and_a_quantile_are_recognised(data):
    rows = data[["x"]].to_numpy()
    answer = linecheck.validate(linear_model.LogisticRegression().fit(rows, data.won), rows, data.won)
    assert (answer.predictions.kind, answer.verdict.status) == ("probability", "pass")
    model = linear_model.QuantileRegressor(quantile=0.8, alpha=0).fit(rows, data.y)
    assert linecheck.validate(model, rows, data.y).scores.share_below == pytest.approx(0.8, abs=0.01)


def test_predictions_that_would_mislead_are_refused(data):
    rows, line = data[["x"]], linear_model.Ridge().fit(data[["x"]], data.y)
    for words, arguments in {
        "3 classes": (linear_model.LogisticRegression().fit(rows, data.g), rows, data.g),
        "no probabilities": (svm.SVC().fit(rows, data.won), rows, data.won),
        "different orders": (line, rows, data.y[::-1]),
        "one value for each": (line, rows, data.y[1:]),
        "exposure": (RESULTS["exposure"](data), data),
    }.items():
        with pytest.raises(linecheck.InputError, match=words):
            linecheck.validate(*arguments)


def test_neither_library_is_imported():
    code = "import linecheck.library.estimators, sys; sys.exit(bool({'sklearn', 'statsmodels'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("column", "code", "words"), [("right", 0, "PASS"), ("low", 1, "too low"), ("q", 2, "'q'")])
def test_the_command_gates_on_the_verdict(data, tmp_path, monkeypatch, capsys, column, code, words):
    data.assign(right=data.x + data.z, low=data.x + data.z - 2).to_csv(file := tmp_path / "scores.csv", index=False)
    flags = ["--observed", "y", "--predicted", column, "--features", "x,z", "--cluster-by", "site"]
    monkeypatch.setattr(sys, "argv", ["linecheck", "validate", str(file), *flags])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert (stopped.value.code, words in "".join(capsys.readouterr())) == (code, True)
