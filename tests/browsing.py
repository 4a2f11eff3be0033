"""A user at the page, who finds things by the words on the screen."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

expect.set_options(timeout=30_000)
PHONE = {"width": 390, "height": 780}


class User:
    def __init__(self, page, api):
        self.page, self.api = page, api
        self.formula = page.get_by_label("As a formula")
        self.headline = page.locator("#verdict h2")
        self.model = page.locator("#fitted")

    def arrive(self):
        if self.page.url.startswith(str(self.api.base_url)):
            self.follow("linecheck")
        else:
            self.page.goto(str(self.api.base_url))

    def example(self, name):
        return pd.DataFrame(self.api.example(name)["data"])

    def open_example(self, title):
        self.arrive()
        self.page.locator("#examples").get_by_role("button", name=title).click()
        expect(self.headline).to_be_visible()

    def upload(self, content, name="trial.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        content = content.encode() if isinstance(content, str) else content
        self.arrive()
        self.page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})
        expect(self.page.get_by_role("heading", name=name)).to_be_visible()

    def press(self, name, exact=True):
        self.page.get_by_role("button", name=name, exact=exact).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def control(self, label):
        return self.page.get_by_role("combobox", name=re.compile(f"^{re.escape(label)}")).first

    def choose(self, label, option):
        self.control(label).select_option(label=option)

    def chosen(self, label):
        return self.control(label).locator("option:checked")

    def offered(self, label):
        return self.control(label).locator("option")

    def tick(self, name, is_ticked=True):
        self.page.get_by_role("checkbox", name=name, exact=True).set_checked(is_ticked)

    def check(self, formula=None, number=None):
        """With a `number`, waits until that model's result is shown."""
        if formula:
            self.formula.fill(formula)
        self.press("Check this model")
        if number:
            self.sees_model(number)

    def sees_model(self, number):
        expect(self.model.get_by_role("heading", level=2).first).to_have_text(f"Model {number}")
        expect(self.headline).to_be_visible()

    def apply(self, words):
        self.page.locator(".remedy", has_text=words).first.wait_for(state="attached")
        for fold in self.page.locator("#remedies summary").all():
            fold.click()
        self.page.locator(".remedy", has_text=words).first.get_by_role("button", name="Apply").click()

    def plot(self, plot_id):
        """Charts are drawn only as they come near the screen."""
        figure = self.page.locator(f'[data-plot="{plot_id}"]').last
        figure.scroll_into_view_if_needed()
        expect(figure.locator("[data-drawn]")).to_be_visible()
        return figure

    def coefficient(self, term):
        return self.page.locator("#coefficients tbody tr", has_text=term).first

    def hold(self, path):
        """Keeps the page's calls to an endpoint waiting. Returns the list that collects them."""
        held = []
        self.page.route(f"**/v1/{path}", lambda route: held.append(route))
        return held


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()
