"""The answer of /v1/effects: its sentences, notes, plots, formats and refusals."""

import sys

import numpy as np
import pandas as pd
import pytest

import linecheck
from linecheck.cli import main
from tests.support import find

ARMS = np.repeat(["low", "mid", "high"], 20)
DOSE = np.tile(np.arange(1.0, 21), 3)
NOISE = np.random.default_rng(3).normal(size=60)
TRIAL = {"arm": ARMS, "dose": DOSE, "noise": NOISE[::-1], "growth": 30 - DOSE / 2 + 3 * (ARMS == "low") + NOISE}


def effects(api, model="growth ~ dose + arm", data=TRIAL, options=None, **fields):
    return api.call("effects", data, model, options, **fields)


def codes(answer):
    return [note["code"] for note in answer["notes"]]


def test_sentences_give_the_recommended_interval_in_the_datas_names(api):
    answer = effects(api)
    assert [each["summary"] for each in answer["effects"] + answer["means"][:1]] == [
        "On average, growth is 0.527 lower for each unit more of dose (95% interval 0.474 to 0.581).",
        "On average, growth is 2.83 higher when arm is low than when it is high (95% interval 2.11 to 3.54).",
        "On average, growth is 0.008 higher when arm is mid than when it is high (95% interval 0.62 lower to 0.64 "
        "higher), so the direction is uncertain.",
        "With arm set to high, growth averages 24.79 (95% interval 24.38 to 25.21).",
    ]


def test_a_slope_is_told_for_a_change_that_the_data_hold(api):
    answer = effects(api, "growth ~ dose", TRIAL | {"dose": DOSE * 1000})
    assert "lower for each 1,000 more of dose" in answer["effects"][0]["summary"]
    assert answer["effects"][0]["estimate"] == pytest.approx(-0.0005, rel=0.1)


def test_an_average_that_hides_a_turn_says_so(api):
    answer = effects(api, "growth ~ poly(dose, 2)", TRIAL | {"growth": (DOSE - 8) ** 2 + NOISE})
    assert answer["effects"][0]["summary"].endswith("upward in some rows and downward in others.")


def test_a_probability_is_told_in_points_and_its_intervals_stay_within_limits(api):
    died = np.where(np.arange(60) % np.repeat([19, 3, 2], 20) == 1, "yes", "no")
    answer = effects(api, {"formula": "died ~ arm + dose", "family": "binomial"}, TRIAL | {"died": died})
    assert answer["effects"][0]["summary"].startswith("On average, the chance of died = yes is 45 percentage points")
    rare = find(answer["means"], level="low")
    assert rare["ci_low"] < 0 < rare["recommended"]["ci_low"]
    band = find(answer["plots"], kind="effect_curve")["layers"][0]
    assert 0 < min(band["y_low"]) < max(band["y_high"]) < 1


def test_groups_say_when_the_model_cannot_tell_them_apart(api):
    assert "no_interaction" in codes(effects(api, by="arm"))
    answer = effects(api, "growth ~ dose * arm", by="arm")
    assert "no_interaction" not in codes(answer)
    assert [plot["id"] for plot in answer["plots"]] == [f"effect_curve:dose:{arm}" for arm in ("high", "low", "mid")]


def test_plots_show_the_means_and_a_curve_as_steep_as_the_slope(api):
    answer = effects(api, options={"plot_format": "vega_lite"})
    curve, means = answer["plots"]
    line = curve["layers"][1]
    assert np.diff(line["y"]) / np.diff(line["x"]) == pytest.approx(answer["effects"][0]["estimate"])
    assert means["layers"][1]["x"][::-1] == [mean["estimate"] for mean in answer["means"]]
    assert curve["vega_lite"]["layer"]
    assert [plot["kind"] for plot in effects(api, options={"plots": ["effect_means", "qq"]})["plots"]] == [
        "effect_means"
    ]


def test_a_category_of_very_many_levels_is_reported_only_on_request(api, rng):
    data = {"firm": np.arange(330) % 110, "x": rng.normal(size=330), "y": rng.normal(size=330)}
    answer = effects(api, "y ~ x + factor(firm)", data)
    assert (len(answer["effects"]), codes(answer)[0]) == (1, "variables_left_out")
    assert len(effects(api, "y ~ x + factor(firm)", data, variables=["firm"])["means"]) == 110
    refusal = effects(api, "y ~ x + factor(firm)", data, variables=["firm"], pairs="all", status=413)
    assert "Name fewer variables" in refusal["detail"]


@pytest.mark.parametrize(
    ("model", "fields", "pointer", "words"),
    [
        ("growth ~ dose", {"variables": ["dos"]}, "/variables", "Did you mean 'dose'?"),
        ("growth ~ dose", {"variables": ["arm"]}, "/variables", "Add it to the formula"),
        ("growth ~ dose", {"variables": ["growth"]}, "/variables", "is the response"),
        ("growth ~ dose | arm", {"variables": ["arm"]}, "/variables", "only groups the rows"),
        ("growth ~ dose", {"by": "arms"}, "/by", "Did you mean 'arm'?"),
        ("growth ~ dose", {"by": "growth"}, "/by", "is the response"),
        ("growth ~ dose", {"options": {"plots": ["effect_curves"]}}, "/options/plots", "'effect_curve'"),
        ("growth ~ 1", {}, "/model/formula", "no predictor"),
    ],
)
def test_bad_input_names_the_way_out(api, model, fields, pointer, words):
    [fault] = effects(api, model, status=422, **fields)["errors"]
    assert fault["pointer"] == pointer and words in fault["detail"]


def test_a_file_the_library_and_the_command_answer_alike(api, tmp_path, monkeypatch, capsys):
    path = tmp_path / "trial.csv"
    pd.DataFrame(TRIAL).round(6).to_csv(path, index=False)
    fields = {"formula": "growth ~ dose + arm", "variables": '["arm"]', "pairs": "all"}
    own = linecheck.effects(path, "growth ~ dose + arm", "arm", pairs="all")
    assert api.upload(path.read_bytes(), "/v1/effects/file", **fields)["effects"] == own.to_dict()["effects"]
    assert own.to_frame()["recommended_adjusted_p_value"].notna().sum() == 3
    words = ["effects", str(path), "growth ~ dose + arm", "--variables", "arm", "--pairs", "all"]
    monkeypatch.setattr(sys, "argv", ["linecheck", *words])
    with pytest.raises(SystemExit) as stopped:
        main()
    served = api.post("/v1/effects/file?format=text", files={"file": path.read_bytes()}, data=fields).text
    assert (stopped.value.code, capsys.readouterr().out) == (0, served)
    assert "arm: mid - low" in served and "Tukey p" in served


def test_the_page_keeps_names_as_text(api):
    data = {"<b>": np.where(ARMS == "low", "<script>", "plain"), "growth": TRIAL["growth"]}
    body = {"data": data, "model": {"formula": "growth ~ `<b>`"}, "options": {"focus": "<b>"}}
    page = api.send_json("/v1/effects?format=html", body).text
    assert "&lt;script&gt;" in page and "<script" not in page and "<svg" in page


def test_effects_on_a_count_with_an_exposure_say_that_they_are_not_rates(api, rng):
    data = {"dose": DOSE, "years": DOSE[::-1] * 3, "cases": rng.poisson(DOSE[::-1])}
    plain, rate = (
        effects(api, {"formula": f"cases ~ dose{offset}", "family": "poisson"}, data)
        for offset in ("", " + offset(log(years))")
    )
    assert set(codes(rate)) - set(codes(plain)) == {"at_own_exposure"}
