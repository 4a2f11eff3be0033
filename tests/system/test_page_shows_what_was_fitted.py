"""The page never shows one model's results as another's."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browsing import workbook
from tests.support import LINE, wait_until

TRIAL = pd.DataFrame({"dose": LINE["x"], "growth": LINE["y"]})
AMBIGUOUS_DATES = TRIAL.assign(day=[f"01/{month:02}/2024" for month in range(1, 13)])


def expect_previous_model(page, words):
    expect(page.locator("#stale")).to_contain_text("results of the previous model, model 1")
    expect(page.locator("#stale")).to_contain_text(words)
    expect(page.get_by_role("button", name="Download report")).to_be_disabled()


def test_a_result_is_marked_as_the_previous_models_after_an_edit_a_typo_or_a_cancel(user, page):
    user.upload(TRIAL)
    user.check("growth ~ dose", 1)
    green = user.headline.evaluate("headline => getComputedStyle(headline).color")

    user.formula.fill("growth ~ dosse")
    expect_previous_model(page, "has not been checked")
    expect(user.headline).not_to_have_css("color", green)

    user.check()
    expect_previous_model(page, "could not be fitted")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'dose'?")
    expect(user.formula).to_have_attribute("aria-invalid", "true")
    expect(user.formula).to_be_focused()

    user.hold("diagnose/file")
    user.check("growth ~ log(dose)")
    expect(page.locator("#progress")).to_contain_text("…")
    user.press("Cancel")
    expect(page.locator("#progress")).to_be_empty()
    expect_previous_model(page, "has not been checked")

    user.press("Put model 1 back")
    expect(user.formula).to_have_value("growth ~ dose")
    expect(user.headline).to_have_css("color", green)


def test_weights_are_shown_wherever_the_model_is_named_and_a_tick_keeps_what_was_typed(user, page, rng):
    user.upload(user.example("funnel").assign(floor=lambda flats: rng.integers(1, 30, len(flats))))
    user.check("rent ~ area_m2", 1)
    expect(page.locator(".remedy .model-name").first).to_contain_text("Weights: 1/area_m2")
    user.apply("Weights: 1/area_m2")
    user.sees_model(2)
    for place in (user.model, page.locator("#change .model-name").last):
        expect(place).to_contain_text("Weights: 1/area_m2")
    user.follow("Compare")
    expect(page.locator("#comparison .model-name").last).to_contain_text("Weights: 1/area_m2")

    user.formula.fill("log(rent) ~ log(area_m2)")
    user.tick("floor")
    expect(user.formula).to_have_value("log(rent) ~ log(area_m2) + floor")
    assert user.control("With weights").input_value().startswith("1/area_m2")


def test_a_refused_sheet_is_never_fitted_and_another_can_be_chosen(user, page):
    user.upload(workbook(First=AMBIGUOUS_DATES, Good=TRIAL, Notes=pd.DataFrame()), "book.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("month first")
    user.choose("Sheet", "Good")
    user.check("growth ~ dose", 1)
    expect(user.model).to_contain_text("Sheet Good")

    user.choose("Sheet", "Notes")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("button", name="Check this model")).to_have_count(0)
    expect(user.headline).to_have_count(0)
    user.choose("Sheet", "Good")
    user.sees_model(1)


def test_removing_a_remedys_setting_brings_back_the_cluster_that_it_displaced(user, page):
    remedy = {"summary": "", "interpretation": "", "model": {"formula": "score ~ class_size", "one_per": "school"}}
    page.route("**/v1/remedies/file", lambda route: route.fulfill(json={"remedies": [remedy], "notes": []}))
    user.open_example("Clustered rows")
    first_fit = user.coefficient("class_size").inner_text()
    user.apply("One row for each school")
    user.sees_model(2)
    user.model.get_by_role("button", name="Remove: One row for each school").click()
    user.sees_model(1)
    expect(user.model).to_contain_text("Clustered by school")
    assert user.coefficient("class_size").inner_text() == first_fit

    user.press("Model 2", exact=False)
    page.locator("#model").get_by_role("button", name="Remove: One row for each school").click()
    expect(user.chosen("In groups")).to_have_text("school")


def test_the_download_is_the_model_on_screen_with_its_files_name(user, page, browser):
    if browser.browser_type.name == "firefox":
        pytest.skip("Playwright is not told of the downloads of an unpatched Firefox")
    user.open_example("Clustered rows")
    with page.expect_download() as download:
        user.press("Download report")
    assert download.value.suggested_filename == "clustered-model-1.html"
    page.set_content(download.value.path().read_text())
    for said in ("clustered.csv", "Clustered by school", "cluster_by='school'", "We fitted the linear regression"):
        expect(page.locator("body")).to_contain_text(said)


def test_each_deal_of_the_lineup_is_new_and_a_late_one_stays_with_its_model(user, page):
    places = set()
    for _ in range(5):  # All five agree once in 160,000 runs.
        user.open_example("An influential row")
        user.press("Residual lineup")
        page.locator(".panels button").first.click()
        places.add(page.locator(".panels .real").evaluate("panel => panel.firstChild.data"))
        page.reload()
        if len(places) > 1:
            break
    assert len(places) > 1

    held = user.hold("lineup/file")
    user.press("Q-Q lineup")
    user.check("y ~ log(x)", 2)
    held[0].continue_()
    expect(page.locator("#progress")).to_be_empty()
    expect(page.locator(".panels")).to_have_count(0)


def test_a_late_diagnosis_does_not_replace_a_later_one(user, page):
    user.upload(TRIAL)
    held = user.hold("diagnose/file")
    user.check("growth ~ log(dose)")
    user.check("growth ~ dose")
    wait_until(lambda: page.evaluate("1") and len(held) == 2)
    held[1].continue_()
    user.sees_model(1)
    held[0].continue_()
    expect(page.locator("#progress")).to_be_empty()
    expect(user.model.locator("code")).to_have_text("growth ~ dose")


def test_a_failed_files_error_shows_under_its_own_name(user, page):
    user.upload(TRIAL, "good.csv")
    user.check("growth ~ dose", 1)
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["%PDF-1.7"], "paper.pdf"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(page.locator("#source h1")).to_have_text("paper.pdf")
    expect(page.locator("#source").get_by_role("alert")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("good.csv")
    page.go_back()
    user.sees_model(1)


def test_checks_plots_and_figures_that_the_page_has_never_heard_of_are_drawn(user, page, api):
    user.open_example("A funnel")
    report = api.call("diagnose", **api.example("funnel"), options={"plot_format": "vega_lite"})
    report["checks"]["moon_phase"] = report["checks"]["normality"] | {"summary": "It is full.", "plots": []}
    report["plots"].append(report["plots"][0] | {"id": "tides", "kind": "tides"})
    report["fit"]["lunar_pull"] = 1.25
    page.route("**/v1/diagnose/file", lambda route: route.fulfill(json=report))
    user.check("rent ~ area_m2 + 1", 2)
    expect(page.locator("#check-moon_phase")).to_contain_text("Moon phase")
    expect(page.locator(".statistics")).to_contain_text("Lunar pull1.25")
    user.plot("tides")
