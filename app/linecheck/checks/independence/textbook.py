"""The textbook tests of independence."""

from collections.abc import Iterator
from functools import partial

from linecheck.checks.independence.candidates import adding_candidate
from linecheck.checks.textbook import ModelAsGiven, TextbookTest, Variant
from linecheck.models.neighbourhood import Neighbourhood
from linecheck.stats import serial
from linecheck.stats.outcome import Outcome


def _cluster_effect(given: ModelAsGiven) -> Iterator[Variant]:
    for clusters in given.context.frame.cluster_ways:
        yield clusters.name, None, partial(adding_candidate, given.context, given.working, clusters)


def _moran(given: ModelAsGiven) -> Iterator[Variant]:
    if (places := given.context.frame.places) is not None:
        likeness = Neighbourhood(places.compared).morans_i(given.working)
        yield None, None, partial(Outcome, likeness.z, likeness.p)


def _omitted_variable(given: ModelAsGiven) -> Iterator[Variant]:
    for name, column in given.context.candidates.items():
        yield name, None, partial(adding_candidate, given.context, given.working, column)


# fmt: off
TESTS = (
    TextbookTest("durbin_watson", "Durbin-Watson test, exact below 100 rows",
                 lambda given: serial.durbin_watson(given.basis, given.working.residuals), "greater"),
    TextbookTest("breusch_godfrey", "Breusch-Godfrey test at lag 1",
                 lambda given: serial.breusch_godfrey(given.basis, given.working.residuals)),
    TextbookTest("ljung_box", "Ljung-Box test",
                 lambda given: serial.ljung_box(given.working.residuals), is_default=False),
    TextbookTest("runs", "Runs test on the residuals' signs",
                 lambda given: serial.runs(given.working.residuals), "two_sided", is_default=False),
    TextbookTest("moran", "Moran's I of the residuals, as a standard normal deviate", _moran, "greater"),
    TextbookTest("cluster_effect", "F test of adding the cluster as a factor", _cluster_effect),
    TextbookTest("omitted_variable", "F test of adding the candidate", _omitted_variable),
)
# fmt: on
