"""Can the predictors' effects be told apart? Intervals are honest about overlap, so it stays out of the verdict."""

from linecheck.checks.check import Check, Inspection
from linecheck.checks.collinearity import probes, sentences, textbook

CHECK = Check(
    name="collinearity",
    question="Can the predictors' effects be told apart?",
    place=10,
    way=Inspection(probes.judge),
    thresholds=(probes.VARIANCE_INFLATION,),
    textbook=textbook.TESTS,
    describe=sentences.describe,
    harm=None,
)
