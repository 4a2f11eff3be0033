"""The focus, judged predictions, a model for each group, and what can be taken away."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


@pytest.fixture
def saved(user, page, browser):
    """Presses a button, and returns the name and the content of the file that it saves."""
    if browser.browser_type.name == "firefox":
        pytest.skip("Playwright is not told of the downloads of an unpatched Firefox")

    def press(name):
        with page.expect_download() as download:
            user.press(name)
        return download.value.suggested_filename, download.value.path().read_bytes()

    return press


def printed_by_copied_python(user, folder):
    user.page.get_by_role("button", name="Copy as Python").last.click()
    code = user.page.get_by_label("The request in Python").input_value()
    user.press("Close")
    run = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=True)
    return " ".join(run.stdout.split())


def test_the_focus_leads_with_one_verdict_and_a_stress_can_be_fitted(user, page, rng):
    age = rng.uniform(20, 70, 400).round()
    dose = ((age - 45) ** 2 / 200 + rng.normal(size=400)).round(2)
    user.upload(pd.DataFrame({"age": age, "dose": dose, "y": dose + (age - 45) ** 2 / 50 + rng.normal(size=400)}))
    user.formula.fill("y ~ dose + age")
    user.choose("Which effect", "dose")
    user.check(number=1)
    verdict = page.locator("#results > .card").first
    expect(user.headline).to_contain_text("effect of dose")
    expect(verdict.locator("h2")).to_have_count(1)
    expect(verdict.locator("tbody tr").first).to_contain_text("As given")
    to_report = verdict.locator("tbody tr", has_text="To report")
    expect(to_report).to_contain_text("age")
    expect(verdict.locator('[data-plot^="effect_by_stress"] [data-drawn]')).to_be_visible()
    to_report.get_by_role("button").click()
    user.sees_model(2)
    expect(user.headline).to_have_text("The effect of dose holds")

    user.tick("Between two values")
    page.get_by_role("spinbutton", name="From").fill("1")
    page.get_by_role("spinbutton", name="To", exact=True).fill("")
    page.get_by_role("spinbutton", name="To", exact=True).press_sequentially("2.05")
    user.check()
    expect(verdict.locator(".summary")).to_contain_text("2.05")


def test_a_column_of_predictions_is_judged_with_no_formula(user, page, rng, tmp_path, saved):
    frame = pd.DataFrame({"region": rng.choice(["east", "north", "west"], 400), "forecast": rng.normal(50, 9, 400)})
    frame["sold"] = frame.forecast + 8 * (frame.region == "west") + rng.normal(0, 3, 400)
    frame.round(1).to_csv(tmp_path / "trial.csv", index=False)
    user.upload(frame.round(1))
    user.press("Judge predictions")
    expect(user.chosen("What was predicted")).to_have_text("forecast")
    user.choose("What happened", "sold")
    expect(page.locator("#check-segments tbody tr").first).to_contain_text("west")
    expect(page.locator("#scores")).to_contain_text("RMSE")
    assert page.locator("#verdict .summary").inner_text() in printed_by_copied_python(user, tmp_path)
    assert b"forecast" in saved("Download report")[1]

    page.get_by_text("Look for errors along 1 of 1").click()
    user.tick("region", False)
    expect(page.locator("#verdict")).not_to_contain_text("west")
    page.reload()
    expect(user.headline).to_have_text("A problem with bias")


def test_each_group_gets_a_model_and_one_can_be_opened(user, page, rng, tmp_path, saved):
    price, store = rng.uniform(1, 9, 240).round(2), np.repeat(["a", "b", "c"], 80)
    sales = 50 - price + (store == "b") * (price - 5) ** 2 + rng.normal(size=240)
    frame = pd.DataFrame({"store": store, "price": price, "returns": rng.normal(size=240), "sales": sales}).round(2)
    frame.to_csv(tmp_path / "trial.csv", index=False)
    user.upload(frame)
    user.tick("price")
    user.check(number=1)
    user.follow("Groups")
    user.choose("For each", "store")
    rows = page.locator("#batch tbody tr")
    expect(rows).to_have_count(3)
    expect(rows.nth(1)).to_contain_text("FailLinearity")
    assert page.locator("#batch .summary").inner_text() in printed_by_copied_python(user, tmp_path)
    assert saved("Download CSV")[1].startswith(b"store,")
    user.choose("Fit it to another outcome", "returns")
    user.press("b: returns")
    user.sees_model(2)
    expect(user.model.locator(".model-name")).to_contain_text("returns ~ priceOnly rows where store is b")


def test_a_chart_is_saved_and_the_table_copied(user, page, saved):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.open_example("A funnel")
    name, svg = saved("Save Normal Q-Q plot as SVG")
    assert (name, b"Normal Q-Q plot" in svg) == ("qq.svg", True)
    assert saved("Save Normal Q-Q plot as PNG")[1].startswith(b"\x89PNG")

    user.press("Copy table")
    user.press("Copy for LaTeX")
    expect(page.get_by_role("dialog")).to_contain_text("Copied for LaTeX.")
    request = user.api.example("funnel")
    table = user.api.call("regression_table", request["data"], None, models=[request["model"]], names=["Model 1"])
    assert page.evaluate("navigator.clipboard.readText()") == table["latex"]
    user.press("Close")

    user.follow("Data")
    user.press("rent against area_m2")
    assert saved("Save as PNG")[1].startswith(b"\x89PNG")


def test_the_example_of_predictions_opens_as_one(user, page):
    (example,) = [one for one in user.api.get("/v1/examples").json()["examples"] if one["name"] == "forecast"]
    user.open_example(example["title"])
    expect(page.locator("#scores")).to_be_visible()


def test_a_checks_button_makes_the_change_that_it_names(user, page):
    user.open_example("A missed curve")
    page.locator("#check-linearity .actions button").first.click()
    user.sees_model(2)
    expect(page.locator("#check-linearity h2")).to_have_text("Linearity Pass")


def test_the_headline_names_every_problem_and_does_not_say_that_an_unclear_effect_holds(user, rng):
    x = rng.uniform(1, 10, 400)
    user.upload(pd.DataFrame({"x": x, "coin": np.tile([0, 1], 200), "y": (x - 5) ** 2 + x * rng.normal(size=400)}))
    user.check("y ~ x", number=1)
    expect(user.headline).to_have_text("Problems with linearity and equal variance")
    user.choose("Outcome", "x")
    user.formula.fill("x ~ coin")
    user.choose("Which effect", "coin")
    user.check()
    expect(user.headline).to_have_text("No clear effect of coin")
