"""One variable's effects and means, as reported."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats
from linecheck.inference.effects.comparisons import VariableEffects
from linecheck.inference.effects.estimates import Estimates
from linecheck.inference.effects.interactions import Interaction
from linecheck.inference.errors import Inference
from linecheck.inference.intervals import Intervals
from linecheck.schemas.effects import AverageEffect, EffectKind, RecommendedForEffect, Relative
from linecheck.schemas.requests import Cell
from linecheck.services.effects.sentences import Units, describe
from linecheck.stats.studentized_range import tukey_p


@dataclass(frozen=True)
class Records:
    found: VariableEffects
    inference: Inference
    by: str | None = None
    group: str | None = None
    at: dict[str, Cell] | None = None

    def effects(self, adjusted: bool = False) -> list[AverageEffect]:
        kind: EffectKind = "slope" if self.found.number else "contrast"
        if isinstance(self.found.variable, Interaction):
            kind = "interaction"
        return self._records(kind, self.found.estimates, self.found.pairs, adjusted and kind == "contrast")

    def means(self) -> list[AverageEffect]:
        if self.found.means is None or isinstance(self.found.variable, Interaction):
            return []
        return self._records("mean", self.found.means, [(level, None) for level in self.found.variable.levels], False)

    def _records(
        self, kind: EffectKind, estimates: Estimates, pairs: list[tuple[str | None, str | None]], adjusted: bool
    ) -> list[AverageEffect]:
        context, variable = self.inference.context, self.found.variable
        confidence, units = context.options.confidence, Units.of(self.found)
        plain = estimates.intervals(context.model.classical, confidence)
        robust = estimates.intervals(self.inference.covariance, confidence)
        if kind == "mean":
            low, high = self.found.scale.bounds(estimates.values, (robust.high - robust.low) / 2)
            robust = replace(robust, low=low, high=high)
        biases = np.zeros(len(pairs))
        if spread := self.found.scale.spread_bias:
            biases = spread.size(estimates.directions, plain.standard_errors, robust.standard_errors)
        compared = len(self.found.means.values) if adjusted and self.found.means else 0
        classical, recommended = (_fields(estimates.values, intervals, compared) for intervals in (plain, robust))
        records, relatives = [], [None] * len(pairs) if kind == "mean" else self._relatives(robust)
        for i, (level, against) in enumerate(pairs):
            record = AverageEffect(
                variable=variable.name,
                group=self.group,
                at=self.at,
                kind=kind,
                level=level,
                against=against,
                estimate=float(estimates.values[i]) if estimates.is_known[i] else None,
                **classical[i],
                recommended=RecommendedForEffect(**recommended[i], conclusion_changes=None),
                relative=relatives[i],
                smearing_bias=float(biases[i]) or None,
                summary="",
            )
            if record.p_value is not None and (p := record.recommended.p_value) is not None:
                record.recommended.conclusion_changes = (record.p_value < 1 - confidence) != (p < 1 - confidence)
            record.summary = describe(record, self.found, units, self.by, confidence)
            records.append(record)
        return records

    def _relatives(self, robust: Intervals) -> list[Relative | None]:
        ratios, covariance = self.found.ratios, self.inference.covariance
        confidence = self.inference.context.options.confidence
        if self.found.scale.is_log:
            bounds = ratios.bounds_by_log(covariance, confidence)
        else:
            bounds = ratios.bounds_by_fieller(covariance, robust.df, confidence)
        return [relative_of(*row) for row in np.vstack([ratios.values, bounds]).T.tolist()]


def relative_of(share: float, low: float, high: float) -> Relative | None:
    if not math.isfinite(share):
        return None
    is_bounded = math.isfinite(low) and math.isfinite(high)
    return Relative(estimate=share, ci_low=low if is_bounded else None, ci_high=high if is_bounded else None)


def _fields(values: Floats, intervals: Intervals, means_compared: int) -> list[dict[str, float | None]]:
    adjusted, usable = np.full(len(values), np.nan), np.isfinite(intervals.p_values) & (intervals.standard_errors > 0)
    if means_compared > 1:
        t = values[usable] / intervals.standard_errors[usable]
        adjusted[usable] = tukey_p(t, means_compared, intervals.df[usable])
    columns = {
        "std_error": intervals.standard_errors,
        "df": intervals.df,
        "p_value": intervals.p_values,
        "adjusted_p_value": adjusted,
        "ci_low": intervals.low,
        "ci_high": intervals.high,
    }
    return [
        {name: value if math.isfinite(value) else None for name, value in zip(columns, row, strict=True)}
        for row in np.array(list(columns.values())).T.tolist()
    ]
