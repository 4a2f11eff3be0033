import io
import json
import os
import pty
import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

import linecheck
from linecheck.cli import main
from linecheck.library import status_line
from linecheck.progress import announce
from tests.support import LINE


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def check(*words):
        monkeypatch.setattr(sys, "argv", ["linecheck", "check", *words])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    pd.DataFrame(LINE).assign(arm=["a, b", "c", "d"] * 4, batch=[1, 2] * 6).to_csv("line.csv", index=False)
    return check


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--exclude-rows 0,3 --exclude-rows 5 --alpha 0.1", {"exclude_rows": [0, 3, 5], "alpha": 0.1}),
        ("--where arm=c,d --where batch=1,2", {"where": {"arm": ["c", "d"], "batch": [1, 2]}}),
        ("""--where '{"arm": ["a, b", "c"]}'""", {"where": {"arm": ["a, b", "c"]}}),
        ("--column-types batch=category,x=number", {"column_types": {"batch": "category", "x": "number"}}),
        (
            "--rows-in-time-order --plots '' --candidates all",
            {"rows_in_time_order": True, "plots": [], "candidates": "all"},
        ),
        ("--cluster-by arm --plots qq --delimiter ,", {"cluster_by": "arm", "plots": ["qq"], "delimiter": ","}),
        ("--focus variable=x,from=2,to=5", {"focus": {"variable": "x", "from": "2", "to": "5"}}),
        ("--weights 'pmax(x, 3)'", {"weights": "pmax(x, 3)"}),
    ],
)
def test_flags_are_the_librarys_keywords(run, flags, keywords):
    code, output, _ = run("line.csv", "y ~ x + batch", "--format", "json", *shlex.split(flags))
    report = linecheck.diagnose("line.csv", "y ~ x + batch", **keywords)
    # The model is given back as it was asked for, and a flag's 1 is text.
    unasked = {"model": None}
    assert (code, json.loads(output) | unasked) == (int(not report.verdict.ok), report.to_dict() | unasked)


def test_the_remedys_command_keeps_the_other_flags_and_passes(run, rng):
    x = rng.uniform(1, 9, 90)
    table = pd.DataFrame({"x": x, "y": x**2 + rng.normal(size=90), "arm": ["a, b", "c", "d"] * 30})
    table.to_csv("my curve.csv", index=False)
    code, output, _ = run(
        "my curve.csv", "y ~ x", "--where", '{"arm": ["a, b", "c"]}', "--exclude-rows", "0,1", "--seed=2"
    )
    assert code == 1 and "Remedy: " in output and "Next: " not in output
    code, output, _ = run(*shlex.split(output.partition("Try:")[2])[2:])
    assert code == 0 and "58 of 90 rows" in output and "Remedy" not in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.csv", "y ~ x"], "cannot be read"),
        (["line.csv"], "Give a formula"),
        (["line.csv", "y ~ \x1b[2J"], "at character"),
        (["line.csv", "y ~ x", "--period", "monthly"], "period should be a valid integer"),
        (["line.csv", "y ~ x", "--where", "arm"], "NAME=VALUE"),
        (["line.csv", "y ~ x", "--where", "{arm}"], "not JSON"),
        (["line.csv", "y ~ x", "--cluster"], "unrecognized"),
    ],
)
def test_bad_input_exits_with_2(run, words, message):
    code, output, errors = run(*words)
    assert (code, output) == (2, "")
    assert message in errors and "\x1b" not in errors


def test_a_bug_is_not_mistaken_for_a_verdict(run, monkeypatch):
    monkeypatch.setattr("linecheck.cli.check.diagnose", lambda *_, **__: 1 / 0)
    assert run("line.csv", "y ~ x")[0] == 3


def test_html_from_standard_input_without_a_formula(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("line.csv").read_bytes())))
    code, output, _ = run("-", "--response", "y", "--predictors", "x", "--format", "html")
    assert code == 0 and output.lstrip().startswith("<!doctype html>") and "<svg" in output


def test_a_terminal_shows_the_step_and_is_wiped(monkeypatch):
    screen, device = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(device, "w") as terminal:
        monkeypatch.setattr(sys, "stderr", terminal)
        with status_line.status_line("checking"):
            announce("fitting")
            while b"checking: fitting" not in shown.read(1000):
                pass
        print("end", file=terminal, flush=True)
        rest = b""
        while b"end" not in rest:
            rest += shown.read(1000)
    assert re.search(rb"\r +\rend", rest)
