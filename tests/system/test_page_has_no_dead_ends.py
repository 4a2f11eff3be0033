"""Whatever goes wrong, the page says what in the user's words, and shows a way on."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE

STRAY = "grade,y\n" + "".join(f"{'top' if i == 7 else i % 5},{i % 7}.5\n" for i in range(24))


def test_a_stray_word_can_be_a_gap_or_its_column_a_category(user, page):
    user.upload(STRAY)
    expect(user.chosen("The type of grade")).to_have_text("unclear")
    user.choose("The type of grade", "category")
    expect(page.get_by_role("checkbox", name="grade")).to_be_visible()
    user.choose("The type of grade", "unclear")
    user.press("Read 'top' as missing")
    expect(page.locator("#preview thead")).to_contain_text("1 missing")
    user.check("y ~ grade", 1)
    expect(user.model).to_contain_text("top missing in grade")
    expect(page.locator("#left-out")).to_contain_text("1 row with no grade: row 9.")


def test_only_choices_that_can_be_fitted_are_offered(user, page, rng):
    frame = pd.DataFrame({"site": list("abcdef") * 10, "x": rng.normal(size=60), "amount": rng.gamma(2, size=60)})
    user.upload(frame.assign(change=rng.normal(size=60)).round(2))
    user.tick("x")
    expect(user.offered("Kind of outcome")).to_have_text(["A measurement"])
    expect(user.offered("On the scale of")).to_have_text(["Its own units"])
    expect(user.control("The shape of the effect of x")).not_to_contain_text("log")
    user.choose("Outcome", "amount")
    user.choose("Kind of outcome", "A positive, skewed amount (gamma)")
    page.get_by_text("More settings").click()
    expect(user.offered("Link")).to_have_text(["R's default", "inverse", "log", "identity"])
    expect(user.control("Standard errors")).not_to_contain_text("Clustered")
    user.choose("In groups", "site")
    expect(user.offered("How to allow for site")).to_have_text(["Only widen the intervals"])


def test_a_cancelled_upload_is_not_called_unreadable(user, page):
    user.hold("tables")
    user.upload(STRAY)
    user.press("Cancel")
    expect(page.locator("#source")).to_contain_text("This was cancelled.")
    expect(page.locator("main")).not_to_contain_text("could not be read")
    page.unroute("**/v1/tables")
    user.press("Try again")
    expect(page.locator("#preview")).to_be_visible()


@pytest.mark.parametrize(
    ("file", "field"),
    [
        ("1,2\n3,4\n5,6\n", "skip_rows"),
        ("day,y\n" + "".join(f"01/0{i}/2024,{i}\n" for i in range(1, 9)), "dmy"),
    ],
    ids=["header", "dates"],
)
def test_a_message_names_no_field(user, page, file, field):
    user.upload(file)
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text(field)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({"status": 200, "content_type": "text/html", "body": "<h1>Sign in</h1>"}, "other than the service"),
        ({"status": 502, "content_type": "application/json", "body": ""}, "the error 502"),
    ],
    ids=["sign-in", "gateway"],
)
def test_a_proxys_answer_is_an_error_and_not_a_wait(user, page, answer, words):
    page.route("**/v1/tables", lambda route: route.fulfill(**answer))
    user.upload(STRAY)
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect(page.locator("#progress")).to_be_empty()


def test_on_a_phone_the_preview_comes_first_words_stay_whole_and_a_wide_table_says_so(user, page):
    page.set_viewport_size(PHONE)
    user.upload(user.example("curved"))
    expect(page.locator("#preview")).to_be_in_viewport()
    for number, term in enumerate(("fertiliser_kg", "sqrt(fertiliser_kg)", "poly(fertiliser_kg, 2)"), 1):
        user.check(f"yield_t ~ {term}", number)
    user.follow("Compare")
    expect(page.locator("#comparison")).to_contain_text("Scroll sideways")
    lines_taken = """(cell) => {
        const word = new Range();
        word.selectNodeContents(cell);
        return word.getClientRects().length;
    }"""
    assert page.get_by_role("rowheader", name="Linearity").evaluate(lines_taken) == 1
