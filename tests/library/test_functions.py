import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import linecheck
from tests.support import LINE


@pytest.fixture
def frame(rng):
    x, site = rng.uniform(1, 9, 60), np.tile(list("abcdef"), 10)
    return pd.DataFrame({"x": x, "y": 5 + x**2 + rng.normal(size=60), "site": site})


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("diagnose", {}),
        ("verdict", {}),
        ("batch", {"responses": ["y"]}),
        ("remedies", {}),
        ("predict", {"new_data": {"x": [2, None, 30]}}),
        ("coverage", {"by": "site"}),
        ("effects", {"pairs": "all"}),
        ("lineup", {"kind": "qq"}),
    ],
)
def test_answers_are_the_services(api, frame, name, fields):
    result = getattr(linecheck, name)(frame, "log(y) ~ x", cluster_by="site", seed=3, max_points=20, **fields)
    model, options = {"formula": "log(y) ~ x", "cluster_by": "site"}, {"seed": 3, "max_points": 20}
    assert result.to_dict() == api.call(name, frame.to_dict("list"), model, options, **fields)
    assert pickle.loads(pickle.dumps(result)) == result
    assert str(result).count("\n") > 2 and "array(" not in str(result)
    assert result._repr_html_().startswith(("<p>", "<iframe"))


def test_keywords_hold_for_each_compared_model_that_does_not_set_them(api, frame):
    models = ["y ~ x", {"formula": "y ~ poly(x, 2)", "cluster_by": None}]
    result = linecheck.compare(frame, models, cluster_by="site")
    sent = [{"formula": "y ~ x", "cluster_by": "site"}, {"formula": "y ~ poly(x, 2)"}]
    assert result.to_dict() == api.call("compare", frame.to_dict("list"), None, models=sent)
    assert list(result.to_frame()["delta_aic"] > 0) == [True, False]
    assert str(result.reports[0]).startswith("FAIL")


def test_a_remedys_model_stands_in_for_the_formula(frame):
    remedy = linecheck.remedies(frame, "y ~ x", exclude_rows=np.array([0, 1])).remedies[0]
    report = linecheck.diagnose(frame, remedy.model)
    assert (report.verdict, report.fit.n) == (remedy.verdict, 58)
    assert linecheck.diagnose(frame, remedy.model, exclude_rows=()).fit.n == 60


def test_observations_are_every_fitted_row_under_the_frames_index(frame):
    frame = frame.sample(frac=1, random_state=1).assign(y=lambda rows: rows["y"].mask(rows.index == 7))
    report = linecheck.diagnose(frame, "y ~ x", max_points=10, order_by="x")
    assert report.to_dict()["observations"]["sampled"] and "Plots show" not in str(report)
    intercept, slope = report.coefficients["estimate"]
    expected = (frame["y"] - intercept - slope * frame["x"]).dropna()
    pd.testing.assert_series_equal(report.observations["residual"], expected, check_names=False)
    assert report.coefficients.loc["x", "recommended_ci_low"] == report.fit.coefficients[1].recommended.ci_low


def test_a_path_is_read_as_an_upload_is(api, tmp_path):
    text = "A title\nx;y\n" + "".join(f"{x};{y}\n".replace(".", ",") for x, y in zip(*LINE.values(), strict=True))
    (path := tmp_path / "table").write_text(text)
    assert linecheck.diagnose(path, "y ~ x").to_dict() == api.upload(text, formula="y ~ x")
    from_files = linecheck.predict(str(path), "y ~ x", b"x;z\n2,5;1\n3,5;1\n", skip_rows=1).to_frame()
    pd.testing.assert_frame_equal(from_files, linecheck.predict(LINE, "y ~ x", {"x": [2.5, 3.5]}).to_frame())


@pytest.mark.parametrize(
    ("data", "formula", "keywords", "words"),
    [
        (LINE, "y ~ x", {"clusterby": "x"}, "Did you mean 'cluster_by'"),
        (LINE, "y ~ x", {"alpha": 2}, "alpha should be less"),
        (LINE, "y ~ x", {"max_rows": 5}, r"limit is 5 \(max_rows\)"),
        (LINE, "y ~ x", {"sheet": "B"}, "not a file"),
        (LINE, "y ~ z", {}, "no column 'z'"),
        ("y ~ x", pd.DataFrame(LINE), {}, "must be a formula"),
        ("nowhere.csv", "y ~ x", {}, "'nowhere.csv' cannot be read"),
        (np.eye(3), "y ~ x", {}, "ndarray"),
        (pd.DataFrame(LINE)[:0], "y ~ x", {}, "no rows"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_cause(data, formula, keywords, words):
    with pytest.raises(linecheck.InputError, match=words) as raised:
        linecheck.diagnose(data, formula, **keywords)
    assert isinstance(raised.value, ValueError)


def test_names_stay_text_in_a_notebook_and_a_terminal(frame):
    frame["site"] = frame["site"].replace("a", "<script>\x1b[2J\u202e")
    for result in (linecheck.coverage(frame, "y ~ x", "site"), linecheck.diagnose(frame, "y ~ x + 0 + site")):
        assert "<script>" not in result._repr_html_()
        assert not {"\x1b", "\u202e"} & set(str(result) + result._repr_html_())


WITHOUT_WEB_OR_UNIX = """
import os, sys
for name in ("fastapi", "starlette", "uvicorn", "pydantic_settings", "fcntl", "resource", "termios", "pwd", "grp"):
    sys.modules[name] = None
for name in ("fork", "sysconf", "sched_getaffinity", "getuid"):
    delattr(os, name)
import linecheck
from linecheck.cli import main
linecheck.diagnose({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}, "y ~ x")._repr_html_()
main()
"""


def test_nothing_needs_a_web_framework_unix_or_a_utf8_locale(tmp_path):
    pd.DataFrame(LINE).rename(columns={"x": "доза"}).to_csv(tmp_path / "line.csv", index=False)
    command = [sys.executable, "-c", WITHOUT_WEB_OR_UNIX, "check", tmp_path / "line.csv", "y ~ ."]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert "доза" in done.stdout.decode()
