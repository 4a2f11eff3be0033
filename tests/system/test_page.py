import json
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support import serving

HOSTILE = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


def upload(page, api, text, name="trial.csv"):
    page.goto(str(api.base_url))
    page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def open_example(page, api, title):
    page.goto(str(api.base_url))
    page.get_by_role("button", name=title).click()
    expect(page.locator('[data-plot="residuals_vs_fitted"] [data-drawn]')).to_be_visible()


def curved(api):
    return pd.DataFrame(api.example("curved")["data"])


def test_from_upload_to_an_applied_remedy_and_back(api, page):
    upload(page, api, curved(api).to_csv(index=False, sep=";", decimal=","))
    expect(page.locator("#formula")).to_have_value("yield_t ~ fertiliser_kg")
    expect(page.locator("#pairs canvas")).to_have_count(2)
    page.click("#check")
    expect(page.locator("#verdict h2")).to_have_text("A problem with linearity")
    expect(page.locator('[data-plot="qq"] [data-row]')).to_have_count(70)
    page.get_by_role("button", name="Apply").first.click()
    expect(page.locator("#verdict h2")).to_have_text("No problem that matters")
    expect(page.locator("#formula")).to_have_value("yield_t ~ fertiliser_kg + I(fertiliser_kg^2)")
    expect(page.locator("#change-made [data-drawn]")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#verdict h2")).to_have_text("A problem with linearity")


def test_hovering_marks_a_row_everywhere_and_a_click_leaves_it_out(api, page):
    open_example(page, api, "An influential row")
    expect(page.locator("#checks .chart:visible:not([data-drawn])")).to_have_count(0)
    dot = page.locator('[data-plot="residuals_vs_leverage"] [data-row="2"]')
    dot.hover()
    expect(page.locator("#tip")).to_contain_text("y: 12.74")
    assert page.locator(".marked").count() == page.locator('[data-row="2"]').count() >= 6
    dot.click()
    expect(page.locator("#verdict")).to_contain_text("10 of 11 rows")
    page.get_by_role("button", name="Left out: Index 2").click()
    expect(page.locator("#verdict h2")).to_have_text("A problem with influence")


def test_by_keyboard_alone(api, page):
    page.goto(str(api.base_url))
    page.focus("#paste")
    page.keyboard.insert_text(pd.DataFrame(api.example("influential")["data"]).to_csv(index=False, sep="\t"))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#response")).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#verdict")).to_be_focused()
    expect(page.locator("#checks [data-drawn]").first).to_be_visible()
    while not page.evaluate("document.activeElement.matches('.chart')"):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#tip")).to_contain_text("Index 2")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("10 of 11 rows")


def test_errors_appear_beside_their_field(api, page):
    upload(page, api, "day,x,y\n" + "".join(f"01/0{i}/2024,{i},{i * i % 7}\n" for i in range(1, 10)))
    expect(page.locator('[data-error="/date_order"]')).to_contain_text("day or the month first")
    page.select_option("[name=date_order]", "dmy")
    page.fill("#formula", "y ~ xx")
    page.click("#check")
    expect(page.locator('[data-error="/model/formula"]')).to_contain_text("Did you mean 'x'?")
    expect(page.locator("#formula")).to_have_attribute("aria-invalid", "true")


def test_hostile_names_stay_text_and_the_curl_command_works(api, page, tmp_path):
    frame = (
        curved(api).set_axis(["a.b[0]", HOSTILE], axis=1).assign(**{"it's $(x)": [f"{HOSTILE}{i}" for i in range(70)]})
    )
    name = "it's; a,file.csv"
    (tmp_path / name).write_text(frame.to_csv(index=False))
    upload(page, api, frame.to_csv(index=False), name)
    page.click("#check")
    page.locator('[data-plot="residuals_vs_predictor:a.b[0]"] [data-row="5"]').hover()
    expect(page.locator("#tip")).to_contain_text(f"{HOSTILE}5")
    expect(page.locator("#remedies")).to_contain_text("I(`a.b[0]`^2)")
    assert page.locator("img").count() == 1
    page.get_by_role("button", name="Copy as curl").click()
    expect(page.locator("#curl-title")).to_have_text("Copied to the clipboard")
    run = subprocess.run(page.evaluate("navigator.clipboard.readText()"), shell=True, cwd=tmp_path, capture_output=True)
    assert json.loads(run.stdout)["fit"]["formula"] == f"`{HOSTILE}` ~ `a.b[0]`"


def test_the_report_downloads_and_the_lineup_can_be_played(api, page):
    open_example(page, api, "A funnel")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    assert "Spread grows" in download.value.path().read_text()
    page.get_by_role("button", name="Residual lineup").click()
    expect(page.locator("#panels [data-drawn]")).to_have_count(20)
    page.locator("#panels button").first.click()
    expect(page.locator("#panels .real")).to_have_count(1)


@pytest.mark.parametrize("title", ["A sound model", "Clustered rows", "Autocorrelation", "A variable left out"])
def test_nothing_overflows_a_phone(api, page, title):
    page.set_viewport_size({"width": 360, "height": 740})
    open_example(page, api, title)
    expect(page.locator("#checks .chart:visible:not([data-drawn])")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_long_work_shows_progress_and_can_be_cancelled(api, page):
    open_example(page, api, "A sound model")
    held = []
    page.route("**/v1/diagnose", lambda route: held.append(route))
    page.click("#check")
    expect(page.locator("#progress")).to_contain_text("…")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#progress")).to_be_hidden()
    held[0].abort()


def test_a_key_is_asked_for_when_the_service_wants_one(page):
    with serving(api_keys="sesame") as api:
        page.goto(str(api.base_url))
        page.get_by_role("button", name="A sound model").click()
        page.fill("#key", "sesame")
        page.keyboard.press("Enter")
        expect(page.locator("#verdict h2")).to_have_text("No problem that matters")


def test_the_reference_works_offline(api, page):
    page.goto(f"{api.base_url}/docs")
    expect(page.get_by_text("/v1/remedies").first).to_be_visible()
