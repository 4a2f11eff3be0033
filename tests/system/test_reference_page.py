"""The forms in /docs work as they are prefilled."""

import pytest

from linecheck.server.jobs import ENDPOINTS
from linecheck.server.samples import SAMPLE_REQUESTS


@pytest.mark.parametrize("name", [name for name, endpoint in ENDPOINTS.items() if endpoint.takes_form])
def test_an_upload_needs_only_its_file(api, browser, name):
    content = SAMPLE_REQUESTS["diagnose_file" if name == "remedies_file" else name]["file"].encode()
    with browser.new_page() as page:
        page.goto(f"{api.base_url}/docs")
        operation = page.locator(f".opblock[id$='-{name}']")
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        operation.locator("input[type=file]").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
        )
        with page.expect_response("**/v1/**") as answered:
            operation.get_by_role("button", name="Execute").click()
        assert answered.value.status == 200, answered.value.text()
