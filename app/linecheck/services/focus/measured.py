"""The effect in focus, as one model gives it."""

from dataclasses import dataclass

import numpy as np

from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.comparisons import VariableEffects, effects_of
from linecheck.inference.effects.variables import find_variable, variables_of
from linecheck.memo import cached_property
from linecheck.schemas.base import CheckName
from linecheck.schemas.effects import AverageEffect
from linecheck.services.effects.plan import check_reach, estimates_for
from linecheck.services.effects.records import Records
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.threats import Target, Threat, threats_to
from linecheck.verdict.thresholds import EFFECT_SHIFT

POINTER = "/options/focus"


@dataclass(frozen=True)
class Measured:
    assessment: Assessment
    found: VariableEffects
    effects: list[AverageEffect]

    @classmethod
    def of(cls, assessment: Assessment, name: str) -> "Measured":
        """Raises `InputError` if the model has no such predictor."""
        frame = assessment.frame
        variable = find_variable(frame, variables_of(frame), name, POINTER)
        check_reach(frame, estimates_for(variable), POINTER, "Focus on a variable with fewer levels.")
        found = effects_of(Averages.of(assessment.model), variable)
        return cls(assessment, found, Records(found, assessment.inference).effects())

    @cached_property
    def usable(self) -> list[int]:
        """The places of the effects that have an interval."""
        return [
            i
            for i, effect in enumerate(self.effects)
            if effect.recommended.std_error and effect.recommended.ci_low is not None
        ]

    @cached_property
    def threats(self) -> list[Threat]:
        errors = np.array([self.effects[i].recommended.std_error for i in self.usable])
        target = Target(self.found.variable.columns, self.found.estimates.directions[self.usable], errors)
        found = threats_to(self.assessment, target)
        if self.smearing_bias:
            status = self.assessment.standards[CheckName.EQUAL_VARIANCE].size_status(EFFECT_SHIFT, self.smearing_bias)
            found.append(Threat(CheckName.EQUAL_VARIANCE, status, [], biases=True, is_measured=True))
        return found

    @property
    def smearing_bias(self) -> float:
        return max(effect.smearing_bias or 0 for effect in self.effects)

    def is_comparable_with(self, other: "Measured") -> bool:
        """Whether both give the same effects in the same units. A slope that has become contrasts is not the same."""
        own, others = ((each.found.pairs, each.usable, each.found.scale.title) for each in (self, other))
        return own == others
