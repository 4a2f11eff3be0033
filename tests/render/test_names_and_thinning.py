"""Which points a plot names, and which a lineup keeps."""

import json

import numpy as np
import pytest

from tests.support import LINE, find


def names_in(report):
    layers = find(report["plots"], id="residuals_vs_fitted")["vega_lite"]["layer"]
    return sorted(row["name"] for layer in layers if layer["mark"]["type"] == "text" for row in layer["data"]["values"])


def test_a_flagged_point_is_named_as_the_sentences_name_it(api):
    data = LINE | {"y": [*LINE["y"][:5], 90, *LINE["y"][6:]], "town": list("ABCDEFGHIJKL")}
    assert names_in(api.diagnose(data, plot_format="vega_lite")) == ["index 5"]
    assert names_in(api.diagnose(data, plot_format="vega_lite", label="town")) == ["F"]
    file = "A title\n\nx,y\n" + "".join(f"{x},{y}\n" for x, y in zip(data["x"], data["y"], strict=True))
    assert names_in(api.upload(file, formula="y ~ x", options=json.dumps({"plot_format": "vega_lite"}))) == ["row 9"]


def test_many_flagged_points_get_the_names_that_fit(api, rng):
    x = np.linspace(0, 1, 400)
    y = x + rng.normal(size=400)
    y[[10, 11, 12, 13, 200, 201, 202, 390]] = [40, 40.1, 40.2, 40.3, -30, -30.1, -30.2, 50]
    report = api.diagnose({"x": x, "y": y}, plot_format="vega_lite")
    assert report["checks"]["influence"]["row_count"] >= 8
    assert [int(name.split()[1]) // 100 for name in names_in(report)] == [0, 2, 3]


@pytest.mark.parametrize("kind", ["residuals_vs_fitted", "qq"])
def test_a_thinned_lineup_keeps_the_outlier_and_says_that_it_is_thinned(api, rng, kind):
    x = rng.normal(size=5000)
    y = x + rng.normal(size=5000)
    y[1234] += 15
    answer = api.call("lineup", {"x": x, "y": y}, "y ~ x", {"max_points": 100}, kind=kind)
    heights = [find(panel["layers"], mark="points")["y"] for panel in answer["panels"]]
    assert {len(shown) for shown in heights} == {100}
    assert [max(shown) > 10 for shown in heights] == [i == answer["real_index"] for i in range(20)]
    # Decoys keep their own extremes too, which 100 rows taken at random would rarely reach.
    assert all(min(shown) < -3 for shown in heights)
    assert "100 of the 5,000 rows" in find(answer["notes"], code="thinned")["message"]


def test_a_legend_names_its_column_and_keeps_the_levels_order(api):
    report = api.diagnose(LINE | {"dose": [2, 10, 5] * 4}, "y ~ x + factor(dose)", plot_format="vega_lite")
    plot = find(report["plots"], id="residuals_vs_fitted")
    legend = find(plot["layers"], mark="points")["legend"]
    assert (legend["title"], legend["groups"]) == ("factor(dose)", ["2", "5", "10"])
    (colour,) = [layer["encoding"]["color"] for layer in plot["vega_lite"]["layer"] if "color" in layer["encoding"]]
    assert (colour["legend"]["title"], colour["scale"]["domain"]) == (legend["title"], legend["groups"])
