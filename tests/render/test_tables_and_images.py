"""What people take away: regression tables, frames and images, the same from HTTP, the library and the command."""

import re
import subprocess
import sys
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import linecheck
from linecheck.render.formats import MEDIA_TYPES, formats_of
from linecheck.server.samples import SAMPLE_REQUESTS
from linecheck.services.use_cases import USE_CASES
from tests.support import COMMAND, ROOT

PENGUINS = ROOT / "docs/penguins.csv"
MODELS = ["body_mass_g ~ flipper_length_mm", "body_mass_g ~ flipper_length_mm + sex | species"]
HOSTILE = r"<b>a|b</b> *c* $d_e$ \input{f} 5% & [g](h)"


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(PENGUINS).dropna()


def test_a_table_has_the_recommended_intervals_the_fit_and_the_checks(penguins):
    table = linecheck.regression_table(penguins, MODELS, names=["Plain", "Adjusted"])
    cells, report = table.to_frame(), linecheck.diagnose(penguins, MODELS[1])
    male, place = report.fit.coefficients[-1], list(cells.index).index("sexmale")
    assert list(cells.iloc[place]) == ["", f"{male.estimate:.0f}"]
    assert cells.iloc[place + 1, 1] == f"[{male.recommended.ci_low:.0f}, {male.recommended.ci_high:.0f}]"
    assert list(cells.loc[["n", "Fixed effects: species", "Checks"], "Adjusted"]) == ["333", "3", "pass"]
    assert "no problem that matters was found in Adjusted" in table.footnotes[-1]
    assert linecheck.diagnose(penguins, MODELS[0]).to_table(report, names=["Plain", "Adjusted"]).latex == table.latex


@pytest.mark.parametrize("model", [{}, {"weights": "w", "weight_type": "sampling"}, {"family": "gamma", "link": "log"}])
def test_standardized_coefficients_are_those_of_standardized_columns(penguins, model):
    frame = penguins.assign(w=np.resize([1, 2, 5], len(penguins)))
    weights, scaled = frame["w"] if "weights" in model else np.ones(len(frame)), frame.copy()
    for name in ["flipper_length_mm", "bill_length_mm", *([] if "family" in model else ["body_mass_g"])]:
        scaled[name] /= np.sqrt(np.cov(frame[name], aweights=weights, ddof=0) * len(frame) / (len(frame) - 1))
    formula = "body_mass_g ~ flipper_length_mm + bill_length_mm"
    given, expected = (linecheck.verdict(data, formula, **model).coefficients for data in (frame, scaled))
    assert [c.standardized for c in given] == [None, *(pytest.approx(c.estimate, 1e-6) for c in expected[1:])]
    rows = linecheck.regression_table(frame, formula, standardized=True, **model).rows
    assert float(rows[0].cells[0]) == pytest.approx(expected[1].estimate, 0.01)


def test_names_stay_text_in_every_markup_and_image(penguins):
    frame = penguins.assign(sex=penguins["sex"].replace({"male": f"z{HOSTILE}\x1b"}))
    report = linecheck.diagnose(frame, "body_mass_g ~ flipper_length_mm + sex")
    table = report.to_table(names=[HOSTILE])
    assert r"\<b\>a\|b\</b\> \*c\* \$d_e\$ \\input\{f\} 5% \& \[g\](h)" in table.markdown
    assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.markdown.split("\n\n")[0].splitlines()}) == 1
    assert r"{*}c{*} \$d\_e\$ \textbackslash{}input\{f\} 5\% \& {[}g{]}(h)" in table.latex
    assert "<b>" not in table.html and HOSTILE in unescape(table.html)
    assert "\x1b" not in table.markdown + table.latex + table.html + str(table)
    picture = ElementTree.fromstring(report.overview().to_svg())
    assert "<b>a|b</b>" in "".join(picture.itertext())


def test_a_plot_shows_itself_and_saves(penguins, tmp_path):
    report = linecheck.diagnose(penguins, MODELS[0])
    plot = report.plots[0]
    assert len(repr(plot)) < 100 and plot.title in plot._repr_svg_() and len(plot.layers) > 1
    for ending, start in {"svg": b"<svg xmlns", "png": b"\x89PNG", "PDF": b"%PDF"}.items():
        plot.save(tmp_path / f"plot.{ending}")
        assert (tmp_path / f"plot.{ending}").read_bytes().startswith(start)
    assert report.overview().to_svg().count('role="img"') == 6
    with pytest.raises(linecheck.InputError, match="none of them"):
        plot.save(tmp_path / "plot.jpg")


def test_without_the_extra_only_svg_saves(penguins, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    report = linecheck.diagnose(penguins, MODELS[0])
    report.save(tmp_path / "overview.svg")
    with pytest.raises(linecheck.InputError, match=r"linecheck\[images\]"):
        report.save(tmp_path / "overview.png")


def test_http_the_library_and_the_command_draw_one_image(api, tmp_path):
    files, fields = {"file": PENGUINS.read_bytes()}, {"formula": MODELS[0]}
    served = api.post("/v1/diagnose/file?format=svg&plot=coefficients", files=files, data=fields).text
    assert served == linecheck.diagnose(PENGUINS, MODELS[0], plots=["coefficients"]).plots[0].to_svg()
    subprocess.run([*COMMAND, "check", PENGUINS, MODELS[0], "--plot", "coefficients", "-o", tmp_path / "plot.svg"])
    assert (tmp_path / "plot.svg").read_text() == served


def test_frames_have_no_empty_columns(penguins):
    logistic = linecheck.diagnose(penguins, "sex ~ body_mass_g", family="binomial")
    assert "ratio_estimate" in logistic.coefficients
    results = [logistic, linecheck.diagnose(penguins, MODELS[0]), linecheck.compare(penguins, MODELS)]
    results += [linecheck.remedies(penguins, MODELS[0]), linecheck.effects(penguins, MODELS[1])]
    results += [linecheck.predict(penguins, "sex ~ body_mass_g", penguins, family="binomial")]
    for result in results:
        assert len(result.to_frame()) and not result.to_frame().isna().all().any()


@pytest.mark.parametrize("name", USE_CASES)
def test_each_format_of_an_endpoint_is_written_or_refused(api, name):
    request = SAMPLE_REQUESTS[name]
    if name == "remedies":
        request = request | {"options": {"focus": "dose"}}
    for answer_format, media in MEDIA_TYPES.items():
        if answer_format not in formats_of(USE_CASES[name].answer):
            assert "It comes as json" in api.send_json(f"/v1/{name}?format={answer_format}", request).json()["detail"]
        elif answer_format != "png":
            response = api.send_json(f"/v1/{name}?format={answer_format}", request)
            assert (response.status_code, response.headers["content-type"].split(";")[0]) == (200, media), response.text


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("diagnose?fromat=text", "Did you mean 'format'"),
        ("diagnose?alpha=0.1", "go in the body"),
        ("diagnose?format=text&format=html", "more than once"),
        ("diagnose?part=checks", "needs the format csv"),
        ("diagnose?format=csv&part=rows", "or 'checks'"),
        ("diagnose?format=svg&plot=q", "'qq'"),
        ("checks/normality?format=csv", "no format 'csv'"),
    ],
)
def test_a_query_that_cannot_be_followed_is_refused(api, query, words):
    response = api.send_json(f"/v1/{query}", SAMPLE_REQUESTS["diagnose"])
    assert response.status_code == 422 and words in response.json()["detail"]
    assert api.log_of(response)["code"] == "invalid_request"
