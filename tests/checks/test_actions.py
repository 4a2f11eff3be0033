"""Advice reads well without an API at hand, and carries its field beside it."""

import re

import pytest

from tests.support import BARE, LINE

EXAMPLES = ["autocorrelated", "clustered", "curved", "funnel", "influential", "left_out", "masked", "skewed", "sound"]
EXAMPLES += ["logistic", "overdispersed", "panel", "places", "repeated_measures"]


def follow(request, action):
    _, part, field = action["field"].split("/")
    return {**request, part: {**request.get(part, {}), field: action["value"]}}


@pytest.mark.parametrize("name", EXAMPLES)
def test_sentences_name_no_field_and_every_action_can_be_followed(api, name):
    request = api.example(name)
    request["model"]["standard_errors"] = "classical"
    report = api.send_json("/v1/diagnose", request).json()
    for check in report["checks"].values():
        said = " ".join([check["summary"], *check["advice"], *check["questions"]])
        assert not re.search(r"/v1/|\b(model|options)\.[a-z]|standard_errors|cluster_by|hc2_bm", said)
        assert check["actions"] or check["status"] not in ("warn", "fail")
        for action in (action for action in check["actions"] if action["value"] is not None):
            assert api.send_json("/v1/diagnose", follow(request, action)).status_code == 200


def test_leaving_rows_out_keeps_those_already_left_out(api):
    data = {"x": LINE["x"], "y": [*LINE["y"][:5], 90, *LINE["y"][6:]]}
    request = {"data": data, "model": {"formula": "y ~ x", "exclude_rows": [0]}, "options": BARE}
    (action,) = api.send_json("/v1/diagnose", request).json()["checks"]["influence"]["actions"]
    assert action == {"label": "Leave out 1 row", "field": "/model/exclude_rows", "value": [0, 5]}
    assert api.send_json("/v1/diagnose", follow(request, action)).json()["checks"]["influence"]["status"] == "pass"


def test_a_coded_response_can_be_swapped(api):
    request = {"data": {"x": LINE["x"], "y": list("nnnynnyynyyy")}, "model": {"formula": "y ~ x"}}
    before = api.send_json("/v1/diagnose", request).json()
    (note,) = (note for note in before["notes"] if note["code"] == "response_coded")
    after = api.send_json("/v1/diagnose", follow(request, note["actions"][0])).json()
    slopes = [report["fit"]["coefficients"][1]["estimate"] for report in (before, after)]
    assert slopes[0] == pytest.approx(-slopes[1]) and slopes[0] > 0
