"""Effects as the text and HTML reports show them."""

import json
from collections.abc import Sequence

from linecheck.prose import shorten
from linecheck.render import figures
from linecheck.schemas.effects import AverageEffect
from linecheck.schemas.requests import ModelSpec


def table(effects: Sequence[AverageEffect], confidence: float) -> list[list[str]]:
    """Returns the headings and then a row for each effect. Means have no p-value, as nobody asks if they are zero."""
    is_tested = any(effect.kind != "mean" for effect in effects)
    is_adjusted = any(effect.adjusted_p_value is not None for effect in effects)
    columns = {
        "effect" if is_tested else "mean": [_label(effect) for effect in effects],
        "estimate": [figures.figure(effect.estimate) for effect in effects],
        "std. error": [figures.figure(effect.std_error) for effect in effects],
        "rec. error": [figures.figure(effect.recommended.std_error) for effect in effects],
        "rec. p": [figures.p_value(effect.recommended.p_value) for effect in effects] * is_tested,
        "Tukey p": [figures.p_value(effect.recommended.adjusted_p_value) for effect in effects] * is_adjusted,
        figures.interval_heading(confidence): [_interval(effect) for effect in effects],
    }
    return [list(row) for row in zip(*([head, *cells] for head, cells in columns.items() if cells), strict=True)]


def model_line(model: ModelSpec) -> str:
    """Returns the formula, and after it whatever else the model sets."""
    fields = model.model_dump(exclude_defaults=True)
    formula = [fields.pop("formula")] if "formula" in fields else []
    return ", ".join([*formula, *(f"{name} = {shorten(json.dumps(value), 80)}" for name, value in fields.items())])


def _label(effect: AverageEffect) -> str:
    levels = " - ".join(shorten(level, 20) for level in (effect.level, effect.against) if level is not None)
    group = "" if effect.group is None else f" [{shorten(effect.group, 20)}]"
    return f"{shorten(effect.variable, 30)}{f': {levels}' * bool(levels)}{group}"


def _interval(effect: AverageEffect) -> str:
    low, high = effect.recommended.ci_low, effect.recommended.ci_high
    return "-" if low is None else f"{figures.figure(low)} to {figures.figure(high)}"
