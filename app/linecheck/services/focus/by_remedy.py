"""The effect in focus under each remedy, side by side."""

from dataclasses import dataclass, replace

from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.inference.effects.blocks import averages_of
from linecheck.inference.errors import Inference
from linecheck.models.context import Context
from linecheck.models.fitting import fit_model
from linecheck.schemas.effects import AverageEffect, Focus
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.services.effects.records import Records
from linecheck.services.focus.measured import Measured
from linecheck.services.focus.pictures import AS_GIVEN, side_by_side
from linecheck.verdicts.assessment import Assessment


@dataclass(frozen=True)
class SideBySide:
    """It keeps no fit, as each is the size of the design."""

    table: Table
    options: Options
    focus: Focus
    response: str
    """What the effects are in the units of."""
    n: int

    @classmethod
    def of(cls, assessment: Assessment, focus: Focus) -> "SideBySide":
        frame = assessment.frame
        return cls(frame.table, assessment.context.options, focus, averages_of(assessment.model).scale.title, frame.n)

    def added_to(self, answer: Remedies) -> Remedies:
        remedies = [replace(remedy, effects=self._effects_under(remedy.model)) for remedy in answer.remedies]
        models = {AS_GIVEN: self.focus.effects}
        models |= {f"{place}. {remedy.change}": remedy.effects or [] for place, remedy in enumerate(remedies, 1)}
        plots = side_by_side("remedy", models, self.options, self.n)
        return replace(answer, remedies=remedies, plots=[*plots, *answer.plots])

    def _effects_under(self, spec: ModelSpec) -> list[AverageEffect]:
        """They are empty if the remedy drops the variable, or cannot give its effect in the same units."""
        try:
            inference = Inference(Context(fit_model(self.table, spec, self.options.seed), self.options))
            found = Measured.of(inference).found
        except InputError:
            return []
        return Records(found, inference).effects() if found.scale.title == self.response else []
