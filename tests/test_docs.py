"""The docs' tables name everything that the code has, with its present values."""

import re

import pytest

from linecheck.checks.registry import CHECKS
from linecheck.plots.registry import KINDS
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.server.settings import Settings
from tests.support import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("api.md", Options.model_fields),
        ("data.md", ModelSpec.model_fields),
        ("checks.md", [*KINDS, *(test.name for check in CHECKS.values() for test in check.textbook)]),
    ],
)
def test_fields_tests_and_plot_kinds_are_listed(name, words):
    assert [word for word in words if f"`{word}`" not in page(name)] == []


def test_settings_are_listed_with_their_defaults():
    listed = dict(re.findall(r"\| `LINECHECK_(\w+)` \| (.+?) \|", page("deployment.md")))
    assert listed.keys() == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        assert not field.default or listed[name.upper()].replace(",", "") == str(field.default), name


def test_thresholds_are_listed_with_their_values():
    for name, warn_at, fail_at in (threshold for check in CHECKS.values() for threshold in check.thresholds):
        assert re.search(
            rf"`{name}`.* \| {warn_at:g} \| {f'{fail_at:g}' if fail_at else 'never'} \|", page("verdicts.md")
        ), name


def test_links_lead_somewhere():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
            linked = path.parent / target if target else path
            assert linked.exists(), (path.name, target)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in linked.read_text().lower(), (path.name, anchor)
