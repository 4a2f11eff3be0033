"""From a model of a logged response to one of the response's own mean."""

from collections.abc import Iterator
from dataclasses import replace

from linecheck.edits.changes import with_formula
from linecheck.edits.families import READINGS, SUBJECT
from linecheck.edits.step import Cost, Step
from linecheck.formula.syntax import Call, is_untransformed
from linecheck.models.frame import ModelFrame

FAMILIES = {
    "log": ("gamma", "gamma"),
    "log2": ("gamma", "gamma"),
    "log10": ("gamma", "gamma"),
    "log1p": ("quasipoisson", "quasi-Poisson"),
}


def without_log(frame: ModelFrame) -> Iterator[Step]:
    """Effects still multiply, but no longer depend on the spread being the same in every row."""
    match frame.formula.response:
        case Call(function, ((_, inner),)) if function in FAMILIES and is_untransformed(inner) and not frame.random:
            family, title = FAMILIES[function]
            changes = with_formula(replace(frame.formula, response=inner)) | {"family": family, "link": "log"}
            action = f"model {inner.short} itself with the {title} family and a log link"
            yield Step("family", action, READINGS["log"].format(inner.short), Cost.FAMILY, changes, SUBJECT)
