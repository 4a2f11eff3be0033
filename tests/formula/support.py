import json

import numpy as np
import pytest

import linecheck
from tests.support import ROOT

TERMS = json.loads((ROOT / "tests/reference/terms.json").read_text())


def name_of(case):
    return " if ".join(filter(None, (case["model"]["formula"], case["model"].get("subset"))))


def diagnose(data, formula, **keywords):
    return linecheck.diagnose(data, formula, plots=[], **keywords).to_dict()


def estimates(report):
    return np.array([coefficient["estimate"] for coefficient in report["fit"]["coefficients"]], float)


def assert_equals_r(data, case):
    report = diagnose(data, **case["model"])
    assert report["fit"]["n"] == case["n"]
    assert [coefficient["term"] for coefficient in report["fit"]["coefficients"]] == case["names"]
    assert estimates(report) == pytest.approx(np.array(case["estimates"], float), rel=1e-7, nan_ok=True)


def note(answer, code):
    return next(note["message"] for note in answer["notes"] if note["code"] == code)
