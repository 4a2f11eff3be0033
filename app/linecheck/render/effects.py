"""Effects as the text and HTML reports show them."""

import json
import math
from collections.abc import Sequence
from itertools import compress

from linecheck.data.cells import cell_text
from linecheck.prose import number, shorten
from linecheck.render import figures
from linecheck.schemas.effects import AverageEffect, Focus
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
        "rec. p": [figures.p_value(effect.recommended.p_value) for effect in effects if is_tested],
        "Tukey p": [figures.p_value(effect.recommended.adjusted_p_value) for effect in effects if is_adjusted],
        figures.interval_heading(confidence): [interval(effect) for effect in effects],
        "relative": [_relative(effect) for effect in effects] if any(effect.relative for effect in effects) else [],
    }
    return [list(row) for row in zip(*([head, *cells] for head, cells in columns.items() if cells), strict=True)]


def stress_table(focus: Focus, confidence: float) -> list[list[str]]:
    """Returns the headings, then the effect as given, under each stress, and as repaired."""
    rows = [("as given", "", focus.effects)]
    rows += [(f"{stress.kind}: {stress.change}", stress.status, stress.effects) for stress in focus.stresses]
    if focus.repaired:
        rows.append(("to report", "", focus.repaired))
    is_several, has_shares = len(focus.effects) > 1, any(effect.relative for effect in focus.effects)
    cells = [["stress", "status", "contrast", "effect", figures.interval_heading(confidence), "relative"]]
    for change, status, found in rows:
        # A stress shows only the contrast that it moves furthest.
        for effect in [_most_moved(focus.effects, found)] if status else found:
            estimate = figures.figure(effect.estimate)
            cells.append([shorten(change, 52), status, _levels(effect), estimate, interval(effect), _relative(effect)])
            change = ""
    is_shown = True, True, is_several, True, True, has_shares
    return [list(compress(row, is_shown)) for row in cells]


def _most_moved(given: Sequence[AverageEffect], found: Sequence[AverageEffect]) -> AverageEffect:
    def move(pair: tuple[AverageEffect, AverageEffect]) -> float:
        before, after = pair
        errors = [effect.recommended.std_error or math.inf for effect in pair]
        return abs((after.estimate or 0) - (before.estimate or 0)) / min(errors) if after.estimate is not None else 0

    return max(zip(given, found, strict=False), key=move)[1]


def _levels(effect: AverageEffect) -> str:
    return " - ".join(shorten(level, 20) for level in (effect.level, effect.against) if level is not None)


def model_line(model: ModelSpec) -> str:
    """Returns the formula, and after it whatever else the model sets."""
    fields = model.model_dump(exclude_defaults=True)
    formula = [fields.pop("formula")] if "formula" in fields else []
    return ", ".join([*formula, *(f"{name} = {shorten(json.dumps(value), 80)}" for name, value in fields.items())])


def _label(effect: AverageEffect) -> str:
    levels = _levels(effect)
    held = [f"{shorten(name, 20)} = {shorten(cell_text(value), 20)}" for name, value in (effect.at or {}).items()]
    where = ", ".join([*([] if effect.group is None else [shorten(effect.group, 20)]), *held])
    return shorten(effect.variable, 30) + (f": {levels}" if levels else "") + (f" [{where}]" if where else "")


def _relative(effect: AverageEffect) -> str:
    return "-" if effect.relative is None else f"{number(100 * effect.relative.estimate)}%"


def interval(effect: AverageEffect) -> str:
    low, high = effect.recommended.ci_low, effect.recommended.ci_high
    return "-" if low is None else f"{figures.figure(low)} to {figures.figure(high)}"
