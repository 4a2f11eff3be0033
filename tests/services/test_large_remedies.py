"""On a large table the search runs on a sample, but what it offers is judged on every row."""

import numpy as np
import pytest

from linecheck.services.remedies.sample import SAMPLED_FROM_ROWS
from tests.support import BARE, find

FORMULA = "y ~ x + z"


@pytest.fixture(scope="module")
def data():
    """The logs of y lie on a parabola in x."""
    rng, n = np.random.default_rng(4), SAMPLED_FROM_ROWS + 100
    x, z = rng.uniform(0, 4, n), rng.normal(size=n)
    return {"x": x, "z": z, "y": np.exp(1.2 * x - 0.25 * x**2 + 0.3 * z + rng.normal(0, 0.5, n))}


def test_the_true_model_comes_first_and_each_verdict_is_that_of_all_the_rows(api, data):
    model = {"formula": FORMULA, "exclude_rows": [3, 9000]}
    answer = api.call("remedies", data, model)
    assert "on a sample of 3,000 rows" in find(answer["notes"], code="search")["message"]
    first = answer["remedies"][0]
    assert (first["model"]["formula"], first["remaining"]) == ("log(y) ~ x + z + I(x^2)", [])
    for remedy in answer["remedies"]:
        assert {3, 9000} <= set(remedy["model"]["exclude_rows"])
        assert remedy["verdict"] == api.diagnose(data, remedy["model"], **BARE)["verdict"]


def test_the_order_of_the_rows_changes_no_remedy(api, data, rng):
    order = rng.permutation(len(data["y"]))
    shuffled = {name: values[order] for name, values in data.items()}
    given, other = (api.call("remedies", rows, {"formula": FORMULA})["remedies"] for rows in (data, shuffled))
    assert [remedy["model"]["formula"] for remedy in given] == [remedy["model"]["formula"] for remedy in other]
