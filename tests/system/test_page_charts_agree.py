"""A chart shows every row and what was judged, and a row has one name throughout."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.support import wait_until

INK_IN_CORNERS = """(canvas) => {
    const [width, height] = [canvas.width / 2, canvas.height / 2];
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
    copy.drawImage(canvas, 0, 0);
    const hasInk = (x, y) => copy.getImageData(x, y, width, height).data.some(Boolean);
    return [hasInk(0, 0), hasInk(width, 0), hasInk(0, height), hasInk(width, height)];
}"""


def test_the_pairs_of_a_long_table_show_both_arms_and_the_outlier(user, page, rng):
    y = rng.normal(size=3000)
    y[1001] = 100
    user.upload(pd.DataFrame({"arm": ["a", "b"] * 1500, "y": y.round(3)}))
    canvas = page.get_by_role("button", name="y against arm").locator("canvas")
    wait_until(lambda: any(canvas.evaluate(INK_IN_CORNERS)))
    assert canvas.evaluate(INK_IN_CORNERS) == [False, True, True, True]


def test_a_check_leads_with_the_chart_that_it_judged_or_says_why_its_charts_differ(user, page):
    user.open_example("A variable left out")
    expect(page.locator("#check-equal_variance figure h3").first).to_contain_text("after allowing for species")
    user.plot("spread_as_judged:bill_length_mm")
    expect(page.locator("#check-normality")).to_contain_text("do not allow for species")


def test_a_row_keeps_its_name_in_a_tooltip_and_a_chip(user, page):
    frame = user.example("influential")
    frame.insert(0, "town", [f"{letter}ville" for letter in "ABCDEFGHIJK"])
    user.upload(frame)
    user.check("y ~ x", 1)
    user.plot("residuals_vs_leverage").locator('[data-row="2"]').click()
    expect(page.locator("#tip b")).to_have_text("Cville (row 4)")
    user.press("Leave this row out")
    expect(user.model).to_contain_text("Without row 4 (Cville)")


def test_long_names_leave_the_recommended_columns_on_a_printed_report(page, api, rng):
    name = "average_daily_minutes_of_moderate_to_vigorous_physical_activity" * 2
    request = {"data": {name: np.arange(30), "y": rng.normal(size=30)}, "model": {"formula": f"y ~ {name}"}}
    page.set_viewport_size({"width": 673, "height": 900})  # A4, less its margins.
    page.emulate_media(media="print")
    page.set_content(api.send_json("/v1/diagnose?format=html", request).text)
    heading = page.get_by_text("rec. 95% interval").bounding_box()
    assert heading["x"] + heading["width"] <= 673
