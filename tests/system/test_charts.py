"""Every Vega-Lite spec, rendered as it is, draws the marks that its layers hold."""

from collections import Counter

import pytest

from linecheck.plots.effects import HOW_TO_READ
from linecheck.plots.registry import KINDS
from tests.support import REFERENCE, ROOT

HOSTILE = "<img src=x onerror=alert(1)>"
DRAW = """async (spec) => {
  const element = document.body.appendChild(document.createElement("div"));
  await vegaEmbed(element, spec, {renderer: "svg", actions: false});
  const marks = [...element.querySelectorAll(".role-mark > *")].filter((mark) => !/NaN/.test(mark.outerHTML));
  return {kinds: marks.map((mark) => mark.parentNode.classList[0]), text: element.textContent};
}"""


def expected_marks(plot):
    marks = Counter()
    for layer in plot["layers"]:
        count = len(layer["x_low" if layer["mark"] == "bars" else "x"])
        marks += {
            "points": {"mark-symbol": count + sum(layer.get("flagged") or ())},
            "line": {"mark-line": 1},
            "band": {"mark-area": 1},
            "bars": {"mark-rect": count},
            "boxes": {"mark-rect": count, "mark-rule": 2 * count},
            "segments": {"mark-rule": count},
        }[layer["mark"]]
    return marks


def plots_of_other_models(api, data, x, g, options, drawn):
    """One plot of each kind that a plain linear model's report does not have."""
    data = data | {"count": [i * i % 7 for i in range(48)], "hit": [i * i % 7 % 2 for i in range(48)]}
    data |= {"site": [f"site {i % 12}" for i in range(48)], "level": [i % 12 + i * i % 7 for i in range(48)]}
    plain = {"response": "y", "predictors": [x, g]}
    models = [
        plain | {"response": "count", "family": "poisson"},
        plain | {"response": "hit", "family": "binomial"},
        plain | {"coordinates": {"x": "z", "y": "t"}},
        "level ~ z + (1 | site)",
        "I(z * t + y / 100) ~ z + t",
    ]
    plots = [plot for model in models for plot in api.diagnose(data, model, **options)["plots"]]
    for name in ("left_out", "masked", "repeated_measures"):
        example = api.example(name)
        plots += api.diagnose(example["data"], example["model"], **example.get("options", {}), plot_format="vega_lite")[
            "plots"
        ]
    plots += api.call("effects", data, plain, options)["plots"]
    plots += api.call("remedies", data, plain, options | {"focus": x})["plots"]
    kinds = {plot["kind"] for plot in drawn}
    return list({plot["kind"]: plot for plot in plots if plot["kind"] not in kinds}.values())


@pytest.mark.parametrize("names", [("x", "g", "name"), ("a.b[0]", HOSTILE, 'it\'s "q" \\')])
def test_marks_are_counted_in_every_kind(api, page, names):
    source, (x, g, label) = REFERENCE["datasets"]["small"], names
    data = {
        x: source["x"],
        g: [f"{level} {g}" for level in source["g"]],
        label: [f"{label}{i}" for i in range(48)],
        "size": [10 ** (2 + z) for z in source["z"]],
        "day": [f"{1970 + t}-01-01" for t in source["t"]],
        "y": [y + 40 * (i == 3) for i, y in enumerate(source["y"])],
    }
    model = {"response": "y", "predictors": [x, g, "size"], "order_by": "day"}
    options = {"plots": "all", "plot_format": "vega_lite", "label": label}
    plots = api.diagnose(data, model, **options)["plots"]
    plots += (
        api.call("coverage", data, model, options, by=g)["plots"]
        + api.call("lineup", data, model, options)["panels"][:1]
    )
    plots += plots_of_other_models(api, data | {"z": source["z"], "t": source["t"]}, x, g, options, plots)
    assert {plot["kind"] for plot in plots} == {*KINDS, *HOW_TO_READ, "forest"}
    for name in ("vega", "vega-lite", "vega-embed"):
        page.add_script_tag(path=ROOT / f"app/linecheck/server/web/vendor/{name}.min.js")
    for plot in plots:
        drawn = page.evaluate(DRAW, plot["vega_lite"])
        assert Counter(kind for kind in drawn["kinds"] if kind != "mark-text") == expected_marks(plot), plot["id"]
        assert plot["title"][:20] in drawn["text"]
        assert all(name[:8] in drawn["text"] for name in plot["x"]["categories"] or ())
    dots = page.locator(".vega-embed").first.locator(".mark-symbol.role-mark path")
    dots.last.hover(force=True)
    dots.nth(5).hover(force=True)
    assert label in page.locator("#vg-tooltip-element").inner_text()
    assert page.locator("img").count() == 0
