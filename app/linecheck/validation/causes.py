"""Tells causes from symptoms among the checks of predictions.

Calibration, segments and drift are rival accounts of the same errors. The one that explains most is repaired, and the
others look again. Bias, intervals and the distribution are then judged with all those repairs in place.
"""

from collections.abc import Mapping
from dataclasses import replace

from linecheck.checks.check import Judgement
from linecheck.checks.evidence import Evidence, Finding
from linecheck.checks.grading import SEVERITY, Standard, at_most
from linecheck.schemas.validate import ValidationCheckName as Name
from linecheck.validation.checks.check import Check
from linecheck.validation.checks.misses import Pattern
from linecheck.validation.errors import Errors
from linecheck.validation.holdout import Holdout

# A feature may merely stand in for the time or for the prediction, so those win unless it explains clearly more.
RIVALS = {Name.DRIFT: 1.3, Name.CALIBRATION: 1.2, Name.SEGMENTS: 1.0}
MOST_SEGMENTS = 3


class Causes:
    def __init__(self, holdout: Holdout, checks: Mapping[Name, Check], standards: Mapping[Name, Standard]) -> None:
        self.holdout, self.checks, self.standards = holdout, checks, standards
        self.given = {name: check.examine(holdout, holdout.errors) for name, check in checks.items()}
        self.errors = holdout.errors
        self.patterns: list[tuple[Name, Pattern]] = []
        self.judgements: dict[Name, Judgement] = {}

    def resolve(self) -> dict[Name, Judgement]:
        rivals = [name for name in RIVALS if name in self.checks]
        self._repair_patterns(rivals)
        for name in dict.fromkeys(name for name, _ in self.patterns):
            found = [pattern for own, pattern in self.patterns if own == name]
            reported = [pattern.as_given(self.holdout.errors) for pattern in found]
            self.judgements[name] = self._cause(name, [*found], [*reported])
        explanation = list(self.judgements)
        for name in rivals:
            if name not in self.judgements:
                self._look_past_drift(name)
                self.judgements[name] = self._no_cause(name, explanation)
        self.judgements[Name.BIAS] = self._bias()
        explanation += [Name.BIAS] if self.judgements[Name.BIAS].is_cause else []
        for name in self.checks:
            if name not in self.judgements:
                self.judgements[name] = self._scatter(name, explanation)
        return self.judgements

    def _repair_patterns(self, rivals: list[Name]) -> None:
        evidence = {name: self.given[name] for name in rivals}
        while True:
            done = [(name, pattern.key) for name, pattern in self.patterns]
            alarms = [
                (name, finding)
                for name, found in evidence.items()
                for finding in self.standards[name].alarms(found)
                if isinstance(finding, Pattern) and (name, finding.key) not in done
            ]
            if not alarms:
                return
            name, best = max(alarms, key=lambda alarm: alarm[1].cost * RIVALS[alarm[0]])
            self.patterns.append((name, best))
            self.errors = self.errors.without_pattern(best.bins)
            if name != Name.SEGMENTS or sum(own == name for own, _ in self.patterns) == MOST_SEGMENTS:
                del evidence[name]
            evidence = {name: self._examine(name, self.errors) for name in evidence}

    def _examine(self, name: Name, errors: Errors) -> Evidence:
        found = self.checks[name].examine(self.holdout, errors)
        repairs = tuple(pattern for _, pattern in self.patterns)
        return replace(found, findings=[replace(finding, after=repairs) for finding in found.findings])

    def _bias(self) -> Judgement:
        """A segment or a spell that is off moves the average too. The bias is its own only if the rest share it."""
        standard = self.standards[Name.BIAS]
        alarms, has_drift = standard.alarms(self.given[Name.BIAS]), self._look_past_drift(Name.BIAS)
        for name, pattern in self.patterns:
            if pattern.explains_bias(self.holdout.errors, standard.level):
                return self._no_cause(Name.BIAS, [name])
        if self.patterns:
            alarms = standard.alarms(self._examine(Name.BIAS, self.errors)) or alarms
        if alarms:
            return self._cause(Name.BIAS, alarms, [replace(alarms[0], after=())])
        return self._no_cause(Name.BIAS, [Name.DRIFT] if has_drift else [])

    def _look_past_drift(self, name: Name) -> bool:
        """A drift passes for carry-over, and so for chance. Once it is found, what it does to a check can be told."""
        if Name.DRIFT not in dict(self.patterns):
            return False
        timeless = replace(self.holdout.errors, sampling=replace(self.holdout.sampling, moments=None))
        self.given[name] = self.checks[name].examine(self.holdout, timeless)
        return True

    def _scatter(self, name: Name, explanation: list[Name]) -> Judgement:
        """Intervals and draws about a wrong mean are wrong too. They are a cause if the right mean leaves them so."""
        standard = self.standards[name]
        can_move = bool(explanation) and not self.errors.is_rate
        if can_move:
            self._look_past_drift(name)
        if (alarms := standard.alarms(self.given[name])) and can_move:
            left = {finding.key[0] for finding in standard.alarms(self._examine(name, self.errors.levelled))}
            alarms = [finding for finding in alarms if finding.key[0] in left]
        if not alarms:
            return self._no_cause(name, explanation)
        # One fault shows along many features, so the worst of those stands for all.
        local = [finding for finding in alarms if isinstance(finding, Pattern)]
        kept = [finding for finding in alarms if finding not in local[1:]][:2]
        return self._cause(name, kept, kept)

    def _cause(self, name: Name, findings: list[Finding], reported: list[Finding]) -> Judgement:
        return Judgement(self.standards[name].grade_of_causes(findings), self.given[name], findings, reported)

    def _no_cause(self, name: Name, explanation: list[Name]) -> Judgement:
        """A symptom is never worse than its cause."""
        given, standard = self.given[name], self.standards[name]
        if not given.findings:
            return Judgement("not_assessed", given)
        if not (alarms := standard.alarms(given)[:1]) or not explanation:
            return Judgement("pass", given, given.findings, [min(given.findings, key=lambda finding: finding.p)])
        causes = sorted(explanation, key=lambda cause: -SEVERITY[self.judgements[cause].status])
        status = at_most(standard.grade(alarms[0]), self.judgements[causes[0]].status)
        return Judgement(status, given, alarms, alarms, tuple(self.checks[cause] for cause in causes))
