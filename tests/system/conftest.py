import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browsing import User


def installed(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"these tests need {names[0]} on the PATH"
    return path


@pytest.fixture(scope="session")
def browser():
    """Chromium, or Firefox with TEST_BROWSER=firefox."""
    with sync_playwright() as playwright:
        if os.environ.get("TEST_BROWSER") == "firefox":
            # The driver loses track of a page that Back restores from memory, so it is loaded anew, as in Chromium.
            preferences = {"browser.sessionhistory.max_total_viewers": 0}
            path = installed("firefox", "firefox-esr")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=preferences)
        else:
            path = installed("chromium", "chromium-browser", "google-chrome")
            yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """Fails its test on any script error, console warning, alert or request beyond this machine."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, troubles = context.new_page(), []

    def on_message(message):
        if message.type in ("warning", "error") and "Failed to load resource" not in message.text:
            troubles.append(message.text)

    def on_dialog(dialog):
        if dialog.type != "beforeunload":
            troubles.append(dialog.message)
        dialog.dismiss()

    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.on("console", on_message)
    page.on("dialog", on_dialog)
    page.on("request", lambda r: r.url.startswith("http") and "//127.0.0.1:" not in r.url and troubles.append(r.url))
    yield page
    context.close()
    assert not troubles


@pytest.fixture
def user(page, api):
    return User(page, api)
