"""Every check's judgement on some predictions, and the verdict."""

from dataclasses import dataclass

import numpy as np

from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Evidence
from linecheck.checks.grading import SEVERITY, Standard, worst
from linecheck.checks.narration import further_problems
from linecheck.checks.phrases import SMALL_SAMPLE_DF, name
from linecheck.checks.textbook import as_result
from linecheck.memo import cached_property
from linecheck.prose import count, listing, number
from linecheck.schemas.base import check_title
from linecheck.schemas.validate import Recalibration, Scores, Segment, ValidationCheck, ValidationVerdict
from linecheck.schemas.validate import ValidationCheckName as Name
from linecheck.validation.causes import Causes
from linecheck.validation.checks import bias, calibration, data_quality, distribution, drift, intervals, segments
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.checks.misses import Miss, Pattern
from linecheck.validation.holdout import Holdout
from linecheck.validation.scores import recalibration, scores_of, skill
from linecheck.verdicts.reporting import MOST_PROBES
from linecheck.verdicts.thresholds import shared_budget

CHECKS = {
    module.CHECK.name: module.CHECK
    for module in (bias, calibration, segments, drift, intervals, distribution, data_quality)
}
THRESHOLDS = {threshold.name: threshold for check in CHECKS.values() for threshold in check.thresholds}
AS_A_PROBLEM = {Name.SEGMENTS: "the error by segment", Name.INTERVALS: "the intervals' coverage"}
FEWEST_ROWS = 6
# With fewer of the rarer outcome than this, or fewer clusters, only a large problem would show.
FEW_EVENTS, FEW_CLUSTERS = 30, 10


@dataclass(frozen=True)
class Assessment:
    holdout: Holdout

    @cached_property
    def checks(self) -> dict[Name, Check]:
        return {name: check for name, check in CHECKS.items() if check.applies_to(self.holdout)}

    @cached_property
    def standards(self) -> dict[Name, Standard]:
        shares = {name: check.budget for name, check in self.checks.items()}
        return shared_budget(self.holdout.options, shares, THRESHOLDS)

    @cached_property
    def obstacle(self) -> str | None:
        """Why there can be no verdict, if there cannot."""
        holdout = self.holdout
        if holdout.n < FEWEST_ROWS:
            return f"It takes {FEWEST_ROWS} rows to see anything in the errors, and there are only {holdout.n}."
        if np.abs(holdout.observed - holdout.predicted).max() <= 1e-12 * np.abs(holdout.observed).max():
            return "They equal the outcome in every row, which suggests that the model has seen it."
        return None

    @cached_property
    def judgements(self) -> dict[Name, Judgement]:
        probed = {name: check for name, check in self.checks.items() if check.budget}
        if self.obstacle:
            found = dict.fromkeys(probed, Judgement("not_assessed", Evidence(obstacle=self.obstacle)))
        else:
            found = Causes(self.holdout, probed, self.standards).resolve()
        found[Name.DATA_QUALITY] = data_quality.judge(self.holdout, self.standards[Name.DATA_QUALITY])
        return {name: found[name] for name in self.checks}

    @cached_property
    def problems(self) -> list[Name]:
        """The causes: by status, and then by what they cost. Faults of the data come first if they fail."""

        def urgency(name: Name) -> tuple[float, float]:
            judgement = self.judgements[name]
            if name == Name.DATA_QUALITY:
                return SEVERITY[judgement.status], np.inf if judgement.status == "fail" else -1
            costs = [finding.cost for finding in judgement.findings if isinstance(finding, Miss)]
            return SEVERITY[judgement.status], 0 if name in (Name.INTERVALS, Name.DISTRIBUTION) else max(costs)

        causes = [name for name, judgement in self.judgements.items() if judgement.is_cause and not self.obstacle]
        return sorted(causes, key=urgency, reverse=True)

    @cached_property
    def scores(self) -> Scores:
        return scores_of(self.holdout)

    @cached_property
    def recalibration(self) -> Recalibration | None:
        return recalibration(self.holdout) if {Name.BIAS, Name.CALIBRATION} & set(self.problems) else None

    @cached_property
    def reported(self) -> dict[Name, ValidationCheck]:
        return {name: self._report(name) for name in self.checks}

    @cached_property
    def verdict(self) -> ValidationVerdict:
        options, primary = self.holdout.options, next(iter(self.problems), None)
        status = "not_assessed" if self.obstacle else worst(found.status for found in self.judgements.values())
        unassessed = [name for name, found in self.judgements.items() if found.status == "not_assessed"]
        if self.obstacle:
            sentences = ["The predictions cannot be checked.", self.obstacle]
        elif primary is None:
            sentences = [self._sound(unassessed), self._lack_of_skill(), "This takes the rows to be new to the model."]
        else:
            symptoms = [name for name, check in self.reported.items() if check.explained_by == primary]
            sentences = [
                self.reported[primary].summary,
                *further_problems(symptoms, [AS_A_PROBLEM.get(name, name) for name in self.problems[1:]]),
            ]
            sentences += [self._lack_of_skill(), self.recalibration.summary if self.recalibration else ""]
        if changed := list(options.thresholds):
            sentences.append(f"Thresholds were changed on request ({listing(changed)}).")
        return ValidationVerdict(
            ok=status != "not_assessed" and SEVERITY[status] < SEVERITY[options.fail_on],
            status=status,
            unassessed=unassessed,
            primary_issue=primary,
            summary=" ".join(filter(None, sentences)),
        )

    def _report(self, name: Name) -> ValidationCheck:
        judgement = self.judgements[name]
        check = ValidationCheck(**vars(self.checks[name].describe(Case(self.holdout, self.standards[name], judgement))))
        check.explained_by = Name(judgement.explanation[0].name) if judgement.explanation else None
        check.source_rows = self.holdout.source_rows(np.array(check.rows, np.intp))
        check.tests = [
            as_result(probe.name, probe.method, probe.outcome, probe.label, probe.level, decisive=True)
            for probe in judgement.evidence.probes[:MOST_PROBES]
        ]
        for found in judgement.as_reported if judgement.status != "pass" else ():
            if isinstance(found, Pattern):
                rows, _, expected, miss, _ = found.parts[0]
                where, variable = found.where, found.bins.name
                check.segments.append(
                    Segment(variable=variable, where=where, n=rows, observed=expected + miss, expected=expected)
                )
        return check

    def _sound(self, unassessed: list[Name]) -> str:
        holdout, frame = self.holdout, self.holdout.frame
        caveats = [f"{listing([check_title(name) for name in unassessed])} could not be checked"] if unassessed else []
        events = int(min(holdout.observed.sum(), holdout.n - holdout.observed.sum()))
        if holdout.n < SMALL_SAMPLE_DF:
            caveats.append(f"with {holdout.n} rows only a large problem would show")
        elif holdout.spec.kind == "probability" and events < FEW_EVENTS:
            caveats.append(f"with {count(events, 'row')} of the rarer outcome only a large problem would show")
        elif frame.clusters and len(frame.clusters.levels) < FEW_CLUSTERS:
            caveats.append(f"with {len(frame.clusters.levels)} clusters only a large problem would show")
        but = f", but {', and '.join(caveats)}" if caveats else ""
        return f"No problem that matters was found in the predictions of {name(holdout.spec.observed)}{but}."

    def _lack_of_skill(self) -> str:
        """Predictions can be honest and still useless."""
        if (saved := skill(self.holdout, self.scores)) is None or saved > 1e-9:
            return ""
        if self.holdout.spec.kind == "quantile":
            return "The predictions do no better than giving every row the same quantile."
        return f"The predictions do no better than giving every row the average (R² {number(round(saved, 9), 2)})."
