"""Nothing that the user has done is lost to a reload, a link or a stray press."""

import json
import re

import pandas as pd
from playwright.sync_api import expect

from tests.browsing import PHONE

# As version 1 of the page stored it.
STORED = {
    "linecheck.v1.file.k3": "eCx5CjEsMi4xCjIsMy45CjMsNi4yCjQsNy44CjUsMTAuMQo2LDExLjkK",
    "linecheck.v1.works": """[{
        "id": "k3", "title": "old.csv", "file": {"name": "old.csv"}, "reading": {},
        "draft": {"model": {"formula": "y ~ x"}, "options": {}}, "shown": 1, "problem": null, "newRows": null,
        "attempts": [{"number": 1, "reading": {}, "model": {"formula": "y ~ x"}, "options": {}, "status": "pass",
                      "parent": null, "interpretation": null}]
    }]""",
}


def test_reload_back_the_logo_and_the_api_link_keep_everything(user, page):
    user.upload(user.example("curved").to_csv(index=False, sep=";", decimal=","))
    user.check(number=1)
    expect(user.headline).to_have_text("A problem with linearity")
    user.apply("I(fertiliser_kg^2)")
    user.sees_model(2)
    user.formula.fill("yield_t ~ half typed")

    def all_is_there():
        user.sees_model(2)
        expect(user.headline).to_have_text("No problem that matters")
        expect(user.formula).to_have_value("yield_t ~ half typed")

    page.reload()
    all_is_there()
    user.follow("linecheck")
    user.follow("trial.csv")
    all_is_there()
    page.goto(f"{user.api.base_url}/healthz")
    page.evaluate("history.back()")
    all_is_there()
    with page.context.expect_page() as reference:
        user.follow("API reference")
    expect(reference.value).to_have_title(re.compile("Swagger"))
    all_is_there()


def test_work_stored_by_version_1_opens_and_discarding_it_leaves_nothing(user, page):
    user.arrive()
    page.evaluate("stored => Object.entries(stored).forEach((entry) => sessionStorage.setItem(...entry))", STORED)
    page.reload()
    user.follow("old.csv")
    expect(user.coefficient("x")).to_contain_text("1.977")
    user.follow("Other data")
    user.press("Discard old.csv")
    assert json.loads(page.evaluate("JSON.stringify(sessionStorage)")) == {"linecheck.v1.works": "[]"}


def test_the_browser_asks_before_leaving_only_a_file_too_large_to_keep(user, page):
    would_ask = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    user.upload("x,y\n1,2\n2,3\n3,5\n")
    assert not page.evaluate(would_ask)
    user.upload(pd.DataFrame({"x": range(400), "y": range(400), "remark": "long" * 2500}), "large.csv")
    assert page.evaluate(would_ask)
    expect(page.locator("#source")).to_contain_text("will not outlast a reload")


def test_undo_goes_back_any_number_of_steps_and_any_model_can_be_returned_to(user):
    user.open_example("A missed curve")
    user.check("yield_t ~ log(fertiliser_kg + 1)", 2)
    user.check("yield_t ~ poly(fertiliser_kg, 2)", 3)
    for number in (2, 1):
        user.press("Undo")
        user.sees_model(number)
    expect(user.formula).to_have_value("yield_t ~ fertiliser_kg")
    user.press("Model 3", exact=False)
    expect(user.formula).to_have_value("yield_t ~ poly(fertiliser_kg, 2)")


def test_a_click_on_the_pairs_plot_only_enlarges_it(user, page):
    user.upload(user.example("left_out"))
    user.formula.fill("log(bill_depth_mm) ~ bill_length_mm")
    user.press("bill_depth_mm against species")
    expect(user.formula).to_have_value("log(bill_depth_mm) ~ bill_length_mm")
    user.press("Add species to the model")
    expect(user.formula).to_have_value("log(bill_depth_mm) ~ bill_length_mm + species")


def test_a_tap_on_a_point_describes_it_and_leaving_it_out_takes_a_second(user, page):
    page.set_viewport_size(PHONE)
    user.open_example("An influential row")
    user.plot("residuals_vs_leverage").locator('[data-row="2"]').click()
    expect(page.locator("#tip")).to_contain_text("y: 12.74")
    expect(page.locator("#tip")).to_be_in_viewport(ratio=1)
    user.sees_model(1)
    user.press("Leave this row out")
    user.sees_model(2)
    expect(page.locator("#left-out")).to_contain_text("1 row that you left out: row 4.")
    user.model.get_by_role("button", name="Remove: Without row 4").click()
    user.sees_model(1)


def test_a_reading_setting_keeps_the_model_and_the_focus(user, page):
    user.upload(user.example("funnel"))
    user.formula.fill("log(rent) ~ log(area_m2)")
    user.control("Dates").focus()
    for order in ("Day first", "Month first"):
        with page.expect_response("**/v1/tables"):
            page.keyboard.press("ArrowDown")
        expect(user.chosen("Dates")).to_have_text(order)
        expect(user.control("Dates")).to_be_focused()
    expect(user.formula).to_have_value("log(rent) ~ log(area_m2)")


def test_a_double_click_discards_one_table_and_it_can_be_brought_back(user, page):
    for name in ("old.csv", "new.csv"):
        user.upload("x,y\n1,2\n2,3\n3,5\n", name)
    user.arrive()
    page.get_by_role("button", name="Discard new.csv").dblclick()
    expect(page.locator("#works a")).to_have_text(["old.csv"])
    user.press("Bring back new.csv")
    page.reload()
    expect(page.locator("#works a")).to_have_text(["new.csv", "old.csv"])


def test_pasted_text_outlasts_a_reload_and_a_refusal(user, page):
    user.arrive()
    page.locator("#paste").fill("1\t2\n3\t4\n5\t6")
    page.reload()
    user.press("Use these rows")
    expect(page.get_by_role("alert")).to_contain_text("no header")
    user.press("Edit the pasted rows")
    expect(page.locator("#paste")).to_have_value("1\t2\n3\t4\n5\t6")
