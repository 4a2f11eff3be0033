from html.parser import HTMLParser

from tests.support import LINE

HOSTILE = "<img src=x onerror=alert(1)>\x1b[2J\"'"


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
