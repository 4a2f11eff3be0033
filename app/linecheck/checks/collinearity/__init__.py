"""Can the predictors' effects be told apart? Intervals are honest about overlap, so it stays out of the verdict."""

from linecheck.checks.check import Check, Inspection
from linecheck.checks.collinearity import probes, sentences, textbook
from linecheck.schemas.base import CheckName

CHECK = Check(
    name=CheckName.COLLINEARITY,
    question="Can the predictors' effects be told apart?",
    place=10,
    procedure=Inspection(probes.judge),
    thresholds=(probes.VARIANCE_INFLATION,),
    textbook=textbook.TESTS,
    describe=sentences.describe,
    harm=None,
)
