"""The manual's tables name everything that the code has, with its present values, and its links lead somewhere."""

import re
from typing import get_args

import pytest

from linecheck.checks.registry import CHECKS
from linecheck.codes import ErrorCode, meanings
from linecheck.edits.step import Kind
from linecheck.formula.functions import FUNCTIONS
from linecheck.plots.registry import KINDS
from linecheck.schemas.requests import FamilyName, ModelSpec, Options, StandardErrorMethod
from linecheck.server.settings import Settings
from linecheck.services.use_cases import USE_CASES
from linecheck.validation import assessment, plots
from linecheck.verdicts.thresholds import DEFAULTS
from tests.manual import PAGES, text_of
from tests.support import ROOT

# A client that has hung up is sent nothing.
ERROR_CODES = meanings(ErrorCode).keys() - {"hung_up"}
NAMES = {
    "api": [*Options.model_fields, *(f"/v1/{name}" for name in USE_CASES), *ERROR_CODES],
    "checks": [*CHECKS, *(test.name for check in CHECKS.values() for test in check.textbook)],
    "data": ModelSpec.model_fields,
    "formulas": FUNCTIONS,
    "glm": set(get_args(FamilyName)) - {"gaussian"},
    "plots": KINDS,
    "remedies": get_args(Kind),
    "validating": [*assessment.CHECKS, *plots.KINDS],
    "standard-errors": get_args(StandardErrorMethod),
}


def links(page):
    """Each link's file, and the heading in it."""
    path = ROOT / page
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page))
    return [((path.parent / target).resolve() if target else path, anchor) for target, anchor in found]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("subject", NAMES)
def test_a_page_lists_every_name_of_its_subject(subject):
    text = text_of(f"docs/{subject}.md")
    assert [name for name in NAMES[subject] if not re.search(rf"`{re.escape(name)}[`(]", text)] == []


def test_settings_are_listed_with_their_defaults():
    listed = dict(re.findall(r"\| `LINECHECK_(\w+)` \| (.+?) \|", text_of("docs/deployment.md")))
    assert listed.keys() == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        assert not field.default or listed[name.upper()].replace(",", "") == str(field.default), name


OF_PREDICTIONS = {name: threshold for name, threshold in assessment.THRESHOLDS.items() if name not in DEFAULTS}


@pytest.mark.parametrize(("page", "thresholds"), [("verdicts", DEFAULTS), ("validating", OF_PREDICTIONS)])
def test_thresholds_are_listed_with_their_values(page, thresholds):
    rows = re.findall(r"\| `(\w+)` \|[^|]+\| ([\d.]+) \| ([\d.]+|never) \|", text_of(f"docs/{page}.md"))
    listed = {name: (name, float(warn), None if fail == "never" else float(fail)) for name, warn, fail in rows}
    assert listed == thresholds


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    broken = [
        (path, anchor) for path, anchor in links(page) if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert {ROOT / page for page in PAGES[1:]} - {path for path, _ in links("README.md")} == set()
