"""Are the predictions off for some group, or in some range of a feature?"""

import numpy as np

from linecheck.arrays import Floats
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.narration import Narrator, Words
from linecheck.checks.phrases import name
from linecheck.prose import listing
from linecheck.schemas.base import Action
from linecheck.schemas.validate import ValidationCheckName
from linecheck.validation.bins import Bins
from linecheck.validation.checks import misses
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.misses import Pattern
from linecheck.validation.errors import Binned, Errors
from linecheck.validation.holdout import Holdout

# A category of this many levels may be a sample of people or sites.
MANY_LEVELS = 15


def examine(holdout: Holdout, errors: Errors) -> Evidence:
    return misses.patterns_along(holdout, errors, holdout.by_feature, _ranks)


def _ranks(bins: Bins, binned: Binned) -> Floats:
    return (np.cumsum(binned.weights) - binned.weights / 2)[: bins.ranges]


def _alarm(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Pattern)
    feature, actions = name(finding.bins.name), []
    advice = [f"If {feature} is known when predicting, add it to the model or let its effect bend."]
    if len(finding.bins.levels) >= MANY_LEVELS and not case.holdout.frame.clusters:
        advice.append(f"If each {feature} is new to the model, its rows will share their luck: declare it a cluster.")
        actions.append(Action(f"Cluster by {feature}", "/predictions/cluster_by", finding.bins.name))
    return Words(misses.segment_in_words(case.holdout, finding), "", advice, actions)


def _passing(case: Case, finding: Finding) -> Words:
    assert isinstance(finding, Pattern)
    if finding.p < case.standard.level:
        return Words(f"The errors differ along {name(finding.bins.name)}, but too slightly to matter")
    features = listing([name(bins.name) for bins in case.holdout.by_feature], 6, "or")
    return Words(f"The errors show no clear pattern along {features}", misses.if_unsure(case, finding))


CHECK = Check(
    name=ValidationCheckName.SEGMENTS,
    applies_to=lambda holdout: bool(holdout.by_feature),
    examine=examine,
    budget=30,
    thresholds=misses.IN_PATTERNS,
    describe=Narrator(_alarm, _passing).paragraph,
    once_repaired="the errors by segment are taken out",
)
