"""Changes that leave the formula alone: standard errors, and which rows are used."""

import math
from collections.abc import Iterator

import numpy as np

from linecheck.checks.candidates import LeftOut
from linecheck.checks.clusters import SharedLevel, SharedSlope
from linecheck.checks.influence import Outliers
from linecheck.checks.serial import Autocorrelation
from linecheck.data.column import Category
from linecheck.prose import shorten
from linecheck.services.remedies.step import Cost, Step
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.thresholds import EFFECTS

SAME = "The estimates and their meaning are unchanged; report each coefficient's recommended interval."
FEWEST_CLUSTERS = 6


def _errors(action: str, **changes: object) -> Step:
    return Step("standard_errors", action, SAME, Cost.STANDARD_ERRORS, changes)


def standard_errors(assessment: Assessment, spare: list[LeftOut]) -> Iterator[Step]:
    fit, dependence = assessment.fit, assessment.causes("independence")
    if fit.clusters is not None and (dependence or assessment.causes("equal_variance")):
        yield _errors(f"use standard errors clustered by {shorten(str(fit.spec.cluster_by))}", standard_errors="cr2")
    elif fit.has_usable_order and (dependence or assessment.causes("equal_variance")):
        yield _errors("use standard errors that allow for autocorrelation", standard_errors="ar_hac")
    elif dependence:
        names = [f.name for f in dependence if isinstance(f, SharedLevel)]
        names += [f.name for f in spare if isinstance(f.column, Category) and len(f.column.levels) >= FEWEST_CLUSTERS]
        for name in names[:1]:
            yield _errors(f"use standard errors clustered by {shorten(name)}", cluster_by=name, standard_errors="cr2")
        if not names and assessment.problems == ["independence"] and isinstance(dependence[0], Autocorrelation):
            action = "if the rows are in time order, say so and use standard errors that allow for autocorrelation"
            yield _errors(action, rows_in_time_order=True, standard_errors="ar_hac")
    elif assessment.causes("equal_variance"):
        yield _errors("use standard errors that allow for unequal variance", standard_errors="hc2_bm")


def subsets(assessment: Assessment) -> Iterator[Step]:
    spec = assessment.fit.spec
    reading = "The coefficients are read as before, but rest on fewer rows."
    for finding in assessment.causes("independence")[:1]:
        if isinstance(finding, SharedLevel | SharedSlope) and spec.one_per is None:
            changes = {"one_per": finding.name, "cluster_by": None, "standard_errors": "auto"}
            yield Step("subset", f"keep one row for each {shorten(finding.name)}", reading, Cost.SUBSET, changes)
        elif (
            isinstance(finding, Autocorrelation)
            and finding.is_declared
            and finding.lag == 1
            and spec.cluster_by is None
        ):
            step = max(math.ceil(math.log(EFFECTS["autocorrelation"].warn_at) / math.log(abs(finding.rho))), 2)
            action = f"keep one row in {step}, so that neighbours are far enough apart"
            yield Step("subset", action, reading, Cost.SUBSET, {"every_nth": step * (spec.every_nth or 1)}, "thinning")


def exclusion(assessment: Assessment) -> Iterator[Step]:
    fit = assessment.fit
    for finding in assessment.causes("influence"):
        if isinstance(finding, Outliers):
            rows = np.union1d(fit.rows[finding.positions], fit.spec.exclude_rows or []).astype(int).tolist()
            which = assessment.context.rows_in_words(finding.positions)
            reading = (
                "This shows how much the results lean on the rows left out, and is no reason to drop them. Unless they "
                "prove to be errors, report both fits."
            )
            yield Step(
                "exclude_rows",
                f"as a sensitivity check, leave out {which}",
                reading,
                Cost.EXCLUSION,
                {"exclude_rows": rows},
            )
