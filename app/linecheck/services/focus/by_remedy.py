"""The effect in focus under each remedy, side by side."""

from dataclasses import dataclass, replace

from linecheck.data.table import Table
from linecheck.errors import InputError
from linecheck.inference.effects.averages import Averages
from linecheck.plots import effects as plots
from linecheck.render.vega_lite import with_specs
from linecheck.schemas.effects import AverageEffect, Focus
from linecheck.schemas.plots import Plot
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.requests import Options
from linecheck.services.effects.pictures import wanted_kinds
from linecheck.services.effects.sentences import subject
from linecheck.services.focus.measured import Measured
from linecheck.services.remedies.trial import Trial
from linecheck.verdict.assessment import Assessment, assess

KIND = "effect_by_remedy"
MOST_CONTRASTS = 8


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
        return cls(frame.table, assessment.context.options, focus, Averages.of(assessment.model).scale.title, frame.n)

    def added_to(self, answer: Remedies, trials: list[Trial]) -> Remedies:
        """`trials` are those of the answer's remedies."""
        effects = [self._effects_under(trial) for trial in trials]
        models = {"as given": self.focus.effects}
        for place, (trial, own) in enumerate(zip(trials, effects, strict=True), 1):
            models[f"{place}. {', '.join(step.action for step in trial.steps)}"] = own
        if self.focus.repaired and all(trial.spec != self.focus.repaired_model for trial in trials):
            models["repaired for this effect"] = self.focus.repaired
        return replace(
            answer,
            remedies=[replace(remedy, effects=own) for remedy, own in zip(answer.remedies, effects, strict=True)],
            plots=with_specs(self._plots(models), self.options) if KIND in wanted_kinds(self.options) else [],
        )

    def _effects_under(self, trial: Trial) -> list[AverageEffect]:
        """They are empty if the remedy drops the variable, or cannot give its effect in the same units."""
        try:
            measured = Measured.of(assess(self.table, trial.spec, self.options), str(self.options.focus))
        except InputError:
            return []
        return measured.effects if measured.found.scale.title == self.response else []

    def _plots(self, models: dict[str, list[AverageEffect]]) -> list[Plot]:
        """Returns one for the slope, or one for each of the first few contrasts."""
        drawn = []
        for given in self.focus.effects[:MOST_CONTRASTS]:
            alike = {
                model: effect
                for model, effects in models.items()
                for effect in effects
                if (effect.level, effect.against) == (given.level, given.against) and effect.estimate is not None
            }
            if len(alike) > 1:
                drawing = plots.by_remedy(alike, subject(given, given.variable), self.response, given.level)
                drawn.append(drawing.as_plot(KIND, plots.HOW_TO_READ[KIND], self.n))
        return drawn
