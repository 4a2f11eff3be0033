import json

import pytest

from linecheck.data.shapes import table_from_json
from linecheck.models.fitting import fit_model
from linecheck.schemas.requests import ModelSpec
from tests.support import BARE, REFERENCE, ROOT

FORMULAS = json.loads((ROOT / "tests/reference/formulas.json").read_text())
DATA = REFERENCE["datasets"]["large"]


@pytest.mark.parametrize("formula", FORMULAS)
def test_names_aliasing_and_columns(api, formula):
    expected = FORMULAS[formula]
    coefficients = api.diagnose(DATA, formula, **BARE)["fit"]["coefficients"]
    assert [c["term"] for c in coefficients] == expected["names"]
    assert [c["term"] for c in coefficients if c["aliased"]] == expected["aliased"]
    fit = fit_model(table_from_json(dict(DATA)), ModelSpec(formula=formula))
    assert DATA["y"] @ fit.frame.design_matrix() == pytest.approx(expected["products"], rel=1e-7, abs=1e-7)
