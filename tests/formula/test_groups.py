from dataclasses import replace

import pytest

from linecheck.errors import ModelError
from linecheck.formula.terms import read_formula

COLUMNS = ["y", "x", "z", "a", "b", "c"]


def read(text):
    return read_formula(text, COLUMNS)


@pytest.mark.parametrize(
    ("written", "as_lme4_expands_it"),
    [
        ("(1|a)", ["(1 | a)"]),
        ("(1 + x|a)", ["(x | a)"]),
        ("(x - 1|a)", ["(0 + x | a)"]),
        ("(x + z||a)", ["(1 | a)", "(0 + x | a)", "(0 + z | a)"]),
        ("(1|a/b/c)", ["(1 | c:(b:a))", "(1 | b:a)", "(1 | a)"]),
        ("(1|a:b) + (log(x)|c)", ["(1 | a:b)", "(log(x) | c)"]),
    ],
)
def test_random_terms(written, as_lme4_expands_it):
    formula = read(f"y ~ x + {written} + z")
    assert [term.text for term in formula.random] == as_lme4_expands_it
    assert [variable.text for variable in formula.variables] == ["x", "z"]
    assert formula.with_random(formula.random).random == formula.random


def test_absorbed_columns():
    formula = read("y ~ I(x > 1 | z > 1) | a + b^c")
    assert [[node.text for node in grouping.nodes] for grouping in formula.absorbed] == [["a"], ["b", "c"]]
    assert len(formula.terms) == 1


def test_the_dot_leaves_out_groupings():
    assert read("y ~ . + (1 | a) | b").text == "y ~ x + z + c + (1 | a) | b"


@pytest.mark.parametrize(
    "text", ["y ~ (1|a)", "y ~ (x||a) - 1 + x*z", "y ~ 1 | a", "cbind(y, z - y) ~ x + offset(c) + (1|a/b) | c"]
)
def test_every_part_survives_being_written_back(text):
    formula = replace(read(text), written=None)
    assert replace(read(formula.text), written=None) == formula


def test_successes_and_failures():
    assert [node.text for node in read("cbind(y, z - y) ~ x").successes_and_failures] == ["y", "z - y"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("y ~ (x > 1 | z > 1)", "logical or"),
        ("y ~ x || a", "parentheses"),
        ("y ~ x | a | b", "more than one"),
        ("y ~ x | a | z ~ c", "Instrumental"),
        ("y ~ (0 | a)", "what varies"),
        ("y ~ (1 | a + b)", "does not name groups"),
        ("y ~ cbind(x, z)", "only for a response"),
        ("cbind(y, x, z) ~ a", "successes, failures"),
    ],
)
def test_faults_are_named(text, said):
    with pytest.raises(ModelError, match=said):
        read(text)
