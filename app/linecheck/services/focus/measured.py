"""The effect in focus, as one fit gives it."""

from dataclasses import dataclass

import numpy as np

from linecheck.arrays import Floats
from linecheck.inference.effects.averages import Averages
from linecheck.inference.effects.blocks import averages_of
from linecheck.inference.effects.comparisons import VariableEffects, effects_of
from linecheck.inference.effects.estimates import Estimates
from linecheck.inference.effects.holding import at_values
from linecheck.inference.effects.interactions import Subject, find_subject
from linecheck.inference.effects.variables import find_variable, variables_of
from linecheck.inference.errors import Inference
from linecheck.inference.intervals import Intervals
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.estimating import Equations, equations_of
from linecheck.models.fitting import fit_frame, fit_model
from linecheck.models.frame import ModelFrame
from linecheck.models.protocol import FittedModel
from linecheck.schemas.effects import AverageEffect
from linecheck.schemas.requests import Change, ModelSpec
from linecheck.services.effects.plan import check_reach, estimates_for
from linecheck.services.effects.records import Records
from linecheck.services.effects.sentences import Units
from linecheck.stats.outcome import Outcome
from linecheck.stats.wald import wald_test

POINTER = "/options/focus"


@dataclass(frozen=True)
class Figures:
    """What is kept of a fit, which is the size of the design."""

    effects: list[AverageEffect]
    values: Floats
    """On the scale on which they are judged: that of the log where the given model's effects multiply."""
    intervals: Intervals
    """The recommended ones of `values`."""
    joint_test: Outcome | None = None

    @property
    def usable(self) -> list[int]:
        """The places of the effects that have an interval."""
        return np.flatnonzero((self.intervals.standard_errors > 0) & np.isfinite(self.intervals.low)).tolist()

    def conclusion(self, i: int) -> int:
        """Returns the effect's sign, or 0 if its interval holds zero."""
        return int(self.intervals.low[i] > 0) - int(self.intervals.high[i] < 0)

    def p_value(self) -> float:
        """Tests that there is no effect at all. Where contrasts have no joint test, this is Bonferroni's."""
        if self.joint_test:
            return self.joint_test.p
        return min(len(self.usable) * float(self.intervals.p_values[self.usable].min()), 1.0)


@dataclass(frozen=True)
class Measured:
    inference: Inference
    averages: Averages
    found: VariableEffects
    is_log: bool
    """Whether it is judged on the log scale."""

    @classmethod
    def of(cls, inference: Inference, is_log: bool | None = None) -> "Measured":
        """Raises `InputError` if the model has no such predictor."""
        context = inference.context
        assert context.options.focus is not None
        subject = _subject(context.frame, context.options.focus)
        check_reach(context.frame, estimates_for(subject), POINTER, "Focus on a variable with fewer levels.")
        averages = averages_of(context.model)
        found = effects_of(averages, subject)
        if is_log is None:
            is_log = found.scale.is_log and Units.of(found).is_relative
        return cls(inference, averages, found, is_log)

    def under(self, changed: ModelSpec | ModelFrame) -> "Measured":
        """Returns the same effect in another model, or on other rows."""
        options = self.context.options
        if isinstance(changed, ModelFrame):
            model = fit_frame(changed, options.seed)
        else:
            model = fit_model(self.frame.table, changed, options.seed)
        return Measured.of(Inference(Context(model, options)), self.is_log)

    @property
    def context(self) -> Context:
        return self.inference.context

    @property
    def model(self) -> FittedModel:
        return self.context.model

    @property
    def frame(self) -> ModelFrame:
        return self.context.frame

    @cached_property
    def equations(self) -> Equations:
        return equations_of(self.model)

    @cached_property
    def units(self) -> Units:
        return Units.of(self.found)

    @cached_property
    def estimates(self) -> Estimates:
        return self.found.ratios.on_log_scale() if self.is_log else self.found.estimates

    @cached_property
    def intervals(self) -> Intervals:
        return self.estimates.intervals(self.inference.covariance, self.context.options.confidence)

    @cached_property
    def figures(self) -> Figures:
        effects = Records(self.found, self.inference).effects()
        return Figures(effects, self.estimates.values, self.intervals, self._joint_test())

    def reach(self, i: int) -> Floats:
        """Returns how far an effect moves with each row's working residual."""
        return self.equations.along(self.estimates.directions[i])[0]

    def pulls(self, i: int) -> Floats:
        """Returns each row's share of an effect's error."""
        return np.multiply(*self.equations.along(self.estimates.directions[i]))

    def is_comparable_with(self, other: "Measured") -> bool:
        """Whether both give the same effects in the same units."""
        return (self.found.pairs, self.found.scale.title) == (other.found.pairs, other.found.scale.title)

    def _joint_test(self) -> Outcome | None:
        if len(usable := np.flatnonzero(self.intervals.standard_errors > 0)) < 2:
            return None
        mixes, sizes, basis = np.linalg.svd(self.estimates.directions[usable], full_matrices=False)
        is_new = sizes > 1e-8 * sizes[0]
        scores = (self.estimates.values[usable] @ mixes)[is_new] / sizes[is_new]
        inference = self.inference
        return wald_test(basis[is_new], scores, inference.covariance, self.equations.basis, inference.coarsest_way)


def _subject(frame: ModelFrame, focus: str | Change) -> Subject:
    variables = variables_of(frame)
    if isinstance(focus, str):
        return find_subject(frame, variables, focus, POINTER)
    variable = find_variable(frame, variables, focus.variable, f"{POINTER}/variable")
    return at_values(frame, variable, [focus.start, focus.to], POINTER)
