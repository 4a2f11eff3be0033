import json
import re
from datetime import date
from html.parser import HTMLParser
from typing import get_args

import numpy as np
import pytest

import linecheck
from linecheck.render.methods import ERRORS
from linecheck.schemas.requests import StandardErrorMethod
from tests.support import LINE

HOSTILE = "<img src=x onerror=alert(1)>\x1b[2J\u202e\"'"


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def render(api, request, kind):
    response = api.send_json(f"/v1/diagnose?format={kind}", request)
    assert response.is_success
    return response.text


def hostile_request():
    data = {HOSTILE: LINE["x"], "y": [*LINE["y"][:11], 90], "g": [HOSTILE, "b"] * 6, "name": [HOSTILE] * 12}
    return {
        "data": data,
        "model": {"response": "y", "predictors": [HOSTILE, "g"]},
        "options": {"label": "name", "plots": "all"},
    }


def test_the_text_report_has_the_verdict_table_checks_and_next_step(api):
    lines = render(api, api.example("curved"), "text").splitlines()
    assert lines[0] == "FAIL  yield_t ~ fertiliser_kg"
    assert max(map(len, lines)) <= 100
    starts = ("(Intercept) ", "fertiliser_kg ", "fail linearity", "pass data quality", "Next: Add I(fertiliser_kg^2)")
    assert all(any(line.startswith(start) for line in lines) for start in starts)


def test_callers_text_cannot_drive_a_terminal(api):
    text = render(api, hostile_request(), "text")
    assert "<img src=x" in text
    assert "\x1b" not in text


def test_the_html_report_draws_every_plot_and_needs_nothing_else(api):
    request = api.example("sound") | {"options": {"plots": "all"}}
    page, plots = Tags(render(api, request, "html")), api.send_json("/v1/diagnose", request).json()["plots"]
    points = sum(len(layer["x"]) for plot in plots for layer in plot["layers"] if layer["mark"] == "points")
    assert (page.names.count("figure"), page.names.count("circle")) == (len(plots), points)
    assert not {"script", "link", "img"} & set(page.names)
    assert not {"src", "href"} & page.attributes


def test_callers_text_stays_text_in_html(api):
    page = Tags(render(api, hostile_request(), "html"))
    assert "<img src=x onerror=alert(1)>" in page.text
    assert "img" not in page.names
    assert "onerror" not in page.attributes


CONTROLS = {"\x1b", "\u202e"}
SENTENCES = {
    "summary",
    "advice",
    "questions",
    "message",
    "reason",
    "title",
    "how_to_read",
    "action",
    "reading",
    "detail",
}


def sentences(part, is_sentence=False):
    if isinstance(part, dict):
        return [text for key, value in part.items() for text in sentences(value, key in SENTENCES)]
    if isinstance(part, list):
        return [text for value in part for text in sentences(value, is_sentence)]
    return [part] if is_sentence and isinstance(part, str) else []


@pytest.mark.parametrize(
    "example", ["curved", "funnel", "skewed", "influential", "clustered", "autocorrelated", "left_out"]
)
def test_control_characters_in_names_reach_no_sentence_or_page(api, example):
    text = json.dumps(api.example(example))
    for name in api.example(example)["data"]:
        marked = json.dumps(f"{name}\x1b\u202e")[1:-1]
        text = re.sub(rf'(?<="){name}(?=")', lambda _, marked=marked: marked, text)
        text = re.sub(rf'(?<=[" ]){name}(?= [~+*])|(?<=[~+*] ){name}\b', lambda _, marked=marked: f"`{marked}`", text)
    request = json.loads(text)
    request["options"] = request.get("options", {}) | {"plots": "all"}
    for endpoint in ("diagnose", "remedies"):
        said = sentences(api.call(endpoint, **request))
        assert any("1b\\u202e" in sentence for sentence in said)
        assert not [sentence for sentence in said if CONTROLS & set(sentence)]
    assert not CONTROLS & set(render(api, request, "html") + render(api, request, "text"))


@pytest.mark.parametrize("kind", ["text", "html"])
def test_what_was_guessed_or_left_out_comes_before_the_verdict(api, kind):
    rows = [
        f"{x};{y};{site}".replace(".", ",") for x, y, site in zip(*LINE.values(), ["North", "South"] * 6, strict=True)
    ]
    rows[2], rows[4] = "3;..;North", "5;11,3;NORTH"
    file = "\n".join(["Trial of 2024", "", "x;y;site", *rows]).encode()
    page = api.post(f"/v1/diagnose/file?format={kind}", files={"file": file}, data={"formula": "y ~ x + site"}).text
    top = " ".join((Tags(page).text if kind == "html" else page).split()).partition("classical intervals")[0]
    for said in ("header in row 3", "decimal commas", "'NORTH' as 'North'", "1 row missing 'y' (row 6)"):
        assert said in top


@pytest.mark.parametrize("kind", ["text", "html"])
def test_a_perfect_fit_with_an_offset_shows_no_nan(api, kind):
    request = {"data": LINE | {"z": LINE["y"]}, "model": {"formula": "y ~ x + offset(z)"}}
    assert not re.search(r"\bnan\b", render(api, request, kind))


def between(html, start, end):
    return " ".join(Tags(html.partition(start)[2].partition(end)[0]).text.split())


def trial_file(rng):
    rows = [f"{i};{i % 8};{1 + i % 3};{i * 7 % 10};{rng.normal(i * 7 % 10):.2f}".replace(".", ",") for i in range(64)]
    rows[5] = "5;5;3;5;"
    return "\n".join(["Trial of 2024", "day;site;plants;dose;growth", *rows])


def test_the_html_report_holds_all_that_it_takes_to_repeat_the_fit(api, rng, tmp_path, monkeypatch):
    (tmp_path / "it's.csv").write_text(trial_file(rng))
    model = {"formula": "growth ~ dose", "weights": "plants", "order_by": "day", "cluster_by": "site"}
    model |= {"exclude_rows": list(range(10, 17)), "subset": "day < 62"}
    fields = {"model": json.dumps(model), "options": '{"confidence": 0.9}'}
    file = {"file": ("it's.csv", (tmp_path / "it's.csv").read_bytes())}
    html = api.post("/v1/diagnose/file?format=html", files=file, data=fields).text

    top = between(html, "<body>", '<div class="verdict')
    for said in ("it's.csv", "Weights plants", "In order of day", "Clustered by site", "Only rows where day < 62"):
        assert said in top
    assert abs(date.fromisoformat(between(html, "<time>", "</time>")) - date.today()).days <= 1
    assert "7 rows on request: rows 13, 14, 15, 16, 17, 18 and 19." in Tags(html).text
    assert between(html, '<p id="methods">', "We checked") == (
        "We fitted the linear regression growth ~ dose by weighted least squares. Of 64 rows, 54 were used; we left "
        "out 7 rows on request, 2 rows outside the subset (day < 62) and 1 row missing 'growth'. Rows were weighted by "
        "plants, taken as the inverse of their variance. The 90% confidence intervals and p-values use cluster-robust "
        "(CR2) standard errors with Satterthwaite degrees of freedom, clustered by site."
    )

    monkeypatch.chdir(tmp_path)
    repeated = eval(between(html, "<pre>", "</pre>"), {"linecheck": linecheck})
    assert repeated.to_dict()["fit"] == api.post("/v1/diagnose/file", files=file, data=fields).json()["fit"]


def test_the_methods_paragraph_owns_up_to_what_the_checks_found(api):
    found = {
        name: between(render(api, api.example(name), "html"), '"methods">', "</p>")
        for name in ("curved", "funnel", "sound")
    }
    assert "found a serious problem with linearity" in found["curved"]
    assert [name for name in found if "standard errors above allow for this" in found[name]] == ["funnel"]
    assert "found no problem large enough to matter" in found["sound"]


def test_the_methods_paragraph_names_a_family_and_every_method(api):
    request = {"data": LINE | {"y": [0, 1, 0, 2, 1, 3, 2, 5, 4, 6, 9, 8]}}
    request["model"] = {"formula": "y ~ x", "family": "poisson"}
    html = render(api, request, "html")
    assert "generalized linear model (Poisson family, log link) y ~ x by maximum likelihood" in Tags(html).text
    mixed = api.example("clustered") | {"model": {"formula": "score ~ class_size + (1 | school)"}}
    assert "(1 | school) by restricted maximum likelihood" in Tags(render(api, mixed, "html")).text
    assert set(ERRORS) == set(get_args(StandardErrorMethod))


def test_the_text_report_says_what_defines_the_fit(api):
    assert "\nClustered by: school\n" in render(api, api.example("clustered"), "text")


def test_a_ratio_close_to_one_keeps_the_digits_that_matter(rng):
    income = rng.uniform(0, 100_000, 500)
    report = linecheck.diagnose(
        {"income": income, "y": rng.poisson(np.exp(income / 50_000))}, "y ~ income", family="poisson"
    )
    assert "Rate ratio: income 1.00002 (1.0000" in report.to_text()


def test_sampling_weights_show_no_residual_sd_as_it_follows_their_scale(rng):
    data = {"x": rng.normal(size=50), "y": rng.normal(size=50), "w": rng.uniform(1000, 5000, 50)}
    size_line = linecheck.diagnose(data, "y ~ x", weights="w", weight_type="sampling").to_text().splitlines()[1]
    assert size_line.endswith("48 residual df")


def test_why_nothing_can_be_checked_is_said_once():
    text = linecheck.diagnose({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}, "y ~ x").to_text()
    assert text.count("The fit leaves 2") == 1


@pytest.mark.parametrize("kind", ["text", "html"])
def test_a_table_names_its_level_and_explains_its_mark(api, kind):
    report = render(api, api.example("clustered") | {"options": {"confidence": 0.9}}, kind)
    assert "rec. 90% interval" in report
    assert "† The classical and recommended intervals disagree" in report
