"""No setting acts without showing, and every comparison is of the models that it names."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from playwright.sync_api import expect

from tests.browsing import workbook


@pytest.fixture
def trial(rng):
    frame = pd.DataFrame({"age": rng.integers(20, 60, 80), "arm": ["drug", "placebo"] * 40})
    frame = frame.assign(subject=np.repeat(np.arange(101, 111), 8), years=rng.uniform(1, 5, 80).round(1))
    return frame.assign(falls=rng.poisson(frame.years / 2), weight=(frame.age + rng.normal(50, 5, 80)).round(1))


def test_an_exposure_goes_with_its_outcome(user, trial):
    user.upload(trial)
    user.choose("Outcome", "falls")
    user.tick("age")
    user.choose("As a rate per", "years")
    user.choose("Outcome", "weight")
    expect(user.formula).to_have_value("weight ~ age")
    user.formula.fill("weight ~ age + offset(log(years))")
    expect(user.chosen("As a rate per")).to_have_text("years")


def test_a_code_gets_a_reference_level_that_goes_with_its_type(user, page, trial):
    user.upload(trial)
    user.choose("The type of subject", "category")
    user.tick("subject")
    user.choose("The level of subject", "vs 105")
    expect(page.locator("#other-settings")).to_contain_text("subject compared with 105")
    user.choose("The type of subject", "number")
    user.check(number=1)
    expect(user.model.locator(".model-name")).to_have_text("weight ~ subject")
    user.choose("The shape of the effect of subject", "categories")
    user.choose("The level of subject", "vs 103")
    user.check(number=2)
    expect(user.coefficient("factor(subject)101")).to_be_visible()


def test_each_sheet_keeps_its_own_header_row_and_types(user, page, trial):
    user.upload(workbook(First=trial, Second=trial), "book.xlsx")
    expect(user.chosen("Sheet")).to_have_text("First")
    user.hold("tables")
    page.get_by_label("Rows above the header").fill("0")
    user.choose("The type of subject", "category")
    expect(user.chosen("Sheet")).to_have_text("First")
    page.unroute("**/v1/tables")
    user.choose("Sheet", "Second")
    expect(page.get_by_label("Rows above the header")).to_have_value("")
    expect(user.chosen("The type of subject")).to_have_text("number")
    user.choose("Sheet", "First")
    expect(page.get_by_label("Rows above the header")).to_have_value("0")
    expect(user.chosen("The type of subject")).to_have_text("category")


def test_undo_and_before_and_after_follow_the_path_that_was_taken(user, page):
    user.open_example("A missed curve")
    user.check("yield_t ~ poly(fertiliser_kg, 2)", 2)
    user.press("Undo")
    user.check("yield_t ~ sqrt(fertiliser_kg)", 3)
    page.get_by_text("More settings").click()
    user.choose("Level of the intervals", "80%")
    user.check("yield_t ~ poly(fertiliser_kg, 2)", 2)
    page.get_by_text("What changed from model 3").click()
    expect(page.locator("#change")).to_contain_text("recommended 80% interval")
    request = user.api.example("curved")
    before = user.api.diagnose(request["data"], "yield_t ~ sqrt(fertiliser_kg)", confidence=0.8)
    low = before["fit"]["coefficients"][1]["recommended"]["ci_low"]
    expect(page.locator("#change tbody tr").filter(has_text=f"{low:.4g} to")).to_have_count(1)
    for number in (3, 1):
        user.press("Undo")
        user.sees_model(number)
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_a_comparison_calls_models_by_their_numbers(user, page):
    user.open_example("A missed curve")
    user.check("yield_t ~ sqrt(fertiliser_kg)", 2)
    user.check("yield_t ~ poly(fertiliser_kg, 2)", 3)
    user.follow("Compare")
    user.tick("Model 2", False)
    expect(page.locator("#comparison thead th")).to_have_count(3)
    expect(page.locator("#comparison .summary")).to_contain_text("Prefer model 3 (")
    expect(page.locator("#comparison thead th").last).to_have_text("Model 3 Preferred")
    expect(page.locator("#comparison")).not_to_contain_text("2nd")


def test_a_chosen_interaction_is_in_the_model_and_a_corrected_formula_has_no_error(user, page, trial):
    user.upload(trial)
    user.check("weight ~ agee + arm")
    expect(user.formula).to_have_attribute("aria-invalid", "true")
    user.formula.fill("weight ~ age + arm")
    expect(page.get_by_role("alert")).to_have_count(0)
    user.choose("Let one effect depend", "age by arm")
    expect(user.formula).to_have_value("weight ~ age + arm + age:arm")


def test_a_labelled_columns_type_reaches_the_preview_and_predict(user, page, trial, tmp_path):
    frame = trial[["weight"]].assign(dose=[1.0, 2.0, 3.0, 4.0] * 20)
    labels = {"dose": {1.0: "none", 2.0: "low", 3.0: "mid", 4.0: "high"}}
    pyreadstat.write_sav(frame, tmp_path / "trial.sav", variable_value_labels=labels)
    user.upload((tmp_path / "trial.sav").read_bytes(), "trial.sav")
    second_dose = page.locator("#preview tbody tr").nth(1).locator("td").last
    expect(second_dose).to_have_text("low")
    user.choose("The type of dose", "number")
    expect(second_dose).to_have_text("2")
    user.check("weight ~ dose", 1)
    user.follow("Predict")
    expect(page.locator("#predictions tbody")).to_contain_text("dose = 3")


def test_a_yes_or_no_coded_1_and_2_is_fitted_and_predict_names_the_answer(user, page, trial, rng):
    user.upload(trial[["age"]].assign(low=rng.integers(1, 3, 80)))
    expect(user.chosen("Model the chance of")).to_have_text("2")
    user.choose("Model the chance of", "1")
    user.check(number=1)
    user.follow("Predict")
    expect(page.get_by_role("heading", name="Predict the chance that low is “1”")).to_be_visible()
    expect(page.locator("#predictions thead")).to_contain_text("Chance")


def test_predict_sends_what_it_shows_and_greys_what_it_has_not_sent(user, page, trial):
    user.upload(trial)
    user.check("weight ~ age + (1 | subject)", 1)
    user.follow("Predict")
    age, predictions = page.get_by_role("textbox", name="age", exact=False).last, page.locator("#predictions")
    user.choose("subject", "104")
    user.choose("subject", "A new one")
    age.fill("thirty")
    expect(age).to_have_attribute("aria-invalid", "true")
    age.fill("30,5")
    expect(predictions).to_contain_text("The values have changed")
    expect(predictions.locator(".outdated")).to_have_css("opacity", "0.5")
    user.press("Predict")
    expect(predictions.locator("tbody")).to_contain_text("age = 30.5, subject = a new one")
    expect(predictions.locator(".outdated")).to_have_count(0)

    user.check("weight ~ age | subject", 2)
    user.follow("Predict")
    expect(user.chosen("subject")).to_have_text("101")
    expect(predictions.locator("tbody")).to_contain_text("subject = 101")
