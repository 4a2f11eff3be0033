"""The textbook tests of independence."""

from collections.abc import Iterator
from functools import partial

from linecheck.checks.independence.candidates import adding_candidate
from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.stats import serial


def _cluster_effect(given: ModelAsGiven) -> Iterator[Variant]:
    frame = given.context.frame
    if frame.clusters is not None:
        yield frame.spec.cluster_by, None, partial(adding_candidate, given.context, given.working, frame.clusters)


def _omitted_variable(given: ModelAsGiven) -> Iterator[Variant]:
    for name, column in given.context.candidates.items():
        yield name, None, partial(adding_candidate, given.context, given.working, column)


# fmt: off
TESTS = (
    TextbookTest("durbin_watson", "Durbin-Watson test, exact below 100 rows",
                 lambda given: serial.durbin_watson(given.working.basis, given.working.residuals), "greater"),
    TextbookTest("breusch_godfrey", "Breusch-Godfrey test at lag 1",
                 lambda given: serial.breusch_godfrey(given.working.basis, given.working.residuals)),
    TextbookTest("ljung_box", "Ljung-Box test",
                 lambda given: serial.ljung_box(given.working.residuals), is_default=False),
    TextbookTest("runs", "Runs test on the residuals' signs",
                 lambda given: serial.runs(given.working.residuals), "two_sided", is_default=False),
    TextbookTest("cluster_effect", "F test of adding the cluster as a factor", _cluster_effect),
    TextbookTest("omitted_variable", "F test of adding the candidate", _omitted_variable),
)
# fmt: on
