"""Every kind of model and answer can be had without typing a formula."""

import re
from typing import get_args

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from linecheck.schemas.requests import FamilyName, ModelSpec, StandardErrorMethod, WeightType


def panel(rng, firms=20, years=8):
    frame = pd.DataFrame({"firm": np.repeat([f"f{i:02}" for i in range(firms)], years)})
    frame["year"] = np.tile(np.arange(2000, 2000 + years), firms)
    frame["price"] = rng.normal(10, 2, len(frame)).round(2)
    frame["sales"] = (
        50 - 2 * frame.price + np.repeat(rng.normal(0, 5, firms), years) + rng.normal(size=len(frame))
    ).round(2)
    return frame


def test_the_page_knows_the_services_choices_and_defaults(user, page):
    user.arrive()
    defaults = ModelSpec().model_dump()
    known = page.evaluate(
        """async (defaults) => {
            const { FAMILIES, STANDARD_ERRORS, WEIGHT_TYPES, tidyModel } = await import("/web/model/settings.js");
            const offered = [FAMILIES, STANDARD_ERRORS, WEIGHT_TYPES].map((named) => Object.keys(named).sort());
            return [tidyModel(defaults), ...offered];
        }""",
        defaults,
    )
    choices = get_args(FamilyName), ["auto", *get_args(StandardErrorMethod)], get_args(WeightType)
    assert known == [{}, *map(sorted, choices)]


def test_a_yes_or_no_outcome_is_suggested_and_its_effect_is_told_first(user, page, rng):
    frame = pd.DataFrame({"dose": rng.uniform(0, 10, 300).round(1), "age": rng.integers(20, 70, 300)})
    frame["cured"] = np.where(rng.logistic(size=300) < 0.5 * frame.dose - 2, "yes", "no")
    user.upload(frame)
    user.choose("Outcome", "cured")
    expect(user.chosen("Kind of outcome")).to_have_text("Yes or no (binomial)")
    for predictor in ("dose", "age"):
        user.tick(predictor)
    user.check(number=1)
    expect(page.locator("#coefficients")).to_contain_text("Odds ratio")
    expect(page.locator("#check-separation")).to_be_attached()

    page.locator("#focus").get_by_role("button", name="dose").click()
    expect(page.locator("#results > .card").first).to_contain_text("percentage points")
    user.plot("effect_curve:dose")
    expect(user.chosen("Which effect")).to_have_text("dose")
    user.sees_model(1)


def test_counts_can_be_a_rate(user, page, rng):
    frame = pd.DataFrame({"years": rng.uniform(1, 5, 200).round(1), "speed": rng.normal(size=200).round(2)})
    user.upload(frame.assign(crashes=rng.poisson(frame.years * np.exp(0.4 * frame.speed - 1))))
    expect(user.chosen("Kind of outcome")).to_have_text("A count (Poisson)")
    user.tick("speed")
    user.choose("As a rate per", "years")
    user.check(number=1)
    expect(user.model.locator("code")).to_have_text("crashes ~ speed + offset(log(years))")
    expect(page.locator("#check-dispersion")).to_be_attached()


def test_groups_can_be_clustered_two_ways_absorbed_or_random(user, page, rng):
    user.upload(panel(rng))
    user.tick("price")
    user.choose("In groups", "firm")
    user.choose("Add another grouping", "year")
    user.check(number=1)
    expect(user.model).to_contain_text("Clustered by firm and year")

    user.choose("And in groups by", "No")
    user.choose("How to allow for firm", "Compare only within each (fixed effects)")
    user.check(number=2)
    expect(user.model).to_contain_text("A level for each firm")
    expect(page.locator(".statistics")).to_contain_text("Levels of firm20")

    user.choose("How to allow for firm", "A random level and slope of price")
    user.check(number=3)
    expect(user.model.locator(".model-name")).to_have_text("sales ~ price + (price | firm)")
    expect(page.get_by_role("region", name="Random effects")).to_contain_text("with (Intercept)")
    user.follow("Predict")
    expect(page.locator("#predictions tbody")).to_contain_text("firm = a new one")
    user.choose("firm", "f03")
    user.press("Predict")
    expect(page.locator("#predictions tbody")).to_contain_text("firm = f03")


def test_a_yes_or_no_can_have_random_levels(user, page, rng):
    frame = panel(rng)
    user.upload(frame.assign(sales=(frame.sales + rng.normal(0, 5, len(frame)) > 30).astype(int)))
    user.tick("price")
    user.choose("In groups", "firm")
    user.choose("How to allow for firm", "A random level for each (mixed model)")
    user.check(number=1)
    expect(user.model.locator(".model-name")).to_contain_text("sales ~ price + (1 | firm)Yes or no")
    expect(page.get_by_role("region", name="Random effects")).to_contain_text("firm (20)")


def test_errors_can_carry_over_and_differ_in_spread(user, page, rng):
    user.upload(panel(rng).assign(size=["small"] * 80 + ["large"] * 80))
    user.tick("price")
    user.choose("Over time", "Yes, by year")
    user.choose("In groups", "firm")
    user.tick("Let errors carry over in time (AR1)")
    user.choose("With a spread of its own", "size")
    expect(user.control("How to allow for firm")).not_to_contain_text("fixed effects")
    user.check(number=1)
    errors = page.get_by_role("region", name="The errors").get_by_role("rowheader")
    expect(errors).to_contain_text(["SD where size is large", "SD where size is small", "Correlation"])
    user.follow("Predict")
    expect(page.locator("#predictions tbody")).to_contain_text("size = ")


def test_zeros_can_have_a_part_of_their_own(user, page, rng):
    frame = pd.DataFrame({"age": rng.uniform(2, 8, 300).round(1), "distance": rng.uniform(0, 3, 300).round(1)})
    user.upload(frame.assign(visits=rng.poisson(frame.age) * (rng.logistic(size=300) > frame.distance - 2)))
    user.tick("age")
    user.choose("The zeros", "Allow for extra zeros (zero-inflated)")
    page.get_by_label("The zeros depend on").press_sequentially("distance")
    user.check(number=1)
    expect(user.model).to_contain_text("Zeros ~ distance")
    expect(page.get_by_role("region", name="The zero part").get_by_role("rowheader").last).to_have_text("distance")
    user.follow("Predict")
    expect(page.locator("#predictions tbody")).to_contain_text("distance = ")


def test_places_and_survey_weights(user, page, rng):
    frame = pd.DataFrame({"lat": rng.uniform(50, 52, 150), "lon": rng.uniform(0, 2, 150), "x": rng.normal(size=150)})
    frame = frame.assign(people=rng.uniform(1, 3, 150), y=frame.x + np.sin(4 * frame.lat) + rng.normal(0, 0.3, 150))
    user.upload(frame.round(5).to_csv(index=False))
    user.tick("x")
    user.choose("At places", "Yes, in longitude and latitude")
    expect(user.chosen("Longitude")).to_have_text("lon")
    user.check(number=1)
    expect(user.plot("residual_map")).to_contain_text("well above")

    user.choose("At places", "No")
    user.control("With weights").fill("people")
    user.choose("The weights say", "Survey weights")
    user.check(number=2)
    expect(user.model).to_contain_text("Sampling weights")
    expect(page.locator("#coefficients .statistics")).to_contain_text("Residual df")
    expect(page.locator("#coefficients .statistics")).not_to_contain_text("Residual SD")


def test_effects_by_group_in_pairs_and_whether_groups_agree(user, page):
    user.open_example("A variable left out")
    user.follow("Effects")
    user.choose("Groups", "species")
    expect(page.locator("#agreement")).to_contain_text("0 of the 3 groups")
    user.tick("species")
    user.choose("Let one effect depend", "bill_length_mm by species")
    user.check(number=2)
    user.follow("Effects")
    effects = page.get_by_role("region", name="Effects")
    user.tick("Compare every pair of levels")
    expect(effects).to_contain_text("species: Gentoo against Chinstrap")
    user.choose("Separately for each", "species")
    expect(effects).to_contain_text("bill_length_mm (Gentoo)")


def test_typed_in_values_are_predicted_and_models_are_compared(user, page, api):
    user.open_example("A funnel")
    user.follow("Predict")
    user.press("Add a case")
    page.get_by_role("textbox", name="area_m2").last.fill("500")
    user.press("Predict")
    expected = api.call("predict", **api.example("funnel"), new_data={"area_m2": [500]})["predictions"]["estimate"][0]
    far_out = page.locator("#predictions tbody tr", has_text="area_m2 = 500")
    expect(far_out).to_contain_text(f"beyond the data{expected:,.0f}", use_inner_text=False)

    user.choose("On the scale of", "Its log: effects in percent")
    user.choose("The shape of the effect of area_m2", "log")
    user.check(number=2)
    user.follow("Compare")
    expect(page.locator("#comparison .summary")).to_have_text(re.compile(r"^Prefer .*log\(rent\) ~ log\(area_m2\)"))
    expect(page.locator("#comparison")).to_contain_text("Error on rows held out")


def test_an_errors_way_out_is_a_button(user, page):
    user.upload(
        "day,grade,y\n"
        + "".join(f"01/{i % 12 + 1:02}/2024,{'top' if i == 7 else i % 3},{i % 7}.5\n" for i in range(24))
    )
    expect(page.get_by_role("alert")).not_to_contain_text("date_order")
    user.press("The day is first")
    user.check("y ~ grade")
    page.locator("#model").get_by_role("button", name="Read grade as a category").first.click()
    expect(user.coefficient("gradetop")).to_be_visible()


def test_a_suggested_family_does_not_outlast_its_outcome(user, rng):
    user.upload(pd.DataFrame({"price": rng.integers(50_000, 90_000, 60), "garages": rng.poisson(1, 60)}))
    expect(user.chosen("Kind of outcome")).to_have_text("A count (Poisson)")
    user.formula.clear()
    user.formula.press_sequentially("price ~ garages")
    expect(user.chosen("Kind of outcome")).to_have_text("A measurement")
