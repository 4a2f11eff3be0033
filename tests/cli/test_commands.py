"""The commands beside `check` answer as the library does, and write what --format or --output names."""

import io
import json
import sys

import pandas as pd
import pytest

import linecheck
from linecheck.cli import batch, main
from tests.support import ROOT

PENGUINS = str(ROOT / "docs/penguins.csv")
STRAIGHT, SOUND = "body_mass_g ~ flipper_length_mm", "body_mass_g ~ sex * species"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def command(*words):
        monkeypatch.setattr(sys, "argv", ["linecheck", *words])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return command


def test_compare_exits_by_the_model_that_it_prefers(run):
    code, output, _ = run("compare", PENGUINS, STRAIGHT, json.dumps({"formula": SOUND}), "--format", "json")
    assert (code, json.loads(output)) == (0, linecheck.compare(PENGUINS, [STRAIGHT, SOUND]).to_dict())
    assert run("compare", PENGUINS, STRAIGHT)[0] == 1


def test_predict_writes_the_frame_as_csv(run):
    new = pd.DataFrame({"sex": ["male", None, "female"], "species": ["Gentoo", "Adelie", "Adelie"]})
    new.to_csv("new.csv", index=False)
    assert run("predict", PENGUINS, SOUND, "--new-data", "new.csv", "-o", "out.csv") == (0, "", "")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), linecheck.predict(PENGUINS, SOUND, new).to_frame())


def test_a_table_takes_its_format_from_the_files_ending(run, tmp_path):
    assert run("table", PENGUINS, STRAIGHT, SOUND, "--name", "A", "--name", "B", "-o", "table.tex")[0] == 1
    expected = linecheck.regression_table(PENGUINS, [STRAIGHT, SOUND], ["A", "B"])
    assert (tmp_path / "table.tex").read_text() == expected.latex


def test_a_batch_is_the_same_in_other_processes_and_exits_by_its_worst_model(run, monkeypatch):
    monkeypatch.setattr(batch, "START_SECONDS", 0)
    words = ["batch", PENGUINS, "y ~ sex", "--by", "species", "--format", "csv", "--part", "models", "--responses"]
    code, output, _ = run(*words, "body_mass_g,island", "--workers", "2")
    assert (code, output) == run(*words, "body_mass_g,island", "--workers", "1")[:2]
    assert (code, pd.read_csv(io.StringIO(output))["error"].count()) == (1, 3)
    assert run(*words, "body_mass_g", "--workers", "1")[0] == 0


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["check", PENGUINS, STRAIGHT, "-o", "report.docx"], "no format 'docx'"),
        (["check", PENGUINS, STRAIGHT, "-o", "nowhere/report.html"], "no folder"),
        (["compare", PENGUINS, "{formula"], "not JSON"),
        (["table", PENGUINS, STRAIGHT, SOUND, "--name", "A"], "1 name for 2 models"),
        (["batch", PENGUINS, STRAIGHT], "needs by"),
        (["batch", PENGUINS, STRAIGHT, "--by", "sex", "--workers", "0"], "at least 1"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(run, words, complaint):
    code, output, error = run(*words)
    assert (code, output) == (2, "") and complaint in error
