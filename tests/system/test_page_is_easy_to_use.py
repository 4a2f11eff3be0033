"""What a newcomer needs is in view, at any width, by mouse or keyboard."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE, User
from tests.support import serving

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_table_is_previewed_with_its_types_and_a_type_can_be_changed(user, page):
    rows = "".join(f"{i % 3 + 1},{i},{'' if i == 4 else i * i % 11 + 0.5}\n" for i in range(12))
    user.upload(f"Plots of 2024\n\nblock,x,y\n{rows}")
    expect(page.locator("#preview tbody tr").first).to_have_text("4100.5")
    expect(page.locator("#preview thead")).to_contain_text("1 missing")
    expect(page.get_by_label("Rows above the header")).to_have_attribute("placeholder", "2 (worked out)")
    user.choose("The type of block", "category")
    user.check("y ~ block", 1)
    expect(user.coefficient("block3")).to_be_visible()
    expect(user.model).to_contain_text("block read as a category")
    expect(page.locator("#left-out")).to_contain_text("1 row with no y: row 8.")
    user.follow("Data")
    expect(page.locator("#preview .left-out th")).to_have_text("8")


def test_before_and_after_shows_how_coefficients_and_trust_moved(user, page):
    user.open_example("A variable left out")
    user.apply("Add species.")
    lines = page.locator("#change tbody tr")
    expect(lines.filter(has_text="Estimates")).to_contain_text("Do not use")
    slopes = lines.filter(has=page.get_by_role("rowheader", name="bill_length_mm", exact=True)).locator("td")
    expect(slopes).to_contain_text(["−0.08233", "0.2"])


def test_a_flagged_point_has_its_rows_number_and_hovering_marks_it_in_every_plot(user, page):
    user.open_example("An influential row")
    twin = user.plot("qq").locator('[data-row="2"]')
    figure = user.plot("residuals_vs_leverage")
    expect(figure.locator(".mark-text.role-mark")).to_have_text("row 4")
    figure.locator('[data-row="2"]').hover()
    expect(page.locator("#tip b")).to_have_text("Row 4")
    expect(twin).to_have_css("fill", "rgb(17, 17, 17)")


def test_advice_is_a_button_that_sets_its_field_or_leads_to_its_control(user, page):
    user.open_example("An influential row")
    user.press("Name the time…")
    expect(user.control("Over time")).to_be_focused()
    page.locator("#check-influence .actions button").first.click()
    expect(user.model).to_contain_text("Without row 4")


@pytest.mark.parametrize("width", [1280, 390, 360])
def test_recommended_intervals_are_in_view_and_nothing_overflows(user, page, width):
    page.set_viewport_size({"width": width, "height": 780})
    user.open_example("A sound model")
    user.check("body_mass_g ~ flipper_length_mm * sex", 2)
    page.locator("#coefficients").evaluate("card => card.scrollIntoView()")
    for interval in page.locator("#coefficients td.recommended.interval").all():
        expect(interval).to_be_in_viewport(ratio=0.99)
    for view in ("Data", "Effects", "Predict", "Compare", "Result"):
        user.follow(view)
        expect(page.locator(".waiting")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view


def test_by_keyboard_alone(user, page):
    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    user.arrive()
    tab_to("#paste")
    page.keyboard.insert_text(user.example("influential").to_csv(index=False, sep="\t"))
    tab_to("button")
    page.keyboard.press("Enter")
    expect(user.formula).to_have_value("y ~ x")
    tab_to("#check")
    page.keyboard.press("Enter")
    expect(page.locator("#views")).to_be_focused()
    tab_to("#check-influence .chart")
    expect(page.locator(".chart:focus [data-drawn]")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#tip")).to_contain_text("Row 4")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Leave this row out")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("10 of 11 rows")


def test_a_wrong_key_is_told_from_none_and_a_mistyped_one_can_be_corrected(page):
    page.set_viewport_size(PHONE)
    with serving(api_keys="open-sesame", workers=1) as api:
        user = User(page, api)
        user.arrive()
        user.press("A sound model", exact=False)
        dialog, key = page.get_by_role("dialog"), page.get_by_label("API key", exact=True)
        expect(key).to_be_focused()
        expect(dialog.get_by_role("alert")).to_have_count(0)
        for typed, complaint in [("open-barley", "refused that key"), ("open–sesame", "cannot hold “–”")]:
            key.fill(typed)
            key.press("Enter")
            expect(dialog.get_by_role("alert")).to_contain_text(complaint)
            expect(dialog.get_by_role("alert")).to_be_in_viewport(ratio=1)
        key.fill("open-sesame")
        key.press("Enter")
        expect(user.headline).to_have_text("No problem that matters")
        assert "sesame" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_the_theme_can_be_changed_and_outlasts_a_reload(user, page):
    user.arrive()
    user.press("Dark theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 22, 29)")


def test_hostile_names_stay_text_and_the_copied_code_runs(user, page, tmp_path):
    labels = {"it's $(x)": [f"{HOSTILE}{i}" for i in range(70)]}
    frame = user.example("curved").set_axis(["a.b[0]", HOSTILE], axis=1).assign(**labels)
    name = "it's; a,file.csv"
    frame.to_csv(tmp_path / name, index=False)
    user.upload(frame, name)
    page.get_by_text("More settings").click()
    user.choose("Name rows by", "it's $(x)")
    user.choose("Over time", "Yes, in the order of the rows")
    user.check(number=1)
    user.plot("residuals_vs_predictor:a.b[0]").locator('[data-row="5"]').dispatch_event("pointerover")
    expect(page.locator("#tip")).to_contain_text(f"{HOSTILE}5")
    expect(page.locator("#remedies")).to_contain_text("I(`a.b[0]`^2)")
    assert page.locator("img").count() == 1

    def run(language, *command):
        user.press(f"Copy as {language}")
        (tmp_path / "code").write_text(page.get_by_label(f"The request in {language}").input_value())
        user.press("Close")
        return subprocess.run([*command, "code"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    summary = page.locator("#verdict .summary").inner_text()
    assert json.loads(run("curl", "sh"))["verdict"]["summary"] == summary
    assert summary in " ".join(run("Python", sys.executable).split())
    assert run("R", "Rscript") == summary
