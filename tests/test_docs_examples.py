"""The manual's Python examples print what it shows, and its models can be fitted. `system` runs the shell examples."""

import doctest
import json
import re

import numpy as np
import pandas as pd
import pytest

import linecheck
from tests.manual import PAGES, blocks, like_a_clone, text_of

LIKE_THE_PAGE = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# A table's formula, and the keywords in the next cell.
SUGGESTED = re.findall(r"\| `([^`]*~[^`]*)` \|(?: `([^`]*=[^`]*)`)?", text_of("docs/models.md").replace(r"\|", "|"))
AS_JSON = [json.loads(block) for block in blocks("docs/formulas.md", "json")]


@pytest.fixture(scope="module")
def table():
    """Has every column that the manual's patterns name."""
    rng, n = np.random.default_rng(3), 120
    amounts = {name: rng.lognormal(size=n) for name in ("price", "area", "cost", "dose", "w", "months")}
    counts = {name: rng.negative_binomial(3, 0.4, n) for name in ("visits", "passed", "failed")}
    site = rng.integers(12, size=n)
    return pd.DataFrame(amounts | counts).assign(
        height=rng.normal(size=n) + rng.normal(size=12)[site],
        spend=rng.lognormal(size=n) * rng.integers(2, size=n),
        bought=rng.choice(["no", "yes"], n),
        share=rng.beta(2, 3, n),
        age=rng.uniform(20, 80, n),
        arm=rng.choice(["A", "B"], n),
        site=site,
        day=np.arange(n),
        firm=np.repeat(np.arange(20), 6),
        year=np.tile(np.arange(2018, 2024), 20),
        lon=rng.uniform(0, 5, n),
        lat=rng.uniform(45, 50, n),
        n=rng.integers(1, 4, n),
    )


@pytest.mark.parametrize("page", [page for page in PAGES if ">>> " in text_of(page)])
def test_python_examples_print_what_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(like_a_clone(tmp_path))
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "python")), {}, page, page, 0)
    results = doctest.DocTestRunner(optionflags=LIKE_THE_PAGE).run(examples)
    assert results.attempted and not results.failed


def test_no_python_example_goes_untested():
    """The client in data.md needs a service, so a system test runs it."""
    assert [page for page in PAGES for block in blocks(page, "python") if ">>> " not in block] == ["docs/data.md"]


@pytest.mark.parametrize(("formula", "keywords"), SUGGESTED)
def test_each_suggested_model_can_be_fitted_and_checked(table, formula, keywords):
    report = linecheck.diagnose(table, formula, plots=[], **eval(f"dict({keywords})"))
    assert report.verdict.status != "not_assessed"


@pytest.mark.parametrize("model", AS_JSON)
def test_the_models_in_json_use_only_some_rows(table, model):
    assert 0 < linecheck.diagnose(table, model, plots=[]).data.rows_used < len(table)
